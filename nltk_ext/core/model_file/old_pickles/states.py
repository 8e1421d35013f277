"""From the attributes of the first release's models to their states in format version 1.

Both sides are fixed for good, so nothing here may use the present classes of the models.
"""

from collections import Counter
from collections.abc import Callable
from itertools import chain, islice, product
from types import SimpleNamespace
from typing import Any

import numpy as np
from nltk.tag.brill import Pos, Word
from nltk.tbl.rule import Rule

from nltk_ext.core.model_file import State


class Part(dict[Any, Any]):
    """Stands in for a private object, and keeps its attributes and its items."""

    def __getattr__(self, name: str) -> Any:  # also tells mypy that any attribute may be there
        raise AttributeError(f"the {type(self).__name__} has no {name}")


class Row(tuple[Any, ...]):
    """Stands in for a private NamedTuple, and gives a plain tuple."""

    def __new__(cls, *fields: Any) -> Any:
        return fields


def convert(name: str, attributes: State, items: Any) -> tuple[State, State]:
    """The state of an old model of the class `name`, and the attributes that a user added to it.

    :param items: the model itself, which has its items already if it is a dict.
    """
    to_state, own = _KINDS[name]
    old = Part(items if isinstance(items, dict) else {})
    vars(old).update(attributes)
    return to_state(old), {key: attributes[key] for key in attributes if key not in own.split()}


def _fields(old: Part, names: str) -> State:
    """These attributes, under their names without the underscore."""
    return {name.removeprefix("_"): getattr(old, name) for name in names.split()}


def _distribution(old: Part, key: str = "freqdist") -> State:
    samples, counts, _ = old._counts
    bins = None if old._spare is None else len(samples) + old._spare
    return {key: dict(zip(samples, counts, strict=True)), "bins": bins}


def _katz_table(old: Part) -> State:
    cfd = {condition: dict(dist.freqdist()) for condition, dist in old.items()}
    return {"cfd": cfd, **_fields(old, "backoff _k")}


def _language_model(old: Part, settings: str, parameter_count: int) -> State:
    counts, tuned = old._counts, getattr(old, "_tuned", None)
    state = {"settings": _fields(old, f"order {settings}"), "tuned": tuned, **_ngram_counts(counts)}
    state["preparation"] = _preparation(old)
    if not counts.is_whole:
        cut = *old._scorer.backoff[:2], old._evidence
        return state | {"parameters": old._parameters, "cut": cut}
    now = counts.changes, len(counts.vocab)
    if getattr(old, "_scorer", None) is not None and old._made_from == now:
        return state | {"parameters": old._parameters}
    # The model was not used after its last change. With no rows, it estimates them afresh.
    return state | {"parameters": np.zeros((0, parameter_count)) if tuned is None else tuned}


def _arpa_model(old: Part) -> State:
    probs, weights, _ = old._fixed.backoff
    state = {"probs": probs, "weights": weights, "preparation": _preparation(old)}
    return state | _ngram_counts(old._counts)


def _preparation(old: Part) -> Any:
    return getattr(old, "preparation", ("spaces", False))


def _ngram_counts(old: Part) -> State:
    vocab, words = old.vocab, old._words
    if old.is_whole and old._vocab_size != len(vocab):  # the user has changed the vocabulary
        words = dict.fromkeys([vocab.unk_label, *vocab])
    if not vocab:  # nothing is unknown until there is a vocabulary
        words = dict.fromkeys([*words, *(word for _, own in old._parts for word in own)])
    known = set(list(words)[1:])
    return {
        "words": list(words),
        "word_counts": np.array([vocab.counts[word] for word in words], np.int64),
        "other_words": {word: n for word, n in vocab.counts.items() if word not in known},
        "unk_cutoff": vocab.cutoff,
        "trie": _trie(old, list(words)),
        "sentences": old.sentences,
        "flags": (old.is_padded, old.is_open, old.is_whole),
    }


def _trie(old: Part, words: list[str]) -> tuple[Any, ...]:
    """The keys and counts of one trie. `fit` left its n-grams in pieces, to be added up later.

    A key has the number of an n-gram's prefix, plus 1, above the 32 bits of its last word's id.
    """
    tries = [*old._parts, *((trie, old._words) for trie in old._tally._counted.tries)]
    if len(tries) == 1 and list(tries[0][1]) == words and not old._tally._waiting:
        return tries[0][0].keys, *tries[0][0].counts
    ids = {word: i for i, word in enumerate(words)}
    total: Counter[tuple[int, ...]] = Counter({(i,): 0 for i in ids.values()})
    for trie, own_words in tries:
        new_ids, ngrams = [ids.get(word, 0) for word in own_words], [()]
        counts = np.concatenate(trie.counts).tolist()
        for key, count in zip(trie.keys.tolist(), counts, strict=True):
            ngrams.append((*ngrams[key >> 32], new_ids[key & 0xFFFFFFFF]))
            total[ngrams[-1]] += count
    new_ids = [ids.get(word, 0) for word in old._words]
    for flat, lengths in old._tally._waiting:
        rest = map(new_ids.__getitem__, flat.tolist())
        total.update(tuple(islice(rest, length)) for length in lengths.tolist())
    depth = max([*map(len, total), *(len(trie.counts) for trie, _ in tries)])
    orders: list[list[tuple[int, ...]]] = []
    for n in range(depth, 0, -1):  # the trie must also have each n-gram's prefix and suffix
        parts = {
            part for ngram in (orders[0] if orders else ()) for part in (ngram[1:], ngram[:-1])
        }
        orders.insert(0, sorted(parts.union(ngram for ngram in total if len(ngram) == n)))
    numbers = {ngram: i for i, ngram in enumerate(chain([()], *orders))}
    keys = np.array([numbers[ngram[:-1]] << 32 | ngram[-1] for ngram in chain(*orders)], np.int64)
    kind = np.min_scalar_type(max(total.values()))
    return keys, *(np.array([total[ngram] for ngram in order], kind) for order in orders)


def _classifier(old: Part, **state: Any) -> State:
    return {"calibration": getattr(old, "_calibration", None), **state}


def _naive_bayes(old: Part) -> State:
    if (counts := getattr(old, "_counts", None)) is not None:
        state = vars(old._settings) | _fields(counts, "labels documents cells")
        state["features"] = list(counts.features)
    elif isinstance(old._feature_probdist, Part):
        raise ValueError("it holds a classifier that was made of another's private distributions")
    elif old._absence_is_evidence:
        state = vars(old._settings) | _recovered_counts(old)
    else:
        return _classifier(old, prior=old._label_probdist, distributions=old._feature_probdist)
    return _classifier(old, **vars(old._reader.extractor), **state)


def _recovered_counts(old: Part) -> State:
    """For a model of texts whose estimator was a lambda, and so was pickled without its counts.

    They are read from its distributions. Those also go in as the "estimates" by which a present
    pickle stands in for a lost estimator.
    """
    labels, words = old._labels, list(old._reader.vocabulary)
    dists = [[old._feature_probdist[label, word] for label in labels] for word in words]
    having = np.array([[dist.freqdist()[True] for dist in row] for row in dists], float)
    documents = [float(dist.freqdist().N()) for dist in dists[0]]
    estimates: dict[Any, Any] = {"labels": old._label_probdist}
    for total, value in product(documents, (True, False)):
        estimates[0, total, 2, value] = 0.5  # replaced below, unless no word needs it
    for row, counts in zip(dists, having.tolist(), strict=True):
        bins = 2 if any(dist.freqdist()[None] for dist in row) else 1
        for dist, count, total in zip(row, counts, documents, strict=True):
            estimates[total, bins, (True, "bool", count) if count else ()] = dist
            for value in (True, False):
                estimates[count, max(total - count, 0), bins, value] = dist.prob(value or None)
    return {
        "estimator": SimpleNamespace(__qualname__="<lambda>", python=None, code=None),
        "estimates": list(estimates.items()),
        "features": words,
        "labels": labels,
        "documents": np.array(documents),
        "cells": (*having.nonzero(), having[having > 0]),
    }


def _reader(old: Part) -> State:
    return {"extractor": vars(old._reader.extractor), "features": list(old._reader.vocabulary)}


def _nbsvm(old: Part) -> State:
    weights = old._weights
    table = weights._table if weights._is_dense else weights._table[weights._row_of]
    if not weights._is_dense:
        rows = np.arange(len(table)).repeat(np.diff(weights._offsets))
        table[rows, weights._labels] = weights._values
    state = _reader(old) | _fields(old, "_labels _documents")
    return _classifier(old, **state, weights=np.vstack([table[:-1], old._bias]))


def _language_model_classifier(old: Part) -> State:
    first, *others = map(_ngram_counts, old._family._counts)
    family = {"blank": old._family._blank, "first": first, "others": [c["trie"] for c in others]}
    state = _fields(old, "_labels _shares _characters")
    return _classifier(old, **state, family=family, extractor=vars(old._extractor))


def _lexicon(old: Part) -> State:
    def plain(reading: Any) -> tuple[Any, ...]:
        return reading.lemma, reading.tags, *([plain(reading.sub)] if reading.sub else [])

    unknown = None if old._unknown is None else list(map(plain, old._unknown))
    if old._counted is not None:
        return {"table": vars(old._counted), "unknown": unknown}
    mapping = {word: list(map(plain, readings)) for word, readings in old._entries.items()}
    return {"mapping": mapping, "unknown": unknown}


def _tagger(old: Part, fields: str, **state: Any) -> State:
    backoff = old._taggers[1] if len(old._taggers) > 1 else None
    return {"backoff": backoff, **_fields(old, fields), **state}


def _adapter(old: Part) -> State:
    known = sorted(old._known) if isinstance(old._known, frozenset) else old._known
    return _tagger(old, f"_tagger {_PASSING}", known=known)


def _brill_tagger(old: Part) -> State:
    initial = old._initial_tagger
    initial = initial.lexicon if isinstance(initial, Part) else initial
    rules = list(map(_brill_rule, old._rules))
    return _tagger(old, "_training_stats _effects", initial_tagger=initial, rules=rules)


def _brill_rule(rule: Any) -> Any:
    if type(rule) is not Rule or any(type(f) not in (Word, Pos) for f, _ in rule._conditions):
        return rule  # a user's own kind stays as it is
    conditions = ((type(f).__name__, f.positions, value) for f, value in rule._conditions)
    kind = tuple if isinstance(rule._conditions, tuple) else list
    return rule.templateid, rule.original_tag, rule.replacement_tag, kind(conditions)


type _Kind = tuple[
    Callable[[Part], State], str
]  # how to convert it, and the attributes that were ours


def _smoothing(settings: str = "", parameter_count: Callable[[Part], int] = lambda _: 1) -> _Kind:
    own = f"{_NGRAMS} _evidence _made_from _parameters _tuned {settings}"
    return lambda old: _language_model(old, settings, parameter_count(old)), own


_COUNTED = "_adjusted _counts _freqdist _probs _shares _spare _unseen_prob"
_NGRAMS = "_counts _scorer order preparation"
_SCORING = "_calibration _greatest_first _labels _log_priors"
_LINEAR = f"{_SCORING} _bias _constants _reader _weights"
_BAYES = f"{_LINEAR} _counts _settings _log_present"
_PASSING = "_pass_unknown _min_confidence _abstain"
_STATISTICAL = f"_taggers _passes {_PASSING} _lexicon"
_MIXTURE: _Kind = lambda old: _fields(old, "dists weights"), "_borrowers _unions dists weights"
_LEXICON: _Kind = _lexicon, "_counted _entries _unknown"
_KINDS: dict[str, _Kind] = {
    "GoodTuringProbDist": (_distribution, f"{_COUNTED} slope"),
    "SimpleGoodTuringProbDist": (
        lambda old: _distribution(old) | {"z": old._z},
        f"{_COUNTED} slope _z",
    ),
    "KatzProbDist": (
        lambda old: _distribution(old, "counts") | _fields(old, "_adjusted backoff"),
        f"{_COUNTED} _alpha backoff",
    ),
    "KatzConditionalProbDist": (_katz_table, "_adjusted _k backoff"),
    "InterpolatedProbDist": _MIXTURE,
    "InterpolatedConditionalProbDist": _MIXTURE,
    "MLE": _smoothing("", lambda _: 0),
    "Laplace": (_smoothing()[0], _smoothing("gamma")[1]),
    "Lidstone": _smoothing("gamma"),
    "KatzBackoff": _smoothing("k", lambda old: min(old.k, 1000) + 3),
    "StupidBackoff": _smoothing("alpha"),
    "JelinekMercer": _smoothing("lambdas bucketed", lambda old: 12 if old.bucketed else 1),
    "WittenBellInterpolated": _smoothing(),
    "AbsoluteDiscountingInterpolated": _smoothing("discount"),
    "KneserNeyInterpolated": _smoothing("discount"),
    "ModifiedKneserNey": _smoothing("", lambda _: 3),
    "EstimatedModel": _smoothing("estimator", lambda _: 0),
    "ArpaModel": (_arpa_model, f"{_NGRAMS} _fixed"),
    "MultinomialNBClassifier": (_naive_bayes, _BAYES),
    "BernoulliNBClassifier": (_naive_bayes, _BAYES),
    "ComplementNBClassifier": (_naive_bayes, _BAYES),
    "NaiveBayesClassifier": (
        _naive_bayes,
        f"{_BAYES} _absence_is_evidence _feature_probdist _is_tabulated _label_probdist "
        "_made_table _probabilities _rankings",
    ),
    "NBSVMClassifier": (_nbsvm, f"{_LINEAR} _documents"),
    "LanguageModelClassifier": (
        _language_model_classifier,
        f"{_SCORING} _characters _extractor _family _shares",
    ),
    "Vectorizer": (lambda old: _reader(old) | _fields(old, "_everywhere"), "_reader _everywhere"),
    "Lexicon": _LEXICON,
    "GradedLexicon": _LEXICON,
    "ConstraintTagger": (
        lambda old: _tagger(old, "_lexicon _grammar _resolver"),
        "_taggers _lexicon _grammar _resolver",
    ),
    "EnglishConstraintTagger": (
        lambda old: _tagger(old, "_tagset _lexicon"),
        "_taggers _tagset _lexicon _resolver",
    ),
    "HMMTagger": (
        lambda old: _tagger(old, f"_lexicon _smooth_rare {_PASSING}", transitions=old._model),
        f"{_STATISTICAL} _smooth_rare _model",
    ),
    "WeightedConstraintTagger": (
        lambda old: _tagger(old, f"_lexicon _weights {_PASSING}"),
        f"{_STATISTICAL} _weights",
    ),
    "BackoffAdapter": (_adapter, f"_taggers _passes {_PASSING} _tagger _known"),
    "BrillTagger": (_brill_tagger, "_taggers _training_stats _effects _initial_tagger _rules"),
}
