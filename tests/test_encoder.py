"""The compiled network against the reference's logits, and its promise of the same bytes."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yeanay
from yeanay.backends.base import Job, read_jobs
from yeanay.backends.encoder import backend
from yeanay.backends.encoder.checkpoint import BUILT_IN, Checkpoint
from yeanay.backends.encoder.runtime import blocks, kv_cache, passes
from yeanay.backends.encoder.text import render
from yeanay.backends.encoder.tokenizer import open_tokenizer
from yeanay.backends.specialist import make_specialist
from yeanay.cases import read_cases
from yeanay.questions import parse_questions

WORDS = "refund late parcel angry thanks invoice 42 error password please never cancel the my is not why".split()  # noqa: SIM905
texts = st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join)
labels = st.lists(texts.map(lambda text: text[:30]), min_size=1, max_size=6, unique=True)
questions = st.one_of(
    st.fixed_dictionaries({"type": st.just("noul"), "instructions": texts}),
    st.fixed_dictionaries({"type": st.sampled_from(["choice", "score"]), "instructions": texts, "criteria": labels}),
)


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def encoder(name, threads=1, precision="int8"):
    return backend.Encoder(Checkpoint(BUILT_IN / f"{name}@1"), threads, precision)


def raw(model, states, asked):
    """Unrounded logits as bytes, by state and question."""
    parsed = parse_questions(asked)
    readings = read_jobs(model, [Job(state, parsed) for state in states])
    return [{q.name: z.tobytes() for q, z in zip(parsed, reading.logits, strict=True)} for reading in readings]


@pytest.fixture(scope="module", params=[("default", "int8"), ("fast", "int8"), ("fast", "float32")], ids="-".join)
def pair(request):
    """One model on one thread and on two."""
    name, precision = request.param
    return encoder(name, 1, precision), encoder(name, 2, precision)


def test_the_released_checkpoints_are_all_there():
    """Users' specialists record these hashes, and fit no other weights."""
    shipped = {Checkpoint(folder).fingerprint[:16] for folder in BUILT_IN.iterdir()}
    assert shipped >= {"e2d8ebeb2d24bab8", "a2e277bce09877d2", "49a97880a7291d1e", "8942bd84c14d370a"}


@pytest.mark.parametrize("name", ["default", "fast", "multilingual"])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.001), ("int8", 1.0)])
def test_logits_match_the_reference(name, precision, tolerance, monkeypatch):
    model = encoder(name, 2, precision)
    monkeypatch.setattr(model, "_check_readable", lambda *_: None)  # the reference reads noise too
    cases = (Path(__file__).parent / "golden" / f"{name}.jsonl").read_text("utf-8").splitlines()
    assert cases
    for case in map(json.loads, cases):
        parsed = parse_questions(case["questions"])
        for question, logits in zip(parsed, read_jobs(model, [Job(case["state"], parsed)])[0].logits, strict=True):
            expected = [case["logits"][question.name][key] for key in question.keys]
            np.testing.assert_allclose(logits, expected, atol=tolerance, rtol=0)


@settings(max_examples=10)
@given(st.lists(texts, min_size=1, max_size=4), st.lists(questions, min_size=1, max_size=4), st.randoms())
def test_same_bytes_whatever_the_order_neighbours_threads_or_cache(pair, states, listed, rng):
    one, two = pair
    asked = {f"q{number}": question for number, question in enumerate(listed)}
    shuffled = {
        name: q | {"criteria": rng.sample(q["criteria"], len(q["criteria"]))} if q["type"] == "choice" else q
        for name, q in rng.sample(list(asked.items()), len(asked))
    }
    two._cache.clear()
    cold, warm = raw(two, states, shuffled), raw(two, states, shuffled)
    alone = [{name: raw(one, [state], {name: asked[name]})[0][name] for name in asked} for state in states]
    assert cold == warm == alone


def test_same_bytes_however_the_work_is_divided(pair, monkeypatch):
    one, two = pair
    states = [prose(800), prose(200), "short"]
    asked = yeanay.preset("triage") | {
        "many": {"type": "choice", "criteria": [prose(3, i) + str(i) for i in range(40)]}
    }
    monkeypatch.setattr(passes, "_LONGEST_SINGLE_PASS", 10_000)
    whole = raw(one, states, asked)
    monkeypatch.setattr(passes, "_LONGEST_SINGLE_PASS", 30)
    monkeypatch.setattr(passes, "_LONGEST_TASK", 500)
    assert raw(two, states, asked) == whole


def test_same_bytes_on_more_threads_than_heads():
    states, asked = [prose(400), "short"], yeanay.preset("guard")
    assert raw(encoder("fast", 16), states, asked) == raw(encoder("fast"), states, asked)


@pytest.mark.parametrize("name", ["default", "fast"])
def test_tiled_attention_equals_dense(name, monkeypatch):
    options = [prose(1 + i % 9, i) + str(i) for i in range(70)]
    asked = {"q": {"type": "choice", "instructions": prose(100), "criteria": options}}
    model = encoder(name, 2, "float32")
    tiled = raw(model, ["a late parcel"], asked)[0]["q"]
    monkeypatch.setattr(blocks, "_WHOLE_QUESTION_ROWS", 10_000)
    model._cache.clear()
    dense = raw(model, ["a late parcel"], asked)[0]["q"]
    np.testing.assert_allclose(np.frombuffer(tiled, np.float32), np.frombuffer(dense, np.float32), atol=1e-3)


def test_the_compact_tokenizer_agrees_with_the_backbones_own():
    checkpoint = Checkpoint(BUILT_IN / "multilingual@1")
    forms = checkpoint.tokenizer(), checkpoint.backbone_file("tokenizer.json").read_bytes()
    compact, original = (open_tokenizer(form, []) for form in forms)
    assert type(compact) is not type(original)
    cases = read_cases(Path(__file__).parents[1] / "training" / "cases" / "multi_dev.jsonl.xz")
    for text in [*(render(case.state) for case in cases), "", " ", "ﬁne ＡＢＣ  e\u0301 👍🏽", "a 𓀀𓀁 b"]:
        assert (compact.tokens(text), compact.unknown(text)) == (original.tokens(text), original.unknown(text))


@pytest.mark.parametrize("name", ["default", "fast", "multilingual"])
def test_a_marker_in_the_users_text_stays_text(name):
    checkpoint = Checkpoint(BUILT_IN / f"{name}@1")
    config = checkpoint.config
    tokens = open_tokenizer(checkpoint.tokenizer(), config.extra_tokens).tokens("was <s>$9</s> now $5 [SEP] [CLS]")
    assert not {*config.start, *config.end} & set(tokens)


@pytest.mark.parametrize("name", ["default", "fast"])
def test_symbols_that_have_no_token_are_still_told_apart(name):
    model = yeanay.load(name, threads=1)
    asked = {"mood": {"type": "choice", "instructions": "How does the customer feel?", "criteria": ["good", "bad"]}}
    for pair in [("Delivery 😊", "Delivery 😭"), ("Delivery👍", "Delivery👎")]:
        happy, upset = (reply["answers"]["mood"]["probabilities"] for reply in model.predict_batch(pair, asked))
        assert happy["good"] > upset["good"] + 0.1
    tokens = model.models.get(name)._vocabulary.tokens
    for one, other in [("✅ tests", "❌ tests"), ("⭐⭐", "⭐⭐⭐⭐"), ("x ≤ 5", "x ≥ 5"), ("₹90", "₩90")]:
        assert tokens(one) != tokens(other)
    assert len(tokens("😂" * 5_000 + "─" * 5_000)[0]) < 20
    with pytest.raises(yeanay.LimitError, match="spelt out"):
        model.predict("👍👎" * 50_000, asked)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("WHERE IS MY PARCEL?", "where is my parcel? (in capitals)"),
        ("AB-1234 XY-5678 QR-9012 ST-3456", None),
        ("NEW YORK", None),
        ("I said NO to THAT one AT ALL", None),
        ("𝗨𝗿𝗴𝗲𝗻𝘁 ＲＥＦＵＮＤ: 1½ hours, −5", "Urgent REFUND: 1 1/2 hours, -5"),
        ("★★☆☆☆ slow", "(2 out of 5 stars) slow"),
    ],
)
def test_text_is_tidied(typed, read):
    assert render({"body": typed}, tidy=True) == f"body: {read or typed}"


def test_capitals_change_no_answer_unless_the_weights_were_trained_on_them_as_typed():
    def logits(model, write, specialist=None):
        labels = [*map(write, ["billing", "hr", "shipping"])]
        asked = {kind: {"type": kind, "instructions": "Which?", "criteria": labels} for kind in ("choice", "score")}
        return np.concatenate(
            read_jobs(model, [Job("My parcel is late", parse_questions(asked))], specialist)[0].logits
        )

    model = encoder("multilingual")
    assert np.array_equal(logits(model, str.upper), logits(model, str.lower))
    assert np.array_equal(logits(model, str.title)[3:], logits(model, str.lower)[3:])
    identity = make_specialist(np.eye(384), np.zeros(384), model.fingerprint)
    assert np.array_equal(logits(model, str.upper, identity), logits(model, str.lower))
    fixtures = Path(__file__).parent / "fixtures"
    assert not Checkpoint(fixtures / "export-1").config.tidies_text


def test_a_long_state_is_read_to_its_end(fast):
    filler, asked = (
        "The meeting room was painted last spring. " * 250,
        {"q": yeanay.preset("triage")["refund_requested"]},
    )
    replies = fast.predict_batch([filler + "I want my money back.", filler + "The chairs are new."], asked)
    assert replies[0]["usage"]["state_tokens"] > 2_000
    assert replies[0]["answers"]["q"]["noul"] > replies[1]["answers"]["q"]["noul"]


def test_the_question_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(backend, "_CACHE_BYTES", 100_000)
    model = encoder("fast")
    raw(model, ["hello"], {f"q{i}": {"type": "noul", "instructions": f"Is it {i}?"} for i in range(30)})
    assert 0 < len(model._cache) < 30
    assert model._cache.currsize <= 100_000


def test_a_pause_can_stop_a_read():
    def stop():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        read_jobs(encoder("fast"), [Job(prose(2_000), parse_questions(yeanay.preset("guard")))], pause=stop)


@pytest.mark.parametrize("name", ["default", "fast"])
@pytest.mark.parametrize("words", [380, 750, 1_000])
def test_the_far_part_of_a_long_state_is_read_exactly(name, words, monkeypatch):
    model, asked = encoder(name, 2, "float32"), yeanay.preset("triage")
    state = "parcel " * words + "I want my money back."
    split = raw(model, [state], asked)[0]
    for module in (passes, kv_cache):
        monkeypatch.setattr(module, "LONG_STATE", 10_000)
    for question, dense in raw(model, [state], asked)[0].items():
        np.testing.assert_allclose(*(np.frombuffer(z, np.float32) for z in (split[question], dense)), atol=1e-3)


def test_a_long_state_gives_the_same_bytes_beside_any_questions(pair):
    one, two = pair
    state, asked = prose(450), yeanay.preset("triage") | yeanay.preset("guard")
    alone = {name: raw(one, [state], {name: asked[name]})[0][name] for name in ("intent", "jailbreak")}
    assert alone.items() <= raw(two, ["short", state], asked)[1].items()


def test_same_bytes_when_each_core_takes_whole_passes(pair):
    one, two = pair
    states, asked = [prose(words, words) for words in (*range(20, 300, 20), 400)], yeanay.preset("moderation")
    assert raw(two, states, asked) == raw(one, states, asked)
    assert two._passes._narrow
