import csv
import datetime
import json
import os
import signal
import subprocess
import sys
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as arrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from yeanay import InputError, LimitError
from yeanay.files import remove_drafts, replacing
from yeanay.questions import parse_questions
from yeanay.tables.labelled import all_labelled
from yeanay.tables.read import open_table
from yeanay.tables.states import StateReader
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


def states(path, text=()):
    return [state for _, state in StateReader(open_table(path, text), [], text).states()]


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
        'Tickets\nid,text\n007,"Hi, café"\n2,b\n',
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
        ("in.csv", "id,kind\n1,text\n2,image", ["text"], "no column 'text'"),
        ("in.jsonl", '[{"text": "a"}]', [], "JSON array"),
        ("in.jsonl", "id,text\n1,a", [], "no row can be read"),
        ("in.xlsx", "id,text", [], "as xlsx"),
        ("in.parquet", "id,text", [], "as parquet"),
        ("in.csv", "text\né\nü\n".encode() + b"my caf\xe9\n", [], "not all utf-8, near .*my caf"),
        ("in.csv", "id,kind,body\n1,,a\n2,text,b\n3,mail,c", ["text"], "no column 'text'"),
        ("in.csv", "a,b,c,d,e,f,g,message\n1,2,3,4,5,6,7,8", ["text"], "'g', 'message'"),
        ("in.csv", "Refund please\nMy parcel is late", [], "row 1 has 'Refund please'.* add a header"),
        ("in.csv", "Refund please\nFeedback\nLate", [], "row 1 .* add a header"),
        ("in.csv", "Ann,Charged twice\nBob,Late again", [], "row 1 has 'Ann', 'Charged twice'.* --text"),
        ("in.csv", "Tickets\n\nT-9;Ann;Late\nT-10;Bo;Refund me", [], "row 3 has 'T-9', 'Ann', 'Late'"),
        ("in.csv", "1,question,Where is it\n2,complaint,Late", [], "row 1 .* add a header"),
        ("in.csv", "Ann,Charged twice\nBob,Late again", ["body"], "no column 'body'; row 1 has 'Ann'"),
        ("in.csv", "Sent,today\nid,text\n1,a", ["text"], "no column 'text'"),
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
    with pytest.raises(InputError, match="as xlsx"):
        open_table(tmp_path / "odd.xlsx")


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
    assert [row.number for row in table.rows() if row.fault] == [2, 3, 4]
    assert [row[1:] for row in values(table)] == [
        ["a", "b"],
        [None, None],
        ['"open', " shut"],
        ["ok", None],
        ['"So" he said', None],
        ["end", None],
    ]


@pytest.mark.parametrize("header", ["0,1", "text,2024", "q1,q2", "Time,What did you think of it?"])
def test_any_row_is_the_header_once_a_column_of_it_is_named(tmp_path, header):
    assert states(saved(tmp_path, f"{header}\na,b\nc,d\n"), [header.split(",")[1]]) == ["b", "d"]


def test_a_name_above_numbers_shows_the_header_in_any_language(tmp_path):
    assert states(saved(tmp_path, "Nr.;Anliegen\n1;Zu spät\n")) == [{"anliegen": "Zu spät", "nr.": "1"}]


@pytest.mark.parametrize(
    "content",
    [
        "body,desk\nIt came early,a\nIt is late\nThanks Ann,a\nRefund me,b",
        "body,desk\nIt came early,a\nHello, it is late\n\nThanks Ann,a\nRefund me,b",
        "id,body\n1,It came early\n2,Hello team\nit is late\n3,Refund me",
        "id,body\n1,It came early\n2,Hello team\nit is late, so hurry\n3,Refund me",
        "id,body\n1,It came early\n2,Hello team\nit is late, broken, and wet\n3,Refund me",
        "id,body\nT-1,It came early\nT-2,It is late\n\nThanks,\nT-3,Refund me",
        "who,body\nAnn,It came early\nBo,Hello team\nit is late, so hurry\nCy,Refund me",
        "id\tbody\n1\tIt came early\n2\tHello team\nit is late, so hurry\n3\tRefund me",
        "id,body,desk\n1,It came early,a\n2,Hi\n\nthere\nBye,a\n3,Refund me,b",
        "id,body,desk\n1,It came early,a\n2,Hi, team\nit is late,a\n3,Refund me,b",
        "id,body,desk\n1,It came early,a\n2,Hello,\nit is late,a\n3,Refund me,b",
        "id,desk,body\n1,a,It came early\n2,a\n3,b,Refund me",
        "id,body\n1,It came early\n2,It is late, so hurry\n3,Refund me",
        "id,body\n1,It came early\n2,\n3, Refund me",
    ],
)
def test_no_part_of_a_broken_row_is_read_and_its_neighbours_are(tmp_path, content):
    assert states(saved(tmp_path, content), ["body"]) == ["It came early", "Refund me"]


@pytest.mark.parametrize(
    "content",
    [
        "title,body\nRates go up once more,The bank met on Monday and voted to raise them by a point\nOil falls, It fell",
        "body,desk\nMy parcel is late,depot\nRefund me, ledger",
        "label,body\nspam,You have won a prize\nham, see you at six",
    ],
)
def test_a_cell_may_begin_with_a_space(tmp_path, content):
    assert len(states(saved(tmp_path, content), ["body"])) == 2


@pytest.mark.parametrize("name", ["body", "Anliegen"])
@pytest.mark.parametrize("other", ["1", "T-1", "Ann Lee", "ann.lee@shop.example.com", "2024-01-02 10:00"])
def test_a_row_with_no_text_is_not_read_from_its_other_cells(tmp_path, name, other):
    source = saved(tmp_path, f"n,other,{name}\n1,{other},\n2,{other},My parcel is late once again\n")
    assert [state["n"] for state in states(source)] == ["2"]


def test_a_subject_is_text_enough_and_a_table_of_numbers_needs_none(tmp_path):
    assert len(states(saved(tmp_path, "n,subject,body\n1,Late,\n2,,My parcel is late\n"))) == 2
    assert states(saved(tmp_path, "who,body\nAnn Lee,\n")) == []
    assert len(states(saved(tmp_path, "age,income\n31,\n,900\n"))) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("Café – refund", "£5 too much", "I’m late", "Größe", "naïve", "€20 zurück")),
        *((text, "utf-8") for text in ("€20 bitte", "Acme™", "Ã©", "~{ab~}", "a\x1b[0m\0", "😀", "荷物")),
        ("Café 荷物", "utf-16"),
        ("Где мой заказ? Верните деньги", "cp1251"),
    ],
)
@pytest.mark.parametrize("rows_above", [0, 20_000])
def test_text_is_read_in_the_encoding_that_it_was_saved_in(tmp_path, text, encoding, rows_above):
    source = saved(tmp_path, ("id,text\r\n" + "1,Plain\r\n" * rows_above + f"2,{text}\r\n").encode(encoding))
    written = copied(source, "out.csv").read_bytes()
    assert written.decode().endswith(f"2,{text},0.5\r\n")
    assert written.startswith(b"id") == (encoding == "utf-8")


@pytest.mark.parametrize(
    ("texts", "encoding"),
    [
        (["Moja paczka jeszcze nie dotarła", "Proszę o zwrot pieniędzy", "Nie mogę się zalogować"], "cp1250"),
        (["Kargom hâlâ ulaşmadı", "Paramı geri istiyorum, lütfen yardım edin", "Şifremi değiştiremiyorum"], "cp1254"),
        (["荷物がまだ届いていません", "返金をお願いします", "ログインできません"], "cp932"),
    ],
)
def test_a_few_rows_tell_a_code_page_from_the_western_one(tmp_path, texts, encoding):
    source = saved(tmp_path, "\r\n".join(["text", *(f'"{text}"' for text in texts)]).encode(encoding))
    written = copied(source, "out.csv").read_bytes().decode()
    assert all(text in written for text in texts)


def test_csv_keeps_its_separator_and_no_separator_frees_a_formula(tmp_path):
    source = saved(tmp_path, 'id;text\n1;"late;=1+1;x"\n2;a,=1+1\n3;=1+1\n')
    lines = ["id;text;new", '1;"late;=1+1;x";0.5', '2;"a,=1+1";0.5', "3;'=1+1;0.5"]
    assert copied(source, "out.csv").read_text().splitlines() == lines
    assert copied(copied(source, "out.xlsx"), "comma.csv").read_text().splitlines()[1].startswith('1,"late;=1+1;x",')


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
        states(source, ["a"])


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


def test_parquet_from_spark_keeps_its_dates_and_drops_its_stale_schema(tmp_path):
    last_day, stale = datetime.datetime(9999, 12, 31), b"org.apache.spark.sql.parquet.row.metadata"
    table = arrow.table({"until": [last_day]}, metadata={stale: b"{}", b"owner": b"Ann"})
    parquet.write_table(table, source := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    assert states(source) == ["9999-12-31"]
    written = parquet.ParquetFile(copied(source, "out.parquet"))
    assert written.read().to_pylist() == [{"until": last_day, "new": 0.5}]
    assert written.metadata.metadata.keys() == {b"owner", b"ARROW:schema"}


def test_a_column_that_python_cannot_hold_refuses_nothing(tmp_path):
    odd = {
        "far": arrow.array([253_402_300_800_000], arrow.timestamp("ms")),
        "early": arrow.array([-800_000], arrow.date32()),
        "zone": arrow.array([0], arrow.timestamp("ns", "Nowhere/Else")),
        "nested": arrow.array([[2**55]], arrow.list_(arrow.timestamp("ms"))),
        "bytes": arrow.array([b"\xff"]).view(arrow.string()),
    }
    parquet.write_table(arrow.table({"text": ["Late"], **odd}), source := tmp_path / "in.parquet")
    assert states(source, ["text"]) == ["Late"]
    assert parquet.read_table(copied(source, "out.parquet")).drop(["new"]).equals(parquet.read_table(source))
    assert json.loads(copied(source, "out.jsonl").read_text())["far"].startswith("10000-01-01")


def test_a_folder_of_parts_is_one_table(tmp_path):
    folder = tmp_path / "tickets"
    for name, columns in {"shop=007": {"text": ["a"]}, "shop=x%2Fy": {"text": ["b"], "n": [2]}}.items():
        (folder / name).mkdir(parents=True)
        parquet.write_table(arrow.table(columns), folder / name / "part-0.snappy.parquet")
        saved(folder / name, "sum", ".part-0.snappy.parquet.crc")
    saved(folder, "", "_SUCCESS")
    assert values(open_table(copied(folder, "out.parquet"))) == [["a", None, "007", 0.5], ["b", 2, "x/y", 0.5]]
    (folder / "_delta_log").mkdir()
    with pytest.raises(InputError, match="deleted rows"):
        open_table(folder)


def test_saving_keeps_a_files_mode_and_the_links_to_it(tmp_path):
    target, link = saved(tmp_path, "old", "private.csv"), tmp_path / "link.csv"
    target.chmod(0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
        assert draft.parent.stat().st_mode & 0o077 == 0
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o600)
    assert sorted(tmp_path.iterdir()) == [link, target]


KILLED_WHILE_WRITING = """
import os, pathlib, signal
from yeanay.tables.read import open_table
from yeanay.tables.write import write_table
table = open_table(pathlib.Path("in.csv"))
rows = ((row, [os.kill(os.getpid(), signal.SIGKILL)] if row.number == 3 else [1]) for row in table.rows())
write_table(pathlib.Path("out.xlsx"), table, {"new": int}, rows)
"""


def test_a_kill_while_writing_xlsx_leaves_only_a_draft_that_the_next_run_removes(tmp_path):
    source = saved(tmp_path, "text\na\nb\n")
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    run = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=tmp_path, env=environment)
    assert run.returncode == -signal.SIGKILL
    remove_drafts(tmp_path / "out.xlsx")
    assert sorted(tmp_path.rglob("*")) == [source, temporary]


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
        return list(StateReader(open_table(saved(tmp_path, content, name)), asked).columns.values())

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
    assert "no column of labels for 'stars', so that question is left out" in caplog.text


@pytest.mark.parametrize("text", [[], ["body"]])
@pytest.mark.parametrize(("name", "label"), [("teem", "S"), ("category", "sales")])
def test_a_question_whose_labels_stand_under_another_name_is_refused(tmp_path, text, name, label):
    asked = {name: QUESTIONS[name] for name in ("team", "is_urgent")}
    with pytest.raises(InputError, match=f"labels for 'team', but has '{name}'"):
        all_labelled(saved(tmp_path, f"body,is_urgent,{name}\nHelp,yes,{label}\n"), asked, text)
    assert all_labelled(saved(tmp_path, f"body,is_urgent,{name},team\nHelp,yes,{label},\n"), asked, text)


def test_tags_share_a_cell_and_an_empty_cell_is_no_empty_set(tmp_path, caplog):
    def labels(content, name="in.csv"):
        asked = {"about": {"type": "tags", "criteria": ["food", "price"]}}
        return [case.record["labels"]["about"] for case in all_labelled(saved(tmp_path, content, name), asked)]

    content = 'text,about\na,Price; food\nb,\nc,(none)\nd,"[""food""]"\n'
    assert (labels(content), caplog.text) == ([["food", "price"], [], ["food"]], "")
    assert labels('{"text": "a", "about": []}\n{"text": "b", "about": null}', "in.jsonl") == [[]]
    assert labels("text,about\na,food\nb,\n") == [["food"]]
    assert "write (none)" in caplog.text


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
        [state] = states(saved(tmp_path, content))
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
    assert cases[0].record["labels"] == {"team": "sales", "is_urgent": True, "stars": "1"}
    as_cases = saved(tmp_path, "\n".join(json.dumps(case.record) for case in cases), "cases.jsonl")
    assert [case.targets for case in all_labelled(as_cases, None)] == [case.targets for case in cases]


@pytest.mark.parametrize(
    ("content", "questions", "text", "cause"),
    [
        ("text,team\na,sales\nb,legal", QUESTIONS, [], "row 3.*'legal'"),
        ("text,stars\na,0", QUESTIONS, [], "row 2.*'0'"),
        ("text,q\na,meh", {"q": {"type": "score", "criteria": ["bad", "good"]}}, [], r"one of \['bad', 'good'"),
        ("text,team\n,sales", QUESTIONS, [], "row 2.*nothing in 'text'"),
        ("text,label\na,sales", QUESTIONS, [], "no column 'team'"),
        ("text,team\na,sales", QUESTIONS, ["text", "team"], "holds labels"),
        ("text,team\na,sales", None, [], "--questions"),
    ],
)
def test_bad_labels_are_refused(tmp_path, content, questions, text, cause):
    with pytest.raises(InputError, match=cause):
        list(all_labelled(saved(tmp_path, content), questions, text))
