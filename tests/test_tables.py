import csv
import datetime
import json
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as arrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from yeanay import InputError, LimitError
from yeanay.questions import parse_questions
from yeanay.tables.labelled import all_labelled
from yeanay.tables.read import open_table
from yeanay.tables.states import state_columns, state_of
from yeanay.tables.write import check_fit, write_table

CLEAN = [["007", "Hi, café"], ["2", "b"]]
QUESTIONS = {
    "team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "sales"]},
    "is_urgent": {"type": "noul", "instructions": "Is it urgent?"},
    "stars": {"type": "score", "instructions": "How good?", "criteria": ["1", "2", "3"]},
}


def saved(folder, content, name="in.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "in.xlsx")
    return folder / "in.xlsx"


def values(table):
    return [[row.cells.get(key) for key in table.columns] for row in table.rows()]


def copied(source, name):
    table = open_table(source)
    write_table(source.with_name(name), table, {"new": float}, ((row, [0.5]) for row in table.rows()))
    return source.with_name(name)


@pytest.mark.parametrize("text", [[], ["text"]])
@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,text\r\n007,"Hi, café"\r\n2,b',
        'id,text\r007,"Hi, café"\r2,b\r',
        "id;text\n007;Hi, café\n2;b\n",
        "id\ttext\n007\tHi, café\n2\tb\n",
        'ID ,Text \n007,"Hi, café"\n2,b\n',
        'id, text\n007, "Hi, café"\n2, b\n',
        'id,text,\n007,"Hi, café",\n,,\n  \n2,b,\n\n',
        'Tickets,\n,\nid,text\n007,"Hi, café"\n2,b\n',
        'Tickets\n\nid,text\n007,"Hi, café"\n2,b\n',
        '# Exported today\nid,text\n007,"Hi, café"\n2,b\n',
        'Exported,\nToday,\n,\nid,text\n007,"Hi, café"\n2,b\n',
        "sep=;\nid;text\n007;Hi, café\n2;b\n",
        ',text\n007,"Hi, café"\n2,b\n',
    ],
)
def test_csv_as_people_save_it(tmp_path, content, text):
    assert values(open_table(saved(tmp_path, content), text)) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "text", "cause"),
    [
        ("in.csv", "", [], "empty"),
        ("in.csv", "text\ncafé".encode("cp1252"), [], "UTF-8"),
        ("in.csv", "id,kind\n1,text\n2,image", ["text"], "no column 'text'"),
        ("in.csv", "Tickets\nid,text\n1,a\n2,b", [], "--text"),
        ("in.jsonl", '[{"text": "a"}]', [], "JSON array"),
        ("in.jsonl", "id,text\n1,a", [], "no row can be read"),
        ("in.xlsx", "id,text", [], "as xlsx"),
        ("in.parquet", "id,text", [], "as parquet"),
        ("in.csv", "text\nmy café\n".encode("cp1252"), [], "near 'text.nmy caf"),
        ("in.csv", "id,kind,body\n1,,a\n2,text,b\n3,mail,c", ["text"], "no column 'text'"),
        ("in.csv", "a,b,c,d,e,f,g,message\n1,2,3,4,5,6,7,8", ["text"], "'g', 'message'"),
        ("in.csv", "Survey,\nid,text\n1,\n2,\n3,a\n4,", [], "row 1 .* --text"),
        ("in.csv", "#,text,\n1,a,x\n2,b,y", [], "row 1 .* --text"),
        ("in.csv", "My parcel is late\nRefund me", [], "row 1 .* add a header"),
        ("in.csv", "T-9,Ann,My parcel is late\nT-10,Bo,Refund me", [], "row 1 .* add a header"),
        ("in.xls", "", [], "must end in"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, name, content, text, cause):
    with pytest.raises(InputError, match=cause):
        open_table(saved(tmp_path, content, name), text)


@pytest.mark.parametrize("title", ["Text", ",Tickets"])
def test_a_title_is_not_the_header_whatever_its_name_or_place(tmp_path, title):
    table = open_table(saved(tmp_path, f'{title}\nid,text\n007,"Hi, café"\n2,b\n'), ["text"])
    assert (values(table), table.left_out) == (CLEAN, ["what is above the header in row 2"])


def test_decimal_commas_do_not_win_over_semicolons(tmp_path):
    assert values(open_table(saved(tmp_path, "id;text;price, EUR\n1;a;1,5\n"))) == [["1", "a", "1,5"]]


@pytest.mark.parametrize("data", [[["Tickets"], ["id", "text"], *CLEAN], [["text"], *[["a"]] * 20]])
def test_a_side_table_is_not_read_in_place_of_the_main_one(tmp_path, data):
    source = workbook(tmp_path, data=data, codes=[["code", "name"], [1, "a"]])
    with pytest.raises(InputError, match="'data', 'codes' each"):
        open_table(source)
    assert open_table(source, ["text"]).left_out[-1] == "sheet 'codes'"


def test_what_a_library_cannot_read_is_refused(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path, data=CLEAN)) as good, zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd:
        for name in good.namelist():
            odd.writestr(name, good.read(name).replace(b"<fill>", b"<fill/><fill>"))
    parquet.write_table(arrow.table({"at": arrow.array([2**55], arrow.timestamp("ms"))}), tmp_path / "odd.parquet")
    for ending in ("xlsx", "parquet"):
        with pytest.raises(InputError, match=f"as {ending}"):
            open_table(tmp_path / f"odd.{ending}")


def test_floats_keep_their_digits_and_json_stays_json(tmp_path):
    columns = {"sum": [0.1 + 0.2], "short": arrow.array([0.1], arrow.float32()), "gaps": [[float("nan"), 1e999]]}
    parquet.write_table(arrow.table(columns), source := tmp_path / "in.parquet")
    assert values(open_table(copied(source, "out.xlsx")))[0][:2] == [0.1 + 0.2, 0.1]
    assert json.loads(copied(source, "out.jsonl").read_text())["gaps"] == [None, "inf"]


def test_a_single_column_needs_no_quotes(tmp_path):
    table = open_table(saved(tmp_path, 'text\nHi, you\n"a, ""b"""\nx; y\n'), ["text"])
    assert values(table) == [["Hi, you"], ['a, "b"'], ["x; y"]]


def test_a_bad_row_spoils_only_itself(tmp_path):
    table = open_table(saved(tmp_path, 'id,text\n1,a,b\n2\n3,"open, shut\n4,"ok"\n5,"So" he said\n6,end\n'))
    assert [row.number for row in table.rows() if row.fault] == [2, 4]
    assert [row[1:] for row in values(table)] == [
        ["a", "b"],
        [None, None],
        ['"open', " shut"],
        ["ok", None],
        ['"So" he said', None],
        ["end", None],
    ]


@pytest.mark.parametrize("header", ["0,1", "text,2024", "q1,q2", "Time,What did you think of it?"])
def test_odd_names_are_still_a_header(tmp_path, header):
    assert open_table(saved(tmp_path, f"{header}\na,1\n{header}\nb,2\n")).length == 3


def test_a_line_break_without_quotes_is_marked_unless_short_rows_are_the_habit(tmp_path):
    content = "id,text,team\n1,a,sales\n2,Hi\n\nthere\nBye,sales\n3,b,sales\n"
    assert [row.number for row in open_table(saved(tmp_path, content)).rows() if row.fault] == [3, 5, 6]
    with pytest.raises(InputError, match=r"row 3: .*line break"):
        all_labelled(saved(tmp_path, content), QUESTIONS)
    assert not any(row.fault for row in open_table(saved(tmp_path, content + "4,c\n")).rows())


def test_quotes_that_may_have_joined_rows_of_a_tsv_are_marked(tmp_path):
    table = open_table(saved(tmp_path, 'id\ttext\n1\t"Hi\n2\tbye"\n3\t"two\nlines"\n', "in.tsv"))
    assert [row.fault for row in table.rows()] == ["its quotes join what may be 2 rows", ""]


def test_export_details_are_not_taken_for_the_header(tmp_path):
    table = open_table(workbook(tmp_path, data=[["Exported", 2024], [], ["id", "text", "n"], [1, "a", 2]]))
    assert list(table.columns.values()) == ["id", "text", "n"]


def test_repeated_names_are_kept_but_cannot_be_chosen(tmp_path):
    source = saved(tmp_path, "a,a,a_2\n1,2,3\n")
    assert copied(source, "out.csv").read_text() == "a,a,a_2,new\n1,2,3,0.5\n"
    assert list(json.loads(copied(source, "out.jsonl").read_text()).values()) == ["1", "2", "3", 0.5]
    with pytest.raises(InputError, match="2 columns named 'a'"):
        state_columns(open_table(source), [], ["a"])


def test_the_sheet_with_the_table_is_found_and_two_are_not_guessed_between(tmp_path):
    data = [["id", "text"], *CLEAN]
    assert values(open_table(workbook(tmp_path, notes=[["Read me"], ["first"]], data=data))) == CLEAN
    source = workbook(tmp_path, may=data, june=[["id", "text"], ["9", "z"]])
    with pytest.raises(InputError, match="--sheet"):
        open_table(source, ["text"])
    assert values(open_table(source, sheet="June")) == [["9", "z"]]


def test_a_workbook_keeps_types_and_formats_and_runs_nothing(tmp_path):
    day = datetime.datetime(2024, 1, 2)
    source = workbook(tmp_path, data=[list("abcde"), [7, 0.25, day, "=1+1", "#N/A"]])
    book = openpyxl.load_workbook(source)
    book.active["A2"].number_format, book.active["B2"].number_format = "000", "0%"
    book.save(source)
    cells = openpyxl.load_workbook(copied(source, "out.xlsx")).active[2]
    assert [cell.value for cell in cells] == ["007", 0.25, day, "=1+1", "#N/A", 0.5]
    assert [cell.data_type for cell in cells] == list("sndssn")
    assert cells[1].number_format == "0%"


def test_csv_output_disarms_formulas_and_leaves_numbers(tmp_path):
    formulas = ["=1+1", " =A1", "@SUM(1)", "+cmd|x", "-2+3", "-A1"]
    plain = ["007", "-5", "-1.5e-3", "+44 20 7946 0000", "-$5.00", "-", "a=b"]
    source = saved(tmp_path, "\n".join(json.dumps({"=name": cell}) for cell in formulas + plain), "in.jsonl")
    written = [row[0] for row in csv.reader(copied(source, "out.csv").read_text().splitlines())]
    assert written == [f"'{cell}" for cell in ["=name", *formulas]] + plain


def test_json_lines_keep_their_own_text_and_their_bad_lines(tmp_path):
    source = saved(tmp_path, '{"n":1.10,"big":12345678901234567890}\n{oops\n{}\n"plain"\n', "in.jsonl")
    lines = copied(source, "out.jsonl").read_text().splitlines()
    assert lines[0] == '{"n":1.10,"big":12345678901234567890, "new": 0.5}'
    assert [json.loads(line).get("yeanay_line") for line in lines] == [None, "{oops", None, None]
    assert json.loads(lines[3])["text"] == "plain"
    assert "1.10,12345678901234567890," in copied(source, "out.csv").read_text()
    for name in ("out.xlsx", "out.parquet"):
        assert values(open_table(copied(source, name)))[0][1] == "12345678901234567890"


def test_parquet_columns_pass_through_untouched(tmp_path):
    count = 9_000
    table = arrow.table(
        {
            "small": arrow.array([1, None, 3] * (count // 3), arrow.int8()),
            "at": arrow.array(range(count), arrow.timestamp("ns")),
            "price": [Decimal("1.10")] * count,
            "tags": [["a"]] * count,
        }
    )
    parquet.write_table(table, tmp_path / "in.parquet", row_group_size=5_000)
    assert parquet.read_table(copied(tmp_path / "in.parquet", "out.parquet")).drop(["new"]).equals(table)


def test_what_xlsx_would_cut_is_refused(tmp_path):
    table = open_table(saved(tmp_path, "text\n" + "a" * 200_000))
    check_fit(tmp_path / "out.csv", table, {})
    with pytest.raises(LimitError, match="200,000"):
        check_fit(tmp_path / "out.xlsx", table, {})


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
@given(cells=st.lists(st.text(',;|\t\r\n"\\\0\x1b <é1_x'), min_size=1, max_size=6))
def test_any_text_survives_any_format(tmp_path_factory, ending, cells):
    lines = [json.dumps({"id": "1", "text": f"{cell}."}) for cell in cells]
    source = saved(tmp_path_factory.mktemp("text"), "\n".join(lines), "in.jsonl")
    assert [row[1] for row in values(open_table(copied(source, f"out.{ending}")))] == [f"{cell}." for cell in cells]


def test_only_answers_and_case_files_lose_columns_from_the_state(tmp_path):
    def read(content, name="in.csv"):
        asked = parse_questions({"credit": {"type": "score", "criteria": ["poor", "good"]}})
        return list(state_columns(open_table(saved(tmp_path, content, name)), asked, []).values())

    assert read("note,credit_score\nHi,700\n") == ["credit_score", "note"]
    assert read("note,credit,credit_confidence,credit_score\nHi,good,0.9,0.9\n") == ["note"]
    assert read('{"state": "CA", "questions": "Why so dear?"}', "in.jsonl") == ["questions", "state"]
    assert read('{"state": "Hi", "questions": {}, "labels": {}}', "in.jsonl") == ["state"]


def test_a_percentage_in_a_sheet_is_the_label_that_it_shows(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, main=[["text", "done"], ["Shipped", 1], ["Begun", 0.5]]))
    book.active["B2"].number_format = book.active["B3"].number_format = "0%"
    book.save(path)
    cases = all_labelled(path, {"done": {"type": "score", "criteria": ["0%", "50%", "100%"]}})
    assert [case.labels for case in cases] == [(2,), (1,)]


def test_labels_and_indices_stay_out_of_the_state_and_a_skipped_question_is_named(tmp_path, caplog):
    [case] = all_labelled(saved(tmp_path, "Unnamed: 0,body,Is urgent?,team\n7,Help,yes,sales\n"), QUESTIONS)
    assert (case.state, len(case.labels)) == ("Help", 2)
    assert "no column of labels for 'stars'. The model reads 'body'" in caplog.text


def test_a_comma_in_a_name_does_not_win_over_semicolons(tmp_path):
    table = open_table(saved(tmp_path, "Text;Betrag, EUR\nDoppelt;12,50\nFehlt;3,99\n"))
    assert list(table.columns.values()) == ["Text", "Betrag, EUR"]


@pytest.mark.parametrize(
    ("line", "sound"),
    [('2,"Dear team', False), (r'"2","It says \"locked\" again"', False), ('2,"Great" service', True)],
)
def test_quotes_in_csv_are_text_only_if_they_pair_up(tmp_path, line, sound):
    _, last = open_table(saved(tmp_path, f"id,body\n1,fine\n{line}\n")).rows()
    assert (not last.fault) == sound


def test_layout_does_not_change_the_state(tmp_path):
    for content in ("Subject,body,n\nHi,There,3\n", "n,BODY ,subject\n3, There,Hi\n"):
        table = open_table(saved(tmp_path, content))
        state = state_of(next(table.rows()), state_columns(table, [], []))
        assert list(state.items()) == [("body", "There"), ("n", "3"), ("subject", "Hi")]


@pytest.mark.parametrize(
    ("levels", "label", "index"),
    [
        (["1 star", "2 stars", "3 stars"], "1", 0),
        (["P3", "P2", "P1", "P0"], "0", 3),
        (["Tier-1", "Tier-2", "Tier-3"], "1", 0),
        ([{"1": "poor"}, {"2": "fair"}, {"3": "good"}], "1", 0),
        (["1 star", "2 stars", "3 stars"], "2 Stars", 1),
        ([1.0, 1.5, 2.0], "1.0", 0),
        ([-1, 0, 1], "-1.0", 0),
        (["0-1 days", "2-5 days", "6 or more"], "2", 2),
        (["- bad", "+ good"], "'+ good", 1),
    ],
)
def test_a_number_is_an_index_only_where_the_levels_are_not_numbered(tmp_path, levels, label, index):
    [case] = all_labelled(saved(tmp_path, f"text,q\na,{label}"), {"q": {"type": "score", "criteria": levels}})
    assert case.labels == (index,)


def test_rows_with_one_label_share_its_distribution(tmp_path):
    first, second = all_labelled(saved(tmp_path, "text,team\na,sales\nb,Sales"), QUESTIONS)
    assert first.targets[0] is second.targets[0]


def test_labels_are_read_as_typed_and_never_reach_the_state(tmp_path):
    content = "Text,TEAM,Is Urgent,stars,team_predicted\na, Sales ,yes,1,x\nb,,,,x\nc,,0.0,3.0,x\n"
    cases = list(all_labelled(saved(tmp_path, content), QUESTIONS))
    assert [(case.id, case.state, case.labels) for case in cases] == [("2", "a", (1, 1, 0)), ("4", "c", (0, 2))]
    assert cases[0].record["labels"] == {"team": "sales", "is_urgent": True, "stars": 0}
    as_cases = saved(tmp_path, "\n".join(json.dumps(case.record) for case in cases), "cases.jsonl")
    assert [case.targets for case in all_labelled(as_cases, None)] == [case.targets for case in cases]


@pytest.mark.parametrize(
    ("content", "questions", "text", "cause"),
    [
        ("text,team\na,sales\nb,legal", QUESTIONS, [], "row 3.*'legal'"),
        ("text,stars\na,0", QUESTIONS, [], "row 2.*'0'"),
        ("text,q\na,meh", {"q": {"type": "score", "criteria": ["bad", "good"]}}, [], "one of 'bad', 'good'"),
        ("text,team\n,sales", QUESTIONS, [], "row 2.*nothing in 'text'"),
        ("text,label\na,sales", QUESTIONS, [], "no column 'team'"),
        ("text,team\na,sales", QUESTIONS, ["text", "team"], "holds labels"),
        ("text,team\na,sales", None, [], "--questions"),
    ],
)
def test_bad_labels_are_refused(tmp_path, content, questions, text, cause):
    with pytest.raises(InputError, match=cause):
        list(all_labelled(saved(tmp_path, content), questions, text))
