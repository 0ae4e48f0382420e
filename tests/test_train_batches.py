import random
from itertools import groupby

import pytest

from yeanay.cases import parse_case
from yeanay.train.batches import batches, share_of
from yeanay.train.passes import characters
from yeanay.train.settings import Settings


def case(state, question):
    questions = {"q": {"type": "noul", "instructions": question}}
    return parse_case({"state": state, "questions": questions, "labels": {"q": True}})


CASES = [case(f"text {number}", f"Is it kind {number % 10}?") for number in range(80)]


@pytest.mark.parametrize("together", [1, 3, 4])
def test_each_epoch_has_every_case_once_and_resumes_in_place(together):
    settings = Settings(batch=16, epochs=2, together=together)
    steps = list(batches(CASES, settings))
    for epoch in (steps[:5], steps[5:]):
        assert sorted(one.state for step in epoch for one in step) == sorted(one.state for one in CASES)
    assert steps[:5] != steps[5:]
    assert list(batches(CASES, settings, skip=7)) == steps[7:]


def test_cases_with_the_same_questions_come_together():
    [step] = batches(CASES, Settings(batch=80, together=4))
    runs = [len(list(run)) for _, run in groupby(step, lambda one: one.questions[0].instructions)]
    assert set(runs) <= {4, 8} and len(runs) > 10


@pytest.mark.parametrize("seed", range(20))
def test_processes_share_a_batch_by_its_text(seed):
    chance = random.Random(seed)
    batch = [case("word " * chance.randint(1, 200), "Is it?") for _ in range(chance.randint(1, 30))]
    count = chance.randint(1, 4)
    shares = [share_of(batch, rank, count) for rank in range(count)]
    assert [one for share in shares for one in share] == batch
    sizes = list(map(characters, batch))
    assert all(sum(map(characters, share)) <= sum(sizes) / count + max(sizes) for share in shares)
