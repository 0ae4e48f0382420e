"""Finding an evaluation suite's text in training cases."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from yeanay.cases import Case
from yeanay.states import strings_in

Words = tuple[str, ...]
_FEWEST_WORDS, _MOST_WORDS = 6, 12  # a shared run of words counts from 12 on, or from 6 if it is a whole text


class SuiteText:
    """The text of some suites' states. `case in it` finds that text in any wrapping, case and punctuation."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._whole: set[Words] = set()
        self._runs: dict[Words, set[Words]] = defaultdict(set)  # by their first words
        for case in cases:
            texts = [words for words in _texts(case.state) if words]
            self._whole.update(sorted(texts, key=len)[-1:])  # other short texts are mere field values, such as "open"
            for words in [words for words in texts if len(words) >= _FEWEST_WORDS]:
                for start in range(max(1, len(words) - _MOST_WORDS + 1)):
                    self._runs[words[start : start + _FEWEST_WORDS]].add(words[start : start + _MOST_WORDS])

    def __contains__(self, case: Case) -> bool:
        texts = _texts(case.state)
        if max(texts, key=len, default=()) in self._whole:
            return True
        texts += _texts([question.instructions for question in case.questions])
        return any(map(self._is_shared, texts))

    def _is_shared(self, words: Words) -> bool:
        if len(words) > 2 and words in self._whole:  # beside longer text, a word or two such as "yes" is a coincidence
            return True
        for start in range(len(words)):
            for run in self._runs.get(words[start : start + _FEWEST_WORDS], ()):
                if words[start : start + len(run)] == run:
                    return True
        return False


def _texts(content: Any) -> list[Words]:
    """The words of each text in some JSON content."""
    return [tuple(re.findall(r"\w+", text.casefold())) for text in strings_in(content)]
