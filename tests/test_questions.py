"""Each kind of question: its fields, and how it reads labels."""

import contextlib
from typing import Literal

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

import yeanay
from yeanay.cases import parse_case
from yeanay.documents import read_questions
from yeanay.questions import parse_question

STARS = ["1 star", "2 stars", "3 stars"]
TOPICS = {"type": "tags", "instructions": "What does the review discuss?", "criteria": ["price", "food", "parking"]}
REVIEW = "The soup was delicious, but at $40 it is far too expensive."


def score(levels):
    return parse_question("q", {"type": "score", "criteria": levels})


@pytest.mark.parametrize(
    ("levels", "label", "index"),
    [
        ([1, 2, 3, 4, 5], 4, 3),
        (["1", "2", "3", "4", "5"], 4.0, 3),
        ([1, 2, 3, 4, 5], "5", 4),
        ([3, 2, 1, 0], 1, 2),
        ([-1, 0, 1], 0, 1),
        ([10, 20, 30], 20, 1),
        ([10, 20, 30], 2, 2),
        (STARS, "2", 1),
        (STARS, "2 Stars", 1),
        (["low", "high"], 1, 1),
        (["P0", "P1", "P2"], 2, 2),
    ],
)
def test_a_label_names_the_level_that_people_mean(levels, label, index):
    assert score(levels).index_of(label) == index


@pytest.mark.parametrize(("levels", "label"), [([1, 2, 3], 0), (STARS, 2), (["P2", "P1", "P0"], 0), (["a", "b"], True)])
def test_a_number_that_could_mean_two_levels_or_none_is_refused(levels, label):
    with pytest.raises(yeanay.InputError, match="one of"):
        score(levels).index_of(label)


def test_a_case_files_number_is_an_index_unless_the_levels_are_bare_numbers():
    def labels(levels, label):
        return parse_case(
            {"state": "x", "questions": {"q": {"type": "score", "criteria": levels}}, "labels": {"q": label}}
        ).labels

    assert labels(STARS, 1) == labels([1, 2, 3], "2") == labels([0, 1, 2], 1) == (1,)
    with pytest.raises(yeanay.InputError, match="give the level as text"):
        labels([1, 2, 3], 2)


levels = st.integers(-2, 6) | st.sampled_from(["low", "high", "2", "3 stars", "4 stars", "P1", "P0", 1.5, {"n": 1}])


@given(st.lists(levels, min_size=1, max_size=5, unique_by=str), st.data())
def test_every_level_is_read_back_from_its_own_label(levels, data):
    question, index = score(levels), data.draw(st.integers(0, len(levels) - 1))
    assert question.index_of(question.label_at(index)) == index
    assert question.index_of(question.label_in_case(question.label_at(index))) == index


@given(st.sampled_from(["choice", "score", "noul", "tags"]), st.data())
def test_any_label_is_stored_exactly_or_refused(kind, data):
    question = parse_question("q", {"type": kind, "criteria": None if kind == "noul" else ["a", "b", "c"]})
    names = st.sampled_from([*question.keys, "x"])
    label = data.draw(names | st.lists(names) | st.floats() | st.dictionaries(names, st.floats() | st.floats(0, 1)))
    with contextlib.suppress(yeanay.InputError):
        shares = question.shares_of(label)
        assert all(sum(row) == pytest.approx(1) for row in shares)
        assert question.from_keys(question.by_key(shares)) == shares


@pytest.mark.parametrize(
    ("field", "advice"),
    [
        ("critera", "did you mean 'criteria'"),
        ("Instructions", "did you mean"),
        ("multiple", "the fields are"),
        ("min_confidence", "the fields are"),
        ("labels", "the fields are"),
    ],
)
def test_an_unknown_field_is_refused(field, advice):
    with pytest.raises(yeanay.InputError, match=f"unknown field '{field}'; {advice}"):
        parse_question("q", {"type": "choice", "instructions": "Which?", "criteria": ["a"], field: ["b"]})


def test_layas_batch_size_is_not_taken_for_a_threshold(fast):
    with pytest.raises(TypeError, match="positional"):
        fast.predict_batch(["late"], {"q": {"type": "noul"}}, 1)


@pytest.mark.parametrize(
    "line",
    [
        "instructions: Is it about ticket #123?",
        "instructions: Is it about order # 123?",
        "instructions: #general only?",
        "criteria:\n    true: Sent to #ops",
    ],
)
def test_yaml_never_cuts_text_at_a_hash(tmp_path, line):
    (tmp_path / "q.yaml").write_text(f"q:\n  type: noul\n  {line}\n")
    with pytest.raises(yeanay.InputError, match=r"line \d: YAML reads '#.*quotes"):
        read_questions(tmp_path / "q.yaml")


def test_yaml_comments_and_quoted_hashes_are_kept_apart(tmp_path):
    lines = [
        "#intro",
        "q: # ours",
        "  type: noul # kind",
        "  instructions: Is C# named? # short",
        "  criteria:",
        "    true: 'in #ops' #x",
        "    false: not so  # rare",
    ]
    (tmp_path / "q.yaml").write_text("\n".join(lines))
    expected = {"type": "noul", "instructions": "Is C# named?", "criteria": {"true": "in #ops", "false": "not so"}}
    assert read_questions(tmp_path / "q.yaml") == {"q": expected}


def test_a_threshold_in_a_questions_file_is_not_ignored(tmp_path):
    (tmp_path / "q.json").write_text('{"questions": {"q": {"type": "noul"}}, "min_confidence": 0.9}')
    with pytest.raises(yeanay.InputError, match="unknown field 'min_confidence'"):
        read_questions(tmp_path / "q.json")


def test_tags_give_each_label_its_own_probability():
    engine = yeanay.load("default@1", threads=1)
    answer = engine.predict(REVIEW, {"topics": TOPICS}, min_confidence={"tags": 1})["answers"]["topics"]
    assert (answer["tags"], list(answer["probabilities"]), answer["abstained"]) == (
        ["price", "food"],
        TOPICS["criteria"],
        True,
    )
    price, food, parking = answer["probabilities"].values()
    assert answer["answer_confidence"] == pytest.approx(price * food * (1 - parking), abs=1e-3)
    fewer = engine.predict(REVIEW, {"topics": TOPICS | {"criteria": ["food"]}})["answers"]["topics"]
    assert fewer["probabilities"] == {"food": food}

    class Review(pydantic.BaseModel):
        topics: list[Literal["price", "food", "parking"]] = pydantic.Field(description=TOPICS["instructions"])

    assert engine.extract(REVIEW, Review).topics == ["price", "food"]


def test_tags_are_learned(engine):
    things = {
        "a": ["invoice", "bill", "refund", "fee", "receipt"],
        "b": ["parcel", "courier", "package", "delivery", "shipment"],
    }
    rows = [(f"About my {one}", [tag]) for tag in things for one in things[tag]]
    rows += [(f"About my {a} and my {b}", ["a", "b"]) for a in things["a"][:4] for b in things["b"][:4]]
    rows += [(f"About my {one}", []) for one in ("password", "cat", "garden", "login", "holiday", "job")]
    question = {"type": "tags", "criteria": ["a", "b"]}
    engine.learn("q", question, rows, sampled=True)
    replies = engine.predict_batch(
        ["About the bill", "About my receipt and my shipment", "About the courier"], {"q": question}
    )
    assert [reply["answers"]["q"]["tags"] for reply in replies] == [["a"], ["a", "b"], ["b"]]


@pytest.mark.parametrize(
    ("cell", "tags"),
    [("food; price", ["food", "price"]), ("Price,food;", ["food", "price"]), ("(None)", []), ("food", ["food"])],
)
def test_a_cell_holds_several_tags(cell, tags):
    question = parse_question("topics", TOPICS)
    assert question.label_of(question.shares_of(question.label_in_cell(cell))) == tags


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ({"q": TOPICS | {"criteria": ["a; b"]}}, "semicolon"),
        ({name: TOPICS | {"criteria": list(range(300))} for name in "ab"}, "each tag as one: 600"),
        ({"q": TOPICS | {"instructions": "long " * 5_000, "criteria": list(range(300))}}, "instructions × tags"),
    ],
)
def test_tags_that_cannot_work_are_refused(fast, questions, cause):
    with pytest.raises(yeanay.InputError, match=cause):
        fast.predict("x", questions)
