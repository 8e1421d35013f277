"""Redo the arithmetic of `explain` from nothing but the figures that it prints."""

import random

import pytest
from nltk import FreqDist, MLEProbDist

from nltk_ext.probability import (
    GoodTuringProbDist,
    InterpolatedProbDist,
    KatzProbDist,
    SimpleGoodTuringProbDist,
)
from tests.helpers.sushi import SUSHI

rng = random.Random(1)
ZIPF = FreqDist(int(rng.paretovariate(0.4)) for _ in range(3000))
COUNTS = [SUSHI, ZIPF, FreqDist("abc"), FreqDist("aabbb"), FreqDist()]
each_counts = pytest.mark.parametrize("counts", COUNTS, ids=range(len(COUNTS)))


def about(value):
    return pytest.approx(value, rel=1e-4, abs=1e-9)


def explained(make, counts):
    """The printed steps of seen and unseen samples, with no bins, spare ones and none spare."""
    for bins in (None, len(counts) + 3, len(counts) + 1, len(counts) or None):
        dist = make(counts, bins)
        for sample in [*{c: s for s, c in counts.items()}.values(), "new"]:
            table = dist.explain(sample)
            assert table[-1][1] == dist.prob(sample)
            yield {step: float(f"{value:.6g}") for step, value in table}


def check_last_step(steps):
    if steps["count c"]:
        assert steps["P = c† / divisor"] == about(steps["adjusted count c†"] / steps["divisor"])
    elif "P_backoff" in steps:
        alpha = steps["α, the ratio of the two"]
        assert alpha == about(steps["unseen mass"] / steps["backoff's mass on the unseen"])
        assert steps["P = α × P_backoff"] == about(alpha * steps["P_backoff"])
    else:
        share = steps["unseen mass"] / (steps["spare bins"] or 1)
        assert steps["P = its share of the unseen mass"] == about(share)


@each_counts
@pytest.mark.parametrize("make", [GoodTuringProbDist, SimpleGoodTuringProbDist])
def test_good_turing(make, counts):
    for steps in explained(make, counts):
        if "N_1" in steps:
            assert steps["unseen mass"] == about(steps["N_1"] / steps["tokens N"])
        else:
            assert steps["unseen mass"] == about(steps["in place of N_1"] / steps["in place of N"])
        if c := steps["count c"]:
            if "N_c" in steps:
                ratio = steps["N_{c+1}"] / steps["N_c"]
            else:
                ratio = (1 + 1 / c) ** steps["slope b of the line"]
            assert steps["adjusted count c†"] == about((c + 1) * ratio)
            assert steps["divisor"] == about(steps["Σ N_c c†"] / (1 - steps["unseen mass"]))
        check_last_step(steps)


@each_counts
@pytest.mark.parametrize("backs_off", [False, True])
def test_katz(counts, backs_off):
    backoff = MLEProbDist(counts + FreqDist(["new", "other"])) if backs_off else None
    for steps in explained(lambda *given: KatzProbDist(*given, backoff=backoff), counts):
        extra = steps.get("extra tokens", 0)
        if steps["count c"]:
            assert steps["adjusted count c†"] == about(steps["count c"] - steps["discount"])
            assert steps["divisor"] == about(steps["tokens N"] + extra)
        else:
            mass = (steps["freed, Σ (c − c†)"] + extra) / (steps["tokens N"] + extra)
            assert steps["unseen mass"] == about(mass)
        check_last_step(steps)


@pytest.mark.parametrize("sample", ["tuna", "a", "new"])
def test_interpolation(sample):
    dists = [KatzProbDist(SUSHI), GoodTuringProbDist(FreqDist("aab")), MLEProbDist(FreqDist())]
    *parts, total = InterpolatedProbDist(dists, [0.5, 0.3, 0.2]).explain(sample)
    assert [weight * p for _, weight, p, _ in parts] == about([row[3] for row in parts])
    assert (total[1], total[3]) == about(tuple(sum(row[i] for row in parts) for i in (1, 3)))
