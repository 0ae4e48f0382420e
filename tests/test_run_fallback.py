"""`yeanay run` in front of a fallback, which is a real server on loopback."""

import csv
import json
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from itertools import chain, product

import pytest
from remotes import answering, remote

QUESTIONS = {"team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "shipping"]}}
OPENINGS = {"billing": ["I was charged twice", "Wrong invoice"], "shipping": ["My parcel is late", "No delivery yet"]}
COLOURS = ["red", "blue", "green", "black", "white", "grey"]
THINGS = ["lamp", "chair", "kettle", "coat", "desk", "rug"]
NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Fay"]
ARGUMENTS = ["run", "in.csv", "--questions", "q.json", "--text", "text", "--out", "out.csv", "--model", "fast"]


def team_of(state, name):
    return next(team for team, openings in OPENINGS.items() if state.startswith(tuple(openings)))


@pytest.fixture
def write_tickets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.json").write_text(json.dumps(QUESTIONS))

    def write(count):
        # Texts that differ only in a number would be near copies, and no evidence for a gate.
        tickets = list(product(chain(*OPENINGS.values()), COLOURS, THINGS, NAMES))
        lines = [f"{' '.join(words)} {n}\n" for n, words in enumerate(random.Random(0).sample(tickets, count))]
        (tmp_path / "in.csv").write_text("text\n" + "".join(lines))

    return write


def written(folder):
    return list(csv.DictReader((folder / "out.csv").read_text().splitlines()))


def times_asked(server):
    return Counter(request["state"] for request in server.requests)


def test_calls_run_side_by_side_and_each_answer_names_its_source(tmp_path, write_tickets, run_here):
    write_tickets(8)
    together = threading.Barrier(4, timeout=20)

    def respond(request):
        together.wait()
        return answering(lambda *_: "shipping")(request)

    with remote(respond) as server:
        printed = run_here(*ARGUMENTS, "--fallback", server.url, "--min-confidence", 1)
    assert {(row["team"], row["team_source"]) for row in written(tmp_path)} == {("shipping", "fallback")}
    assert "The fallback answered 8 of" in printed.out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv", "q.json"]


def test_rows_that_the_fallback_failed_are_marked_and_only_they_are_asked_again(tmp_path, write_tickets, run_here):
    write_tickets(6)
    with remote(lambda request: (400, {}) if request["state"].endswith("3") else answering(team_of)(request)) as server:
        arguments = [*ARGUMENTS, "--fallback", server.url, "--min-confidence", 1]
        assert "--overwrite" in run_here(*arguments).err
        failed = written(tmp_path)[3]
        assert (failed["team_source"], failed["team_abstained"]) == ("model", "true")
        assert "400" in failed["yeanay_error"]
        server.respond = answering(team_of)
        run_here(*arguments, "--overwrite")
    assert [state for state, count in times_asked(server).items() if count > 1] == [failed["text"]]
    assert {(row["team_source"], row["yeanay_error"]) for row in written(tmp_path)} == {("fallback", "")}


def test_a_killed_handover_pays_for_no_reply_twice_and_takes_the_work_over(tmp_path, write_tickets, run_here):
    write_tickets(520)
    paid_in_batch, stalled, released = [], set(), threading.Event()

    def respond(request):
        # Early in the second batch the replies stop, so that the kill finds some paid for and one under way.
        if int(request["state"].split()[-1]) >= 256 and not released.is_set():
            paid_in_batch.append(request["state"])
            if len(paid_in_batch) > 3:
                stalled.add(request["state"])
                released.wait()
        return answering(team_of)(request)

    with remote(respond) as server:
        arguments = [*ARGUMENTS, "--fallback", server.url, "--profile", "profile", "--target-accuracy", "0.9"]
        one_call = os.environ | {"YEANAY_FALLBACK_CALLS": "1"}
        with subprocess.Popen([sys.executable, "-m", "yeanay", *arguments, "--threads=1"], env=one_call) as run:
            while run.poll() is None and not stalled:
                time.sleep(0.01)
            run.kill()
        released.set()
        assert (tmp_path / "profile" / "profile.json").exists()
        assert json.loads(run_here(*arguments, "--json").out)["resumed"] == 256
    assert {state for state, count in times_asked(server).items() if count > 1} <= stalled
    rows = written(tmp_path)
    assert [row["team"] for row in rows] == [team_of(row["text"], "team") for row in rows]
    assert rows[0]["team_source"] == "fallback"
    assert Counter(row["team_source"] for row in rows[-150:])["model"] > 75
