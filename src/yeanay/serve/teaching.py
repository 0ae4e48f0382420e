"""Learning and forgetting for HTTP and MCP alike: a call returns only once the profile is on disk."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yeanay.adapt.memory import Learned
from yeanay.engine import Engine
from yeanay.errors import InputError, YeanayError, quote
from yeanay.serve.schema import Forgotten

_writing = threading.Lock()


def learn(
    engine: Engine,
    profile: Path,
    name: Any,
    question: Any,
    examples: Any,
    read: Callable[[Any], Any] = lambda state: state,
) -> Learned:
    """Add examples, each an object with a state and a label."""
    _check_name(name)
    if not isinstance(examples, list) or not examples:
        raise InputError(f"examples must be a list of one or more examples, not {quote(examples)}", ("examples",))
    for index, example in enumerate(examples):
        if not isinstance(example, dict) or not {"state", "label"} <= example.keys():
            raise InputError(f"examples[{index}] needs a state and a label: {quote(example)}", ("examples", index))
    with _writing:
        report = engine.learn(name, question, [(read(example["state"]), example["label"]) for example in examples])
        _save(engine, profile)
    return report


def forget(engine: Engine, profile: Path, name: Any) -> Forgotten:
    """Drop all that was learned under a name."""
    _check_name(name)
    with _writing:
        _save(engine, profile)  # first take on what other processes learned under this name
        forgotten = engine.forget(name)
        _save(engine, profile)
    return {"forgotten": forgotten}


def _check_name(name: Any) -> None:
    if not isinstance(name, str) or not name:
        raise InputError(f"name must be the question's name, not {quote(name)}", ("name",))


def _save(engine: Engine, profile: Path) -> None:
    try:
        engine.save(profile)
    except (OSError, YeanayError) as error:
        raise YeanayError(f"the change is not on disk, so send it again once this is put right: {error}") from error
