"""The tagger of whole readings."""

import itertools
import math
import pickle

import nltk
import numpy as np
import pytest

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.cg import Cohort, Reading
from nltk_ext.corpus import read_readings
from nltk_ext.evaluate import cross_validate, evaluate
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger, MorphologicalTagger
from tests.helpers.inflected_language import sentences

TRAIN, NEW = sentences(300), sentences(40, seed=1)
WORDS = ["zuzukim", "wawakon", "gezazaket", "zuzukis", "wawakon", "."]


@pytest.fixture(scope="module")
def tagger():
    return MorphologicalTagger.train(TRAIN)


def analyser(word):
    """It knows only the nouns in -on, and lists their tags in another order than training."""
    cases = ("Gen", "Acc") if word.endswith("on") else ()
    return [Reading(word.upper(), f"NOUN <big> Case={case}") for case in cases]


def test_unseen_words_get_their_lemma_and_agree_with_their_neighbours(tagger):
    assert tagger.readings(WORDS) == [
        Reading("zuzuki", "ADJ Case=Acc XPOS=A"),
        Reading("wawaka", "NOUN Case=Acc XPOS=N"),
        Reading("zazaken", "VERB Tense=Past XPOS=V"),
        Reading("zuzuki", "ADJ Case=Gen XPOS=A"),
        Reading("wawaka", "NOUN Case=Gen XPOS=N"),
        Reading(".", "PUNCT"),
    ]
    assert min(evaluate(tagger, NEW).fields.values()) > 0.97


def test_all_the_ways_to_ask_agree(tagger):
    texts = [[], *map(nltk.untag, NEW), [], ["", "\ud800", "İ" * 3000]]
    readings = tagger.readings_sents(iter(texts))
    assert readings == [*map(tagger.readings, texts)]
    for words, found, pairs in zip(texts, readings, tagger.tag_sents(texts), strict=True):
        tags = [" ".join(reading.tags) for reading in found]
        assert pairs == tagger.tag(words) == [*zip(words, tags, strict=True)]
        assert tagger.lemmatize(words) == [reading.lemma for reading in found]
    assert tagger.accuracy(NEW) == evaluate(tagger, NEW).accuracy > 0.97


def test_a_sentence_may_be_very_long(tagger):
    assert tagger.readings(WORDS * 300)[-6:] == tagger.readings(WORDS)


def test_an_explanation_adds_up_to_the_odds_of_the_two_tags(tagger):
    # The neighbours have one reading each, so the lead is the logarithm of the odds.
    tokens = [Cohort("zuzukis", [Reading("z", "ADJ Case=Gen XPOS=A")]), "wawakon"]
    best, second = [*tagger.posteriors(tokens)[1].values()][:2]
    votes = tagger.explain(tokens, -1)
    assert sum(vote.lead for vote in votes) == pytest.approx(math.log(best / second), abs=1e-4)
    assert "is NOUN Case=Gen XPOS=N, not NOUN Case=Acc XPOS=N" in votes.title
    assert {vote.context: vote.lead for vote in votes}["(-1 agreement in Case)"] > 0
    with pytest.raises(NltkExtError, match="no rival"):
        tagger.explain(tokens, 1, against="X")
    with pytest.raises(NltkExtError, match="index"):
        tagger.explain(tokens, 2)


def test_no_single_change_improves_on_the_best_tags(tagger):
    words = ["xq", "wawakon", "yy", "on", "Zed"]
    for i, probs in enumerate(tagger.posteriors(words)):
        assert sum(probs.values()) == pytest.approx(1)
        assert sum(vote.lead for vote in tagger.explain(words, i)) > -1e-6


def test_it_stands_anywhere_in_a_chain():
    tagger = MorphologicalTagger.train(TRAIN, backoff=nltk.RegexpTagger([("ge.*", "X")]))
    chain = nltk.UnigramTagger([[(".", "STOP")]], backoff=tagger)
    tags = [tag for _, tag in chain.tag(WORDS)]
    assert (tags[1], tags[2], tags[5]) == ("NOUN Case=Acc XPOS=N", "X", "STOP")
    assert tagger.readings(WORDS)[2].tags == ("X",)
    unsure = MorphologicalTagger.train(TRAIN, abstain=True, pass_unknown=False, min_confidence=0.9)
    assert unsure.tag(["wawakon"])[0][1] is None
    assert unsure.tag(WORDS)[1][1] == "NOUN Case=Acc XPOS=N"


def test_a_saved_tagger_answers_alike(tagger, tmp_path):
    tagger.save(tmp_path / "m")
    for copy in nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(tagger)):
        assert copy.readings(WORDS) == tagger.readings(WORDS)
        assert copy.posteriors(WORDS) == tagger.posteriors(WORDS)


@pytest.mark.parametrize(
    "damage",
    [
        {"tags": []},
        {"tags": [()] * 8},
        {"weights": [(60, np.zeros(0, np.uint32), np.zeros(0, np.float32))] * 2},
        {"weights": [(1, np.array([2], np.uint32), np.ones(1, np.float32))] * 2},
        {"weights": [(1, np.array([0], np.uint32), np.full(1, np.nan, np.float32))] * 2},
    ],
)
def test_a_damaged_state_is_refused(tagger, damage):
    version, name, state, _ = tagger.__reduce_ex__(5)[1]
    with pytest.raises(NltkExtError):
        nltk_ext.restore_model(version, name, state | damage)


@pytest.mark.parametrize("in_training", [False, True])
def test_an_analyser_is_the_lexicon_for_the_words_that_it_knows(tagger, in_training, tmp_path):
    if in_training:
        tagger = MorphologicalTagger.train(TRAIN, analyser=analyser)
    else:
        tagger = tagger.with_analyser(analyser)
    found = tagger.readings(WORDS)
    assert (found[1], found[4]) == (analyser("wawakon")[1], analyser("wawakon")[0])
    assert found[2].lemma == "zazaken"
    assert pickle.loads(pickle.dumps(tagger)).readings(WORDS) == found
    with pytest.raises(NltkExtError, match="pickle"):
        tagger.save(tmp_path / "m")
    bare = tagger.with_analyser(None)
    assert bare.readings([Cohort(word, analyser(word)) for word in WORDS]) == found
    assert bare.readings(WORDS)[1].lemma == "wawaka"


def test_a_dict_a_lexicon_or_cohorts_can_be_the_analyser(tagger, tmp_path):
    entries, expected = {"wawakon": analyser("wawakon")}, tagger.with_analyser(analyser).tag(WORDS)
    cohorts = [[Cohort("wawakon", entries["wawakon"]), Cohort("zuzukim", [Reading("z", "?")])]]
    for given in entries, Lexicon(entries, unknown=[]), cohorts:
        tagger.with_analyser(given).save(tmp_path / "m")
        assert nltk_ext.load(tmp_path / "m").tag(WORDS) == expected


def test_a_tag_that_training_never_had_is_judged_by_its_parts(tagger):
    for adjective, order in itertools.product(["zuzukim", "zuzukis"], [1, -1]):
        readings = [Reading("w", f"NOUN Case={case} Tense=Past") for case in ("Acc", "Gen")]
        first, second = tagger.readings([adjective, Cohort("wawakon", readings[::order])])
        assert first.tags[1] == second.tags[1]


def test_an_analyser_with_other_tags_is_refused(tagger):
    with pytest.raises(NltkExtError, match="other tags than the training text"):
        MorphologicalTagger.train(TRAIN, analyser=lambda word: ["n sg", "n pl"])
    with pytest.raises(NltkExtError, match="other tags than the training text"):
        tagger.tag([Cohort("a", [Reading("a", "n"), Reading("a", "v")])])


def test_it_resolves_what_a_grammar_leaves(tagger):
    two_stage = ConstraintTagger(analyser, 'REMOVE (Case=Gen) IF (1 ("<.>")) ;', resolver=tagger)
    found = two_stage.readings(["zuzukim", "wawakon", "zuzukis", "wawakon", "."])
    assert found[1] == found[3] == analyser("wawakon")[1]
    assert found[0] == Reading("zuzukim", "?")


@pytest.mark.parametrize(
    "sents", [[], [[]], "text", [["word"]], [[("a", Reading("a"))]], [[(1, "N")]]]
)
def test_bad_training_data_is_refused(sents):
    with pytest.raises(NltkExtError):
        MorphologicalTagger.train(sents)


def test_one_word_is_enough_and_plain_tags_will_do():
    tagger = MorphologicalTagger.train([[("a", "N"), ("b", None)]])
    assert tagger.readings(["a", "c"]) == [Reading("a", "N"), Reading("c", "N")]


def test_cross_validation_scores_the_lemmas():
    assert cross_validate(MorphologicalTagger, TRAIN[:90], folds=2).report.fields["Lemmas"] > 0.9


def test_the_scores_are_those_of_the_shared_task():
    class Fixed(nltk.DefaultTagger):
        def readings(self, words):
            return [Reading("a", "NOUN Number=Sing Case=Nom XPOS=N")] * len(words)

    gold = [
        Reading("a", "NOUN Case=Nom Number=Sing XPOS=N"),  # the features' order does not count
        Reading("_", "NOUN Case=Nom Number=Sing Person[psor]=1 XPOS=N"),  # nor a missing lemma
        Reading("A", "NOUN Case=Gen Number=Sing XPOS=N"),
        Reading("b", "ADJ Case=Nom Number=Sing"),
        None,
    ]
    fields = evaluate(Fixed("N"), [[("w", reading) for reading in gold]]).fields
    assert [*fields.values()] == [3 / 4, 3 / 4, 3 / 4, 2 / 4, 2 / 4, 2 / 4]


def test_hungarian(shared):
    train, dev = (
        read_readings(shared / f"treebanks/hu_szeged-ud-{p}.conllu.xz") for p in ("train", "dev")
    )
    fields = evaluate(MorphologicalTagger.train(train), dev).fields
    assert (fields["UPOS"] > 0.945, fields["FEATS"] > 0.915, fields["Lemmas"] > 0.945) == (
        True,
    ) * 3
