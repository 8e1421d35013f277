import math

import nltk
import numpy as np
import pytest

import nltk_ext
from nltk_ext import ModelFileError, NltkExtError
from nltk_ext.core.model_file import codec, container
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import WeightedConstraintTagger
from nltk_ext.tag.decoding.weight_table import WeightTable, weight_of
from nltk_ext.tag.weighted.features import AttributeExtractor, pattern
from nltk_ext.tag.weighted.perceptron import STEP
from tests.helpers.tagged_text import FISH, tagged, tags


@pytest.fixture(scope="module")
def tagger(brown):
    return WeightedConstraintTagger.train(brown.train[:1500], epochs=4)


def test_it_learns_what_no_tag_shows():
    corpus = tagged("river/N of/P bank/X", "money/N of/P bank/Y")
    for times in (1, 20, 170, 300):
        tagger = WeightedConstraintTagger.train(corpus * times)
        assert tagger.tag_sents(map(nltk.untag, corpus)) == corpus
    table = tagger.explain(["money", "of", "bank"], -1)
    assert table.title.startswith("'bank' is Y, not X, by ")
    assert table[0].context == '(-2 word "money")'
    assert table[0].chosen > STEP > -STEP > table[0].rival


def test_the_votes_add_up_to_the_odds_of_the_two_paths(tagger):
    words = "They can Fish the blorpish well-run waters".split()
    ranked = {tuple(path): prob for path, prob in tagger.best_sequences(words, 100_000)}
    best, checked = tuple(tags(tagger, " ".join(words))), 0
    assert sum(ranked.values()) == pytest.approx(1)
    for i, posterior in enumerate(tagger.posteriors(words)):
        leads = {}
        for rival in posterior.keys() - {best[i]}:
            leads[rival] = sum(vote.lead for vote in tagger.explain(words, i, against=rival))
            other = (*best[:i], rival, *best[i + 1 :])
            assert leads[rival] == pytest.approx(math.log(ranked[best] / ranked[other]))
            checked += 1
        closest = min(leads, key=leads.get, default="rival")
        assert tagger.explain(words, i).columns == ("context", best[i], closest, "lead")
    assert checked > 8


def test_an_explanation_names_the_attributes_that_the_weights_were_found_by(tagger):
    contexts = {vote.context for vote in tagger.explain(["he", "ran", "Blorpingly"], 2)}
    assert {'(0 ending 2 "ly")', "(1 word (edge))", "(-1 tag VERB)", "(0 length 10)"} <= contexts
    assert "nothing else" in tagger.explain(["the"], 0).title


def test_a_words_attributes():
    extractor = AttributeExtractor(Lexicon({"walk": "V", "way": "N", "ay": "X", "人": "N"}))
    assert extractor.spelling("Walked") == ("walked", "Aaa", "V + ed", "")
    assert extractor.spelling("super-duper-walkway")[1:] == ("aa-aa-aa", "", "N")
    assert (extractor.spelling("美人")[3], extractor.spelling("")) == ("N", ("",) * 4)
    words = ["Ab", "ABC", "aB", "Éa中", "abc"]
    assert list(map(pattern, words)) == ["Aa", "AA", "aA", "Aaa", "aa"]


def test_the_table_of_weights_is_a_dict():
    rng = np.random.default_rng(0)
    keys, values = np.unique(rng.integers(1, 2**63, 3000)), rng.normal(size=3000)
    weights = WeightTable.of(keys[::2], values[::2])
    with np.errstate(over="ignore"):  # as the hash does on purpose
        found = [weight_of(weights, key) for key in keys.tolist()]
    assert found == list(values * (np.arange(3000) % 2 == 0))


def test_the_seed_decides_the_order():
    corpus = FISH * 5
    one, same, other = (WeightedConstraintTagger.train(corpus, seed=s).weights for s in (1, 1, 2))
    assert np.array_equal(one[1], same[1])
    assert not np.array_equal(one[1], other[1])


def test_the_constructor_takes_a_trained_taggers_parts(tagger):
    backoff = nltk.DefaultTagger("?")
    again = WeightedConstraintTagger(tagger.lexicon, tagger.weights, backoff=backoff)
    assert tags(again, "the blorp can run") == ["DET", "?", *tags(tagger, "the blorp can run")[2:]]


def test_a_file_with_senseless_arrays_is_refused(tmp_path):
    document, arrays = codec.encode(WeightedConstraintTagger.train(FISH))
    for i in range(0, len(arrays), 2):
        noise = b"\xff" * len(arrays[i])
        container.write(tmp_path / "m", document, [*arrays[:i], noise, *arrays[i + 1 :]])
        with pytest.raises(ModelFileError):
            nltk_ext.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.explain(["the"], 1), "one of the 1 tokens"),
        (lambda t: t.explain([], 0), "one of the 0 tokens"),
        (lambda t: t.explain(["the"], "the"), "index must be"),
        (lambda t: t.explain(["the"], 0, against="VERB"), "no rival"),
        (lambda t: t.train(FISH, epochs=0), "epochs"),
        (lambda t: t.train(FISH, seed=-1), "seed"),
        (lambda t: type(t)(FISH, t.weights), "use train"),
        (lambda t: type(t)(t.lexicon, {"a": 1}), "those of a trained tagger"),
    ],
)
def test_bad_input_is_named(tagger, call, message):
    with pytest.raises(NltkExtError, match=message):
        call(tagger)
