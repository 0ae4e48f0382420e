import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from yeanay.backends.base import Job, read_jobs
from yeanay.backends.encoder.backend import Encoder
from yeanay.backends.encoder.checkpoint import BUILT_IN, Checkpoint
from yeanay.cases import parse_case
from yeanay.errors import InputError
from yeanay.probability import softmax, temperature_for
from yeanay.questions import parse_questions
from yeanay.train import deltas
from yeanay.train.encoder import taught
from yeanay.train.loop import fit
from yeanay.train.loss import pad_logits, question_losses
from yeanay.train.network import Network
from yeanay.train.passes import mean_loss, predict
from yeanay.train.settings import Settings

torch.set_num_threads(1)
FAST = Checkpoint(BUILT_IN / "fast@1")
MOOD = {"type": "score", "instructions": "How happy?", "criteria": ["sad", "neutral", "glad"]}
TEAM = {"type": "choice", "instructions": "Which team?", "criteria": {"billing": "money", "tech_help": None}}
LATE = {"type": "noul", "instructions": "Is a parcel late?"}


def labelled(state, questions, **more):
    labels = {question.name: question.label_at(0) for question in parse_questions(questions)}
    return parse_case({"state": state, "questions": questions, "labels": labels, **more})


CASES = [
    labelled({"body": "Charged twice", "tags": ["a<b", "{x}"]}, {"mood": MOOD, "team": TEAM, "late": LATE}),
    labelled("The app crashes.", {"team": TEAM}),
    labelled("", {"late": LATE}),
]


@pytest.fixture(scope="module")
def frozen():
    return Network(FAST, frozen=12)


def same(ours, theirs, tolerance=2e-3):
    np.testing.assert_allclose(np.concatenate(ours), np.concatenate(theirs), atol=tolerance, rtol=0)


@pytest.mark.parametrize("name", ["fast", "default"])
def test_both_families_give_the_reference_logits(name):
    golden = [json.loads(line) for line in (Path(__file__).parent / f"golden/{name}.jsonl").read_bytes().splitlines()]
    cases = [labelled(row["state"], row["questions"]) for row in golden]
    expected = [
        [row["logits"][question.name][key] for key in question.keys]
        for row, case in zip(golden, cases, strict=True)
        for question in case.questions
    ]
    same(predict(Network(Checkpoint(BUILT_IN / f"{name}@1"), frozen=9), cases), expected)


def test_the_onnx_engine_agrees_with_a_freshly_trained_network(tmp_path, monkeypatch):
    monkeypatch.setenv("YEANAY_CACHE", str(tmp_path / "cache"))
    network, settings = Network(FAST, deltas.untrained(FAST, 4, seed=0)), Settings(epochs=3, warmup=0, rate=1e-3)
    before = mean_loss(network, CASES, settings)
    fit(network, CASES, settings)
    assert mean_loss(network, CASES, settings) < before / 2
    deltas.write_checkpoint(tmp_path, FAST.config, network.delta())
    cases = [*CASES, labelled("The parcel is nine days late. " * 60, {"late": LATE, "mood": MOOD})]  # two windows
    readings = read_jobs(
        Encoder(Checkpoint(tmp_path), 1, "float32"), [Job(case.state, case.questions) for case in cases]
    )
    same(predict(network, cases), [logits for reading in readings for logits in reading.logits], 1e-2)


def test_neighbours_and_cached_questions_change_no_logit(frozen):
    together = predict(frozen, CASES)
    same(predict(frozen, CASES, chunk=1), together, 1e-4)


def test_the_affine_map_is_never_skipped_for_a_cached_question(frozen):
    plain = predict(frozen, CASES)
    uncached = Network(FAST)
    frozen.affine = uncached.affine = affine = torch.nn.Linear(384, 384, bias=False)
    try:
        torch.nn.init.eye_(affine.weight)
        same(predict(frozen, CASES), plain, 1e-4)
        affine.weight.data *= 0.5
        same(predict(frozen, CASES), predict(uncached, CASES))
        assert np.abs(np.concatenate(predict(frozen, CASES)) - np.concatenate(plain)).max() > 0.1
    finally:
        frozen.affine = None


def test_low_precision_keeps_the_gradient_and_frozen_layers_stay():
    gradients = []
    for precision in ("float32", "bfloat16", "int8"):
        network = Network(FAST, frozen=10, precision=precision)
        question_losses(network(CASES), CASES).sum().backward()
        gradients.append(torch.cat([change.grad.flatten() for change in network.changes]).double())
    assert all(torch.cosine_similarity(gradients[0], other, 0) > 0.95 for other in gradients[1:])
    fit(network, CASES, Settings())
    start = FAST.delta()
    moved = {name for name, tensor in network.delta().items() if not np.array_equal(tensor, start[name])}
    assert moved == {name for name in start if name.startswith(("layers.10.", "layers.11.", "head."))}


def test_a_teacher_reads_the_parallel_state(frozen):
    (case,) = taught([labelled("Die App stürzt ab.", {"team": TEAM}, teacher_state=CASES[1].state)], frozen, 0.75)
    belief = softmax(predict(frozen, CASES[1:2])[0] / temperature_for(case.questions[0], FAST.config.temperatures))
    np.testing.assert_allclose(case.targets[0], 0.75 * belief + [0.25, 0], atol=1e-5)


def test_an_english_teacher_leaves_other_languages_their_labels(frozen):
    foreign = ["我的包裹还没有到，请尽快处理。", "Ich habe die Rechnung doppelt bezahlt und möchte mein Geld zurück."]
    cases = [labelled(state, {"team": TEAM}) for state in (*foreign, "I paid the bill twice.")]
    unchanged = [new.targets == old.targets for new, old in zip(taught(cases, frozen, 0.75), cases, strict=True)]
    assert unchanged == [True, True, False]


def test_the_loss_is_cross_entropy_plus_a_ranked_term_on_scores():
    case = replace(labelled("x", {"mood": MOOD, "late": LATE}), targets=((1.0, 0.0, 0.0), (0.25, 0.75)))
    logits = pad_logits([torch.tensor([0.2, 0.3, 0.5]).log(), torch.tensor([0.4, 0.6]).log()])
    expected = [-np.log(0.2) + (0.8**2 + 0.5**2) / 2, -0.25 * np.log(0.4) - 0.75 * np.log(0.6)]
    np.testing.assert_allclose(question_losses(logits, [case]), expected, rtol=1e-5)


def test_patience_stops_and_restores_the_best_epoch():
    network = Network(FAST, frozen=12)
    opposite = [replace(CASES[1], targets=((0.0, 1.0),))]
    start = predict(network, opposite)
    progress = fit(network, CASES[1:2], Settings(epochs=20, patience=2, min_epochs=3, warmup=0, decay=0), opposite)
    assert (progress.steps, progress.best_epoch) == (3, 0)
    same(predict(network, opposite), start, 0)


def test_a_time_budget_ends_the_run():
    assert fit(Network(FAST, frozen=12), CASES, Settings(epochs=1000, minutes=1e-9)).steps == 1


def test_shrinking_scales_only_the_change_to_the_matrices():
    start, half = FAST.delta(), deltas.averaged([FAST, FAST], 0.5, cool=False)
    for name, tensor in start.items():
        np.testing.assert_array_equal(half[name], tensor / 2 if name.endswith("lora_b") else tensor)


def test_a_long_pass_keeps_little_and_gives_the_same_gradient(monkeypatch):
    def backward():
        network, kept = Network(FAST, frozen=8, dropout=0.1), []
        torch.manual_seed(0)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t.numel()) or t.detach(), lambda t: t):
            loss = question_losses(network(CASES), CASES).sum()
        loss.backward()
        return sum(kept), torch.cat([change.grad.flatten() for change in network.changes])

    much, expected = backward()
    monkeypatch.setattr("yeanay.train.network.KEPT_ROWS", 0)
    little, gradient = backward()
    assert little < much / 4 and torch.allclose(gradient, expected, atol=1e-6)


def test_long_cases_share_no_pass():
    passes = []

    class Counter(torch.nn.Module):
        def forward(self, cases):
            passes.append(len(cases))
            return torch.zeros(len(cases), 2)

    predict(Counter(), [labelled("word " * 2_000, {"late": LATE})] * 2 + [CASES[2]] * 16)
    assert passes == [1, 8, 8, 1]


@pytest.mark.parametrize("long_part", ["instructions", "option"])
def test_a_question_longer_than_berts_positions_reads_as_in_inference(frozen, long_part):
    words = "Is the parcel late again today? " * 90
    question = LATE | {"instructions": words} if long_part == "instructions" else TEAM | {"criteria": ["no", words]}
    case = labelled("It is late.", {"q": question})
    [reading] = read_jobs(Encoder(FAST, 1, "float32"), [Job(case.state, case.questions)])
    same(predict(frozen, [case]), reading.logits)


def test_a_question_that_inference_refuses_is_not_trained_on(frozen):
    with pytest.raises(InputError, match="tokens in the instructions"):
        frozen.check(labelled("x", {"q": LATE | {"instructions": "late " * 2_100}}))
