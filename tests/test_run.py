import csv
import datetime
import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest

import yeanay
from yeanay import InputError
from yeanay.backends.specialist import make_specialist, width_of, write_specialist
from yeanay.batch.answering import JobSettings
from yeanay.batch.job import run_file
from yeanay.routing.names import located
from yeanay.tables.read import open_table

QUESTIONS = {
    "team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "shipping"]},
    "refund": {"type": "noul", "instructions": "Is a refund wanted?"},
    "mood": {"type": "score", "instructions": "How angry?", "criteria": ["calm", "furious"]},
}
SETTINGS = JobSettings(QUESTIONS, "fast", threads=1)
ONE_QUESTION = replace(SETTINGS, questions={"refund": QUESTIONS["refund"]})
TEXTS = ["I was charged twice, refund me", "Where is my parcel?"]


def table(folder, *rows):
    with (folder / "in.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return folder / "in.csv"


def records(path):
    read = open_table(path)
    return [{name: row.cells.get(key) for key, name in read.columns.items()} for row in read.rows()]


def interrupt(source, output, settings):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_file(source, output, settings, show=stop)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_every_format_gets_the_answers_of_predict(tmp_path, fast, ending):
    source = table(tmp_path, ["id", "text"], ["007", TEXTS[0]], ["8", ""], ["-9", TEXTS[1]])
    summary = run_file(source, tmp_path / f"out.{ending}", SETTINGS, text=["text"])
    first, bad, last = records(tmp_path / f"out.{ending}")
    assert (summary.failed, bad["yeanay_error"]) == (1, "there is nothing in 'text'")
    assert [row["id"] for row in (first, bad, last)] == ["007", "8", "-9"]
    for row, reply in zip((first, last), fast.predict_batch(TEXTS, QUESTIONS), strict=True):
        answers = reply["answers"]
        assert row["team"] == answers["team"]["choice"]
        assert str(row["refund"]).lower() == json.dumps(answers["refund"]["noul"] > 0.5)
        assert row["mood"] == ("furious" if answers["mood"]["score"] > 0.5 else "calm")
        assert float(row["mood_score"]) == answers["mood"]["score"]
        assert all(float(row[f"{name}_confidence"]) == answers[name]["answer_confidence"] for name in QUESTIONS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", f"out.{ending}"]


def test_a_row_that_the_model_refuses_is_marked_and_kept_whole(tmp_path):
    huge = "word " * 200_000
    source = table(tmp_path, ["text"], [huge], ["荷物はどこですか"], [TEXTS[0]])
    run_file(source, tmp_path / "out.csv", ONE_QUESTION)
    long, foreign, good = records(tmp_path / "out.csv")
    assert long["text"] == huge
    assert "limit" in long["yeanay_error"]
    assert "multilingual" in foreign["yeanay_error"]
    assert (long["refund"], good["yeanay_error"]) == ("", "")


def test_a_column_named_after_a_question_is_kept_and_not_read(tmp_path):
    source = table(tmp_path, ["text", "Refund"], [TEXTS[0], "mine"])
    summary = run_file(source, tmp_path / "out.csv", replace(ONE_QUESTION, min_confidence=1.0))
    [row] = records(tmp_path / "out.csv")
    assert (summary.read, summary.abstained) == (["text"], {"refund": 1})
    assert (row["Refund"], row["refund_predicted_abstained"]) == ("mine", "true")


def test_a_question_with_no_threshold_is_not_said_to_have_passed(tmp_path):
    (tmp_path / "profile").mkdir()
    settings = replace(ONE_QUESTION, profile=str(tmp_path / "profile"))
    run_file(table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.jsonl", settings)
    assert records(tmp_path / "out.jsonl")[0]["refund_abstained"] is None


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_rule_sees_the_whole_row_and_the_model_only_its_text(tmp_path, fast, ending):
    days = [datetime.datetime(2024, month, 1) for month in (1, 6, 1, 1)]
    frame = pandas.DataFrame({"text": TEXTS[0], "Amount": [1000, 1000, 199.99, None], "Order Date": days})
    getattr(frame, "to_excel" if ending == "xlsx" else f"to_{ending}")(source := tmp_path / f"in.{ending}", index=False)
    rule = {"type": "rule", "expression": "state.amount > 200 && state.order_date < timestamp('2024-03-01')"}
    settings = replace(SETTINGS, questions=ONE_QUESTION.questions | {"large": rule})
    run_file(source, tmp_path / "out.jsonl", settings, text=["text"])
    rows = records(tmp_path / "out.jsonl")
    assert [row["large"] for row in rows] == [True, False, False, None]
    assert "amount" in rows[3]["yeanay_error"]
    alone = fast.predict(TEXTS[0], ONE_QUESTION.questions)["answers"]["refund"]
    assert float(rows[0]["refund_confidence"]) == alone["answer_confidence"]


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"type": "rule", "expression": "state.amuont > 1"}, "amuont"),
        ({"type": "rule", "expression": "state.amount >"}, "'q'"),
        (QUESTIONS["refund"] | {"about": "amount"}, "not read: name it with --text"),
    ],
)
def test_a_question_that_fits_no_row_stops_the_run(tmp_path, question, cause):
    source = table(tmp_path, ["text", "amount"], ["", "1"], [TEXTS[0], "2"])
    with pytest.raises(InputError, match=cause):
        run_file(source, tmp_path / "out.csv", replace(SETTINGS, questions={"q": question}), text=["text"])
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("text", [[], ["body"]])
def test_about_leads_into_a_column(tmp_path, fast, text):
    asked = {"refund": QUESTIONS["refund"] | {"about": "Body[-1]"}}
    source = table(tmp_path, ["Body"], [json.dumps(TEXTS)])
    run_file(source, tmp_path / "out.jsonl", replace(SETTINGS, questions=asked), text=text)
    answer = fast.predict({"Body": TEXTS}, asked)["answers"]["refund"]
    assert float(records(tmp_path / "out.jsonl")[0]["refund_confidence"]) == answer["answer_confidence"]


def test_an_output_fed_back_gives_the_answers_of_its_input(tmp_path):
    source = table(tmp_path, ["text"], ["@shop refund me"], ["- where is it?"])
    other = replace(SETTINGS, questions={"mood": QUESTIONS["mood"] | {"criteria": [0.5, 1.5]}})
    run_file(source, tmp_path / "first.csv", other)
    assert {row["mood"] for row in records(tmp_path / "first.csv")} <= {"0.5", "1.5"}
    answers = []
    for name in ("in.csv", "first.csv"):
        assert run_file(tmp_path / name, tmp_path / f"{name}.csv", ONE_QUESTION).read == ["text"]
        answers.append([row["refund_confidence"] for row in records(tmp_path / f"{name}.csv")])
    assert answers[0] == answers[1]


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    source = table(tmp_path, ["text"], [TEXTS[0]])
    with pytest.raises(InputError, match=r"cannot write .*in\.csv.out\.csv"):
        run_file(source, source / "out.csv", ONE_QUESTION)


def test_a_folder_is_named_by_its_whole_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fast").mkdir()
    assert [located(name) for name in ("fast", "laya:fast", "laya:a/b")] == [
        "fast",
        f"laya:{tmp_path}/fast",
        "laya:a/b",
    ]


def test_nothing_is_overwritten_unasked_and_the_input_never(tmp_path):
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv"
    output.write_text("precious")
    with pytest.raises(InputError, match="--overwrite"):
        run_file(source, output, ONE_QUESTION)
    assert output.read_text() == "precious"
    run_file(source, output, ONE_QUESTION, overwrite=True)
    assert records(output)[0]["text"] == TEXTS[0]
    (tmp_path / "link.csv").symlink_to(source)
    for same in (source, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="is the input"):
            run_file(source, same, ONE_QUESTION, overwrite=True)


def test_a_killed_run_resumes_with_no_row_lost_or_doubled(tmp_path, run_cli):
    source = table(tmp_path, ["text"], *([f"Refund order {n}"] for n in range(1_200)))
    (tmp_path / "q.json").write_text(json.dumps(ONE_QUESTION.questions))
    arguments = ["run", "in.csv", "--questions", "q.json", "--out", "out.csv", "--model", "fast", "--threads", "1"]
    progress = tmp_path / "out.csv.progress"
    with subprocess.Popen([sys.executable, "-m", "yeanay", *arguments], cwd=tmp_path) as run:
        while run.poll() is None and not (progress.exists() and progress.read_bytes().count(b"\n") > 1):
            time.sleep(0.005)
        run.kill()
    assert not (tmp_path / "out.csv").exists()
    with progress.open("a") as stream:
        stream.write("[[[true, 0.5], null, false]]")  # a write that the kill cut short
    summary = json.loads(run_cli(*arguments, "--json", cwd=tmp_path).stdout)
    assert 0 < summary["resumed"] < 1_200
    run_file(source, tmp_path / "whole.csv", ONE_QUESTION)
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not progress.exists()


@pytest.mark.parametrize("content", ["my notes\n", "42\n", '{"done": 3}\n'])
def test_a_file_named_like_the_progress_is_kept(tmp_path, content):
    (notes := tmp_path / "out.csv.progress").write_text(content)
    with pytest.raises(InputError, match="in the way"):
        run_file(table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv", ONE_QUESTION)
    assert notes.read_text() == content


def test_a_different_run_does_not_resume(tmp_path):
    def teach(label):
        engine = yeanay.load("fast", threads=1)
        engine.learn("refund", QUESTIONS["refund"], [("money back", label)])
        engine.save(tmp_path / "profile")

    teach(True)
    settings = replace(ONE_QUESTION, profile=str(tmp_path / "profile"))
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv"
    interrupt(source, output, settings)
    for change in ({"questions": QUESTIONS}, {"model": "default"}, {"min_confidence": 0.5}):
        with pytest.raises(InputError, match=f"the {next(iter(change)).replace('_', '-')} changed"):
            run_file(source, output, replace(settings, **change))
    teach(False)
    with pytest.raises(InputError, match="the profile changed"):
        run_file(source, output, settings)
    table(tmp_path, ["text"], [TEXTS[1]])
    with pytest.raises(InputError, match="the input and profile changed"):
        run_file(source, output, settings)
    assert run_file(source, output, settings, overwrite=True).resumed == 0


def test_a_model_with_other_temperatures_does_not_resume(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "fixtures" / "export-1", tmp_path / "model")
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv"
    settings = replace(ONE_QUESTION, model=str(folder))
    interrupt(source, output, settings)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"temperatures": {"noul": 3.0}}))
    with pytest.raises(InputError, match="the model changed"):
        run_file(source, output, settings)


def test_a_specialist_answers_and_is_part_of_a_runs_identity(tmp_path, fast):
    base, folder = fast.models.get("fast"), tmp_path / "specialist"
    write_specialist(folder, make_specialist(-np.eye(width_of(base)), np.zeros(width_of(base)), base.fingerprint))
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.jsonl"
    settings = replace(ONE_QUESTION, specialist=str(folder))
    interrupt(source, output, settings)
    with pytest.raises(InputError, match="the specialist changed"):
        run_file(source, output, ONE_QUESTION)
    assert run_file(source, output, settings).resumed == 1
    answer = fast.predict(TEXTS[0], settings.questions, specialist=folder)["answers"]["refund"]
    assert float(records(output)[0]["refund_confidence"]) == answer["answer_confidence"]


def test_an_input_that_changes_during_the_run_gives_no_output(tmp_path):
    source = table(tmp_path, ["text"], [TEXTS[0]])
    with pytest.raises(InputError, match="changed during the run"):
        run_file(source, tmp_path / "o.csv", ONE_QUESTION, show=lambda done, _: done and source.write_text("text\nb"))
    assert not (tmp_path / "o.csv").exists()


def test_an_output_that_appears_during_the_run_is_not_overwritten(tmp_path):
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv"
    with pytest.raises(InputError, match="--overwrite"):
        run_file(source, output, ONE_QUESTION, show=lambda done, total: output.write_text("precious"))
    assert output.read_text() == "precious"


def test_two_runs_do_not_share_an_output(tmp_path):
    source, output = table(tmp_path, ["text"], [TEXTS[0]]), tmp_path / "out.csv"
    (link := tmp_path / "link.csv").symlink_to(output)

    def second_run(done, total):
        for name in (output, link):
            with pytest.raises(InputError, match="another run"):
                run_file(source, name, ONE_QUESTION)

    assert run_file(source, output, ONE_QUESTION, show=second_run).rows == 1
