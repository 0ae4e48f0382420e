"""The limits on tokens, which inference and training share."""

from yeanay import limits
from yeanay.backends.encoder.layout import QUESTION, QuestionLayout
from yeanay.errors import quote


def check_question_length(name: str, layout: QuestionLayout) -> None:
    """Refuse a question that is too long to be read whole."""
    what, location = f"question {quote(name)}", ("questions", name)
    line, size = int((layout.role == QUESTION).sum()), len(layout.token)
    limits.check_length(f"{what}: tokens in the instructions", line, limits.INSTRUCTION_TOKENS, location)
    limits.check_length(f"{what}: tokens with all options", size, limits.QUESTION_TOKENS, location)
    longest = int(layout.position.max()) + 1 - line
    limits.check_length(f"{what}: tokens in one option", longest, limits.OPTION_TOKENS, location)
    product = (line + longest) * size
    limits.check_length(f"{what}: longest text × all tokens", product, limits.TEXT_BY_QUESTION_TOKENS, location)


def check_state_length(state_tokens: int, question_tokens: int) -> None:
    """Refuse a state that is too long to be read whole, alone or by so many tokens of questions."""
    limits.check_length("tokens in the state", state_tokens, limits.STATE_TOKENS, ("state",))
    product = state_tokens * question_tokens
    limits.check_length("state tokens × question tokens", product, limits.STATE_BY_QUESTION_TOKENS, ("state",))
