"""Is this text for the English model? In doubt it is: short English, code and JSON must not be sent away."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from yeanay.questions import Question
from yeanay.tidy import tidy_text

try:
    import pycld2
except ImportError:  # it has no wheels for Arm Linux or Python 3.14, which get the slower-loading py3langid
    pycld2 = None

_SAMPLE_CHARACTERS = 4_000
_LATIN = r"a-zA-Zªµº\u00c0-\u02ff\u1e00-\u1eff"
_FOREIGN_LETTER = re.compile(rf"[^\W\d_{_LATIN}]")
# More than a name: 20 foreign letters in a run, or 8 of the Chinese, Japanese or Korean ones, which each say more.
_FOREIGN_SENTENCE = re.compile(rf"(?:{_FOREIGN_LETTER.pattern}\W{{0,3}}){{20}}|(?:[ぁ-ヺ一-鿿가-힣]\W?){{8}}")
# In longer English, such a sentence is a quotation or a footer, and not worth the weaker model.
_SHORT_TEXT_WEIGHT = 400
_WEIGHTY = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f300-\U0001faff]")  # letters, digits and pictures
_WORD = re.compile(r"(?<![^\s¿¡\"«„“(])[^\W\d_]+(?:['’-][^\W\d_]+)*(?=[,.!?:;\"»”“)]*(?:\s|$))")  # no names from code
# The detector also offers rare and invented languages, which are nearly always English that it misread.
_KNOWN = frozenset(
    "af az bs ca cs cy da de es et eu fi fr ga gl hr hu id is it ku lt lv ms nl no nn pl pt ro sk sl sq sr sv sw tl tr "  # noqa: SIM905
    "uz vi".split()
)


def foreign_letters(text: str) -> int:
    """The count of letters outside the Latin script."""
    return len(_FOREIGN_LETTER.findall(text))


def weight_of(text: str) -> int:
    """The count of characters that carry meaning."""
    return len(_WEIGHTY.findall(text))


def needs_other_script(text: str) -> bool:
    """Would an English vocabulary lose a real part of this text?"""
    if text.isascii():
        return False
    weight = weight_of(text)
    if foreign_letters(text) > 0.15 * weight or (weight < _SHORT_TEXT_WEIGHT and _FOREIGN_SENTENCE.search(text)):
        return True
    return weight_of(text.encode("ascii", "ignore").decode()) < 0.5 * weight


def is_english(content: Any) -> bool:
    """Judge JSON content by its text values; keys are English in most programs, whatever the users write."""
    text = " ".join(tidy_text(part, note="") for part in strings_in(content))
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


def asks_in_english(question: Question) -> bool:
    """Judge a question. Labels are often names or codes, so only their script counts."""
    texts = tuple(strings_in([question.instructions, question.descriptions]))
    small = sum(map(len, texts + question.keys)) < 4_096  # huge questions stay out of a cache that is bounded by count
    return (_judge if small else _judge.__wrapped__)(texts, question.keys)


@lru_cache(1_024)
def _judge(texts: tuple[str, ...], labels: tuple[str, ...]) -> bool:
    return is_english(texts) and not any(map(needs_other_script, texts + labels))


def _language(prose: str, guess: bool) -> str:
    if pycld2:
        _, _, (best, *_) = pycld2.detect(prose, isPlainText=True, bestEffort=guess)
        return best[1]
    ranked = dict(_langid().rank(prose))
    best = next(iter(ranked))
    return best if ranked["en"] < ranked[best] * (0.02 if guess else 0.002) else "en"


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def strings_in(content: Any) -> Iterator[str]:
    """Every text value."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, (dict, list, tuple)):
        for item in content.values() if isinstance(content, dict) else content:
            yield from strings_in(item)
