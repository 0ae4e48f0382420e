"""Every request shape that Jev or Laya accepts, odd input, and the stated limits."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import json
from functools import reduce

import numpy as np
import pandas as pd
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yeanay
from yeanay import limits
from yeanay.cases import parse_case, read_cases, write_cases
from yeanay.documents import read_questions

NOUL = {"type": "noul", "instructions": "Is it urgent?"}
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), "x")


@pytest.mark.parametrize(
    "question",
    [
        {"type": "noul"},
        {"type": "noul", "x_trace": "a1"},
        {"type": "noul", "instructions": None, "criteria": {"True": "urgent", "FALSE": None}},
        {"type": "noul", "instructions": 5, "labels": {"true": "A", "false": "B"}},
        {"type": "choice", "instructions": {"ask": ["Which?"]}, "criteria": {"a": {"means": 1}, "": None}},
        {"type": "choice", "instructions": "Which?", "criteria": [3, "two", True], "option_order": [2, 0, 1]},
        {"type": "choice", "instructions": "Which?", "criteria": ["only"]},
        {"type": "score", "instructions": "How?", "criteria": [{"level": "low"}, ["high"], 3]},
        {"type": "score", "instructions": "How?", "criteria": ["only"]},
    ],
)
@pytest.mark.parametrize("state", ["", 5, [], {"a": None}, "a literal </s> and [SEP]", nested(64)])
def test_accepted_shapes(fast, state, question):
    answer = fast.predict(state, {" id ": question})["answers"][" id "]
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=1e-3)
    assert 0 <= answer["confidence"] <= 1
    assert question["type"] != "choice" or answer["choice"] in question["criteria"]


Desk = enum.IntEnum("Desk", ["BILLING", "SHIPPING"])
Note = pydantic.create_model("Note", body=str, day=datetime.date)
DAY = datetime.date(2026, 3, 1)


@pytest.mark.parametrize(
    ("value", "as_json"),
    [
        ([np.int64(3), np.float32(1.1), np.True_, np.arange(2)], [3, 1.1, True, [0, 1]]),
        (np.array(["2026-03-01"], "datetime64[ns]"), ["2026-03-01T00:00:00.000000000"]),
        (pd.Series({"n": 2, "at": pd.Timestamp(DAY)}), {"n": 2, "at": "2026-03-01T00:00:00"}),
        ({DAY: decimal.Decimal("1.10"), "desk": Desk.BILLING}, {"2026-03-01": "1.10", "desk": 1}),
        ([enum.Enum("Plain", ["BILLING"]).BILLING], ["BILLING"]),
        (Note(body="late", day=DAY), {"body": "late", "day": "2026-03-01"}),
        (dataclasses.make_dataclass("Row", ["day"])(DAY), {"day": "2026-03-01"}),
    ],
)
def test_pythons_values_are_read_as_their_json(fast, value, as_json):
    expected = fast.predict(as_json, {"q": NOUL}, 0.5)
    assert fast.predict(value, {"q": NOUL}, np.float32(0.5)) == expected
    assert fast.predict_batch([value], {"q": NOUL}, min_confidence=0.5) == [expected]


@pytest.mark.parametrize("labels", [Desk, pd.Series(["BILLING", "SHIPPING"], [7, 9])])
def test_options_may_be_an_enum_or_a_column(fast, labels):
    reply = fast.predict("My parcel has not been delivered", {"q": {"type": "choice", "criteria": labels}})
    assert reply["answers"]["q"]["choice"] == "SHIPPING"


def test_a_table_is_never_read_as_its_column_names(fast):
    with pytest.raises(yeanay.InputError, match="not a table"):
        fast.predict_batch(pd.DataFrame({"body": ["late", "lost"]}), {"q": NOUL})


def test_a_state_that_holds_itself_is_refused(fast):
    state = []
    state += [state, state]
    with pytest.raises(yeanay.InputError, match="64 levels"):
        fast.predict(state, {"q": NOUL})


@pytest.mark.parametrize(
    "state", [reduce(lambda half, _: [half, half], range(60), []), [range(10**6)] * 10**4], ids=["shared", "lazy"]
)
def test_a_value_that_unfolds_past_the_limit_is_refused(fast, state):
    with pytest.raises(yeanay.LimitError, match="longer than"):
        fast.predict(state, {"q": NOUL})


def test_what_json_would_drop_or_cannot_hold_is_refused(fast):
    looped = pydantic.create_model("Looped", parts=list)(parts=[])
    looped.parts.append(looped)
    for state in (looped, pd.Series(["late", "lost"], ["body", "body"]), {(1, 2): "x"}):
        with pytest.raises(yeanay.InputError, match="JSON"):
            fast.predict(state, {"q": NOUL})


def test_no_questions_get_no_answers(fast):
    assert fast.predict("hello", {})["answers"] == {}


def test_a_special_token_in_text_stays_text(fast):
    assert fast.predict("[SEP]", {})["usage"]["state_tokens"] > fast.predict("word", {})["usage"]["state_tokens"]


@pytest.mark.parametrize(
    ("state", "questions", "cause"),
    [
        (None, {"q": NOUL}, "state is missing"),
        ({"a": float("nan")}, {"q": NOUL}, "NaN"),
        ("\ud800", {"q": NOUL}, "state holds a lone surrogate"),
        ("x" * 500, {"q": NOUL}, "mostly unknown tokens"),
        (b"bytes", {"q": NOUL}, "not JSON"),
        (nested(65), {"q": NOUL}, "64 levels"),
        (nested(100_000), {"q": NOUL}, "64 levels"),
        ("x", [NOUL], "questions must be an object"),
        ("x", {"": NOUL}, "non-empty"),
        ("x", {"q": "Urgent?"}, "'q': must be an object"),
        ("x", {"q": {"type": "box"}}, "'q': type must be"),
        ("x", {"q": {"type": "noul", "instruction": "Urgent?"}}, "'q': unknown field 'instruction'"),
        ("x", {"q": {"type": "noul", "description": "Is it urgent?"}}, "'q': unknown field 'description'"),
        ({"at": pd.NaT}, {"q": NOUL}, "NaT.*not JSON"),
        ("x", {"q": {"type": "score", "criteria": {"low", "high"}}}, "set.*not JSON"),
        ("x", {"q": {"type": "noul", "instructions": "\udfff"}}, "'q' holds a lone surrogate"),
        ("x", {"q": {"type": "noul", "criteria": {"maybe": "x"}}}, "'q': a noul's criteria"),
        ("x", {"q": {"type": "choice", "criteria": []}}, "'q': criteria needs at least one"),
        ("x", {"q": {"type": "choice", "criteria": ["a", "a"]}}, "'q': duplicate label 'a'"),
        ("x", {"q": {"type": "choice", "criteria": [1, "1"]}}, "'q': duplicate label '1'"),
        ("x", {"q": {"type": "choice", "criteria": ["a"], "option_order": [1]}}, "permutation"),
        ("x", {"q": {"type": "score", "criteria": {"0": "low"}}}, "'q': criteria must be a list"),
        ("x", {"q": {"type": "score", "criteria": ["low", None]}}, "level 1 is null"),
        ("a " * 32_769, {"q": NOUL}, "32,769, over the limit of 32,768"),
        ("a" * 10**7, {"q": NOUL}, "524,288 characters"),
        ("x", {f"q{i}": NOUL for i in range(513)}, "513, over the limit of 512"),
        ("x", {"q": {"type": "choice", "criteria": list(range(1_025))}}, "1,025, over the limit of 1,024"),
        ("x", {"q": {"type": "noul", "instructions": "a " * 2_049}}, "instructions.*2,048"),
        ("x", {"q": {"type": "choice", "criteria": {"a": "b " * 2_049}}}, "one option.*2,048"),
        ("a " * 30_000, {f"q{i}": {"type": "noul", "instructions": "a " * 100} for i in range(200)}, "state tokens ×"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value.isascii() else "",
)
def test_refusals_name_the_cause(fast, state, questions, cause):
    with pytest.raises(yeanay.InputError, match=cause):
        fast.predict(state, questions)


def test_the_largest_counts_are_answered(fast):
    many = fast.predict("seven", {"q": {"type": "choice", "criteria": list(range(limits.OPTIONS))}})
    assert len(many["answers"]["q"]["probabilities"]) == limits.OPTIONS
    assert len(fast.predict("x", {f"q{i}": NOUL for i in range(limits.QUESTIONS)})["answers"]) == limits.QUESTIONS


@pytest.mark.parametrize(
    ("bad", "cause"), [(None, "missing"), ("a " * 33_000, "tokens in the state")], ids=["none", "long"]
)
def test_a_batch_names_the_bad_state(fast, bad, cause):
    with pytest.raises(yeanay.InputError, match=rf"states\[1\]: .*{cause}"):
        fast.predict_batch(["fine", bad], {"q": NOUL})


@pytest.mark.parametrize("threshold", [1.5, float("nan"), True, "0.5", {"choise": 0.5}])
def test_a_bad_threshold_is_refused(fast, threshold):
    with pytest.raises(yeanay.InputError, match="min_confidence"):
        fast.predict("x", {"q": NOUL}, min_confidence=threshold)


@settings(max_examples=200)
@given(values, st.sampled_from(["choice", "score", "noul"]), values, values)
def test_any_input_gets_an_answer_or_an_input_error(fast, state, kind, instructions, criteria):
    with contextlib.suppress(yeanay.InputError):
        reply = fast.predict(state, {"q": {"type": kind, "instructions": instructions, "criteria": criteria}})
        assert json.dumps(reply, allow_nan=False, ensure_ascii=False).encode()


@settings(max_examples=200)
@given(values, values)
def test_any_label_gives_a_case_or_an_input_error(label, soft):
    with contextlib.suppress(yeanay.InputError):
        case = parse_case({"state": "x", "questions": {"q": NOUL}, "labels": {"q": label}, "soft": {"q": soft}})
        assert all(sum(target) == pytest.approx(1) for target in case.targets)


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.jsonl.gz", "cases.jsonl.xz"])
def test_case_files_name_a_bad_line(tmp_path, name):
    good = {"state": "é", "questions": {"q": NOUL}, "labels": {"q": True}}
    write_cases(tmp_path / name, [good, good | {"labels": {"q": "perhaps"}}])
    cases = read_cases(tmp_path / name)
    assert next(cases).record == good
    with pytest.raises(yeanay.InputError, match="line 2: question 'q': label 'perhaps'"):
        next(cases)


def test_yaml_labels_stay_as_typed(tmp_path):
    path = tmp_path / "questions.yaml"
    path.write_text("q:\n  type: choice\n  criteria: {yes: , no: , 007: agent, 2024-01-01: }\n")
    assert read_questions(path)["q"]["criteria"] == {"yes": None, "no": None, "007": "agent", "2024-01-01": None}


@pytest.mark.parametrize("name", ["questions.json", "questions.yaml"])
def test_a_repeated_question_in_a_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"q": {"type": "noul"}, "q": {"type": "noul"}}')
    with pytest.raises(yeanay.InputError, match="'q' appears twice"):
        read_questions(tmp_path / name)
