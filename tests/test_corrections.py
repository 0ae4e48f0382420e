"""An output of `run` comes back as labels: only what a person corrected or checked may count."""

import csv
import json

import pytest

from yeanay import InputError
from yeanay.batch.answering import JobSettings
from yeanay.batch.job import run_file
from yeanay.tables.labelled import all_labelled
from yeanay.tables.read import open_table
from yeanay.tables.rows import as_text

QUESTIONS = {
    "team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "shipping"]},
    "refund": {"type": "noul", "instructions": "Is a refund wanted?"},
    "mood": {"type": "score", "instructions": "How angry?", "criteria": [1.0, 2.0]},
    "topics": {"type": "tags", "instructions": "What is it about?", "criteria": ["money", "delivery"]},
}
TEAM = {"team": QUESTIONS["team"]}
OTHER = {"billing": "shipping", "shipping": "billing"}
ENDINGS = ["csv", "tsv", "jsonl", "parquet", "xlsx"]


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    (folder / "in.csv").write_text("text\nI was charged twice\nWhere is my parcel?\nRefund me\n")
    for ending in ENDINGS:
        run_file(folder / "in.csv", folder / f"out.{ending}", JobSettings(QUESTIONS, "fast", threads=1))
    return folder


@pytest.fixture
def rows(outputs):
    """The output as a spreadsheet saves it, which spells booleans and numbers in its own way."""
    table = open_table(outputs / "out.xlsx")
    shown = {"true": "TRUE", "false": "FALSE", "1.0": "1", "2.0": "2"}
    texts = [{name: as_text(row.cells.get(key)) for key, name in table.columns.items()} for row in table.rows()]
    return [{name: shown.get(text, text) for name, text in row.items()} for row in texts]


def saved(folder, rows):
    with (folder / "edited.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return folder / "edited.csv"


def labels(path, questions=QUESTIONS):
    return [(case.state, case.record["labels"], case.picked) for case in all_labelled(path, questions)]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_untouched_output_has_no_labels(outputs, ending):
    with pytest.raises(InputError, match=r"nobody has checked.*3 left out.*'team_checked'"):
        all_labelled(outputs / f"out.{ending}", QUESTIONS)


@pytest.mark.parametrize(
    "deleted",
    [
        (),
        ("_checked",),
        ("_confidence",),
        ("_checked", "_confidence"),
        ("_checked", "_error"),
        ("_confidence", "_error"),
    ],
)
def test_deleting_columns_makes_no_labels(tmp_path, rows, deleted):
    kept = [{name: cell for name, cell in row.items() if not name.endswith(deleted)} for row in rows]
    with pytest.raises(InputError, match="nobody has checked"):
        all_labelled(saved(tmp_path, kept), QUESTIONS)


def test_a_renamed_column_or_option_makes_no_labels(tmp_path, rows):
    renamed = [{{"team": "desk"}.get(name, name): cell for name, cell in row.items()} for row in rows]
    with pytest.raises(InputError, match="nobody has checked"):
        all_labelled(saved(tmp_path, renamed), {"desk": QUESTIONS["team"]})
    for row in rows:
        row["team"] += " desk"
    with pytest.raises(InputError, match="nobody has checked"):
        all_labelled(saved(tmp_path, rows), {"team": {"type": "choice", "criteria": ["billing desk", "shipping desk"]}})


def test_corrected_and_checked_cells_are_labels_but_no_sample(tmp_path, rows, caplog):
    rows[0]["team"] = OTHER[rows[0]["team"]]
    rows[1] |= {"refund_checked": "Yes", "team": rows[1]["team"].upper()}
    picked = {"team", "refund"}
    assert labels(saved(tmp_path, rows[::-1])) == [
        ("Where is my parcel?", {"refund": rows[1]["refund"] == "TRUE"}, picked),
        ("I was charged twice", {"team": rows[0]["team"]}, picked),
    ]
    assert "2 left out" in caplog.text


def test_a_wholly_checked_output_is_a_sample_unless_only_its_mistakes_were_kept(tmp_path, rows):
    rows[0]["team"] = OTHER[rows[0]["team"]]
    rows[1]["team_checked"] = rows[2]["team_checked"] = "x"
    assert [picked for *_, picked in labels(saved(tmp_path, rows), TEAM)] == [set()] * 3
    assert [picked for *_, picked in labels(saved(tmp_path, rows[:1]), TEAM)] == [{"team"}]


def test_a_label_in_the_column_of_marks_is_refused(tmp_path, rows):
    rows[1]["team_checked"] = "billing"
    with pytest.raises(InputError, match="row 3: team_checked must be yes or no"):
        all_labelled(saved(tmp_path, rows), TEAM)


def test_an_output_with_no_marks_needs_them_added(tmp_path):
    lines = ["text,team,team_confidence,yeanay_error", "a,billing,0.9,", "b,shipping,0.8,", "c,billing,,too long"]
    (source := tmp_path / "old.csv").write_text("\n".join(lines))
    assert labels(source, TEAM) == [("c", {"team": "billing"}, set())]
    source.write_text("\n".join(map(",".join, zip(lines, ["team_checked", "", "yes", ""], strict=True))))
    assert [(state, picked) for state, _, picked in labels(source, TEAM)] == [("b", {"team"}), ("c", {"team"})]


def test_the_inputs_own_labels_stay_labels_and_corrections_beside_them_count(tmp_path):
    (source := tmp_path / "in.csv").write_text("text,team\nI was charged twice,billing\nWhere is my parcel?,\n")
    run_file(source, output := tmp_path / "out.jsonl", JobSettings(TEAM, "fast", threads=1))
    assert labels(output, TEAM) == [("I was charged twice", {"team": "billing"}, set())]
    first, second = map(json.loads, output.read_text().splitlines())
    second["team_predicted"] = OTHER[second["team_predicted"]]
    output.write_text(f"{json.dumps(first)}\n{json.dumps(second)}\n")
    assert labels(output, TEAM)[1][:2] == ("Where is my parcel?", {"team": second["team_predicted"]})


def test_corrections_teach_and_set_no_gate(tmp_path, rows, run_here):
    rows[0]["team"] = OTHER[rows[0]["team"]]
    (tmp_path / "q.json").write_text(json.dumps(TEAM))
    common = [saved(tmp_path, rows), "--questions", tmp_path / "q.json", "--profile", tmp_path / "p", "--model", "fast"]
    assert "no random sample" in run_here("calibrate", *common, "--target-accuracy", 0.9, expect=2).err
    assert json.loads(run_here("learn", *common, "--json").out)[0]["examples"] == 1
