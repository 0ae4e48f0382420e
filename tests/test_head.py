"""The head's arithmetic, on simulated tasks whose truth is known."""

import pickle

import numpy as np
import pytest

from yeanay.probability import softmax
from yeanay.profile import ridge, space
from yeanay.profile.blend import Regression, prior
from yeanay.profile.features import VectorKernel, WordKernel, features_of, near_copy_key
from yeanay.profile.head import Head
from yeanay.profile.space import Space

TRAFFIC = np.arange(1_000, 1_600)


class Task:
    """States lie in noisy clusters, one an option. The model sees part of that, and leans toward the first option."""

    def __init__(self, options, seed=0):
        rng = np.random.default_rng(seed)
        self.truths = rng.integers(options, size=1_600)
        self.labels = np.eye(options)[self.truths][:, None]
        vectors = rng.normal(size=(1_600, 32))
        vectors[:, :options] += 1.2 * self.labels[:, 0]
        vectors[:, options : 2 * options] += 1.2 * self.labels[:, 0]
        self.logits = 1.2 * vectors[:, None, :options] + 0.5 * (np.arange(options) == 0)
        words = rng.integers(300, size=(1_600, 6))
        texts = [" ".join(f"w{word}" for word in row) for row in words]
        self.states = list(map(features_of, texts, vectors, self.logits[:, 0]))
        self.wrong = self.logits[:, 0].argmax(1) != self.truths

    def space(self, rows, earlier=None, copies=None):
        keys = [f"{row:04}" for row in rows]
        return Space({key: self.states[row] for key, row in zip(keys, rows, strict=True)}, copies or keys, earlier)

    def head(self, rows, sampled, earlier=None):
        return Head(
            self.space(rows, earlier), self.logits[rows], self.labels[rows], np.broadcast_to(sampled, len(rows))
        )

    def answers(self, head):
        return head.apply([self.states[row] for row in TRAFFIC], self.logits[TRAFFIC])

    def gain(self, head):
        return np.mean(self.answers(head)[:, 0].argmax(1) == self.truths[TRAFFIC]) - np.mean(~self.wrong[TRAFFIC])


@pytest.mark.parametrize("sampled", [True, False])
def test_random_examples_help(sampled):
    task = Task(4)
    assert task.gain(task.head(np.arange(300), sampled)) > 0.08


@pytest.mark.parametrize("seed", range(6))
def test_no_mix_of_picked_examples_does_harm(seed):
    task = Task(2 + seed % 3, seed)
    pool = np.arange(1_000)
    wrong, first = task.wrong[pool], task.truths[pool] == 0
    mixes = {
        "mistakes": pool[wrong][:100],
        "a few mistakes": pool[wrong][:5],
        "mostly mistakes": np.r_[pool[wrong][:12], pool[~wrong][:6]],
        "one option": pool[first][:50],
        "mostly one option": np.r_[pool[first][:80], pool[~first][:10]],
        "unsure rows": np.argsort(softmax(task.logits[pool, 0]).max(1))[:50],
    }
    gains = {name: task.gain(task.head(np.sort(rows), False)) for name, rows in mixes.items()}
    assert min(gains.values()) > -0.02, gains
    assert task.gain(task.head(mixes["mistakes"], True)) < -0.02, "as a sample, mistakes would mislead"


def test_mistakes_do_not_spoil_a_small_sample():
    task = Task(2)
    rows = np.r_[:40, 40 + np.flatnonzero(task.wrong[40:1_000])[:120]]
    assert task.gain(task.head(rows, rows < 40)) > task.gain(task.head(rows[:40], True)) - 0.02


def test_a_sample_teaches_how_common_each_option_is():
    task = Task(2)
    rows = np.sort(np.r_[np.flatnonzero(task.truths[:1_000] == 1)[:180], np.flatnonzero(task.truths == 0)[:20]])
    sampled, picked = (softmax(task.answers(task.head(rows, drawn)))[:, 0, 1].mean() for drawn in (True, False))
    assert sampled > picked + 0.1


def test_labels_may_be_probabilities():
    task = Task(2)
    task.labels[:] = [0.7, 0.3]
    assert abs(softmax(task.answers(task.head(np.arange(400), True)))[:, 0, 0] - 0.7).mean() < 0.05


def test_each_part_learns_as_it_would_alone():
    task, rows = Task(2), np.arange(80)
    other = np.eye(2)[(task.logits[:, :, 0] > 0.5).astype(int)]
    labels, logits = np.concatenate([task.labels, other], 1), task.logits.repeat(2, 1)
    for sampled in (rows < 0, rows < 40):
        both = Head(task.space(rows), logits[rows], labels[rows], sampled)
        together = both.apply([task.states[row] for row in TRAFFIC], logits[TRAFFIC])
        np.testing.assert_allclose(together[:, :1], task.answers(task.head(rows, sampled)), atol=1e-9)


@pytest.mark.parametrize("options", [2, 12])
def test_held_out_logits_match_real_refits(options):
    task, rows = Task(options), np.arange(150)
    held_out = softmax(task.head(rows, True).held_out)
    refits = [
        task.head(np.delete(rows, row), True).apply([task.states[row]], task.logits[[row]])[0] for row in rows[110:]
    ]
    lead = ((held_out[110:] - softmax(np.array(refits))) * task.labels[110:150]).sum(2)
    assert abs(lead.mean()) < 0.01
    assert abs(lead).max() < 0.06


def test_near_copies_do_not_vouch_for_each_other():
    task = Task(2)
    task.labels = np.eye(2)[np.random.default_rng(1).integers(2, size=(1_600, 1))]  # nothing to learn
    rows = np.arange(100).repeat(3)
    states = {f"{number:04}": task.states[row] for number, row in enumerate(rows)}

    def held_out_accuracy(copies):
        head = Head(Space(states, copies, None), task.logits[rows], task.labels[rows], np.ones(300, bool))
        return np.mean(head.held_out.argmax(2) == task.labels[rows].argmax(2))

    assert held_out_accuracy(list(map(str, rows))) < 0.65 < 0.9 < held_out_accuracy(list(states))


def test_near_copies_differ_in_case_numbers_or_punctuation_but_bare_numbers_matter():
    assert near_copy_key("Where is my order 12?") == near_copy_key("WHERE is my order #3456")
    assert near_copy_key({"id": 1, "text": "Where is my order?"}) == near_copy_key(
        {"id": 2, "text": "Where is my order?"}
    )
    assert near_copy_key("Where is my order?") != near_copy_key("Where is my refund?")
    assert near_copy_key({"amount": 5, "kind": "electronics"}) != near_copy_key({"amount": 500, "kind": "electronics"})


def test_a_fit_that_builds_on_an_earlier_one_equals_a_fresh_one(monkeypatch):
    task, rng = Task(3), np.random.default_rng(0)
    head = task.head(np.arange(200), True)
    for _ in range(5):
        rows = np.r_[:100, np.sort(rng.choice(np.arange(100, 260), 100, replace=False))]
        head.space.finish()
        head = task.head(rows, True, head.space)
        np.testing.assert_allclose(task.answers(head), task.answers(task.head(rows, True)), atol=1e-10)
    compared, likeness = [], WordKernel.likeness
    monkeypatch.setattr(WordKernel, "likeness", lambda self, states: compared.extend(states) or likeness(self, states))
    head.space.finish()
    task.space(np.r_[rows, 999], head.space)
    assert len(compared) == 1


def test_a_state_gets_the_same_bytes_alone_in_a_batch_and_after_pickling():
    task = Task(3)
    head = task.head(np.arange(200), False)
    together, copy = task.answers(head), pickle.loads(pickle.dumps(head))
    for number, row in enumerate(TRAFFIC[:20]):
        np.testing.assert_allclose(copy.apply([task.states[row]], task.logits[[row]])[0], together[number], atol=1e-12)


@pytest.mark.parametrize("kind", [VectorKernel, WordKernel])
def test_both_ridges_leave_an_example_out_exactly(kind):
    task = Task(3)
    states, targets = task.states[:40], task.labels[:40, 0]
    kernel = kind(states)
    matrix = kernel.likeness(states)
    expected = matrix[0, 1:] @ np.linalg.solve(matrix[1:, 1:] + kernel.ridge * np.eye(39), targets[1:])
    for fitted in (ridge.ExactRidge(kernel, list(map(str, range(40))), states), ridge.LargeRidge(kernel, states)):
        np.testing.assert_allclose(fitted.solve(targets)[1][0], expected, atol=1e-4)


def test_examples_beyond_the_centres_still_teach(monkeypatch):
    monkeypatch.setattr(space, "CENTRES", 60)
    task = Task(8)
    assert task.gain(task.head(np.arange(1_000), True)) > task.gain(task.head(np.arange(60), True)) + 0.05


def test_a_regression_with_no_rows_gives_its_prior():
    expected, spread = prior(3)
    np.testing.assert_array_equal(
        Regression(np.zeros((3, 0, 3)), np.zeros((0, 3)), expected, spread).blend[0], expected[0]
    )
