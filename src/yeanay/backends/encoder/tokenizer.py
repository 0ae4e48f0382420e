"""A backbone's tokenizer, in whichever library suits it."""

from __future__ import annotations

import base64
import json
from collections.abc import Collection, Sequence
from pathlib import Path


def compact_form(tokenizer_file: Path, extra_tokens: Sequence[str]) -> bytes:
    """What `open_tokenizer` reads: the file as it is or, if it only restates a SentencePiece model, that model.

    For a multilingual vocabulary, SentencePiece needs a quarter of the memory and half of the time to load.
    """
    data = tokenizer_file.read_bytes()
    stated = json.loads(data)
    model, rules = stated["model"], (stated["normalizer"] or {}).get("precompiled_charsmap")
    if extra_tokens or not rules or model.get("type") != "Unigram":
        return data
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    proto, kind = ModelProto(), ModelProto.SentencePiece
    kinds = {token["id"]: kind.CONTROL for token in stated["added_tokens"]} | {model["unk_id"]: kind.UNKNOWN}
    for token, (piece, score) in enumerate(model["vocab"]):
        proto.pieces.add(piece=piece, score=score, type=kinds.get(token, kind.NORMAL))
    proto.normalizer_spec.precompiled_charsmap = base64.b64decode(rules)
    return proto.SerializeToString()


def open_tokenizer(form: bytes, extra_tokens: Sequence[str]) -> _Tokenizers | _SentencePiece:
    """Load a `compact_form`. In both kinds, a literal "</s>" in the user's text stays text."""
    return _Tokenizers(form, extra_tokens) if form.startswith(b"{") else _SentencePiece(form)


class _Tokenizers:
    def __init__(self, form: bytes, extra_tokens: Sequence[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_buffer(form)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.add_tokens(list(extra_tokens))
        self._tokenizer.encode_special_tokens = True
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("<unk>", "[UNK]")}

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def unknown(self, text: str) -> str:
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        spans = [span for token, span in zip(encoded.ids, encoded.offsets, strict=True) if token in self._unknown]
        return "".join(text[start:end] for start, end in spans)

    def pieces(self) -> Collection[str]:
        return self._tokenizer.get_vocab()


class _SentencePiece:
    def __init__(self, form: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_proto=form)

    def tokens(self, text: str) -> list[int]:
        return self._processor.encode(text)

    def unknown(self, text: str) -> str:
        pairs = zip(self.tokens(text), self._processor.encode_as_pieces(text), strict=True)
        return "".join(piece for token, piece in pairs if self._processor.is_unknown(token))

    def pieces(self) -> Collection[str]:
        return self._processor.id_to_piece(list(range(len(self._processor))))
