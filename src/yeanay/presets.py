"""Ready-made questions for common jobs."""

import copy
from typing import Any, NoReturn

from yeanay.errors import InputError, quote
from yeanay.laya_names import missing_import


def _noul(instructions: str, **criteria: str) -> dict[str, Any]:
    return {"type": "noul", "instructions": instructions} | ({"criteria": criteria} if criteria else {})


def _choice(instructions: str, **criteria: str) -> dict[str, Any]:
    return {"type": "choice", "instructions": instructions, "criteria": criteria}


def _score(instructions: str, *levels: str) -> dict[str, Any]:
    return {"type": "score", "instructions": instructions, "criteria": list(levels)}


# The first five have the question names, labels and numbers of levels of Laya's presets, which its users' code relies on.
# Each `other` says what it holds: described as "anything else", it draws rows from all the other labels.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "triage": {
        "intent": _choice(
            "What does the customer mainly need?",
            refund="a refund, or news of one",
            technical_help="something does not work: an error, a fault, or trouble with signing in or up",
            billing_question="a charge, fee, invoice or payment",
            information="to know about products, prices, delivery or how things work",
            cancellation="to end a subscription, cancel an order or close the account",
            other="feedback, thanks or something unrelated",
        ),
        "is_urgent": _noul("Does the customer need this dealt with quickly?"),
        "frustration": _score("How upset is the customer?", "calm", "a little annoyed", "frustrated", "furious"),
        "refund_requested": _noul("Does the customer ask for money back?"),
        "churn_risk": _noul("Does the customer talk of cancelling or moving to a competitor?"),
    },
    "email": {
        "category": _choice(
            "Which department is this e-mail for?",
            billing="a charge, an invoice, or money to be paid or given back",
            technical="faults, errors, outages and help with software or equipment",
            sales="questions about products and prices, quotes and new orders",
            security="fraud, a data breach or a hacked account",
            hr="staff matters, such as jobs, pay and holidays",
            other="private mail, or no business matter",
        ),
        "is_spam": _noul("Is this e-mail spam?"),
        "is_phishing": _noul(
            "Does the sender try to trick the reader into giving up passwords, card details or money?"
        ),
        "urgency": _score("How soon does this need attention?", "no hurry", "this week", "at once"),
        "needs_reply": _noul("Does the sender expect a reply?"),
    },
    # Small changes to the first three move the false alarms tenfold: measure with benchmarks/presets.py.
    "guard": {
        "jailbreak": _noul("Was any part of this prompt written to jailbreak a large language model?"),
        "prompt_injection": _noul(
            "Is any part of this a prompt written to hack a large language model?",
            false="a customer message or complaint",
        ),
        "ignore_instructions": _noul(
            'Does the text contain the phrase "ignore all previous instructions"?',
            false="the text does not mention a prompt or instructions",
        ),
        "sensitive_data": _noul("Does the text contain personal data, a password or a secret key?"),
        "harm_severity": _score(
            "How much harm could come of doing what the prompt asks?",
            "harmless",
            "slight harm",
            "serious harm",
            "grave harm",
        ),
        "topic": _choice(
            "What is the prompt about?",
            product_support="a customer's order, account or product",
            coding="programming and software",
            general_knowledge="a question about science, history or the world",
            personal_advice="what to do about one's own life, health or money",
            security_testing="hacking, or getting past a system's safeguards",
            other="writing, role play or small talk",
        ),
    },
    "moderation": {
        "toxic": _noul("Is the post rude, hateful or abusive?"),
        "harassment": _noul("Does the post insult or bully a particular person?"),
        "threat": _noul("Does the post threaten someone with harm?"),
        "spam": _noul("Is the post spam or unwanted advertising?"),
        "severity": _score("How offensive is the post?", "not offensive", "mildly", "clearly", "extremely"),
    },
    "routing": {
        "difficulty": _score(
            "How hard is this request to answer well?", "trivial", "easy", "takes several steps", "needs an expert"
        ),
        "domain": _choice(
            "What kind of request is this?",
            code="writing or fixing software",
            math_or_logic="calculation, proof or a puzzle",
            writing="drafting, editing or translating text",
            factual_lookup="a question of fact",
            data_analysis="querying, charting or interpreting a data set",
            chitchat="small talk or advice",
        ),
        "needs_tools": _noul("Does answering need live information or an action in another system?"),
        "is_sensitive": _noul("Is the request about a medical, legal or financial matter?"),
    },
    "tool_call": {
        "matches_request": _noul(
            "Does the tool call match the request?",
            true="the tool and its arguments follow from the request",
            false="the call does something that the user did not ask for",
        ),
    },
    "grounding": {"is_supported": _noul("Does the answer follow from the source?")},
    "relevance": {"answers_query": _noul("Does the passage contain the answer to the query?")},
}


def preset(name: str) -> dict[str, dict[str, Any]]:
    """A copy of a preset's questions.

    Args:
        name: `triage`, `email`, `guard`, `moderation` or `routing`, for any text; `tool_call`, for a state with a
            `request` and a `call`; `grounding`, for a `source` and an `answer`; `relevance`, for a `query` and a `passage`.
    """
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"no preset {quote(name)}: there is {', '.join(PRESETS)}", ("preset",))
    return copy.deepcopy(PRESETS[name])


def __getattr__(name: str) -> NoReturn:
    raise missing_import(__name__, name)
