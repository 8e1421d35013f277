"""What users pickled with the first release, beyond the models of `saved_models`, and its use.

The files in tests/saved/pickles-1 were written by that release, and are never replaced. To add
one, copy tests/helpers into a checkout of commit a8a2e1c, mend the import of FORMAT_VERSION in
`saved_models`, and run `python -m tests.helpers.old_pickles` there.
"""

import json
import pickle

import nltk
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.tag.brill import Template, Word
from nltk.tbl import Feature, Rule

from nltk_ext import classify, corpus, evaluate, lm, probability, tag
from nltk_ext.cg import Cohort, Reading, Settings
from nltk_ext.lexicon import Lexicon
from tests.helpers.language_models import ALL, fitted
from tests.helpers.saved_models import (
    COUNTS,
    FEATURESETS,
    LABELED,
    MODELS,
    SAVED,
    SPELT,
    TAGGED,
    WORDS,
    behaviour,
    chain,
    recorded,
)

FOLDER = SAVED / "pickles-1"


def letters(text):
    return list(text.upper())


class Halved(probability.GoodTuringProbDist):
    def __init__(self, text, *, share):
        super().__init__(nltk.FreqDist(text), 30)
        self._share = share

    def prob(self, sample):
        return self._share * super().prob(sample)


class Shouting(tag.ConstraintTagger):
    def __init__(self, mark):
        super().__init__({"the": "D"}, "", backoff=nltk.DefaultTagger("N"))
        self.mark = mark

    def tag(self, tokens):
        return [(word, found + self.mark) for word, found in super().tag(tokens)]


class Cautious(classify.MultinomialNBClassifier):
    def prob_classify(self, featureset):
        return super().prob_classify(featureset[: self.order])


class Length(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return len(tokens[index][0])


def with_attributes(model, **attributes):
    vars(model).update(attributes)
    return model


def changed(change, model=lm.KneserNeyInterpolated):
    """A language model that was used, and then changed."""
    behaviour(changing := fitted(model, 3, SPELT))
    change(changing)
    return changing


def shared():
    tagger = tag.HMMTagger.train(TAGGED)
    return {"one": [tagger, (tagger,)], "chain": nltk.UnigramTagger(TAGGED[:1], backoff=tagger)}


def lidstone(fallback=0.2):
    return lambda freqdist, bins=None: nltk.LidstoneProbDist(freqdist, fallback, bins)


def bayes():
    return classify.MultinomialNBClassifier.train(LABELED)


OTHERS = {
    **{f"unused {model.__name__}": lambda m=model: fitted(m, 3, SPELT) for model in ALL},
    "fitted twice": lambda: changed(lambda m: m.fit(*padded_everygram_pipeline(3, ["abz", "ra"]))),
    "fitted with trigrams alone": lambda: changed(lambda m: m.fit([[tuple("zkm"), tuple("rrb")]])),
    "a larger vocabulary": lambda: changed(lambda m: m.vocab.update("??")),
    "a new setting": lambda: changed(lambda m: setattr(m, "k", 2), lm.KatzBackoff),
    "an updated language model": lambda: lm.KatzBackoff.train(SPELT, 3, SPELT).update([[*"ab?"]]),
    "a tokenizer": lambda: classify.MultinomialNBClassifier.train(LABELED, tokenizer=letters),
    "our tokenizer": lambda: classify.NBSVMClassifier.train(LABELED, tokenizer=classify.tokenize),
    "a tokenizer for language models": lambda: classify.LanguageModelClassifier.train(
        LABELED, tokenizer=letters
    ),
    "a vectorizer's tokenizer": lambda: classify.Vectorizer.train(["a b"], tokenizer=letters),
    "a lambda for featuresets": lambda: classify.NaiveBayesClassifier.train(
        FEATURESETS, lidstone()
    ),
    "a lambda for texts": lambda: classify.NaiveBayesClassifier.train(LABELED, lidstone()),
    "an estimator": lambda: classify.NaiveBayesClassifier.train(FEATURESETS, nltk.MLEProbDist),
    "a distribution's subclass": lambda: Halved("abracadabra", share=0.5),
    "a tagger's subclass": lambda: Shouting("!"),
    "a classifier's subclass": lambda: with_attributes(Cautious.train(LABELED), order=3),
    "added attributes": lambda: with_attributes(bayes(), note="mine", _k=2),
    "a feature class": lambda: tag.BrillTagger(
        nltk.RegexpTagger([(".*", "N")]), [Rule("1", "N", "D", [(Length([0]), 3)])]
    ),
    "a trained Brill tagger": lambda: tag.BrillTaggerTrainer(
        nltk.DefaultTagger("N"), [Template(Word([0]))]
    ).train(3 * TAGGED),
    "a wrapped tagger": lambda: tag.as_backoff(nltk.BrillTagger(chain(), [])),
    "shared models": shared,
    "NLTK's models around ours": lambda: [
        nltk.NaiveBayesClassifier.train(FEATURESETS, probability.KatzProbDist),
        nltk.ConditionalProbDist(nltk.ConditionalFreqDist(["ab"]), probability.KatzProbDist, 9),
    ],
    "readings": lambda: [
        Cohort("it's", [Reading("it", "PRON", Reading("be", "V"))]),
        Settings(),
        Lexicon.train(TAGGED).lookup("walks"),
        MODELS["Grammar"]().apply([Cohort("a", [Reading("a", "N")])]),
    ],
    "a posterior": lambda: bayes().prob_classify("a c"),
    "tables": lambda: [
        probability.KatzProbDist(COUNTS).table(),
        bayes().explain("a b"),
        lm.KatzBackoff.train(SPELT).explain("a", ["r"]),
        tag.WeightedConstraintTagger.train(TAGGED).explain(WORDS, 1),
        corpus.tag_distribution(TAGGED),
        corpus.tag_ambiguity(TAGGED),
        evaluate.counts_of_counts(COUNTS),
        evaluate.calibration_curve(bayes(), LABELED),
    ],
    "counts of n-grams": lambda: lm.MLE.train(SPELT).counts[2],
    "a split": lambda: evaluate.split_data(LABELED * 10),
    "a classifier's report": lambda: evaluate.evaluate(bayes(), LABELED),
    "a tagger's report": lambda: evaluate.evaluate(chain(), TAGGED),
    "a language model's report": lambda: evaluate.evaluate(lm.Laplace.train(SPELT), SPELT),
    "a cross-validation": lambda: evaluate.cross_validate(
        classify.MultinomialNBClassifier, LABELED * 10
    ),
    "a tagger's cross-validation": lambda: evaluate.cross_validate(nltk.UnigramTagger, TAGGED * 10),
    "a comparison": lambda: evaluate.compare({"a": bayes(), "b": bayes()}, LABELED),
}


def answers(value):
    """The `behaviour` of a model, and the content of anything else."""
    if isinstance(value, evaluate.Report | evaluate.CrossValidation):
        return value.as_dict()
    if isinstance(value, Settings):  # its later options are not in the first release's record
        return repr(value).partition(", show_end_tags=False")[0] + ")"
    if isinstance(value, nltk.DictionaryProbDist):
        return value.max(), [value.prob(label) for label in value.samples()]
    if isinstance(value, nltk.ConditionalFreqDist) or type(value) is dict:
        return {key: answers(value[key]) for key in value}
    if isinstance(value, list | tuple):
        return getattr(value, "columns", None), [*map(answers, value)]
    if hasattr(value, "save") or isinstance(value, nltk.TaggerI | nltk.ClassifierI):
        return type(value), behaviour(value)
    return behaviour(value) if isinstance(value, nltk.ConditionalProbDistI) else value


def path_of(name):
    return FOLDER / f"{name.replace(' ', '-').replace(chr(39), '')}.pickle"


if __name__ == "__main__":
    from tests.helpers.old_pickles import OTHERS  # pickles must not name `__main__`

    FOLDER.mkdir(exist_ok=True)
    for name, make in (MODELS | OTHERS).items():
        if not (path := path_of(name)).exists():
            path.write_bytes(pickle.dumps(value := make()))
            path.with_suffix(".json").write_text(json.dumps(recorded(answers(value))) + "\n")
