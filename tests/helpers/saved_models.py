"""A small model of each kind that a file can hold, and what it does.

`python -m tests.helpers.saved_models` saves those that tests/saved lacks.
A file there is never replaced.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import nltk
from nltk import ConditionalFreqDist, FreqDist

import nltk_ext
from nltk_ext import lm
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    DecisionTreeClassifier,
    LanguageModelClassifier,
    MaxentClassifier,
    MultiLabelClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
    SVMClassifier,
    Vectorizer,
)
from nltk_ext.core.model_file.container import FORMAT_VERSION
from nltk_ext.english import EnglishLexicon, lecture_grammar, lecture_lexicon
from nltk_ext.lexicon import Lexicon
from nltk_ext.probability import (
    GoodTuringProbDist,
    InterpolatedConditionalProbDist,
    InterpolatedProbDist,
    KatzConditionalProbDist,
    KatzProbDist,
    SimpleGoodTuringProbDist,
)
from nltk_ext.tag import (
    BrillTagger,
    ConstraintTagger,
    EnglishConstraintTagger,
    HMMTagger,
    MorphologicalTagger,
    WeightedConstraintTagger,
    as_backoff,
)
from tests.helpers.inflected_language import sentences
from tests.helpers.language_models import ALL, fitted

SAVED = Path(__file__).parents[1] / "saved"
TEXT = "abracadabra alakazam"
COUNTS, BIGRAMS = FreqDist(TEXT), ConditionalFreqDist(nltk.bigrams(TEXT))
TAGGED = [[("the", "D"), ("walking", "N"), ("walks", "V")], [("walks", "N"), ("walking", "V")]]
LABELED = [("a b a", "x"), ("b c", "y"), ("c c d", "y")]
FEATURESETS = [
    ({"a": True, "size": 3}, "x"),
    ({"a": "no", "b": True}, "y"),
    ({"size": None}, "of a featureset"),
]
CHUNKED = [[((w, t), "O" if t == "V" else "I-NP") for w, t in pairs] for pairs in TAGGED]
SPELT = list(map(list, TEXT.split()))
WORDS = ["the", "walks", "walking", "talking", "that", "12", "Walks"]


def nltk_distributions():
    estimators = [nltk.MLEProbDist, nltk.LaplaceProbDist, nltk.ELEProbDist, nltk.WittenBellProbDist]
    return [
        *(estimator(COUNTS, 30) for estimator in estimators),
        nltk.LidstoneProbDist(COUNTS, 0.1, 30),
        nltk.SimpleGoodTuringProbDist(FreqDist("aaabbccdefghij"), 30),
        nltk.UniformProbDist("abz"),
        nltk.DictionaryProbDist({"a": -1, "b": -1}, log=True),
    ]


def chain():
    tagger = nltk.RegexpTagger([(r"(?i)\d+|WALKS", "X")], backoff=nltk.DefaultTagger("N"))
    tagger = nltk.AffixTagger(TAGGED, affix_length=-2, min_stem_length=4, backoff=tagger)
    tagger = nltk.UnigramTagger([[("none", "N")]], backoff=tagger)  # its table stays empty
    tagger = ConstraintTagger(Lexicon.train(TAGGED), "REMOVE (V) IF (-1 (D)) ;", backoff=tagger)
    tagger = nltk.TrigramTagger(TAGGED, backoff=nltk.BigramTagger(TAGGED, backoff=tagger))
    return nltk.NgramTagger(4, [[("12", "NUM")]], backoff=tagger)


def katz_bigrams():
    return KatzConditionalProbDist(BIGRAMS, KatzProbDist(COUNTS, 30), k=3)


def constructed_classifier():
    theirs = nltk.NaiveBayesClassifier.train(FEATURESETS)
    return NaiveBayesClassifier(theirs._label_probdist, theirs._feature_probdist)


def arpa_model():
    with tempfile.TemporaryDirectory() as folder:
        lm.KatzBackoff.train(SPELT).save_arpa(f"{folder}/m")
        return lm.load_arpa(f"{folder}/m")


MODELS = {
    **{model.__name__: partial(model.train, SPELT, 3, SPELT[:1], unk_cutoff=2) for model in ALL},
    "a fitted language model": lambda: fitted(lm.JelinekMercer, 3, SPELT, bucketed=True),
    "a pruned language model": lambda: lm.KatzBackoff.train(SPELT, min_counts=[1, 1, 2]),
    "ArpaModel": arpa_model,
    "Mixture": lambda: lm.Mixture([arpa_model(), lm.Laplace.train([["a", "?"]], 2)], [0.6, 0.4]),
    "a model from prune": lambda: fitted(lm.KatzBackoff, 3, SPELT).prune(20),
    "a closed vocabulary": lambda: lm.Laplace.train([*SPELT, ["?"]], 2, unk_label=None),
    "LanguageModelClassifier": lambda: LanguageModelClassifier.train(LABELED, characters=True),
    "GoodTuringProbDist": lambda: GoodTuringProbDist(COUNTS, 30),
    "SimpleGoodTuringProbDist": lambda: SimpleGoodTuringProbDist(COUNTS, z=0),
    "KatzProbDist": lambda: katz_bigrams()["a"],
    "KatzConditionalProbDist": katz_bigrams,
    "InterpolatedProbDist": lambda: InterpolatedProbDist.train(nltk_distributions(), "abzz?"),
    "InterpolatedConditionalProbDist": lambda: InterpolatedConditionalProbDist(
        [
            nltk.ConditionalProbDist(BIGRAMS, nltk.LidstoneProbDist, 0.2, bins=30),
            nltk.ConditionalProbDist(BIGRAMS, KatzProbDist, 30),
            nltk.DictionaryConditionalProbDist({"a": nltk.UniformProbDist("xyz")}),
        ],
        [0.3, 0.6, 0.1],
    ),
    "MultinomialNBClassifier": lambda: MultinomialNBClassifier.train(
        [("a b a", "x"), ("b c", None)], alpha=0.3, binary=True, ngrams=2
    ),
    "BernoulliNBClassifier": lambda: BernoulliNBClassifier.train([("a b", (1, 2.5)), ("", True)]),
    "ComplementNBClassifier": lambda: ComplementNBClassifier.train(
        LABELED, estimator=KatzProbDist, norm=True, priors={"x": 1, "y": 3}, max_features=2
    ),
    "NaiveBayesClassifier": lambda: NaiveBayesClassifier.train(LABELED, GoodTuringProbDist),
    "a classifier of featuresets": lambda: NaiveBayesClassifier.train(FEATURESETS),
    "a constructed classifier": constructed_classifier,
    "NBSVMClassifier": lambda: NBSVMClassifier.train(LABELED, ngrams=2).calibrate(LABELED),
    "SVMClassifier": lambda: SVMClassifier.train(LABELED, stop_words=["d"]).calibrate(LABELED),
    "MultiLabelClassifier": lambda: MultiLabelClassifier.train(
        [(text, {label, text[0]}) for text, label in LABELED], tokenizer=nltk.wordpunct_tokenize
    ),
    "a balanced classifier": lambda: MultinomialNBClassifier.train(
        LABELED, "auto", class_weights="balanced", char_ngrams=(2, 3)
    ),
    "Vectorizer": lambda: Vectorizer.train(["c a b", "b"], binary=True, ngrams=2),
    "DecisionTreeClassifier": lambda: DecisionTreeClassifier.train(FEATURESETS, 0, 9, 0, True),
    "MaxentClassifier": lambda: MaxentClassifier.train(FEATURESETS, "megam", 0, max_iter=2),
    "Grammar": lecture_grammar,
    "HMMTagger": lambda: HMMTagger.train(TAGGED, backoff=chain(), min_confidence=0.9),
    "WeightedConstraintTagger": lambda: WeightedConstraintTagger.train(TAGGED, abstain=True),
    "TableHMMTagger": lambda: HMMTagger.fromtables(
        {"D": 0.7, "N": 0.3},
        {"D": {"N": 0.9}, "N": {"D": 0.3, "N": 0.2}},
        {"D": {"the": 0.6, "that": 0.2}, "N": {"walks": 0.1, "that": 0.3}},
        {"N": 0.5},
    ),
    "an HMM from Baum-Welch": lambda: HMMTagger.train_unsupervised([WORDS[:4]], TAGGED, 2),
    "MorphologicalTagger": lambda: MorphologicalTagger.train(
        sentences(4), analyser={"walks": ['"walk" VERB', "NOUN Case=Nom"]}
    ),
    "a chunker": lambda: WeightedConstraintTagger.train(CHUNKED),
    "BrillTagger": lambda: BrillTagger.train(3 * TAGGED),
    "learned constraints": lambda: ConstraintTagger.train(
        9 * TAGGED, 1, resolver=HMMTagger.train(TAGGED)
    ),
    "GradedLexicon": lambda: ConstraintTagger.train(TAGGED).lexicon,
    "EstimatedModel": lambda: HMMTagger.train(TAGGED, estimator=KatzProbDist).transitions,
    "BackoffAdapter": lambda: as_backoff(chain(), nltk.DefaultTagger("?"), known={"the", "12"}),
    "EnglishLexicon": lambda: EnglishLexicon({"walks": "INTERJ", "talk": "ADJ"}),
    "EnglishConstraintTagger": lambda: EnglishConstraintTagger(
        "universal", lexicon=EnglishLexicon({"the": "INTERJ"}), backoff=nltk.DefaultTagger("NOUN")
    ),
    "a listed lexicon": lambda: Lexicon({"the": "D", "walks": ['"walk" V S', "N"]}, unknown=[]),
    "Lexicon": lambda: Lexicon.train(TAGGED, unknown=["N", '"it" V']),
    "ConstraintTagger": lambda: ConstraintTagger(lecture_lexicon(), lecture_grammar()),
    "chain": chain,
}


def documents_for(classifier):
    return FEATURESETS if "of a featureset" in classifier.labels() else [("a b a c", "x"), *LABELED]


def behaviour(model):
    if isinstance(model, nltk.ProbDistI):
        return [model.prob(sample) for sample in "abkz?"]
    if isinstance(model, nltk.ConditionalProbDistI):
        return [behaviour(model[condition]) for condition in "abm?"]
    if isinstance(model, DecisionTreeClassifier):
        return model.pseudocode(), list(model.explain(FEATURESETS[2][0]))
    if isinstance(model, WeightedConstraintTagger) and model.lexicon.word_type is tuple:
        return model.best_tags(zip(WORDS, "DVNVDNN", strict=True))
    if isinstance(model, MorphologicalTagger):
        return model.readings(WORDS), model.posteriors(WORDS)
    if isinstance(model, nltk.ClassifierI | nltk.MultiClassifierI):
        posterior = model.prob_classify(documents_for(model)[0][0])
        return [(label, posterior.prob(label)) for label in model.labels()]
    if isinstance(model, nltk.TaggerI):
        return [(type(each), each.tag(WORDS), each.tag(WORDS[5:])) for each in model._taggers]
    if isinstance(model, nltk.lm.api.LanguageModel):
        return model.logscore_sents(["a b r a ?".split()]), model.vocab.counts, model.counts.N()
    if isinstance(model, Vectorizer):
        return model.from_matrix(model.to_matrix(["a b a c"]))
    if isinstance(model, Lexicon):
        return list(map(model.lookup, WORDS))
    return [(rule, rule.line) for rule in model.rules]


def recorded(value):
    """A behaviour as a flat list that JSON can hold."""
    if isinstance(value, dict):
        value = sorted(value.items(), key=repr)
    if isinstance(value, list | tuple):
        return [len(value), *(each for item in value for each in recorded(item))]
    if isinstance(value, type):
        return [value.__name__]
    return [value if isinstance(value, int | float | str | None) else str(value)]


def file_name(name):
    return f"{name.replace(' ', '-')}.model"


if __name__ == "__main__":
    (folder := SAVED / f"format-{FORMAT_VERSION}").mkdir(parents=True, exist_ok=True)
    for name, make in MODELS.items():
        if not (path := folder / file_name(name)).exists():
            nltk_ext.save(model := make(), path)
            path.with_suffix(".json").write_text(json.dumps(recorded(behaviour(model))) + "\n")
