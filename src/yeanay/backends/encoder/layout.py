"""Which token sits where and may read which: the network's one definition, for inference and training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from yeanay.backends.encoder.checkpoint import Config
from yeanay.backends.encoder.text import QuestionText
from yeanay.language import foreign_letters

Ints = NDArray[np.int64]
STATE, QUESTION, OPTION, READOUT = range(4)
_T5_BUCKET_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91])
T5_REACH = 91  # from this distance on, T5 tells no two positions apart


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

    def __init__(self, tokenizer_file: Path, config: Config) -> None:
        self.tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.add_tokens(list(config.extra_tokens))
        self.tokenizer.encode_special_tokens = True  # a literal "</s>" in the user's text stays text
        self._unknown = {self.tokenizer.token_to_id(name) for name in ("<unk>", "[UNK]")}
        self._start, self._end = list(config.start), list(config.end)

    def is_latin_only(self) -> bool:
        """With only single letters of other scripts, it spells such text out but does not read it."""
        pieces = self.tokenizer.get_vocab()
        return sum(foreign_letters(piece) > 1 for piece in pieces) < len(pieces) / 100

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, with no markers."""
        # One by one: the batch call starts a thread pool that would ignore the caller's thread count.
        return [self.tokenizer.encode(text, add_special_tokens=False).ids for text in texts]

    def unknown(self, text: str) -> str:
        """The parts of a text that have no token."""
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        spans = [span for token, span in zip(encoded.ids, encoded.offsets, strict=True) if token in self._unknown]
        return "".join(text[start:end] for start, end in spans)

    def state(self, text: str) -> Ints:
        """A rendered state's tokens. A window is each run of `Config.window` of them, and reads only itself."""
        return np.array(self._start + self.tokens([text])[0] + self._end, np.int64)

    def question(self, text: QuestionText) -> QuestionLayout:
        """Lay out a rendered question."""
        line, *options = self.tokens([text.line, *text.options])
        parts = [self._start + line, *(option + self._end for option in options)]
        lengths = np.array([len(part) for part in parts])
        ends = lengths.cumsum()
        option = np.repeat(np.arange(-1, len(options)), lengths)
        role = np.where(option < 0, QUESTION, OPTION)
        role[ends[1:] - 1] = READOUT
        position = np.arange(ends[-1]) - np.repeat(ends - lengths, lengths) + lengths[0] * (option >= 0)
        return QuestionLayout(np.array([token for part in parts for token in part], np.int64), role, option, position)
