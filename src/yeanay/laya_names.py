"""For programs that move over from Laya's Python package: each name of its that we lack, with what to use instead."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec, TypeVar

Kind = Literal["import", "method", "argument", "call"]
Given = ParamSpec("Given")
Result = TypeVar("Result")

_TEACH = "use `model.calibrate(name, question, examples)`, then `model.save(folder)` and `yeanay.load(profile=folder)`"
_EXTRACT = "use `model.extract(state, schema)`, or `model.predict(state, questions)`"
_NO_HOOKS = "there are no hooks: wrap `model.predict` in a function of your own"
_MANY_OPTIONS = "give `model.predict` all the options, up to 1,024"
_BY_LANGUAGE = '`yeanay.load()` routes by language; `yeanay.load("default")` and `yeanay.load("multilingual")` do not'
_COMPILED = "leave it out: `yeanay.load` compiles the model"
_BATCH = "use `model.predict_batch(states, questions)`, with one set of questions for all the states"

_ADVICE: dict[Kind, dict[str, str]] = {
    "import": {
        "Router Agent RLAgent": "use `model = yeanay.load()`",
        "triage_questions": 'use `yeanay.preset("triage")`',
        "email_questions": 'use `yeanay.preset("email")`, and set the `criteria` of its `category` for your own teams',
        "guard_questions": 'use `yeanay.preset("guard")`',
        "moderation_questions": 'use `yeanay.preset("moderation")`',
        "router_questions": 'use `yeanay.preset("routing")`',
        "decide decide_batch DecisionResult": _EXTRACT,
        "shortlist_choice predict_shortlist predict_tournament embed_fn_from_agent cached_embed_fn": _MANY_OPTIONS,
        "fit_temperatures fit_one_temperature fit_temperature_map fit_abstention_thresholds fit_binning_map": _TEACH,
        "apply_confidence_gate flag_low_confidence": "give `model.predict` a `min_confidence`",
        "detect_language detect_script is_english RouteDecision DEFAULT_MODELS": _BY_LANGUAGE,
        "email_state clean_email_body": 'give `model.predict` the state `{"subject": subject, "body": body}`',
        "Hook BaseHook AsyncHook PredictHook PredictContext OptionStabilityHook": _NO_HOOKS,
        "LayaRouter LayaGuardrail LayaGuardrailError LayaTriage LayaEvaluator LayaDecision": (
            "import it from `laya`, and give Laya's classes `agent=yeanay.load()`, or the `base_url` of `yeanay serve`"
        ),
    },
    "method": {
        "system_one predict_long": "use `model.predict`, which reads long states too",
        "predict_many": _BATCH,
        "decide_batch": _EXTRACT,
        "fit_temperatures fit_binning save_calibration load_calibration": _TEACH,
        "route route_batch": 'a reply\'s "model" says which model answered',
        "load preload unload register unregister attach": "use `yeanay.load(name)` for each model that you want",
        "warmup accelerate deaccelerate set_backend": _COMPILED,
        "add_hook remove_hook hooks_installed": _NO_HOOKS,
    },
    "argument": {
        "model_id_or_path subfolder": 'name the model first, as in `yeanay.load("laya:convaiinnovations/laya")`',
        "model task lang lang_guess": _BY_LANGUAGE,
        "max_len head_max_len": "leave it out: nothing is cut",
        "batch_size sort_by_length": "leave it out: batches are made for you",
        "backend onnx_path compile compile_warmup compile_cache compile_mode": _COMPILED,
        "fast": 'for a quicker model, use `yeanay.load("fast")`',
        "revision expected_sha256": 'pin a version by its name, as in `yeanay.load("default@1")`',
        "token": "set the environment variable HF_TOKEN",
        "calibration lang_temperatures": _TEACH,
        "schema questions return_details": _EXTRACT,
        "hooks on_predict_start on_predict_end hooks_raise hooks_concurrent hooks_timeout": _NO_HOOKS,
    },
    "call": {"decide": _EXTRACT, "predict_batch": _BATCH},
}


def advice(kind: Kind, name: str) -> str | None:
    """What to do in place of a name of Laya's, if it is one."""
    return next((text for names, text in _ADVICE[kind].items() if name in names.split()), None)


def missing_import(module: str, name: str) -> Exception:
    """The error for a name that a module lacks. `from … import` would swallow the message of an AttributeError."""
    if instead := advice("import", name):
        return ImportError(f"{name!r} is Laya's name; in Yeanay, {instead}")
    return AttributeError(f"module {module!r} has no attribute {name!r}")


def missing_method(name: str) -> AttributeError:
    """The error for an attribute that an engine lacks."""
    if instead := advice("method", name):
        return AttributeError(f"{name!r} is Laya's method; in Yeanay, {instead}")
    return AttributeError(f"'Engine' object has no attribute {name!r}")


def explaining_laya_calls(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Make the TypeError for a call in Laya's shape say what ours is."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Given.args, **named: Given.kwargs) -> Result:
        try:
            return function(*arguments, **named)
        except TypeError:
            try:
                signature.bind(*arguments, **named)
            except TypeError as misfit:
                unknown = [name for name in named if name not in signature.parameters]
                raise TypeError(_explained(function.__name__, unknown, misfit)) from None
            raise

    return call


def _explained(function: str, unknown: list[str], misfit: TypeError) -> str:
    for name in unknown:
        if instead := advice("argument", name):
            return f"{function}() has no argument {name!r}, which is Laya's; in Yeanay, {instead}"
    instead = None if unknown else advice("call", function)
    return f"{function}(): {misfit}" + (f". For Laya's call of this name, {instead}" if instead else "")
