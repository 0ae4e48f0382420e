"""Learning and calibration, on the real model."""

import random

import numpy as np
import pytest
from teams import FRAMES, MANY, TAUGHT, TEAM, THINGS, TRAINING, UNSEEN, accuracy, answers

import yeanay
from yeanay.cases import read_cases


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
    assert "ordinary" in report["advice"]


def test_labels_that_mean_their_opposite_are_learned_from_a_sample(engine):
    asked = {"type": "choice", "instructions": "What is it about?", "criteria": ["money", "shipping"]}
    swapped = {"alpha": "shipping", "beta": "money"}
    taught, unseen = ([(state, swapped[team]) for state, team in part if team in swapped] for part in (TAUGHT, UNSEEN))
    assert accuracy(engine, asked, unseen) < 0.3
    assert "advice" not in engine.learn("team", asked, taught, sampled=True)
    assert accuracy(engine, asked, unseen) > 0.9


def test_corrections_hold_for_like_states_and_leave_others_alone(engine):
    asked = {"type": "choice", "instructions": "What is it about?", "criteria": ["payments", "shipping", "login"]}
    like, unrelated = "The fee on my gift card payment is wrong", ["I forgot my password", "My parcel never came"]
    traffic = [(state, None) for state in (like, *unrelated)]
    before = answers(engine, traffic, asked)
    engine.learn("team", asked, [(frame.format("gift card payment"), "shipping") for frame in FRAMES])
    after = answers(engine, traffic, asked)
    assert (before[0]["choice"], after[0]["choice"]) == ("payments", "shipping")
    assert after[1:] == before[1:]


def test_tags_are_learned_and_gated_as_a_set(engine):
    asked = TEAM | {"type": "tags"}
    mixed = [(f"{one}. {other}", sorted({a, b})) for (one, a), (other, b) in zip(MANY, MANY[::-1], strict=True)]
    report = engine.learn("team", asked, [(state, [team]) for state, team in TAUGHT] + mixed[::2], 0.8)
    assert report["calibration"]["accuracy"] == pytest.approx(report["held_out_accuracy"], abs=1e-4)
    assert report["held_out_accuracy"] > 0.9 > 0.5 > report["zero_shot_accuracy"]
    assert (
        np.mean([a["tags"] == [team] for a, (_, team) in zip(answers(engine, UNSEEN, asked), UNSEEN, strict=True)])
        > 0.7
    )


def test_a_question_learns_only_from_the_part_that_it_is_about(engine):
    asked = TEAM | {"about": "text"}
    engine.learn("team", asked, [({"text": state, "note": team}, team) for state, team in TAUGHT])
    first, second = answers(
        engine, [({"text": "Hello there", "note": note}, None) for note in ("alpha", "beta")], asked
    )
    assert first["probabilities"] == second["probabilities"]


def test_near_copies_in_a_sample_neither_flatter_its_accuracy_nor_open_its_gate(engine):
    rng = random.Random(0)
    arbitrary = [(state, rng.choice(list(THINGS))) for state, _ in TAUGHT[::2]]
    copies = [(f"{state.upper()} #{number}", team) for state, team in arbitrary for number in range(5)]
    report = engine.learn("team", TEAM, copies, target_accuracy=0.8)
    assert (report["held_out_accuracy"] < 0.6, report["calibration"]["share_kept"]) == (True, 0)


@pytest.mark.parametrize("sampled", [True, False])
def test_states_with_no_words_and_a_question_with_one_option_can_be_taught(engine, sampled):
    engine.learn("team", TEAM, [("", "alpha"), (" . ", "beta"), (7, "gamma")], sampled=sampled)
    engine.learn("only", TEAM | {"criteria": ["alpha"]}, [("", "alpha"), ("Hello", "alpha")], sampled=sampled)
    reply = engine.predict("!", {"team": TEAM, "only": TEAM | {"criteria": ["alpha"]}})
    assert [sum(answer["probabilities"].values()) for answer in reply["answers"].values()] == pytest.approx(
        [1, 1], abs=1e-3
    )


def test_scores_and_nouls_are_learned(engine):
    score, noul = {"type": "score", "criteria": ["x", "y", "z"]}, {"type": "noul", "instructions": "Is it for Kim?"}
    engine.learn("level", score, [(state, list(THINGS).index(team)) for state, team in TAUGHT])
    engine.learn("kim", noul, [(state, team == "beta") for state, team in TAUGHT])
    replies = engine.predict_batch([state for state, _ in UNSEEN], {"level": score, "kim": noul})
    found = [(round(r["answers"]["level"]["score"]), r["answers"]["kim"]["noul"] > 0.5) for r in replies]
    assert np.mean([f == (list(THINGS).index(t), t == "beta") for f, (_, t) in zip(found, UNSEEN, strict=True)]) > 0.8


def test_many_options_are_learned_and_stay_order_proof(engine):
    labels = [*THINGS, *"abcdef"]
    question = TEAM | {"criteria": labels}
    engine.learn(
        "team", question, TAUGHT[::2] + [(f"Poem number {i} about the {c} sea", c) for c in "abcdef" for i in "12"]
    )
    assert accuracy(engine, question) > 0.85
    alone = engine.predict(UNSEEN[0][0], {"other": TEAM, "team": question | {"criteria": labels[::-1]}})
    assert alone["answers"]["team"] == answers(engine, question=question)[0]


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
    assert engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)["threshold"] == 1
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
    assert engine.calibrate("team", TEAM, MANY, target_accuracy=0.9)["threshold"] < 1
    surest, team = max(zip(answers(engine, MANY), MANY, strict=True), key=lambda pair: pair[0]["answer_confidence"])[1]
    common_mistake = [(surest, "beta" if team == "alpha" else "alpha")] * 40
    report = engine.calibrate("team", TEAM, MANY + common_mistake, target_accuracy=0.9)
    assert (report["examples"], report["threshold"]) == (len(MANY) + 40, 1)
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


def test_calibration_under_auto_reports_on_both_models():
    engine = yeanay.load(threads=1)
    assert "the multilingual model abstain" in engine.calibrate("team", TEAM, UNSEEN[:6], 0.5)["message"]
    message = engine.calibrate("team", TEAM, [*UNSEEN[:6], ("我的包裹还没有到", "beta")], 0.5)["message"]
    assert "every answer abstains" in message.partition("multilingual: ")[2]
