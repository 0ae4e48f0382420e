"""A program written for Laya's Python package is told our name for each call that differs."""

import inspect

import laya
import pytest
from serving import QUESTIONS, STATE

import yeanay
from yeanay.laya_names import advice

SCHEMA = {"type": "object", "properties": {"team": {"enum": ["billing", "technical"]}, "refund": {"type": "boolean"}}}


@pytest.mark.parametrize(
    ("program", "error", "ours"),
    [
        ("from yeanay import Router", ImportError, "yeanay.load()"),
        ("from yeanay import decide", ImportError, "model.extract"),
        ("from yeanay.presets import router_questions", ImportError, 'yeanay.preset("routing")'),
        ("yeanay.triage_questions()", ImportError, 'yeanay.preset("triage")'),
        ("yeanay.load('convaiinnovations/laya')", yeanay.InputError, "laya:NAME"),
        ("yeanay.load('convaiinnovations/laya', subfolder='multilingual')", TypeError, "laya:"),
        ("model.system_one(STATE, QUESTIONS)", AttributeError, "model.predict"),
        ("model.predict(STATE, QUESTIONS, lang='de')", TypeError, 'yeanay.load("multilingual")'),
        ("model.predict_batch([STATE], QUESTIONS, batch_size=8)", TypeError, "leave it out"),
        ("model.predict_batch([{'state': STATE, 'questions': QUESTIONS}])", TypeError, "(states, questions)"),
        ("model.decide(STATE, schema=SCHEMA)", TypeError, "model.extract"),
        ("model.decide(STATE, SCHEMA)", yeanay.InputError, "model.extract"),
    ],
)
def test_layas_calls_point_to_ours(fast, program, error, ours):
    with pytest.raises(error) as refusal:
        exec(program, {"yeanay": yeanay, "model": fast, "STATE": STATE, "QUESTIONS": QUESTIONS, "SCHEMA": SCHEMA})
    assert ours in str(refusal.value)


def test_other_mistakes_are_not_put_down_to_laya(fast):
    def states():
        yield len(1)

    assert not hasattr(yeanay, "nothing") and not hasattr(fast, "nothing") and not hasattr(fast, "route_batch")
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'min_confidnce'$"):
        fast.predict_batch([STATE], QUESTIONS, min_confidnce=0.5)
    with pytest.raises(TypeError, match="has no len"):
        fast.predict_batch(states(), QUESTIONS)


def test_every_argument_of_layas_main_calls_is_ours_or_has_advice():
    pairs = [
        (laya.load, yeanay.load),
        (laya.Router.predict, yeanay.Engine.predict),
        (laya.Agent.predict, yeanay.Engine.predict),
        (laya.Agent.predict_batch, yeanay.Engine.predict_batch),
    ]
    for theirs, ours in pairs:
        lacking = inspect.signature(theirs).parameters.keys() - inspect.signature(ours).parameters.keys()
        assert lacking and [name for name in lacking if not advice("argument", name)] == []


def test_an_engine_works_in_a_with_block():
    with yeanay.load("fast", threads=1) as model:
        assert laya.decide(model, STATE, SCHEMA) == {"team": "billing", "refund": True}
