"""Training and using models on a Dask bag. This needs the `dask` extra.

Each partition is counted by the code that counts in one process, and the counts are added up in
the bag's order. The model is then made of their sum, in the calling process.
"""

import operator
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Any

from nltk.lm import Vocabulary

from nltk_ext.classify.counted import CountedClassifier, InParts
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.extras import import_extra
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.lm.counted import CountedElsewhere, CountedModel, VocabularyLike, checked_order
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import Sentences
from nltk_ext.lm.counting.vocabularies import (
    check_unk_label,
    padded_vocabulary,
    training_vocabulary,
    vocabulary_of,
)

__all__ = [
    "classify",
    "count_ngrams",
    "prob_classify",
    "score",
    "tag",
    "train_classifier",
    "train_lm",
]

Bag = Any  # dask.bag.Bag

_TREE_WIDTH = 4  # how many partial sums one task adds up


def train_classifier[Classifier: CountedClassifier](
    model: type[Classifier], labeled: Bag, **options: Any
) -> Classifier:
    """`model.train(labeled, **options)`, for a bag of (document, label) pairs.

    :param model: `NaiveBayesClassifier`, or the multinomial, Bernoulli or complement class.
    :param options: `weights` may be a list, or a bag that is partitioned as `labeled` is.
    """
    _check_bag(labeled)
    _check_class(model, CountedClassifier, "MultinomialNBClassifier")

    def summed(count: Callable[..., Any], weights: Any) -> Any:
        argument = None if weights is None else _partitioned_like(labeled, weights)
        return _tree_sum(labeled, count, operator.add, argument)

    return model.train(InParts(summed), **options)  # type: ignore[attr-defined, no-any-return]


def train_lm[Model: CountedModel](
    model: type[Model],
    sents: Bag,
    order: int = 3,
    held_out: Sentences | None = None,
    *,
    vocabulary: VocabularyLike = None,
    unk_cutoff: int = 1,
    unk_label: str | None = "<UNK>",
    min_counts: Sequence[int] | None = None,
    **settings: Any,
) -> Model:
    """`model.train(sents, ...)`, for a bag of lists of words and a class of `nltk_ext.lm`."""
    _check_class(model, CountedModel, "KatzBackoff")
    _check_bag(sents)
    _allow_unguarded_script()
    preparation = peek_preparation(sents.take(1, warn=False))[1]
    return model.train(
        CountedElsewhere(partial(_summed_ngrams, sents), preparation),
        order,
        held_out,
        vocabulary=vocabulary,
        unk_cutoff=unk_cutoff,
        unk_label=unk_label,
        min_counts=min_counts,
        **settings,
    )


def count_ngrams(
    sents: Bag,
    order: int = 3,
    *,
    vocabulary: VocabularyLike = None,
    unk_cutoff: int = 1,
    unk_label: str | None = "<UNK>",
) -> NgramCounts:
    """The `counts` that a language model's `train` would have, for a bag of lists of words.

    :return: an `nltk.lm.NgramCounter`, with its vocabulary as `vocab`.
    """
    _check_bag(sents)
    vocab = training_vocabulary(vocabulary, unk_cutoff, unk_label)
    return _summed_ngrams(sents, checked_order(order, "order"), vocab)


def _summed_ngrams(sents: Bag, order: int, vocab: Vocabulary) -> NgramCounts:
    count = partial(_count_ngrams, order=order)
    check_unk_label(vocab)
    # Only the sum can tell which words are rare, so `unk_cutoff` is applied after the counting.
    counted_over = vocab or vocabulary_of(None, 1, vocab.unk_label)
    total: NgramCounts | None = _tree_sum(sents, count, _add_ngrams, _broadcast(counted_over))
    if total is None or not total.text_size()[1]:
        raise InvalidValueError("there is no training data: the bag has no words")
    if vocab or vocab.cutoff == 1:
        return total
    return NgramCounts.of_counter(total, padded_vocabulary(total.vocab.counts, vocab))


def tag(tagger: Any, sents: Bag) -> Bag:
    """A bag with `tagger.tag` of each list of words. Any of NLTK's taggers will do as well."""
    return _map_partitions(tagger, "tag_sents", sents).map(list)  # a tagger may return a zip


def classify(classifier: Any, documents: Bag) -> Bag:
    """A bag with the label of each document. Any of NLTK's classifiers will do as well."""
    return _map_partitions(classifier, "classify_many", documents)


def prob_classify(classifier: Any, documents: Bag) -> Bag:
    """A bag with P(label | document) for each document."""
    return _map_partitions(classifier, "prob_classify_many", documents)


def score(model: Any, sents: Bag) -> Bag:
    """A bag with log₂ P of each list of words, as a language model's `logscore_sents` has it."""
    return _map_partitions(model, "logscore_sents", sents)


def _count_ngrams(sents: Sentences, vocab: Vocabulary, order: int) -> NgramCounts | None:
    counts = NgramCounts.of_text(sents, order, vocab, allow_empty=True)
    return counts if counts.N() else None


def _add_ngrams(counts: NgramCounts, more: NgramCounts) -> NgramCounts:
    (total := counts + more).current()  # `+` is lazy, and the worker must do the adding
    return total


def _tree_sum(bag: Bag, count: Callable[..., Any], add: Callable[..., Any], argument: Any) -> Any:
    """Call `count(partition, argument)` on each partition, and add the results up a tree.

    If `argument` is a bag, each call gets the matching partition of it. An empty partition counts
    as None, and so does an empty bag.
    """

    def total(parts: Iterable[Any]) -> Any:
        found = [part for part in parts if part is not None]
        return reduce(add, found) if found else None

    def counted(partition: Iterable[Any], its_argument: Any) -> list[Any]:
        return [count(partition, its_argument)]

    _allow_unguarded_script()
    parts = bag.map_partitions(counted, argument)
    return parts.reduction(total, total, split_every=_TREE_WIDTH, name="sum").compute()


def _map_partitions(model: Any, method: str, bag: Bag) -> Bag:
    _check_bag(bag)
    if isinstance(model, type) or not hasattr(model, method):
        raise InvalidTypeError(f"expected a trained model with {method}, not {describe(model)}")

    def predict(partition: Iterable[Any], model: Any) -> list[Any]:
        items = list(partition)
        return list(getattr(model, method)(items)) if items else []

    _allow_unguarded_script()
    return bag.map_partitions(predict, _broadcast(model), token=method)


def _broadcast(value: Any) -> Any:
    """A Dask task that gives a snapshot of `value`, and that each worker fetches only once.

    Unlike data that is scattered, a task can be run again if the workers that had it are lost.
    """
    return _extra("dask").delayed(pickle.loads, pure=False)(_extra("cloudpickle").dumps(value))


def _partitioned_like(bag: Bag, weights: Any) -> Bag:
    """`weights` as a bag whose partitions match those of `bag`."""
    bags, delayed = _extra("dask.bag"), _extra("dask").delayed
    if isinstance(weights, bags.Bag):
        if weights.npartitions != bag.npartitions:
            raise InvalidValueError(
                f"the documents have {bag.npartitions} partitions, but weights has "
                f"{weights.npartitions}"
            )
        return weights
    check_iterable(weights, "weights must be a list or a bag of numbers", but_not=str | dict)
    weights, sizes = list(weights), bag.map_partitions(lambda part: [sum(1 for _ in part)])
    _allow_unguarded_script()
    *starts, total = accumulate(sizes.compute(), initial=0)
    if total != len(weights):
        raise InvalidValueError(f"there are {total} documents, but {len(weights)} weights")
    parts = (weights[start:end] for start, end in pairwise([*starts, total]))
    return bags.from_delayed([delayed(part, traverse=False) for part in parts])


def _allow_unguarded_script() -> None:
    """Let Dask's pool of processes work in a script with no `if __name__ == "__main__":`.

    Each process of that pool starts by running the script again, and without the guard it would
    start a pool of its own. The processes of joblib, which comes with NLTK, do not run the script.
    The setting lasts, because the caller computes the bags that this module returns. A client or
    another scheduler does not read it, and on Windows Dask allows no choice.
    """
    config = _extra("dask").config
    is_guarded = any(
        frame.f_globals.get("__name__") == "__main__" and "__main__" in frame.f_code.co_consts
        for frame, _ in traceback.walk_stack(None)
    )
    if not (is_guarded or config.get("multiprocessing.context", None) or sys.platform == "win32"):
        import_module("joblib.externals.loky")  # which makes the name "loky" known
        config.set({"multiprocessing.context": "loky"})


def _extra(module: str) -> Any:
    return import_extra(module, "dask", "nltk_ext.distributed")


def _check_bag(bag: object) -> None:
    if not isinstance(bag, _extra("dask.bag").Bag):
        raise InvalidTypeError(
            f"expected a Dask bag, such as dask.bag.from_sequence(items), not {describe(bag)}"
        )


def _check_class(model: object, base: type, example: str) -> None:
    if not (isinstance(model, type) and issubclass(model, base)):
        raise InvalidTypeError(
            f"only a model that is made of counts can be trained on a bag. Give its class, such "
            f"as {example}, not {getattr(model, '__name__', None) or describe(model)}"
        )
