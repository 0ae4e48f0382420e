"""What a profile holds, and how it is stored and shared."""

import enum
import itertools
import json
import multiprocessing
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest
from teams import MANY, STORED, TAUGHT, TEAM, THINGS, UNSEEN, accuracy, answers

import yeanay
from yeanay.profile.lesson import parse_examples
from yeanay.profile.storage import Store
from yeanay.questions import parse_questions


def labels_in(lesson):
    return {row.state: lesson.question.label_of(row.shares) for row in lesson.examples.values()}


def test_a_question_typed_another_way_keeps_its_lesson(engine):
    as_in_yaml = {"type": "score", "instructions": "Which  level?\n", "criteria": ["1", "2", "3"]}
    as_in_json = {"type": "score", "instructions": "Which level?", "criteria": [1, 2, 3]}
    engine.learn("team", as_in_yaml, [(state, list(THINGS).index(team) + 1) for state, team in TAUGHT])
    assert answers(engine, TAUGHT[-1:], as_in_json)[0]["probabilities"]["2"] > 0.99
    assert engine.learn("team", as_in_json, [("one more", 1)])["examples"] == len(TAUGHT) + 1


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        ("Where is my van?", "Where  is my\nvan?\n"),
        ("Caf\u00e9 order", "\ufeffCafe\u0301\u00a0order\u200b"),
        (
            {"subject": "Van", "body": ["late", {"a": 1, "b": 2}]},
            {"body": ["late ", {"b": 2, "a": 1}], "subject": "Van"},
        ),
    ],
)
def test_a_correction_holds_in_any_spacing_and_key_order(engine, taught, asked):
    engine.learn("team", TEAM, [*TAUGHT, (taught, "gamma")])
    assert engine.predict(asked, {"team": TEAM})["answers"]["team"]["probabilities"]["gamma"] >= 0.999
    assert engine.learn("team", TEAM, [(asked, "alpha")])["examples"] == len(TAUGHT) + 1


def test_copies_of_one_text_earn_no_guarantee(engine):
    engine.learn("team", TEAM, TAUGHT)
    copies = [("Where is my delivery van?" + " " * number, "beta") for number in range(60)]
    with pytest.raises(yeanay.InputError, match=r"there are 1$"):
        engine.calibrate("team", TEAM, copies, 0.95)
    assert engine.learn("team", TEAM, copies, 0.95)["calibration"]["share_kept"] == 0


def test_a_closed_gate_abstains_on_everything_within_the_schema(engine):
    engine.learn("team", TEAM, TAUGHT[:5], target_accuracy=0.9)
    [answer] = answers(engine, UNSEEN[:1])
    assert (answer["abstained"], answer["abstention_threshold"]) == (True, 1)


def test_calibrating_again_with_no_target_keeps_the_gate(engine):
    engine.learn("team", TEAM, TAUGHT)
    engine.calibrate("team", TEAM, MANY, 0.9)
    assert engine.calibrate("team", TEAM, MANY[::-1])["target_accuracy"] == 0.9
    with pytest.raises(yeanay.InputError, match="too few examples to guarantee 90"):
        engine.calibrate("team", TEAM, MANY[:5])
    assert "abstained" in answers(engine)[0]


def test_a_random_sample_teaches_and_sets_the_gate(engine, tmp_path):
    report = engine.learn("team", TEAM, TAUGHT + UNSEEN, target_accuracy=0.8)
    assert report["sampled"] == 96
    assert report["held_out_accuracy"] > 0.9 > 0.7 > report["zero_shot_accuracy"]
    assert report["calibration"]["share_kept"] > 0.5
    engine.learn("team", TEAM, [("A correction", "beta"), (TAUGHT[0][0], "alpha")])
    engine.save(tmp_path)
    [lesson] = Store(tmp_path).read().values()
    assert [row.state for row in lesson.examples.values() if not row.sampled] == ["A correction"]
    assert answers(yeanay.load("fast", profile=tmp_path, threads=1), MANY) == answers(engine, MANY)


def test_a_label_may_be_probabilities(engine, tmp_path):
    engine.learn("team", TEAM, [("Something odd", {"alpha": 0.7, "Beta": 0.2, "gamma": 0.1})])
    engine.save(tmp_path)
    answer = yeanay.load("fast", profile=tmp_path, threads=1).predict("Something odd", {"team": TEAM})["answers"][
        "team"
    ]
    assert answer["probabilities"] == pytest.approx({"alpha": 0.7, "beta": 0.2, "gamma": 0.1}, abs=2e-3)


def test_a_failed_save_undoes_the_change(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT[::6])
    before = answers(engine)
    (tmp_path / "profile.json").write_text("{")
    with pytest.raises(yeanay.InputError, match="cannot read"), engine.profile.saving(tmp_path):
        engine.learn("team", TEAM, [(UNSEEN[0][0], "gamma")])
    assert answers(engine) == before


def test_several_questions_read_each_state_once_and_learn_all_or_nothing(engine, monkeypatch):
    backend, states_read = engine.models.get("fast"), []
    run = backend.run
    monkeypatch.setattr(backend, "run", lambda prepared, *rest: states_read.extend(prepared) or run(prepared, *rest))
    first, second = parse_questions({"team": TEAM, "desk": TEAM | {"instructions": "Which desk?"}})
    rows = {question: parse_examples(question, TAUGHT[::6], False) for question in (first, second)}
    with pytest.raises(yeanay.InputError, match=r"examples\[0\]: .*cannot read"):
        engine.profile.learn(rows | {second: parse_examples(second, [("我的包裹还没有到", "beta")], False)})
    assert not engine.profile.lessons
    engine.profile.learn(rows)
    assert len(states_read) == 10


def test_what_is_forgotten_does_not_come_back_from_another_copy(engine, tmp_path):
    engine.learn("team", TEAM, TAUGHT[::10])
    for copy in "ab":
        engine.save(tmp_path / copy)
    engine = yeanay.load("fast", profile=tmp_path / "a", threads=1)
    engine.forget("team")
    engine.save(tmp_path / "b")
    assert not engine.profile.lessons
    assert not yeanay.load("fast", profile=tmp_path / "b", threads=1).profile.lessons


def test_an_unreadable_example_is_refused_before_the_others_are_read(engine, monkeypatch):
    monkeypatch.setattr(engine.models.get("fast")._passes, "read", None)
    with pytest.raises(yeanay.LimitError, match=r"examples\[60\]: tokens"):
        engine.learn("team", TEAM, [*TAUGHT, ("word " * 40_000, "beta")])


def test_another_name_is_another_question(engine):
    before = answers(engine, name="other")
    engine.learn("team", TEAM, TAUGHT)
    assert answers(engine, name="other") == before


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
    assert not engine.profile.lessons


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
    [lesson] = engine.profile.lessons.values()
    assert (len(lesson.examples), len(lesson.calibration), lesson.target_accuracy) == (30, 36, 0.7)
    assert accuracy(engine) > 0.7
    assert "abstained" in answers(engine)[0]


def test_every_kind_of_lesson_in_format_1_is_migrated_whole(engine, tmp_path):
    folder = shutil.copytree(STORED.with_name("profile-1-varied"), tmp_path / "profile")
    engine.save(folder)
    assert json.loads((folder / "profile.json").read_text())["format"] == 2
    stars, urgent, reworded = Store(folder).read().values()
    assert labels_in(stars) == {"Awful": "1", "Good": "4", "Superb": "5"}
    assert labels_in(urgent) == {"Help now!": True, "No rush": False}
    assert labels_in(reworded) == {"Help now!": False}
    rows = [(row.state, row.repeats, row.shares) for row in urgent.calibration.values()]
    assert rows == [({"body": "Fire"}, 4, ((0.25, 0.75),)), ("Later", 1, ((1, 0),))]
    assert (urgent.target_accuracy, urgent.question.words) == (0.2, ("calm", "rush"))
    loaded = yeanay.load("fast", profile=folder, threads=1)
    found = [loaded.predict("Help now!", {"urgent": lesson.question.to_dict()}) for lesson in (urgent, reworded)]
    assert [reply["answers"]["urgent"]["noul"] > 0.5 for reply in found] == [True, False]


def test_a_stored_profile_of_format_2_opens():
    [lesson] = Store(STORED.with_name("profile-2")).read().values()
    facts = [(row.sampled, row.source, row.repeats) for row in lesson.examples.values()]
    assert labels_in(lesson) == {"Cold and dear": ["food", "price"], "Fine": [], "Slow?": {"service": 0.75}}
    assert facts == [(True, "person", 2), (True, "person", 1), (False, "fallback", 1)]
    assert (lesson.target_accuracy, lesson.gated_by_examples) == (0.9, True)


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
    team, other = Store(folder).read().values()
    assert {"first": "alpha", "second": "beta", TAUGHT[0][0]: "gamma"}.items() <= labels_in(team).items()
    assert (len(team.calibration), labels_in(other)) == (36, {"third": "beta"})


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
    [lesson] = Store(tmp_path).read().values()
    assert (labels_in(lesson), len(lesson.calibration)) == ({"odd": "alpha"}, 4)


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
        report = engine.learn(str(levels), {"type": "score", "criteria": levels}, [("x", desks.BILLING)])
        assert report["options_without_examples"] == untaught


def test_extract_and_decide_keep_the_gate(engine):
    form = {"properties": {"team": {"enum": list(THINGS), "description": TEAM["instructions"]}}}
    for name in ("team", "decision"):
        engine.learn(name, TEAM, TAUGHT[::2], target_accuracy=0.99)
    with pytest.raises(yeanay.AbstainedError, match="team") as raised:
        engine.extract(UNSEEN[0][0], form)
    assert (raised.value.fields, raised.value.guess) == (["team"], {"team": "alpha"})
    assert engine.decide(UNSEEN[0][0], TEAM["instructions"], list(THINGS))["abstained"] is True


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
    [lesson] = yeanay.load("fast", profile=tmp_path).profile.lessons.values()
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
