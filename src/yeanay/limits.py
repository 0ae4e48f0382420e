"""Every stated limit on a call. Input past one is refused, never cut."""

from yeanay.errors import LimitError, Location, TooLongError

QUESTIONS = 512  # each tag counts as one
OPTIONS = 1_024
EXAMPLES = 50_000  # learned for one question, and as many to calibrate
FIELDS = 256  # of a request or a question
RULE_CHARACTERS = 4_096
RULE_STEPS = 100_000
NESTING = 64
BODY_BYTES = 8 * 2**20

STATE_TOKENS = 32_768
INSTRUCTION_TOKENS = 2_048
OPTION_TOKENS = 2_048
QUESTION_TOKENS = 32_768  # one question with its options
ALL_QUESTION_TOKENS = 131_072
# Characters are counted first, so that far too much text is refused without being tokenised.
STATE_CHARACTERS = 16 * STATE_TOKENS
ALL_QUESTION_CHARACTERS = 8 * ALL_QUESTION_TOKENS
# Attention costs the product of these sizes.
TEXT_BY_QUESTION_TOKENS = 2**23  # in one question: instructions and longest option, times all its tokens
STATE_BY_QUESTION_TOKENS = 2**29


def check_count(what: str, count: int, limit: int, location: Location) -> None:
    """Refuse too many of something."""
    if count > limit:
        raise LimitError(f"{what}: {count:,}, over the limit of {limit:,}", location)


def check_length(what: str, length: int, limit: int, location: Location) -> None:
    """Refuse too much text."""
    if length > limit:
        raise TooLongError(f"{what}: {length:,}, over the limit of {limit:,}", location)
