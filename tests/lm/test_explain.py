"""Redo the arithmetic of `explain` from nothing but the figures that it prints."""

import pytest

from nltk_ext.lm import (
    MLE,
    JelinekMercer,
    KatzBackoff,
    Laplace,
    Lidstone,
    StupidBackoff,
    WittenBellInterpolated,
    load_arpa,
)
from tests.helpers.language_models import contexts_for, each_model, fitted, random_sents

SENTS, HELD_OUT = random_sents(3, 300, words=60), random_sents(4, 40, words=70)
TINY = [["a", "b"], ["a", "a", "c"], ["a"], ["b", "b", "a"]]


def printed(table):
    """Each row's figures by column, with the six digits that a reader sees."""
    return [
        {
            column: float(f"{value:.6g}") if isinstance(value, float) else value
            for column, value in zip(table.columns, row, strict=True)
            if value is not None
        }
        for row in table
    ]


def about(value):
    return pytest.approx(value, rel=1e-4, abs=1e-9)


def word_frequency(row):
    count = row["count"] or row["for unseen"] / row["unseen words"]
    assert row.get("c†", count) == about(count)
    return count / (row["of"] + row.get("for unseen", 0))


def additive(row, _):
    gamma = row.get("γ", 0)
    divisor = row["of"] + gamma * row.get("V", 0)
    p = (row["count"] + gamma) / divisor if divisor else 0
    assert row.get("c†", p * row["of"]) == about(p * row["of"])
    return p


def stupid(row, below):
    if row["count"]:
        return row["count"] / row["of"]
    return word_frequency(row) if row["order"] == 1 else row["α"] * below


def katz(row, below):
    if row["count"]:
        assert row["c†"] == about(row["count"] - row["discount"])
        p = row["c†"] / (row["of"] + row.get("extra", 0))
    else:
        assert row["α"] == about(row["left"] / row["lower left"])
        p = row["α"] * below
    return p ** row.get("power", 1) / row.get("sum", 1)


def interpolated(row, below):
    if "γ" not in row:
        return word_frequency(row)
    c, C = row["count"], row["of"]
    assert row["γ"] == about(row["freed"] / C if C else 1)
    if not c:
        return row["γ"] * below
    if "types" in row:
        assert row["c†"] == about(c * C / (C + row["K"] * row["types"]))
    else:
        assert row["c†"] == pytest.approx(
            c * row["share"] if "share" in row else c - row["discount"], rel=1e-4, abs=1e-5
        )
    return row["c†"] / C + row["γ"] * below


def check(lm, word, context):
    formula = {
        **dict.fromkeys([MLE, Laplace, Lidstone], additive),
        StupidBackoff: stupid,
        KatzBackoff: katz,
    }.get(type(lm), interpolated)
    table = lm.explain(word, context)
    assert table[0][-1] == lm.score(word, context)
    rows, reaching = printed(table), 1
    for row, below in zip(rows, [*rows[1:], {}], strict=True):
        p = formula(row, below.get("P")) if row["order"] else row["count"] / row["of"]
        assert row["P"] == about(p), table
        if "λ" in row:
            assert row["λ"] == pytest.approx(reaching * (1 - row.get("γ", 0)), abs=1e-5)
            reaching *= row.get("γ", 0)


def variants(model):
    yield model.train(SENTS), SENTS
    yield model.train(SENTS, 3, HELD_OUT, unk_cutoff=2), SENTS
    yield model.train(SENTS, min_counts=[1, 2, 3]), SENTS
    yield model.train(TINY, 2), TINY
    yield model.train(TINY, 3, unk_label=None), TINY
    yield model.train(TINY, 2, vocabulary=list("abcde")), TINY
    yield fitted(model, 3, TINY), TINY
    if model is JelinekMercer:
        yield model.train(SENTS, bucketed=True), SENTS


@each_model
def test_each_figure_follows_from_those_beside_it(model):
    for lm, sents in variants(model):
        words = [word for word in lm.vocab if word != "<s>"]
        for context in contexts_for(sents, lm.order):
            for word in [*words[:4], *words[-2:]]:
                check(lm, word, context)


def test_witten_bell_shows_the_unknown_words_share():
    table = WittenBellInterpolated.train([["a", "b"]], 1).explain("a")
    (row,) = printed(table)
    assert (row["count"], row["of"], row["for unseen"], row["P"]) == (1, 3, 0.75, 0.266667)


def test_witten_bell_counts_the_types_that_min_counts_dropped():
    whole, cut = (WittenBellInterpolated.train(SENTS, 2, min_counts=[1, n]) for n in (1, 3))
    assert cut.counts[["w0"]].B() < whole.counts[["w0"]].B()
    assert printed(cut.explain("w0", ["w0"]))[0]["types"] == whole.counts[["w0"]].B()


@pytest.mark.parametrize("held_out", [None, HELD_OUT])
@pytest.mark.parametrize("sents", [SENTS, TINY])
def test_katz_shows_the_discounts_that_its_parameters_list(sents, held_out):
    lm = KatzBackoff.train(sents, 2, held_out)
    for (context,), followers in lm.counts[2].items():
        for word, count in followers.items():
            row = printed(lm.explain(word, [context]))[0]
            assert row["discount"] == about(lm.parameters()[1][min(count, 6)])


def test_an_arpa_models_figures(tmp_path):
    KatzBackoff.train(SENTS).save_arpa(tmp_path / "m")
    lm = load_arpa(tmp_path / "m")
    *unlisted, listed = printed(lm.explain("new", ["w0", "w0"]))
    assert [row["listed"] for row in (*unlisted, listed)] == ["no", "no", "yes"]
    assert unlisted[0]["P"] == about(unlisted[0]["α"] * unlisted[1]["α"] * listed["P"])


@each_model
def test_a_word_that_is_never_predicted_has_no_working(model):
    lm = model.train(TINY, 2, unk_label=None)
    assert lm.explain("<s>").title == "P(<s>) = 0, never predicted"
    assert lm.explain("z", ["y"]).title == "P(z | y) = 0, outside the closed vocabulary"
    assert lm.explain("z", ["y"]) == [(2, "y z", 0)]
