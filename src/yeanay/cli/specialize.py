"""`yeanay specialize`: train or import an Ariadne specialist."""

from __future__ import annotations

import json
import statistics
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import yeanay
from yeanay.cli import display, options
from yeanay.errors import InputError, needs_extra, quote

if TYPE_CHECKING:
    from yeanay.cases import Case
    from yeanay.engine import Engine
    from yeanay.train.specialist import Method, Trial

REPORT_FILE = "specialist-report.json"


def command(
    cases: Annotated[Path, typer.Argument(help="A case file; with --questions a table; with --import an adapter.")],
    out: Annotated[Path, typer.Option(help="The specialist's folder.")],
    validation: Annotated[Path | None, typer.Option(help="Cases to select on.", show_default="a part of CASES")] = None,
    test: Annotated[list[Path] | None, typer.Option(help="Cases to compare with the base on; repeatable.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs; the one with the least validation loss is kept.")] = 1,
    recipe: Annotated[str | None, typer.Option(help="tuned or ariadne.", show_default="ariadne on Laya")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most epochs.", show_default="the recipe's")] = None,
    rate: Annotated[float | None, typer.Option(help="The learning rate.", show_default="the recipe's")] = None,
    adapter: Annotated[bool, typer.Option("--import", help="Convert an Ariadne adapter for --model.")] = False,
    overwrite: Annotated[bool, typer.Option("--replace", help="Replace the specialist in --out.")] = False,
    questions: options.QuestionsFile = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    model: options.Model = "auto",
    device: Annotated[str, typer.Option(help="cpu or cuda, for training.")] = "cpu",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Train a small specialist for your task on a frozen model."""
    from yeanay.backends.specialist import FILE, read_ariadne, write_specialist
    from yeanay.documents import read_questions
    from yeanay.files import replacing
    from yeanay.tables.labelled import all_labelled

    if (out / FILE).exists() and not overwrite:
        raise InputError(f"{out} already holds a specialist: add --replace, or choose another --out")
    on_laya = model.startswith("laya:")
    if model.startswith("decoder:") or (adapter and not on_laya):
        raise InputError(f"--model must be {'laya:NAME' if adapter else 'an encoder or laya:NAME'}, not {quote(model)}")
    if adapter:
        write_specialist(out, read_ariadne(cases, yeanay.load(model, threads=threads).models.get("laya")))
        (out / REPORT_FILE).unlink(missing_ok=True)  # it describes the specialist that was replaced
        typer.echo(out)
        return
    with needs_extra("train"):
        from yeanay.backends.pretrained import use_device
        from yeanay.train.specialist import base_for, split, train_specialists

    def read(path: Path) -> list[Case]:
        return all_labelled(path, read_questions(questions) if questions else None, text or [], sheet)

    plan = _recipe(recipe or ("ariadne" if on_laya else "tuned"), epochs, rate)
    training, held_out = split(read(cases), read(validation) if validation else [])
    suites = {"validation": held_out}
    for number, path in enumerate(test or [], 1):  # by name alone, since the report travels with the specialist
        suites[f"{path.name} ({number})" if path.name in suites else path.name] = read(path)
    out.mkdir(parents=True, exist_ok=True)  # an unwritable folder fails now, not after the training
    engine = yeanay.load(model, threads=threads, device=device if on_laya else "cpu")
    base, where = base_for(engine.models, training), use_device(device, engine.models.threads)
    trials = list(train_specialists(base, training, held_out, plan, range(seeds), where))
    kept = min(trials, key=lambda trial: trial.loss)
    write_specialist(out, kept.specialist)
    (out / REPORT_FILE).unlink(missing_ok=True)
    result: dict[str, Any] = {"model": base.name, "base": base.fingerprint, "training_cases": len(training)}
    result |= {"settings": plan.settings.model_dump(), **_compare(engine, trials, kept, suites)}
    # A failure's message may quote a state.
    stored = json.loads(json.dumps(result), object_hook=lambda own: {k: own[k] for k in own if k != "first_failure"})
    with replacing(out / REPORT_FILE) as draft:
        draft.write_text(json.dumps(stored, indent=1) + "\n")
    (display.print_json if as_json else _print_result)(result)
    if kept.progress.best_epoch == 0:
        typer.echo("No epoch lowered the validation loss, so the specialist changes only the temperatures.", err=True)


def _recipe(name: str, epochs: int | None, rate: float | None) -> Method:
    from yeanay.train.specialist import METHODS

    if name not in METHODS:
        raise InputError(f"--recipe must be {' or '.join(METHODS)}, not {quote(name)}")
    if rate is not None and not 0 < rate <= 1:
        raise InputError(f"--rate must be above 0 and at most 1, not {rate}")
    changes = {key: value for key, value in {"epochs": epochs, "rate": rate}.items() if value}
    return replace(METHODS[name], settings=METHODS[name].settings.model_copy(update=changes))


def _compare(engine: Engine, trials: list[Trial], kept: Trial, suites: dict[str, list[Case]]) -> dict[str, Any]:
    from yeanay.evaluate.comparison import compare
    from yeanay.evaluate.metrics import summarise
    from yeanay.evaluate.scoring import score_cases

    results: dict[str, dict[str, Any]] = {}
    with display.progress() as bar:
        for name, cases in bar.track(suites.items(), description="Comparing"):
            outcomes = [score_cases(engine, cases, trial.specialist) for trial in trials]
            # A suite of nothing but training states has no accuracy.
            accuracies = [summary["accuracy"] for summary in map(summarise, outcomes) if summary["answers"]]
            results[name] = {
                "accuracies": accuracies,
                "mean": statistics.mean(accuracies) if accuracies else None,
                "sd": statistics.stdev(accuracies) if len(accuracies) > 1 else None,
                "kept": compare(outcomes[trials.index(kept)], score_cases(engine, cases)),
            }
    runs = [
        {"seed": t.seed, "best_epoch": t.progress.best_epoch, "losses": t.progress.validation_losses} for t in trials
    ]
    return {"seeds": runs, "kept_seed": kept.seed, "suites": results}


def _print_result(result: dict[str, Any]) -> None:
    from yeanay.evaluate.figures import interval_text, like_for_like
    from yeanay.evaluate.verdict import caveats

    rows = []
    for name, suite in result["suites"].items():
        for caveat in caveats(suite["kept"], "the specialist", "the base"):
            typer.echo(display.printable(f"{name}: {caveat.text}"), err=True)
        if "paired" in suite["kept"]:
            kept, base = like_for_like(suite["kept"])
            mean = f"{suite['mean']:.3f}" + ("" if suite["sd"] is None else f" ± {suite['sd']:.3f}")
            gain = interval_text(suite["kept"]["paired"]["accuracy"])
            rows.append([name, kept["answers"], f"{base['accuracy']:.3f}", mean, f"{kept['accuracy']:.3f}", gain])
    header = ["accuracy on", "answers", "base", "mean ± SD", f"kept (seed {result['kept_seed']})", "kept − base (95%)"]
    display.print_table(header, rows)
