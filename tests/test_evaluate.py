import json
import math
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from yeanay import YeanayError
from yeanay.cases import parse_case, write_cases
from yeanay.evaluate.metrics import paired_intervals, summarise
from yeanay.evaluate.outcomes import outcomes_of, score_cases
from yeanay.evaluate.remote import Remote

TEAM = {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "shipping"]}
NOUL = {"type": "noul", "instructions": "Is it so?"}
SCRIPT = "<script>alert(1)</script>"


def record(state, label):
    return {"state": state, "questions": {"team": TEAM}, "labels": {"team": label}}


def nouls(*pairs):
    """One case; each pair is a label and the probability of yes."""
    labels = {str(i): label for i, (label, _) in enumerate(pairs)}
    case = parse_case({"state": "x", "questions": dict.fromkeys(labels, NOUL), "labels": labels})
    return outcomes_of(case, {"answers": {str(i): {"noul": yes} for i, (_, yes) in enumerate(pairs)}})


@pytest.fixture
def server():
    """Always says billing, in Jev's shape; `statuses` holds the statuses to send first."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            listener.seen.append((self.path, self.headers["Authorization"], body))
            status = listener.statuses.pop(0) if listener.statuses else 200
            answer = {"type": "choice", "choice": "billing", "probabilities": {"billing": 0.9, "shipping": 0.1}}
            reply = {"answers": {"team": answer}} if status == 200 else {"detail": self.headers["Authorization"]}
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.seen, listener.statuses, listener.url = [], [], f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        yield listener
        listener.shutdown()


def test_metrics_match_a_worked_example():
    summary = summarise([o for pair in [(True, 0.9), (True, 0.9), (True, 0.3), (False, 0.1)] for o in nouls(pair)])
    assert summary == pytest.approx(
        {
            "cases": 4,
            "answers": 4,
            "failed": 0,
            "accuracy": 3 / 4,
            "majority": 3 / 4,
            "macro_f1": (4 / 5 + 2 / 3) / 2,
            "ece": (3 * 0.1 + 0.7) / 4,
            "brier": (3 * 2 * 0.1**2 + 2 * 0.7**2) / 4,
            "log_loss": -(3 * math.log(0.9) + math.log(0.3)) / 4,
        }
    )


def test_a_score_has_an_error_in_levels_and_a_gate_its_share_kept():
    question = {"type": "score", "instructions": "How bad?", "criteria": ["low", "mid", "high"]}
    case = parse_case({"state": "x", "questions": {"q": question}, "labels": {"q": 2}})
    answer = {"probabilities": {"0": 0.1, "1": 0.2, "2": 0.7}}
    outcomes = [outcomes_of(case, {"answers": {"q": answer | {"abstained": flag}}})[0] for flag in (True, False)]
    summary = summarise(outcomes)
    assert (summary["level_error"], summary["kept"], summary["kept_accuracy"]) == pytest.approx((0.4, 0.5, 1))


@pytest.mark.parametrize("reply", ["refused", {}, [], None, {"answers": {"0": {"noul": math.nan}}}])
def test_a_failed_answer_counts_as_wrong(reply):
    summary = summarise(outcomes_of(nouls((False, 0.1))[0].case, reply))
    assert (summary["failed"], summary["accuracy"]) == (1, 0)


def test_a_gate_is_seen_in_jevs_dialect_too():
    [outcome] = outcomes_of(nouls((False, 0.1))[0].case, {"answers": {"0": {"noul": 0.4, "x_abstained": True}}})
    assert outcome.abstained


def test_intervals_match_theory_and_resample_whole_cases():
    right = np.random.default_rng(1).random((2, 400)) < [[0.8], [0.7]]
    gaps = right[0].astype(float) - right[1]
    margin = 1.96 * gaps.std() / math.sqrt(len(gaps))
    for copies in (1, 5):  # copies of an answer within a case add no evidence
        ours, theirs = ([o for hit in side for o in nouls(*[(True, float(hit))] * copies)] for side in right)
        interval = paired_intervals(ours, theirs)["accuracy"]
        assert interval["difference"] == pytest.approx(gaps.mean())
        assert (interval["low"], interval["high"]) == pytest.approx(gaps.mean() + np.array([-margin, margin]), abs=5e-3)
    assert paired_intervals(ours, ours)["brier"] == {"difference": 0, "low": 0, "high": 0}


@pytest.mark.parametrize("seed", range(4))
def test_ece_differs_only_where_calibration_does(seed):
    rng = np.random.default_rng(seed)

    def model(lowest, overstated=0.0):
        return [o for p in rng.uniform(lowest, 1, 500) for o in nouls((bool(rng.random() < p - overstated), float(p)))]

    both_true = paired_intervals(model(0.5), model(0.94))["ece"]
    assert both_true["low"] < 0 < both_true["high"]
    assert paired_intervals(model(0.5, overstated=0.2), model(0.94))["ece"]["low"] > 0


def test_a_case_that_the_model_refuses_does_not_stop_the_rest(fast):
    cases = [parse_case(record(state, "billing")) for state in ("請求書が違います", "My invoice is wrong")]
    refused, answered = score_cases(fast, cases)
    assert "multilingual" in refused.failure
    assert answered.right


def test_eval_against_a_server_with_a_report(tmp_path, server, run_cli):
    states = ["My invoice is wrong", "Where is my parcel?", f"My invoice is wrong {SCRIPT}"]
    write_cases(tmp_path / "mail.jsonl.gz", map(record, states, ["billing", "shipping", "shipping"]))
    server.statuses += [429]
    options = ["--model", "fast", "--threads", 1, "--against", server.url, "--report", "r.html", "--json"]
    done = run_cli("eval", "mail.jsonl.gz", *options, cwd=tmp_path, env=os.environ | {"YEANAY_AGAINST_KEY": "k3y"})
    suite = json.loads(done.stdout)["suites"]["mail"]
    assert (suite["accuracy"], suite["against"]["accuracy"]) == pytest.approx((2 / 3, 1 / 3))
    assert suite["paired"]["accuracy"] == pytest.approx({"difference": 1 / 3, "low": 0, "high": 1})
    question = TEAM | {"criteria": {"billing": None, "shipping": None}}
    sent = {"model": "jev-latest", "state": states[0], "questions": {"team": question}}
    assert server.seen[:2] == [("/v1/systemone", "Bearer k3y", sent)] * 2
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert not [word for word in ("<script", "src=", "href=", "k3y") if word in page]


@pytest.mark.parametrize("status", [307, 401])
def test_the_key_follows_no_redirect_and_is_never_shown(server, monkeypatch, status):
    monkeypatch.setenv("YEANAY_AGAINST_KEY", "k3y")
    server.statuses += [status]
    with pytest.raises(YeanayError, match=f"HTTP {status}") as caught:
        Remote(server.url + "/v1/systemone", "m").score_cases([parse_case(record("x", "billing"))], print)
    assert [path for path, *_ in server.seen] == ["/v1/systemone"]
    assert "k3y" not in str(caught.value)


def test_a_case_that_the_server_refuses_is_a_failure(server):
    server.statuses += [413]
    outcomes = Remote(server.url, "m").score_cases([parse_case(record("x", "billing")) for _ in range(2)], print)
    assert [(outcome.failure[:8], outcome.right) for outcome in outcomes] == [("HTTP 413", False), ("", True)]


def test_eval_of_a_table(tmp_path, run_cli):
    (tmp_path / "mail.csv").write_text("Text;Team\nMy invoice is wrong;billing\nWhere is my parcel?;Shipping\n")
    (tmp_path / "q.json").write_text(json.dumps({"team": TEAM}))
    done = run_cli("eval", "mail.csv", "--questions", "q.json", "--model", "fast", "--threads", 1, cwd=tmp_path)
    assert done.stdout.splitlines()[-1].split()[:4] == ["mail", "2", "1.000", "0.500"]
