"""A small task whose labels say nothing, so that only examples can teach it."""

from pathlib import Path

import numpy as np

TRAINING = Path(__file__).parents[1] / "training" / "cases"
STORED = Path(__file__).parent / "fixtures" / "profile-1"
THINGS = {
    "alpha": [
        "invoice",
        "refund",
        "card payment",
        "bill",
        "receipt",
        "subscription fee",
        "bank charge",
        "direct debit",
    ],
    "beta": ["parcel", "delivery", "courier", "package", "shipment", "parcel driver", "shipping box", "delivery van"],
    "gamma": [
        "password",
        "login",
        "username",
        "sign-in code",
        "passphrase",
        "two-factor code",
        "login page",
        "passcode",
    ],
}
FRAMES = ["There is a problem with my {}", "Question about the {}", "Help, the {} is wrong", "Can you check my {}?"]
TEAM = {"type": "choice", "instructions": "Which team?", "criteria": list(THINGS)}


def pairs(things, frames=FRAMES):
    return [(f.format(thing), team) for team in THINGS for thing in THINGS[team][things] for f in frames]


TAUGHT, UNSEEN = pairs(slice(0, 5)), pairs(slice(5, 8))
MANY = pairs(slice(0, 8), [f"{opening} {frame}" for opening in ("Hello.", "Hi!", "Dear team,") for frame in FRAMES[:2]])


def answers(engine, examples=UNSEEN, question=TEAM, name="team"):
    return [reply["answers"][name] for reply in engine.predict_batch([s for s, _ in examples], {name: question})]


def accuracy(engine, question=TEAM, examples=UNSEEN):
    return np.mean(
        [a["choice"] == label for a, (_, label) in zip(answers(engine, examples, question), examples, strict=True)]
    )
