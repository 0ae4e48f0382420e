"""Which token sits where and may read which: the network's one definition, for inference and training."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from yeanay import limits
from yeanay.backends.encoder.checkpoint import Config
from yeanay.backends.encoder.scripts import foreign_letters
from yeanay.backends.encoder.text import QuestionText
from yeanay.backends.encoder.tokenizer import open_tokenizer

Ints = NDArray[np.int64]
STATE, QUESTION, OPTION, READOUT = range(4)
_T5_BUCKET_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91])
T5_REACH = 91  # from this distance on, T5 tells no two positions apart
# A symbol and its repeats. Those that only draw lines, shade boxes or spell a flag have no telling names.
_SYMBOL_RUN = re.compile(r"([^\w\x00-\x7f\u2500-\u259f\u2800-\u28ff\U0001f1e6-\U0001f1ff])(?:\1|\ufe0f)*+")


@dataclass(frozen=True)
class QuestionLayout:
    """One row a token: the question's line, then each option, which ends in its readout."""

    token: Ints
    role: Ints
    option: Ints  # the option's index, or -1 in the question's line
    position: Ints  # every option starts right after the line; T5 counts on from the end of the state

    def may_read(self, readers: Ints, rows: Ints, top: bool) -> NDArray[np.bool_]:
        """The mask (readers, rows) within the question. In top layers every row reads the whole state as well."""
        mask = (self.option[readers, None] == self.option[rows]) | (self.role[rows] == QUESTION)
        if top:
            mask |= (self.role[readers, None] != OPTION) & (self.role[rows] == READOUT)
        return mask


def t5_bucket(offset: Ints) -> Ints:
    """The row of T5's relative bias for a key that lies `offset` after its reader."""
    return 16 * (offset > 0) + np.searchsorted(_T5_BUCKET_STARTS, np.abs(offset), "right")


class Vocabulary:
    """Text to tokens and layouts. Nothing is cut."""

    def __init__(self, form: bytes, config: Config) -> None:
        self.tokenizer = open_tokenizer(form, config.extra_tokens)
        self._start, self._end = list(config.start), list(config.end)
        self._is_unknown = cache(self.tokenizer.unknown)  # for single symbols, of which there are some thousands
        self.first_extra_token = self.tokenizer.tokens(config.extra_tokens[0])[0] if config.extra_tokens else None

    def is_latin_only(self) -> bool:
        """With only single letters of other scripts, it spells such text out but does not read it."""
        pieces = self.tokenizer.pieces()
        return sum(foreign_letters(piece) > 1 for piece in pieces) < len(pieces) / 100

    def tokens(self, *texts: str) -> list[list[int]]:
        """Each text's tokens, with no markers."""
        spelt = list(map(self._spelt, texts))
        # Text grows as it is rendered, and far too much is refused without being tokenised.
        limits.check_length("characters when spelt out", sum(map(len, spelt)), limits.ALL_QUESTION_CHARACTERS, ())
        # One by one: a batch call starts a thread pool that would ignore the caller's thread count.
        return list(map(self.tokenizer.tokens, spelt))

    def unknown(self, text: str) -> str:
        """The parts of a text that have no token."""
        return self.tokenizer.unknown(self._spelt(text))

    def _spelt(self, text: str) -> str:
        """Name each symbol that has no token, or else 👍 and 👎, or ≤ and ≥, would read the same."""

        def named(run: re.Match[str]) -> str:
            symbol, count = run[1], run[0].count(run[1])
            if unicodedata.category(symbol) not in ("So", "Sm", "Sc") or not self._is_unknown(symbol):
                return run[0]
            name = unicodedata.name(symbol, "").lower().removesuffix(" sign").removesuffix(" symbol")
            return f" ({name}) " if count == 1 else f" ({name} x{count}) "

        spelt = text if text.isascii() else _SYMBOL_RUN.sub(named, text)
        return text if spelt == text else " ".join(spelt.split())

    def state(self, text: str) -> Ints:
        """A rendered state's tokens. A window is each run of `Config.window` of them, and reads only itself."""
        return np.array(self._start + self.tokens(text)[0] + self._end, np.int64)

    def question(self, text: QuestionText) -> QuestionLayout:
        """Lay out a rendered question."""
        line, *options = self.tokens(text.line, *text.options)
        parts = [self._start + line, *(option + self._end for option in options)]
        lengths = np.array([len(part) for part in parts])
        ends = lengths.cumsum()
        option = np.repeat(np.arange(-1, len(options)), lengths)
        role = np.where(option < 0, QUESTION, OPTION)
        role[ends[1:] - 1] = READOUT
        position = np.arange(ends[-1]) - np.repeat(ends - lengths, lengths) + lengths[0] * (option >= 0)
        return QuestionLayout(np.array([token for part in parts for token in part], np.int64), role, option, position)
