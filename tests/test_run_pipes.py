"""`yeanay run` in a pipe, with the real command."""

import io
import json
import os
import subprocess
import sys

import pandas
import pytest
from serving import wait_for
from test_run import QUESTIONS, TEXTS

FRAME = pandas.DataFrame({"id": [1, 2], "text": TEXTS})
CSV = FRAME.to_csv(index=False).encode()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """The command's first words. No copy of the rows may outlast it."""
    (tmp_path / "q.json").write_text(json.dumps({"team": QUESTIONS["team"]}))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.chdir(tmp_path)
    yield [sys.executable, "-m", "yeanay", "run", "--questions=q.json", "--model=fast", "--threads=1"]
    assert list(scratch.glob("yeanay-*")) == []


@pytest.fixture
def pipe(command):
    def run(data, *arguments, expect=0):
        done = subprocess.run([*command, *arguments], input=data, capture_output=True)
        assert done.returncode == expect, done.stderr
        return done.stdout, done.stderr.decode()

    return run


def teams(printed):
    return [json.loads(line)["team"] for line in printed.splitlines()]


def workbook():
    FRAME.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


def test_a_pipe_gives_the_bytes_of_a_file(pipe, tmp_path):
    (tmp_path / "in.csv").write_bytes(CSV)
    printed, said = pipe(CSV, "-")
    assert "Wrote 2 rows to standard output" in said
    assert b"Wrote 2 rows to out.csv" in pipe(CSV, "-", "--out=out.csv")[0]
    assert printed == (tmp_path / "out.csv").read_bytes() == pipe(b"", "in.csv", "--out=-", "--json")[0]
    assert list(pandas.read_csv(io.BytesIO(printed))["team"]) == ["billing", "shipping"]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (FRAME.to_json(orient="records", lines=True).encode("utf-16"), []),
        (FRAME.to_parquet(), []),
        (workbook(), []),
        (FRAME.rename(columns={"id": "[id]"}).to_csv(index=False, sep="\t").encode(), ["--to=jsonl"]),
        ("\n".join(map(json.dumps, TEXTS)).encode(), ["--from=jsonl"]),
    ],
    ids=["jsonl", "parquet", "xlsx", "tsv", "strings"],
)
def test_each_format_comes_through(pipe, data, options):
    assert teams(pipe(data, "-", *options)[0]) == ["billing", "shipping"]


def test_lines_keep_their_places_from_a_named_pipe(pipe):
    printed, _ = pipe("\r\n\r\n".join(TEXTS).encode(), "/dev/stdin", "--from=lines", "--out=-")
    assert teams(printed) == ["billing", None, "shipping"]


@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        (b"", ["-"], "standard input is empty"),
        (b'[{"text": "Hello"}]', ["-"], "standard input: it holds a JSON array"),
        (b'"Refund"\n"Late"\n', ["-"], "--from csv if that is a column's name"),
        ("\n".join(TEXTS).encode(), ["-"], "--from lines"),
        (CSV, ["-", "--text=body"], "standard input: there is no column 'body'"),
        (CSV, ["-", "--to=pdf"], "--to must be one of"),
        (CSV, ["-", "--to=csv", "--out=out.jsonl"], "goes by its ending"),
        (b"", ["in.csv"], "give --out FILE, or --out -"),
    ],
)
def test_refusals(pipe, data, arguments, cause):
    printed, said = pipe(data, *arguments, expect=2)
    assert (printed, cause in said) == (b"", True), said


def test_a_reader_that_has_left_is_no_error_to_report(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*command, "-"], input=CSV, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert b"pipe" not in done.stderr.lower()


def test_a_stopped_run_to_a_file_resumes_from_the_same_bytes(command, pipe, tmp_path):
    data = b"text\n" + b"".join(b"Parcel %d is late\n" % number for number in range(3_000))
    progress = tmp_path / "out.csv.progress"
    with subprocess.Popen([*command, "-", "--out=out.csv"], stdin=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.close()
        wait_for(lambda: progress.exists() and progress.read_bytes().count(b"\n") > 1)
        process.terminate()
    assert "the input changed" in pipe(data[:-1], "-", "--out=out.csv", expect=2)[1]
    summary = json.loads(pipe(data, "-", "--out=out.csv", "--json")[0])
    assert 0 < summary["resumed"] < summary["rows"] == 3_000
