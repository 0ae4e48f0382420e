"""`yeanay demo`."""

import typer

import yeanay
from yeanay.cli import display, options

_TICKET = "I was charged twice for my March invoice. Please refund me today, or I will cancel my account."
_QUESTIONS = {
    "team": {
        "type": "choice",
        "instructions": "Which team should handle this?",
        "criteria": {"billing": "payments and refunds", "technical": "bugs and outages", "sales": "plans and prices"},
    },
    "may_leave": {"type": "noul", "instructions": "Does the customer threaten to cancel?"},
    "mood": {"type": "score", "instructions": "How upset is the customer?", "criteria": ["calm", "annoyed", "furious"]},
}


def command(model: options.Model = "auto", threads: options.Threads = None, as_json: options.Json = False) -> None:
    """Show one example decision."""
    reply = yeanay.load(model, threads=threads).predict(_TICKET, _QUESTIONS)
    if as_json:
        display.print_json(reply)
    else:
        typer.echo(f'"{_TICKET}"\n')
        display.print_reply(reply)
        typer.echo(
            '\nNow your own: yeanay ask "My parcel is late" --ask "Which team?" --choice delivery,billing', err=True
        )
