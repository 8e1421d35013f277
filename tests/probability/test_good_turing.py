import math
from collections import Counter

import nltk
import pytest
from nltk import FreqDist

from nltk_ext.probability import GoodTuringProbDist, SimpleGoodTuringProbDist, good_turing_counts
from tests.helpers.sushi import SUSHI

BOTH = pytest.mark.parametrize("estimator", [GoodTuringProbDist, SimpleGoodTuringProbDist])


def test_the_raw_sushi_table_is_not_a_distribution():
    table = good_turing_counts(SUSHI)
    assert table == [(1, 3, 2 * 1 / 3), (2, 1, 3 * 1 / 1), (3, 1, None), (10, 1, None)]
    yellowtail, salmon = table[0].c_dagger / 18, table[1].c_dagger / 18
    assert (round(yellowtail, 4), salmon) == (0.0370, 3 / 18)
    assert 3 / 18 + 3 * yellowtail + salmon == pytest.approx(8 / 18)


def test_without_gaps_the_adjusted_counts_and_the_singletons_add_up_to_n():
    counts = dict(enumerate([1] * 9 + [2] * 4 + [3] * 2 + [4]))
    table = good_turing_counts(counts)
    kept = sum(row.n_c * (row.c_dagger or 0) for row in table)
    assert table[0].n_c + kept == pytest.approx(sum(counts.values()))


def test_simple_good_turing_on_sushi():
    dist = SimpleGoodTuringProbDist(SUSHI)
    expected = {"tuna": 0.48767, "unagi": 0.13735, "salmon": 0.08809, "shrimp": 0.04007}
    assert {fish: round(dist.prob(fish), 5) for fish in expected} == expected
    assert dist.prob("eel") == dist.discount() == pytest.approx(3 / 18)


def test_good_turing_uses_the_line_only_where_turing_has_no_value():
    dist = GoodTuringProbDist(SUSHI)
    unagi, tuna = (((c + 1) / c) ** dist.slope * (c + 1) for c in (3, 10))
    scale = (15 / 18) / (3 * (2 / 3) + 3 + unagi + tuna)
    found = [dist.prob(fish) for fish in ("shrimp", "salmon", "unagi", "tuna")]
    assert found == pytest.approx([scale * c for c in (2 / 3, 3, unagi, tuna)])
    assert dist.max() == "tuna"


@BOTH
@pytest.mark.parametrize(
    ("counts", "bins", "unseen_mass"),
    [
        ({"a": 1, "b": 1, "c": 1}, None, 3 / 4),
        ({"a": 1, "b": 1, "c": 1}, 5, 2 / 8),  # a spare bin gets half of what a seen one does
        ({"a": 1, "b": 1, "c": 1}, 1000, 3 / 4),
        ({"a": 2, "b": 5}, None, 1 / 8),
        ({"a": 9}, 4, 1 / 10),
        ({"a": 1, "b": 3}, 2, 0),
        ({"a": 1, "b": 3}, 4.0, 1 / 4),
        ({}, None, 1),
        ({}, 4, 1),
    ],
)
def test_the_unseen_mass_in_each_odd_case(estimator, counts, bins, unseen_mass):
    assert estimator(FreqDist(counts), bins).discount() == pytest.approx(unseen_mass)


@BOTH
@pytest.mark.parametrize("heads", [10, 100, 1000])
def test_nearly_equal_counts_get_nearly_equal_probabilities(estimator, heads):
    dist = estimator({"heads": heads, "tails": heads + 1}, bins=2)
    assert dist.slope == 0
    assert dist.prob("heads") == pytest.approx((heads + 1) / (2 * heads + 3))


def read_reference(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()[2:]]
    counts = {(r, i): int(r) for r, n, _ in rows[1:] for i in range(int(n))}
    return counts, {r: expected for r, _, expected in rows}


def to_digits_of(value, printed):
    digits = len(printed.split("e")[0].replace(".", "").lstrip("0"))
    return float(f"{value:.{digits}g}")


@pytest.mark.parametrize("name", ["austen", "chinese_plurals", "nltk_issue175", "prosody"])
def test_the_published_tables_match_to_their_printed_digits(shared, name):
    counts, expected = read_reference(shared / "good-turing" / f"{name}.tsv")
    dist = SimpleGoodTuringProbDist(counts, z=1.65)
    scale = sum(counts.values()) if name in ("chinese_plurals", "prosody") else 1
    for r, printed in expected.items():
        value = dist.discount() if r == "0" else dist.prob((r, 0)) * scale
        assert to_digits_of(value, printed) == float(printed), r


def test_z_moves_the_switch(shared):
    counts, _ = read_reference(shared / "good-turing" / "chinese_plurals.tsv")
    ours, nltks = SimpleGoodTuringProbDist(counts), nltk.SimpleGoodTuringProbDist(FreqDist(counts))
    assert ours.prob(("2", 0)) == pytest.approx(nltks.prob(("2", 0)), rel=1e-12)
    assert ours.prob(("2", 0)) < 0.8 * SimpleGoodTuringProbDist(counts, z=1.65).prob(("2", 0))


def test_brown_words(brown):
    words = FreqDist(Counter(word for part in brown for sent in part for word, _ in sent))
    bins = words.B() + 1000
    ours, nltks = SimpleGoodTuringProbDist(words, bins), nltk.SimpleGoodTuringProbDist(words, bins)
    assert (words.N(), words.B(), round(ours.slope, 3)) == (1_161_192, 56_057, -1.886)
    for word in {count: word for word, count in words.items()}.values():
        assert ours.prob(word) == pytest.approx(nltks.prob(word), rel=1e-12)
    assert round(1000 * ours.prob("no such word"), 3) == round(ours.discount(), 3) == 0.022


def test_explain_and_table_show_the_arithmetic():
    dist = SimpleGoodTuringProbDist(SUSHI, bins=9)
    steps = dict(dist.explain("salmon"))
    assert steps["adjusted count c†"] / steps["divisor"] == dist.prob("salmon")
    assert [value for _, value in dist.explain("eel")] == pytest.approx(
        [0, 18, 3, 3 / 18, 3, 1 / 18]
    )
    assert [row[:2] for row in dist.table()] == [(0, 3), (1, 3), (2, 1), (3, 1), (10, 1)]
    assert math.fsum(row[3] for row in dist.table()) == pytest.approx(1)
