"""The metrics and the comparison, on answers that are made up."""

import itertools
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeanay.cases import parse_case
from yeanay.evaluate.comparison import compare, paired_intervals
from yeanay.evaluate.metrics import summarise
from yeanay.evaluate.outcomes import outcomes_of
from yeanay.evaluate.verdict import findings

NOUL = {"type": "noul", "instructions": "Is it so?"}
NUMBERS = itertools.count()


def outcome(question, label, answer, **fields):
    """One case. An answer that is text is the cause of a failure."""
    case = parse_case({"state": f"text {next(NUMBERS)}", "questions": {"q": question}, "labels": {"q": label}} | fields)
    return outcomes_of(case, answer if isinstance(answer, str) else {"answers": {"q": answer}})[0]


def noul(label, yes, **fields):
    return outcome(NOUL, label, {"noul": yes, "answer_confidence": max(yes, 1 - yes)}, **fields)


def side(marks):
    """An outcome for each of r (right), w (wrong) and f (failed), about the same states on every call."""
    return [
        outcome(NOUL, True, "HTTP 500", state=str(n))
        if mark == "f"
        else noul(True, 0.9 if mark == "r" else 0.1, state=str(n))
        for n, mark in enumerate(marks)
    ]


def verdict(ours, theirs):
    return " ".join(finding.text for finding in findings(compare(side(ours), side(theirs)), "A", "B"))


def test_metrics_match_a_worked_example():
    summary = summarise([noul(True, 0.9), noul(True, 0.9), noul(True, 0.3), noul(False, 0.1)])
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
    answer = {"probabilities": {"0": 0.1, "1": 0.2, "2": 0.7}, "answer_confidence": 0.7}
    summary = summarise([outcome(question, 2, answer | {"abstained": flag}) for flag in (True, False)])
    assert (summary["level_error"], summary["kept"], summary["kept_accuracy"]) == pytest.approx((0.4, 0.5, 1))


def test_a_confidence_is_the_replys_own_and_its_choice_breaks_a_tie():
    question = {"type": "choice", "criteria": ["a", "b", "c"]}
    answer = {"choice": "b", "probabilities": dict.fromkeys("abc", 0.3333), "answer_confidence": 0.3333}
    found = outcome(question, "b", answer)
    assert (found.confidence, found.right) == (0.3333, True)


TAG_SETS = st.sets(st.sampled_from("abc"))


@given(st.lists(st.tuples(TAG_SETS, TAG_SETS), min_size=1, max_size=20).filter(lambda pairs: any(map(any, pairs))))
def test_tags_have_micro_and_macro_f1(pairs):
    question = {"type": "tags", "criteria": list("cab")}
    answers = [{"probabilities": {tag: 0.9 if tag in found else 0.2 for tag in "abc"}} for _, found in pairs]
    summary = summarise(
        [
            outcome(question, list(label), a | {"answer_confidence": 0.6})
            for (label, _), a in zip(pairs, answers, strict=True)
        ]
    )
    labelled, found = np.array([[[tag in tags for tag in "abc"] for tags in pair] for pair in pairs]).swapaxes(0, 1)
    hits, sizes = (labelled & found).sum(0), labelled.sum(0) + found.sum(0)
    assert summary["accuracy"] == pytest.approx((labelled == found).all(1).mean())
    assert summary["micro_f1"] == pytest.approx(2 * hits.sum() / sizes.sum())
    assert summary["macro_f1"] == pytest.approx(np.mean(2 * hits[sizes > 0] / sizes[sizes > 0]))


def test_a_failed_answer_is_wrong_and_flatters_no_other_metric():
    some, alone = summarise(side("wff")), summarise(side("w"))
    assert (some["failed"], some["accuracy"]) == (2, 0)
    assert [some[key] for key in ("ece", "brier", "log_loss")] == [alone[key] for key in ("ece", "brier", "log_loss")]
    assert not {"ece", "brier", "log_loss"} & summarise(side("ff")).keys()
    assert not outcome({"type": "tags", "criteria": ["a"]}, [], "refused").right  # though it gave no tag either


def test_one_name_in_several_tasks_is_measured_in_each():
    result = compare([noul(True, 0.9, task="easy"), noul(True, 0.1, task="hard")])
    assert {task: own["accuracy"] for task, own in result["questions"]["q"]["tasks"].items()} == {"easy": 1, "hard": 0}


def test_intervals_match_theory_and_repeats_add_no_evidence():
    right = np.random.default_rng(1).random((2, 400)) < [[0.8], [0.7]]
    gaps = right[0].astype(float) - right[1]
    margin = 1.96 * gaps.std() / math.sqrt(len(gaps))
    for copies in (1, 5):
        ours, theirs = (
            [noul(True, float(hit), state=f"{n}{' ' * copy}") for n, hit in enumerate(hits) for copy in range(copies)]
            for hits in right
        )
        interval = paired_intervals(ours, theirs)["accuracy"]
        assert interval["difference"] == pytest.approx(gaps.mean())
        assert (interval["low"], interval["high"]) == pytest.approx(gaps.mean() + np.array([-margin, margin]), abs=5e-3)
    assert paired_intervals(ours, ours)["brier"] == {"difference": 0, "low": 0, "high": 0}


@pytest.mark.parametrize("seed", range(4))
def test_ece_differs_only_where_calibration_does(seed):
    random = np.random.default_rng(seed)

    def model(lowest, overstated=0.0):
        return [noul(bool(random.random() < yes - overstated), float(yes)) for yes in random.uniform(lowest, 1, 500)]

    both_true = paired_intervals(model(0.5), model(0.94))["ece"]
    assert both_true["low"] < 0 < both_true["high"]
    assert paired_intervals(model(0.5, overstated=0.2), model(0.94))["ece"]["low"] > 0


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        ("rrrw" * 20, "rrww" * 20, "A is more accurate, by 25.0 points"),
        ("rrww" * 20, "rrrw" * 20, "B is more accurate"),
        ("rrrw" * 20, "wrrr" * 20, "Neither is clearly more accurate"),
        ("rrr", "www", "too little to name a winner"),
        ("rrw" * 30, "frw" * 30, "B failed on 30 of 90 answers.*Neither is clearly more accurate"),
        ("frw" * 30, "rrw" * 30, "A failed on 30 of 90 answers.*A is right on 33.3%.*Neither"),
        ("rw", "ff", "B failed on every case"),
    ],
    ids=["win", "loss", "draw", "few", "the rival fails", "we fail", "no rival"],
)
def test_the_verdict_is_in_words(ours, theirs, words):
    assert re.search(words, verdict(ours, theirs))
