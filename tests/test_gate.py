"""The gates' statistics, on simulated answers whose true accuracy is known."""

import math

import numpy as np
import pytest

from yeanay.profile import gate
from yeanay.profile.curve import AccuracyCurve

GRID = np.linspace(0.5, 1, 5_001).round(4)
TRUTHS = {  # the chance of being right, by confidence
    "true": GRID,
    "overconfident": 0.5 + 0.85 * (GRID - 0.5),
    "capped by noise": np.minimum(GRID, 0.88),
    "never good enough": np.minimum(GRID, 0.83),
}


def by_curve(confidences, right, target):
    return AccuracyCurve(confidences, right).threshold(target)


def draws(truth, size, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        rows = rng.integers(len(GRID), size=size)
        yield GRID[rows], rng.random(size) < truth[rows]


@pytest.mark.parametrize("choose", [gate.choose_threshold, by_curve])
@pytest.mark.parametrize("name", TRUTHS)
def test_the_guarantee_holds_at_its_stated_rate(choose, name):
    thresholds = [choose(*draw, 0.85) for draw in draws(TRUTHS[name], 400, 300)]
    short = [threshold <= 1 and TRUTHS[name][threshold <= GRID].mean() < 0.85 for threshold in thresholds]
    assert np.mean(short) <= gate.RISK + 0.02  # which allows for the luck of 300 draws


def test_the_curve_keeps_more_than_exact_tests_and_both_near_the_most_that_could_be_kept():
    exact, curve = (
        np.mean([np.mean(choose(*draw, 0.85) <= GRID) for draw in draws(GRID, 400, 100)])
        for choose in (gate.choose_threshold, by_curve)
    )
    assert 0.35 < exact < curve < 0.6


@pytest.mark.parametrize("choose", [gate.choose_threshold, by_curve])
def test_ties_are_kept_or_held_back_together(choose):
    confidences = np.repeat([1.0, 0.9], 150)
    assert choose(confidences, np.arange(300) < 240, 0.9) == 1
    assert choose(confidences, np.ones(300, bool), 0.9) == 0
    assert choose(confidences, np.arange(300) % 150 < 120, 0.9) == math.inf
    assert choose(confidences[:28], np.ones(28, bool), 0.9) == math.inf


def test_the_binomial_test_matches_known_bounds():
    assert gate.shows_target(59, 0, 0.95) and not gate.shows_target(58, 0, 0.95)
    assert gate.shows_target(93, 1, 0.95) and not gate.shows_target(92, 1, 0.95)


def test_the_estimate_of_examples_needed_is_steady():
    changes = []
    for confidences, right in draws(GRID, 200, 60):
        first, second = (AccuracyCurve(confidences[:n], right[:n]).examples_needed(0.9, True) for n in (100, 200))
        if first and second:
            changes.append(second / first)
    assert len(changes) > 50
    assert 0.5 < np.quantile(changes, 0.1) < np.quantile(changes, 0.9) < 2
    [hopeless] = draws(TRUTHS["never good enough"], 2_000, 1)
    assert AccuracyCurve(*hopeless).examples_needed(0.95, False) is None
