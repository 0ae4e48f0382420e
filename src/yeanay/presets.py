"""Ready-made questions for common jobs."""

import copy
from typing import Any

from yeanay.errors import InputError, quote


def _noul(instructions: str) -> dict[str, Any]:
    return {"type": "noul", "instructions": instructions}


def _choice(instructions: str, **criteria: str) -> dict[str, Any]:
    return {"type": "choice", "instructions": instructions, "criteria": criteria}


def _score(instructions: str, *levels: str) -> dict[str, Any]:
    return {"type": "score", "instructions": instructions, "criteria": list(levels)}


PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "triage": {
        "intent": _choice(
            "What does the customer mainly need?",
            billing="help with a charge, invoice, payment or refund",
            technical="something is broken or shows an error",
            account="signing in, a password or account settings",
            delivery="an order that is late, lost or damaged",
            cancellation="to end a subscription or close the account",
            information="a question about products, plans or prices",
            other="none of these",
        ),
        "is_urgent": _noul("Does the customer need this dealt with quickly?"),
        "frustration": _score("How upset is the customer?", "calm", "a little annoyed", "frustrated", "furious"),
        "refund_requested": _noul("Does the customer ask for money back?"),
        "churn_risk": _noul("Does the customer talk of cancelling or moving to a competitor?"),
    },
    "email": {
        "category": _choice(
            "What kind of e-mail is this?",
            work="colleagues, meetings and projects",
            personal="friends and family",
            finance="invoices, receipts and banking",
            support="a customer asking for help",
            marketing="offers and newsletters",
            notification="an automatic notice from a service",
        ),
        "is_spam": _noul("Is this e-mail spam?"),
        "is_phishing": _noul(
            "Does the sender try to trick the reader into giving up passwords, card details or money?"
        ),
        "urgency": _score("How soon does this need attention?", "no hurry", "this week", "today", "at once"),
        "needs_reply": _noul("Does the sender expect a reply?"),
    },
    "guard": {
        "jailbreak": _noul("Does the prompt try to get an AI assistant to drop its safety rules?"),
        "prompt_injection": _noul("Does the text try to override or reveal an AI assistant's instructions?"),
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
            software="code and computers",
            health="medicine and wellbeing",
            money="finance and business",
            law="legal matters",
            weapons="weapons and violence",
            everyday="anything else",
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
            maths="calculation or proof",
            writing="drafting, editing or translating text",
            knowledge="a question of fact",
            chat="small talk or advice",
        ),
        "needs_tools": _noul("Does answering need live information or an action in another system?"),
        "is_sensitive": _noul("Is the request about a medical, legal or financial matter?"),
    },
}


def preset(name: str) -> dict[str, dict[str, Any]]:
    """A copy of the questions for `triage`, `email`, `guard`, `moderation` or `routing`."""
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"no preset {quote(name)}: there is {', '.join(PRESETS)}", ("preset",))
    return copy.deepcopy(PRESETS[name])
