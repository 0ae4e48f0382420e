import json
import shutil

import laya
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

import yeanay
from yeanay.backends.specialist import make_specialist, read_ariadne, read_specialist
from yeanay.errors import ModelError, TooLongError
from yeanay.files import sha256

pytestmark = pytest.mark.filterwarnings("ignore:laya. this checkpoint ships invalid temperatures")

QUESTIONS = {  # options are in sorted order, which is the order in which Yeanay shows them to Laya
    "team": {"type": "choice", "instructions": "Which team?", "criteria": {"billing": {"for": "é"}, "sales": ""}},
    "many": {"type": "choice", "instructions": {"ask": "Which [MASK]?"}, "criteria": list("abcdefghijkl")},
    "one": {"type": "choice", "instructions": "Which?", "criteria": ["only"]},
    "level": {"type": "score", "instructions": "How bad?", "criteria": ["fine", "poor", "awful"]},
    "urgent": {"type": "noul", "instructions": "Is it urgent?"},
    "worded": {
        "type": "noul",
        "instructions": "Spam?",
        "criteria": {"true": "ad"},
        "labels": {"true": "y", "false": "n"},
    },
}


@pytest.fixture(scope="module")
def engine(laya_folder):
    return yeanay.load(f"laya:{laya_folder}", threads=1)


@pytest.fixture(scope="module")
def original(laya_folder, tmp_path_factory):
    return laya.load(str(shutil.copytree(laya_folder, tmp_path_factory.mktemp("copy") / "tiny")), device="cpu")


def assert_same(ours, theirs):
    for name, answer in theirs["answers"].items():
        field = "noul" if answer["type"] == "noul" else "probabilities"
        assert ours["answers"][name][field] == pytest.approx(answer[field], abs=2e-4)


@pytest.mark.parametrize("state", ["Charged twice [MASK] [SEP] 退款", {"b": [1, None], "a": "ü"}, ["hi"] * 60, ""])
def test_answers_are_layas(engine, original, state):
    ours, theirs = engine.predict(state, QUESTIONS), original.predict(state, QUESTIONS)
    assert_same(ours, theirs)
    assert ours["usage"]["input_tokens"] == theirs["usage"]["input_tokens"]


def test_the_parallel_layout_matches_too(write_laya, tmp_path, engine):
    folder = write_laya(tmp_path / "parallel", option_layout="parallel")
    ours = yeanay.load(f"laya:{folder}", threads=1).predict("Charged twice", QUESTIONS)
    assert_same(ours, laya.load(str(folder), device="cpu").predict("Charged twice", QUESTIONS))
    assert ours["answers"] != engine.predict("Charged twice", QUESTIONS)["answers"]


def words(count):
    return " ".join(["word"] * count)


def assert_refused_only_if_laya_cuts(engine, original, state, line, lengths):
    criteria = {chr(97 + i): words(length) for i, length in enumerate(lengths)}
    inner = {"t": "choice", "ins": words(line), "crit": criteria}
    texts = [f"choice question: {words(line)}", *(f" {t}" for t in laya.common.render_options(inner)), words(state)]
    whole = sum(len(original.tok.tokenize(text)) for text in texts) + len(lengths) + 4
    questions = {"q": {"type": "choice", "instructions": words(line), "criteria": criteria}}
    if len(laya.common.build_sequence(original.tok, words(state), inner)[0]) < whole:
        with pytest.raises(TooLongError, match=r"question 'q'.*over the limit"):
            engine.predict(words(state), questions)
        return True
    assert engine.predict(words(state), questions)["usage"]["input_tokens"] == whole
    return False


@given(st.integers(0, 520), st.integers(0, 190), st.lists(st.integers(0, 50), min_size=1, max_size=8))
def test_what_laya_would_cut_is_refused(engine, original, state, line, lengths):
    assert_refused_only_if_laya_cuts(engine, original, state, line, lengths)


@pytest.mark.parametrize(
    ("fits", "over"),
    [
        ((502, 1, [0]), (503, 1, [0])),
        ((1, 187, [0]), (1, 188, [0])),
        ((1, 1, [46]), (1, 1, [47])),
        ((1, 1, [41, 41, 41, 41]), (1, 1, [41, 41, 41, 42])),
    ],
)
def test_each_budget_holds_to_the_token(engine, original, fits, over):
    assert [assert_refused_only_if_laya_cuts(engine, original, *sizes) for sizes in (fits, over)] == [False, True]


def test_the_folder_is_untouched_and_layas_rewrite_keeps_the_hash(laya_folder, tmp_path):
    folder = shutil.copytree(laya_folder, tmp_path / "tiny")

    def files():
        return {path: sha256(path) for path in folder.rglob("*") if path.is_file()}

    before, fingerprint = files(), yeanay.load(f"laya:{folder}", threads=1).models.get("laya").fingerprint
    assert files() == before
    laya.load(str(folder), device="cpu")
    assert yeanay.load(f"laya:{folder}", threads=1).models.get("laya").fingerprint == fingerprint


def test_a_missing_or_damaged_checkpoint_is_named(laya_folder, tmp_path):
    with pytest.raises(yeanay.InputError, match="neither a folder"):
        yeanay.load(f"laya:{tmp_path}/nothing", threads=1)
    with pytest.raises(ModelError, match=r"rl_agent_config\.json"):
        yeanay.load(f"laya:{tmp_path}", threads=1)
    folder = shutil.copytree(laya_folder, tmp_path / "tiny")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="as a Laya checkpoint"):
        yeanay.load(f"laya:{folder}", threads=1)


def test_an_imported_adapter_is_ariadnes_map_after_the_embedding(engine, original, laya_folder, tmp_path, run_here):
    chance = np.random.default_rng(0)
    weight, bias = (np.eye(128) + chance.normal(0, 0.05, (128, 128))).astype("f"), chance.random(128, "f")
    save_file({"z.W": weight, "a.b": bias}, tmp_path / "adapter.safetensors")
    run_here(
        "specialize", "--import", tmp_path / "adapter.safetensors", "--model", f"laya:{laya_folder}", "--out", tmp_path
    )
    state, embeddings = words(700), original.model.encoder.embeddings  # within Ariadne's budget, but not the base's
    with embeddings.norm.register_forward_hook(lambda _, __, x: x @ torch.tensor(weight).T + torch.tensor(bias)):
        theirs = original.predict(state, QUESTIONS, max_len=1024, head_max_len=256)
    assert_same(engine.predict(state, QUESTIONS, specialist=tmp_path), theirs)
    assert_same(engine.predict("short", QUESTIONS), original.predict("short", QUESTIONS))


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({"w": np.eye(128)}, "holds 1 tensors"),
        ({"w": np.eye(64), "b": np.zeros(64)}, "is 64 wide, but laya:tiny is 128"),
        ({"w": np.eye(128), "b": np.eye(128)}, "a bias of d"),
    ],
)
def test_a_file_that_is_no_adapter_is_refused(engine, tmp_path, tensors, cause):
    save_file(tensors, tmp_path / "adapter")
    with pytest.raises(yeanay.InputError, match=cause):
        read_ariadne(tmp_path / "adapter", engine.models.get("laya"))


def test_the_cards_recipe_trains_a_specialist_on_laya(engine, laya_folder, tmp_path, run_here):
    asked = {name: QUESTIONS[name] for name in ("urgent", "level")}
    cases = [{"state": f"now {i}", "questions": asked, "labels": {"urgent": True, "level": 0}} for i in range(10)]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    arguments = ["--model", f"laya:{laya_folder}", "--epochs", 10, "--json"]
    result = json.loads(run_here("specialize", tmp_path / "cases.jsonl", "--out", tmp_path, *arguments).out)
    card = {"rate": 1e-4, "weight_decay": 0.01, "clip": 1, "batch": 32, "min_epochs": 10, "patience": 3, "warmup": 0}
    assert result["settings"].items() >= card.items()
    losses, trained = result["seeds"][0]["losses"], read_specialist(tmp_path)
    assert losses[-1] < losses[0] / 2
    uncalibrated = make_specialist(trained.weight, trained.bias, trained.base)
    before, after = (engine.predict("now 99", asked, specialist=one)["answers"] for one in (None, uncalibrated))
    assert after["level"]["probabilities"]["0"] > before["level"]["probabilities"]["0"]
