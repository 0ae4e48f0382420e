"""A taught question that is reworded, and the `yeanay profile` command."""

import json
import shlex

import pytest
from teams import TAUGHT, TEAM, UNSEEN, accuracy, answers

import yeanay
from yeanay.profile.storage import Store

REWORDED = TEAM | {"instructions": "Which team's job is it?"}


@pytest.fixture
def folder(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT, target_accuracy=0.7)
    engine.save(tmp_path / "my profile")
    return tmp_path / "my profile"


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"instructions": "Which teem?"}, "from 'Which team\\?' to 'Which teem\\?'"),
        ({"criteria": ["alpha", "beta", "gama"]}, r"lacks the options \['gamma'\]; it adds the options \['gama'\]"),
        ({"criteria": {"alpha": "money", "beta": None, "gamma": None}}, "option 'alpha' changed from '' to 'money'"),
        ({"type": "tags"}, "it was a choice, and is now a tags"),
        ({"about": "body"}, "about changed"),
    ],
)
def test_a_reworded_question_is_refused_with_the_difference(engine, change, difference):
    engine.learn("team", TEAM, TAUGHT[:2])
    with pytest.raises(yeanay.RewordedError, match=difference):
        engine.predict({"body": "My parcel"}, {"team": TEAM | change})
    with pytest.raises(yeanay.RewordedError):
        engine.learn("team", TEAM | change, [({"body": "My parcel"}, ["beta"] if "type" in change else "beta")])


def test_a_rule_cannot_take_a_taught_questions_place_unnoticed(engine):
    engine.learn("team", TEAM, TAUGHT[:2])
    with pytest.raises(yeanay.RewordedError, match="now a rule"):
        engine.predict("My parcel", {"team": {"type": "rule", "expression": "true"}})


def test_the_command_in_the_refusal_carries_examples_and_gate_over(folder, run_cli):
    with pytest.raises(yeanay.RewordedError) as refusal:
        answers(yeanay.load("fast", profile=folder, threads=1), question=REWORDED)
    command = shlex.split(str(refusal.value).partition("over: yeanay ")[2])
    assert "carried over 60 examples" in run_cli(*command).stdout
    engine = yeanay.load("fast", profile=folder, threads=1)
    assert accuracy(engine, REWORDED) > 0.9
    assert not all(answer["abstained"] for answer in answers(engine, question=REWORDED))


def test_a_renamed_option_keeps_its_examples(engine, folder):
    renamed = TEAM | {"criteria": ["alpha", "beta", "delta"]}
    with pytest.raises(yeanay.InputError, match="no longer has the option 'gamma'"):
        engine.carry_over("team", renamed)
    engine.carry_over("team", renamed, rename={"gamma": "delta"})
    engine.save(folder)
    assert list(Store(folder).read()) == list(engine.profile.lessons)
    assert accuracy(engine, renamed, [(state, "delta") for state, team in UNSEEN if team == "gamma"]) > 0.9


@pytest.mark.parametrize(
    ("labels", "drop", "kept"), [(["alpha", "beta"], ["gamma"], 40), ([*TEAM["criteria"], "x"], [], 60)]
)
def test_other_options_shut_the_gate(engine, folder, labels, drop, kept):
    changed = TEAM | {"criteria": labels}
    engine.carry_over("team", changed, drop=drop)
    assert len(next(iter(engine.profile.lessons.values())).examples) == kept
    assert all(answer["abstained"] for answer in answers(engine, question=changed))


def test_levels_are_carried_by_their_text(engine):
    scale = {"type": "score", "criteria": ["low", "mid", "high"]}
    engine.learn("level", scale, [("Something odd", "high")])
    engine.carry_over("level", scale | {"criteria": ["high", "mid", "low"]})
    assert (
        answers(engine, [("Something odd", None)], scale | {"criteria": ["high", "mid", "low"]}, "level")[0]["score"]
        < 0.01
    )


def test_examples_say_nothing_of_a_new_tag(engine):
    tags = {"type": "tags", "criteria": ["food", "price"]}
    engine.learn("topics", tags, [("Cold soup", ["food"])])
    with pytest.raises(yeanay.InputError, match=r"do not say where \['service'\] applies"):
        engine.carry_over("topics", tags | {"criteria": ["food", "price", "service"]})


def test_a_profile_is_shown_and_pruned(folder, run_cli):
    def shown():
        return json.loads(run_cli("profile", "show", folder, "--examples", "--json").stdout)["questions"]

    assert "Labels: alpha 20, beta 20, gamma 20\n  Gate: a target of 70.0%" in run_cli("profile", folder).stdout
    [before] = shown()
    first, second = before["rows"][:2]
    assert (
        "no example is 'x'" in run_cli("profile", "remove", folder, "--id", first["id"], "--id", "x", expect=2).stderr
    )
    run_cli("profile", "remove", folder, "--name=team", "--id", first["id"], "--state", second["state"] + " ", "--gate")
    [after] = shown()
    assert (after["rows"], after["target_accuracy"]) == (before["rows"][2:], None)
    run_cli("profile", "remove", folder, "--name=team", "--all")
    assert shown() == list(folder.glob("encodings/*")) == []
