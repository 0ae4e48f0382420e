"""Learning, calibration and profiles, on the real model."""

import enum
import itertools
import json
import multiprocessing
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

import yeanay
from yeanay.adapt import gate, head
from yeanay.cases import read_cases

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


@pytest.fixture
def engine():
    return yeanay.load("fast", threads=1)


def answers(engine, examples=UNSEEN, question=TEAM, name="team"):
    return [reply["answers"][name] for reply in engine.predict_batch([s for s, _ in examples], {name: question})]


def accuracy(engine, question=TEAM, examples=UNSEEN):
    return np.mean(
        [a["choice"] == label for a, (_, label) in zip(answers(engine, examples, question), examples, strict=True)]
    )


def test_opaque_labels_are_learned_and_forgotten(engine):
    before = answers(engine)
    assert accuracy(engine) < 0.7
    report = engine.learn("team", TEAM, TAUGHT)
    assert (report["examples"], report["options_without_examples"]) == (60, [])
    assert accuracy(engine) > 0.9
    assert engine.forget("team") is True
    assert answers(engine) == before
    assert engine.forget("team") is False


def test_corrections_alone_do_not_turn_a_question_around(engine):
    asked = {"type": "noul", "instructions": "Is it urgent?"}
    cases = read_cases(TRAINING / "written_dev.jsonl.xz")
    traffic = [(case.state, None) for case in cases if isinstance(case.state, str)]
    before = np.array([answer["noul"] for answer in answers(engine, traffic, asked)])
    doubtful = [
        *np.argsort(np.where(before > 0.5, before, 1))[:20],
        *np.argsort(np.where(before < 0.5, -before, 0))[:20],
    ]
    report = engine.learn("team", asked, [(traffic[row][0], before[row] < 0.5) for row in doubtful])
    after = np.array([answer["noul"] for answer in answers(engine, traffic, asked)])
    assert np.delete((after > 0.5) == (before > 0.5), doubtful).mean() > 0.9
    assert ("ordinary" in report["advice"], report["held_out_accuracy"]) == (True, None)


def test_labels_that_mean_their_opposite_are_still_learned(engine):
    asked = {"type": "choice", "instructions": "What is it about?", "criteria": ["money", "shipping"]}
    swapped = {"alpha": "shipping", "beta": "money"}
    taught, unseen = ([(state, swapped[team]) for state, team in part if team in swapped] for part in (TAUGHT, UNSEEN))
    assert accuracy(engine, asked, unseen) < 0.3
    assert "advice" not in engine.learn("team", asked, taught)
    assert accuracy(engine, asked, unseen) > 0.9


def test_a_question_typed_another_way_keeps_its_lesson(engine):
    as_in_yaml = {"type": "score", "instructions": "Which level?\n", "criteria": ["1", "2", "3"]}
    as_in_json = {"type": "score", "instructions": "Which level?", "criteria": [1, 2, 3]}
    other = as_in_json | {"criteria": [1, 2, 4]}
    before = answers(engine, question=other)
    engine.learn("team", as_in_yaml, [(state, list(THINGS).index(team)) for state, team in TAUGHT])
    assert answers(engine, TAUGHT[-1:], as_in_json)[0]["probabilities"]["2"] > 0.99
    assert answers(engine, question=other) == before
    assert engine.learn("team", as_in_json, [("one more", 0)])["examples"] == len(TAUGHT) + 1


def test_what_is_forgotten_does_not_come_back_from_another_copy(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT[::10])
    for copy in "ab":
        engine.save(tmp_path / copy)
    engine = yeanay.load("fast", profile=tmp_path / "a", threads=1)
    engine.forget("team")
    engine.save(tmp_path / "b")
    assert not engine.memory.lessons
    assert not yeanay.load("fast", profile=tmp_path / "b", threads=1).memory.lessons


def test_an_unreadable_example_is_refused_before_the_others_are_read(engine, monkeypatch):
    monkeypatch.setattr(engine.models.get("fast")._passes, "read", None)
    with pytest.raises(yeanay.LimitError, match="the example 'word word"):
        engine.learn("team", TEAM, [*TAUGHT, ("word " * 40_000, "beta")])


def test_scores_and_nouls_are_learned(engine):
    score, noul = {"type": "score", "criteria": ["x", "y", "z"]}, {"type": "noul", "instructions": "Is it for Kim?"}
    engine.learn("level", score, [(state, list(THINGS).index(team)) for state, team in TAUGHT])
    engine.learn("kim", noul, [(state, team == "beta") for state, team in TAUGHT])
    replies = engine.predict_batch([state for state, _ in UNSEEN], {"level": score, "kim": noul})
    found = [(round(r["answers"]["level"]["score"]), r["answers"]["kim"]["noul"] > 0.5) for r in replies]
    assert np.mean([f == (list(THINGS).index(t), t == "beta") for f, (_, t) in zip(found, UNSEEN, strict=True)]) > 0.8


def test_many_options_use_the_second_model_and_stay_order_proof():
    engine, labels = yeanay.load("default", threads=1), [*THINGS, *"abcdef"]
    question = TEAM | {"criteria": labels}
    engine.learn(
        "team", question, TAUGHT[::2] + [(f"Poem number {i} about the {c} sea", c) for c in "abcdef" for i in "12"]
    )
    assert accuracy(engine, question) > 0.85
    alone = engine.predict(UNSEEN[0][0], {"other": TEAM, "team": question | {"criteria": labels[::-1]}})
    assert alone["answers"]["team"] == answers(engine, question=question)[0]


def test_learning_belongs_to_the_name_and_the_content(engine):
    reworded = TEAM | {"instructions": "Which desk?"}
    before = answers(engine, question=reworded), answers(engine, name="other")
    engine.learn("team", TEAM, TAUGHT)
    assert (answers(engine, question=reworded), answers(engine, name="other")) == before


def test_one_example_changes_only_its_own_state_and_a_correction_replaces_it(engine):
    before = answers(engine)
    for label in ("beta", "gamma"):
        assert engine.learn("team", TEAM, [("Something odd", label)])["examples"] == 1
        assert engine.predict("Something odd", {"team": TEAM})["answers"]["team"]["choice"] == label
    assert answers(engine) == before


def test_an_option_without_examples_keeps_its_answers(engine):
    names = {"alpha": "payments", "beta": "shipping", "gamma": "passwords and login"}
    question, others = TEAM | {"criteria": names}, [pair for pair in UNSEEN if pair[1] == "gamma"]
    before = accuracy(engine, question, others)
    report = engine.learn("team", question, [pair for pair in TAUGHT if pair[1] != "gamma"])
    assert report["options_without_examples"] == ["gamma"]
    assert accuracy(engine, question, others) >= before > 0.5


def test_order_and_portions_of_examples_do_not_matter(engine):
    other = yeanay.load("fast", threads=2)
    engine.learn("team", TEAM, TAUGHT)
    other.learn("team", TEAM, TAUGHT[:30:-1])
    other.learn("team", TEAM, TAUGHT[:31])
    assert answers(engine) == answers(other)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        ([], "no examples"),
        ("text", "list of"),
        ([("a", "alpha"), ("b", "delta")], r"examples\[1\].*'delta'"),
        ([("a", "alpha"), (None, "beta")], r"examples\[1\].*missing"),
        ([("a", "alpha"), ("我的包裹还没有到", "beta")], "cannot read"),
    ],
)
def test_bad_examples_change_nothing(engine, examples, cause):
    with pytest.raises(yeanay.InputError, match=cause):
        engine.learn("team", TEAM, examples)
    assert not engine.memory.lessons


def test_the_gate_is_set_and_is_redone_after_more_learning(engine):
    engine.learn("team", TEAM, TAUGHT)
    report = engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)
    assert (report["examples"], report["target_accuracy"]) == (len(MANY), 0.9)
    assert report["share_kept"] > 0.5
    assert all(a["abstained"] == (a["answer_confidence"] < report["threshold"]) for a in answers(engine))
    swapped = {"alpha": "beta", "beta": "gamma", "gamma": "alpha"}
    redone = engine.learn("team", TEAM, [(state, swapped[team]) for state, team in TAUGHT])["calibration"]
    assert "No threshold reaches" in redone["message"]
    assert all(answer["abstained"] for answer in answers(engine))


def test_learning_the_calibration_rows_ends_the_guarantee(engine):
    engine.learn("team", TEAM, TAUGHT)
    engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)
    redone = engine.learn("team", TEAM, MANY[::2])["calibration"]
    assert "fresh sample" in redone["message"]
    assert all(answer["abstained"] for answer in answers(engine))
    assert engine.calibrate("team", TEAM, MANY, target_accuracy=0.9) == redone


def test_a_learned_row_is_known_in_any_spacing_or_case(engine):
    engine.learn("team", TEAM, TAUGHT + [(f"{state.upper()}\n", team) for state, team in MANY[::2]])
    assert engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)["threshold"] == gate.NEVER
    with pytest.raises(yeanay.InputError, match="not learned"):
        engine.calibrate("team", TEAM, MANY[::2])


def test_options_that_the_model_already_gets_right_take_nothing_from_untaught_ones(engine):
    meanings = {"alpha": "payments", "beta": "parcels", "gamma": "passwords and signing in"}
    asked = TEAM | {"criteria": meanings}
    untaught = [pair for pair in UNSEEN if pair[1] == "gamma"]
    before = [answer["probabilities"]["gamma"] for answer in answers(engine, untaught, asked)]
    engine.learn("team", asked, [pair for pair in TAUGHT[::3] if pair[1] != "gamma"])
    after = [answer["probabilities"]["gamma"] for answer in answers(engine, untaught, asked)]
    assert min(np.subtract(after, before)) > -0.01


def test_teaching_a_samples_mistakes_does_not_sharpen_the_temperature(engine):
    engine.learn("team", TEAM, TAUGHT)
    assert engine.calibrate("team", TEAM, MANY)["temperature"] < 1
    report = engine.calibrate("team", TEAM, MANY + TAUGHT[:5])
    assert (report["examples"], report["temperature"]) == (len(MANY), 1)
    assert "Left out 5" in report["message"]


def test_repeats_count_against_the_gate_but_never_for_it(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT)
    assert engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)["threshold"] < gate.NEVER
    surest, team = max(zip(answers(engine, MANY), MANY, strict=True), key=lambda pair: pair[0]["answer_confidence"])[1]
    common_mistake = [(surest, "beta" if team == "alpha" else "alpha")] * 40
    report = engine.calibrate("team", TEAM, MANY + common_mistake, target_accuracy=0.9)
    assert (report["examples"], report["threshold"]) == (len(MANY) + 40, gate.NEVER)
    assert report["accuracy"] < 0.8
    engine.save(tmp_path)
    assert all(answer["abstained"] for answer in answers(yeanay.load("fast", profile=tmp_path, threads=1)))
    with pytest.raises(yeanay.InputError, match="there are 36"):
        engine.calibrate("team", TEAM, UNSEEN * 10, target_accuracy=0.95)


def test_no_temperature_is_fitted_on_a_handful_of_rows(engine):
    report = engine.calibrate("team", TEAM, MANY[:62], target_accuracy=0.95)
    assert (report["temperature"], "Too few rows" in report["message"]) == (1, True)


def test_too_few_examples_says_how_many(engine):
    with pytest.raises(yeanay.InputError, match=r"at least 59 .* there are 36"):
        engine.calibrate("team", TEAM, UNSEEN, target_accuracy=0.95)
    engine.learn("team", TEAM, TAUGHT)
    with pytest.raises(yeanay.InputError, match="not learned"):
        engine.calibrate("team", TEAM, TAUGHT)


def test_calibration_flattens_answers_that_are_often_wrong(engine):
    rng = random.Random(0)
    engine.learn("team", TEAM, TAUGHT)
    engine.calibrate("team", TEAM, [(state, rng.choice(list(THINGS))) for state, _ in MANY])
    assert max(answer["answer_confidence"] for answer in answers(engine)) < 0.55
    assert "abstained" not in answers(engine)[0]


def test_the_guarantee_holds_at_its_stated_rate():
    """Confidence is uniform on [0.5, 1] and true, so a threshold t keeps answers that are (1 + t) / 2 right."""
    rng = np.random.default_rng(0)
    thresholds = []
    for _ in range(400):
        confidences = rng.uniform(0.5, 1, 500).round(4)
        thresholds.append(gate.choose_threshold(confidences, rng.random(500) < confidences, 0.85))
    assert np.mean(np.array(thresholds) < 0.7) <= gate.RISK
    assert np.mean(np.array(thresholds) < gate.NEVER) > 0.8


def test_the_binomial_test_matches_known_bounds():
    assert gate.shows_target(59, 0, 0.95, 0.05) and not gate.shows_target(58, 0, 0.95, 0.05)
    assert gate.shows_target(93, 1, 0.95, 0.05) and not gate.shows_target(92, 1, 0.95, 0.05)


@given(st.integers(0, 1_000))
def test_closed_form_leave_out_equals_refitting(seed):
    rng = np.random.default_rng(seed)
    points, targets, weights, rounds = (
        rng.normal(size=(12, 5)),
        rng.normal(size=(12, 3)),
        rng.uniform(1, 2, 12),
        np.arange(12) // 3,
    )
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(-1) / 5)
    rest = kernel[3:, 3:] + np.diag(head._RIDGE / weights[3:])
    expected = kernel[:3, 3:] @ np.linalg.solve(rest, targets[3:])
    np.testing.assert_allclose(head._ridge(kernel, targets, weights, rounds)[1][:3], expected, atol=0.02)


def test_a_saved_profile_answers_alike_even_with_damaged_encodings(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT)
    engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)
    engine.save(tmp_path)
    assert answers(yeanay.load("fast", profile=tmp_path)) == answers(engine)
    [path] = tmp_path.glob("encodings/*")
    path.write_bytes(path.read_bytes()[:20_000] + b"\x7f" * 9_000 + path.read_bytes()[29_000:])
    assert answers(yeanay.load("fast", profile=tmp_path)) == answers(engine)
    engine.forget("team")
    engine.save(tmp_path)
    assert not path.exists()
    assert "invoice" not in (tmp_path / "profile.json").read_text()


@pytest.mark.parametrize("model", ["fast", "auto"])
def test_a_stored_profile_of_format_1_opens_on_any_model(model):
    engine = yeanay.load(model, profile=STORED, threads=1)
    [lesson] = engine.memory.lessons.values()
    assert (len(lesson.examples), len(lesson.calibration), lesson.target_accuracy) == (30, 36, 0.7)
    assert accuracy(engine) > 0.7
    assert "abstained" in answers(engine)[0]


def test_a_damaged_or_newer_profile_is_refused_and_never_overwritten(engine, tmp_path):
    for content, cause in [("{", "cannot read the profile"), ('{"format": 99}', "newer Yeanay")]:
        (tmp_path / "profile.json").write_text(content)
        with pytest.raises(yeanay.InputError, match=cause):
            yeanay.load("fast", profile=tmp_path)
        with pytest.raises(yeanay.InputError, match=cause):
            engine.save(tmp_path)
        assert (tmp_path / "profile.json").read_text() == content
    with pytest.raises(yeanay.InputError, match="no profile"):
        yeanay.load("fast", profile=tmp_path / "typo")


def test_two_writers_keep_each_others_work(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "profile")
    one, two = (yeanay.load("fast", profile=folder, threads=1) for _ in range(2))
    one.learn("team", TEAM, [("first", "alpha"), (TAUGHT[0][0], "gamma")])
    two.learn("team", TEAM, [("second", "beta")])
    two.learn("other", TEAM, [("third", "beta")])
    one.save(folder)
    two.save(folder)
    team, other = json.loads((folder / "profile.json").read_text())["lessons"]
    assert {("first", "alpha"), ("second", "beta"), (TAUGHT[0][0], "gamma")} <= set(map(tuple, team["examples"]))
    assert (len(team["calibration"]), other["examples"]) == (36, [["third", "beta"]])


def test_teaching_again_overrules_another_writer(engine, tmp_path):
    engine.learn("team", TEAM, [("odd", "alpha")])
    engine.calibrate("team", TEAM, UNSEEN[:4])
    engine.save(tmp_path)
    other = yeanay.load("fast", profile=tmp_path, threads=1)
    for writer, label, rows in [(other, "beta", 6), (engine, "alpha", 4)]:
        writer.learn("team", TEAM, [("odd", label)])
        writer.calibrate("team", TEAM, UNSEEN[:rows])
        writer.save(tmp_path)
    other.save(tmp_path)  # it has said nothing new
    [lesson] = json.loads((tmp_path / "profile.json").read_text())["lessons"]
    assert (lesson["examples"], len(lesson["calibration"])) == ([["odd", "alpha"]], 4)


def test_examples_may_come_from_a_data_frame(engine):
    table = pd.DataFrame({"body": ["late", "paid"], "late": [True, False], "level": [1, 0]})
    assert engine.learn("a", {"type": "noul"}, zip(table.body, table.late.to_numpy(), strict=True))["examples"] == 2
    assert (
        engine.learn("b", {"type": "score", "criteria": range(2)}, table[["body", "level"]].to_numpy())["examples"] == 2
    )


def test_an_int_enum_is_its_number_as_in_stored_profiles(engine):
    desks = enum.IntEnum("Desks", ["BILLING", "SHIPPING"])
    engine.learn("q", {"type": "choice", "criteria": [1, 2]}, [({"from": 1}, 2)])
    answer = engine.predict({"from": desks.BILLING}, {"q": {"type": "choice", "criteria": list(desks)}})["answers"]["q"]
    assert answer["choice"] is desks.SHIPPING and answer["answer_confidence"] > 0.99
    for levels, untaught in [(["low", "mid", "high"], ["0", "2"]), (desks, ["1"])]:
        report = engine.learn("s", {"type": "score", "criteria": levels}, [("x", desks.BILLING)])
        assert report["options_without_examples"] == untaught


def test_extract_keeps_to_the_question_that_was_taught(engine):
    desks = enum.IntEnum("Desks", ["BILLING", "SHIPPING"])
    form, state = pydantic.create_model("Form", helpDesk=desks), "My parcel has not been delivered"
    assert engine.extract(state, form).helpDesk is desks.SHIPPING
    question = {"type": "choice", "instructions": "What is the helpDesk?", "criteria": [1, 2]}
    engine.learn("helpDesk", question, [(state, 1)])
    assert engine.extract(state, form).helpDesk is desks.BILLING


def test_a_pool_gets_the_engine_with_what_it_has_learned(engine):
    engine.learn("team", TEAM, TAUGHT[::4])
    calls = [(state, {"team": TEAM}) for state, _ in UNSEEN[::12]]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.starmap(engine.predict, calls) == list(itertools.starmap(engine.predict, calls))


def test_a_tilde_is_the_home_folder(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    engine.save("~/support")
    assert (tmp_path / "support" / "profile.json").exists()
    yeanay.load("fast", profile="~/support", threads=1)


def test_calibration_under_auto_reports_on_both_models():
    engine = yeanay.load(threads=1)
    assert "multilingual has no rows, so" in engine.calibrate("team", TEAM, UNSEEN[:6], 0.5)["message"]
    message = engine.calibrate("team", TEAM, [*UNSEEN[:6], ("我的包裹还没有到", "beta")], 0.5)["message"]
    assert "every answer abstains" in message.partition("multilingual: ")[2]


def test_killed_writers_lose_nothing_that_they_acknowledged(tmp_path):
    program = f"""
import itertools, sys, yeanay
engine = yeanay.load("fast", threads=1)
for number in itertools.count():
    engine.learn("team", {TEAM}, [(state := f"{{sys.argv[2]}} {{number}}", "alpha")])
    engine.save(sys.argv[1])
    print(state, flush=True)
"""
    command = [sys.executable, "-c", program, tmp_path]
    writers = [subprocess.Popen([*command, name], stdout=subprocess.PIPE, text=True) for name in "abc"]
    acknowledged = [line for writer in writers for line in itertools.islice(writer.stdout, 3)]
    for writer in writers:
        time.sleep(0.013)
        writer.kill()
        acknowledged += writer.stdout.readlines()
        writer.communicate()
    [lesson] = yeanay.load("fast", profile=tmp_path).memory.lessons.values()
    assert len(acknowledged) >= 9
    assert {line.strip() for line in acknowledged} <= {example.state for example in lesson.examples.values()}


def test_the_commands_learn_and_calibrate_from_tables(run_cli, tmp_path):
    (tmp_path / "questions.json").write_text(json.dumps({"team": TEAM}))
    for name, rows in (("taught", TAUGHT), ("held", MANY)):
        (tmp_path / f"{name}.csv").write_text("text,Team\n" + "".join(f'"{state}",{team}\n' for state, team in rows))
    shared = ("--questions", "questions.json", "--profile", "profile", "--model", "fast", "--threads", "1")
    assert "team: 60 examples" in run_cli("learn", "taught.csv", *shared, cwd=tmp_path).stdout
    done = run_cli("calibrate", "held.csv", "--target-accuracy", "0.9", "--json", *shared, cwd=tmp_path)
    assert json.loads(done.stdout)[0]["share_kept"] > 0.5
    assert run_cli("ask", "Where is my delivery van?", *shared, cwd=tmp_path).stdout.startswith("team: beta")
