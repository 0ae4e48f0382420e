"""What a request's `model` may say. A name is only ever looked up, never opened."""

import re
from dataclasses import dataclass
from typing import Any

from yeanay.backends.base import Specialist
from yeanay.engine import Engine
from yeanay.errors import InputError, quote
from yeanay.routing.names import DESCRIPTIONS
from yeanay.serve.dialects import JEV_NAME
from yeanay.serve.refusals import UnknownModelError

_LAYAS_NAMES = {  # those that ask for one model, where it is served
    **dict.fromkeys(["english", "en"], "default"),
    **dict.fromkeys(["multilingual", "ml", "multi"], "multilingual"),
    **dict.fromkeys(["laya-multilingual", "convaiinnovations/laya-multilingual"], "multilingual"),
}
GENERAL_NAMES = _LAYAS_NAMES.keys() | {
    "", "auto", "yeanay", "default", "laya", "laya-rl-agent", "convaiinnovations/laya",
    "typed", "decisions", "typed-decisions", "typed_decisions", "laya-typed-decisions",
    "convaiinnovations/laya-typed-decisions",
}  # fmt: skip
_NO_LANGUAGE = ("", "auto", "c", "posix", "und", "zxx", "mul")
_MARKS_OF_A_PLACE = "/\\:~@"  # a path, a repository or a version


@dataclass(frozen=True)
class Names:
    """The names of one server's models and specialists."""

    engine: Engine
    strict: bool  # Laya answers to any name, but beside specialists a misspelt one must not reach the base

    def described(self) -> dict[str, str]:
        """Each name that a client should be offered, with what it stands for."""
        names = {"auto": "whichever served model suits the language", "jev-latest": "the same, in Jev's dialect"}
        for name in self.engine.models.names:
            names[name] = DESCRIPTIONS.get(name.partition("@")[0], "a model of your own")
        return names | dict.fromkeys(sorted(self.engine.specialists), "a specialist")

    def select(self, given: Any, language: Any = None) -> tuple[str | None, Specialist | None]:
        """The model or the specialist that a name picks; with neither, the engine routes by language."""
        given = "" if given is None else given
        if not isinstance(given, str):
            raise InputError(f"model must be text, not {quote(given)}", ("model",))
        name = given.strip().removeprefix("jev:")
        served = self.engine.models.names
        specialist = self.engine.specialists.get(name)
        if specialist:
            return None, specialist
        if name.removeprefix("yeanay-") in served:
            return name.removeprefix("yeanay-"), None
        self._check_is_general(given, name)
        wanted = _LAYAS_NAMES.get(name.lower()) or _model_for(language)
        return wanted if wanted in served else None, None

    def _check_is_general(self, given: str, name: str) -> None:
        """Refuse a name by which the caller means one particular model that this server lacks."""
        if JEV_NAME.match(name):
            rest = name[len("jev-") :]
            if rest in self.engine.specialists and rest != "latest":
                raise UnknownModelError(f"no model {quote(given)}: ask for that specialist as jev:{rest}", ("model",))
        elif name.lower() not in GENERAL_NAMES:
            is_particular = name.removeprefix("yeanay-") in DESCRIPTIONS or any(c in given for c in _MARKS_OF_A_PLACE)
            if self.strict or is_particular:
                known = ", ".join(["auto", *self.engine.models.names, *self.engine.specialists])
                raise UnknownModelError(f"no model {quote(given)} on this server: there is {known}", ("model",))


def _model_for(language: Any) -> str | None:
    """The model for Laya's `lang`, such as "de", "en-GB" or "en_US.UTF-8". "C" and "und" name no language."""
    code = re.split(r"[-_.]", language.strip().lower())[0] if isinstance(language, str) else ""
    if code in _NO_LANGUAGE:
        return None
    return "default" if code in ("en", "eng", "english") else "multilingual"
