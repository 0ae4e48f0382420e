"""Is this text for the English model? In doubt it is: short English, code and JSON must not be sent away."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from yeanay.backends.encoder.scripts import FOREIGN_LETTER, foreign_letters, weight_of
from yeanay.backends.encoder.tidy import tidy_text
from yeanay.questions import Question
from yeanay.routing.detector import detector
from yeanay.states import strings_in

_SAMPLE_CHARACTERS = 4_000
# 12 foreign letters in a run, or 6 of the Chinese, Japanese or Korean ones, which each say more. A number or a code
# may stand among them.
_GAP = r"\W{0,3}(?:[A-Z0-9][a-zA-Z0-9]{0,9}\W{0,3})?"
_DENSE_LETTER = "[ぁ-ヺ一-鿿가-힣]"
_FOREIGN_RUN = re.compile(
    rf"{FOREIGN_LETTER.pattern}(?:(?>{_GAP}){FOREIGN_LETTER.pattern}){{11,}}+"
    rf"|{_DENSE_LETTER}(?:(?>{_GAP}){_DENSE_LETTER}){{5,}}+"
)
_ENGLISH_BESIDE_A_RUN = 60  # letters; with fewer, the run is the message and not its footer
_SENTENCE = re.compile(r"\S(?:[^\n.!?。！？]|[.!?](?=\S)){0,800}+[.!?。！？]*")
_ONLY_ENGLISH = re.compile(r"\b(?:the|and|you|your|that|this|with|from|have|not|it|please|would|what)\b", re.IGNORECASE)
_SENTENCE_WORDS = 5
_WORD = re.compile(r"(?<![^\s¿¡\"«„“(])[^\W\d_]+(?:['’-][^\W\d_]+)*(?=[,.!?:;\"»”“)]*(?:\s|$))")  # no names from code
# The detector also offers rare and invented languages, which are nearly always English that it misread.
_KNOWN = frozenset(
    "af az bs ca cs cy da de es et eu fi fr ga gl hr hu id is it ku lt lv ms nl no nn pl pt ro sk sl sq sr sv sw tl tr "  # noqa: SIM905
    "uz vi".split()
)
_JUDGED: WeakKeyDictionary[Question, bool] = WeakKeyDictionary()  # the jobs of a batch share their questions


def needs_other_script(text: str) -> bool:
    """Would an English vocabulary lose a real part of this text?"""
    if text.isascii():
        return False
    weight = weight_of(text)
    if foreign_letters(text) > 0.15 * weight or _FOREIGN_RUN.search(text):
        return True
    return weight_of(text.encode("ascii", "ignore").decode()) < 0.5 * weight


def is_english(content: Any) -> bool:
    """Judge JSON content by its text values; keys are English in most programs, whatever the users write.

    English with a few foreign sentences is English. `foreign_sentences` finds those.
    """
    text = " ".join(tidy_text(part, note="") for part in strings_in(content))
    if not text.isascii():
        rest = _FOREIGN_RUN.sub(" ", text)
        if weight_of(rest) >= max(_ENGLISH_BESIDE_A_RUN, 2 * foreign_letters(text)):
            text = rest
    if needs_other_script(text):
        return False
    if len(text) > _SAMPLE_CHARACTERS:
        text = " ".join(text[at : at + _SAMPLE_CHARACTERS // 8] for at in range(0, len(text), len(text) // 8))
    words = [word for word in _WORD.findall(text) if word[1:].islower() or len(word) == 1 or text.isupper()]
    prose = " ".join(words)
    if len({word for word in words if len(word) > 1}) < (3 if prose.isascii() else 2):
        return True
    # The detector may guess on a short sentence, but not on the odd words of a record or a program.
    is_sentence = len(prose) > 0.8 * len(text.strip())
    if not is_sentence and len(words) < 6 and prose.isascii():
        return True
    guess = is_sentence and (len(words) > 4 or not prose.isascii())
    return _language(prose, guess) not in _KNOWN


def foreign_sentences(text: str, latin_too: bool) -> Iterator[re.Match[str]]:
    """The sentences that are in another script and, if asked for, those in another language of the Latin script."""
    if latin_too or not text.isascii():
        for sentence in _SENTENCE.finditer(text):
            if _is_in_other_script(sentence[0]) or (latin_too and _is_in_other_language(sentence[0])):
                yield sentence


def _is_in_other_script(sentence: str) -> bool:
    if sentence.isascii():
        return False
    return any(not _is_name_or_formula(run) for run in _FOREIGN_RUN.findall(tidy_text(sentence, note="")))


def _is_name_or_formula(run: str) -> bool:
    words = re.findall(f"{FOREIGN_LETTER.pattern}+", run)
    is_name = len(words) <= 3 and all(word.istitle() for word in words)
    return is_name or all(len(word) <= 2 and word.lower() != word.upper() for word in words)


def _is_in_other_language(sentence: str) -> bool:
    if sentence.count(" ") < _SENTENCE_WORDS - 1 or _ONLY_ENGLISH.search(sentence):
        return False
    words = [word for word in _WORD.findall(sentence) if word[1:].islower() or sentence.isupper()]
    prose = " ".join(words)
    is_name = 2 * sum(word.istitle() for word in words) > len(words) + 1
    if is_name or len(words) < _SENTENCE_WORDS or len(prose) < 0.7 * len(sentence):
        return False
    return _language(prose, guess=True) in _KNOWN


def asks_in_english(question: Question) -> bool:
    """Judge a question. Labels are often names or codes, so only their script counts."""
    if question not in _JUDGED:
        texts = tuple(strings_in([question.instructions, question.descriptions]))
        small = sum(map(len, texts + question.keys)) < 4_096  # huge ones stay out of a cache that is bounded by count
        _JUDGED[question] = (_judge if small else _judge.__wrapped__)(texts, question.keys)
    return _JUDGED[question]


@lru_cache(1_024)
def _judge(texts: tuple[str, ...], labels: tuple[str, ...]) -> bool:
    return is_english(texts) and not any(map(needs_other_script, texts + labels))


def _language(prose: str, guess: bool) -> str:
    """English, unless another language is 20 times as likely, or 100 times where a guess would be rash."""
    ranked = dict(detector().rank(prose))
    best = next(iter(ranked))
    return best if ranked[best] > ranked["en"] * (20 if guess else 100) else "en"
