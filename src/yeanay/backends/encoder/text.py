"""States and questions as the text that the encoder reads, in inference and in training alike."""

import json
from typing import Any, NamedTuple

from yeanay.backends.encoder.tidy import tidy_labels, tidy_levels, tidy_text
from yeanay.questions import Question
from yeanay.states import as_text

_OPENINGS = {"choice": "Choose: ", "score": "Rate: ", "noul": "Yes or no: "}


class QuestionText(NamedTuple):
    """A question's own line, and each option's in canonical order."""

    line: str
    options: tuple[str, ...]

    @property
    def users_words(self) -> tuple[str, ...]:
        """The instructions without our opening, and the options."""
        return self.line.partition(": ")[2], *self.options


def render(value: Any, tidy: bool = False, nested: bool = False) -> str:
    """JSON content on one line, without the quotes that would only cost tokens."""
    if isinstance(value, str):
        lines = (tidy_text(value) if tidy else value).splitlines()
        return " | ".join(" ".join(words) for line in lines if (words := line.split()))
    if isinstance(value, dict):
        fields = " | ".join(f"{_spaced(as_text(key))}: {render(item, tidy, True)}" for key, item in value.items())
        return f"{{ {fields} }}" if nested else fields
    if isinstance(value, (list, tuple)):
        items = " ; ".join(render(item, tidy, True) for item in value)
        return f"[ {items} ]" if nested else items
    return json.dumps(value)


def render_question(question: Question, tidy: bool) -> QuestionText:
    """The text of a question and its options."""
    described = ["" if item is None else render(item, tidy) for item in question.descriptions]
    if question.ordered:
        levels = tidy_levels(described) if tidy else described
        options = [f"{number}/{len(levels)} {level}" for number, level in enumerate(levels, 1)]
    else:
        labels = tidy_labels(question.option_names) if tidy else question.option_names
        options = [f"{label}: {text}" if text else label for label, text in zip(labels, described, strict=True)]
    instructions = "" if question.instructions is None else render(question.instructions, tidy)
    return QuestionText(_OPENINGS[question.type] + _spaced(instructions), tuple(map(_spaced, options)))


def _spaced(text: str) -> str:
    return text.replace("_", " ")
