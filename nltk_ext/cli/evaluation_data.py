"""The data that `nltk-ext evaluate` holds in memory, and its preparation for each model."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import click

from nltk_ext.cli.bare_tokens import check_for
from nltk_ext.cli.classify import document_maker
from nltk_ext.cli.inputs import Inputs, in_parts, with_progress
from nltk_ext.cli.models import CLASSIFIER, LANGUAGE_MODEL, TAGGER, is_multi_label, kind_of
from nltk_ext.corpus.readers.data_source import (
    DocumentMaker,
    preparation_of,
    tokenizer_for,
    word_tag_pairs,
)
from nltk_ext.corpus.readers.labels import LabelSpellings

_MANY_LABELS = 1000


class EvaluationData(NamedTuple):
    items: list[Any]
    groups: list[Any] | None  # for each item, with --by-document or --group-column
    training: list[Any]  # with --part dev or test, the items of --part train


def read_for_training(kind: str, inputs: Inputs, by_document: bool) -> EvaluationData:
    """The data to cross-validate on, as `nltk-ext train` would read it."""
    items: Iterable[Any]
    if kind == CLASSIFIER:
        document = DocumentMaker(None, inputs.split, inputs.lower)
        items = ((document(text), label) for text, label in inputs.labeled(LabelSpellings()))
    else:
        items = inputs.tagged_sents() if kind == TAGGER else inputs.training_sents()
    return _in_memory(items, kind, inputs, None, by_document)


def read_for_testing(
    kind: str, models: dict[str, Any], inputs: Inputs, by_document: bool
) -> EvaluationData:
    """The data as it is written, since each model may need it `prepared` in its own way."""
    part, inputs.part = inputs.part, None  # all the parts are read, to count the copies in them
    items: Iterable[Any]
    if kind == CLASSIFIER:
        if any(map(is_multi_label, models.values())):
            inputs.how["multi_label"] = True
        items = inputs.labeled(LabelSpellings(next(iter(models.values())).labels()))
    elif kind == LANGUAGE_MODEL:
        items = _raw_sentences(models, inputs)
    else:
        fields = (preparation_of(model).tag_column for model in models.values())
        inputs.how["learned_column"] = next(filter(None, fields), None)
        items = inputs.read(lambda source: source.tagged_sents())
    return _in_memory(items, kind, inputs, part, by_document)


def prepared(items: list[Any], name: str, model: Any, inputs: Inputs) -> list[Any]:
    """The items of `read_for_testing`, as the model's training had them."""
    if kind_of(model) == CLASSIFIER:
        # A file's labels are strings, and a model's need not be.
        known = {str(label): label for label in model.labels()}
        documents = document_maker(model, name, inputs)([text for text, _ in items])
        if any(isinstance(label, frozenset) != is_multi_label(model) for _, label in items):
            raise click.ClickException(f"{name} gives one label, but the texts have sets of them")

        def as_known(label: Any) -> Any:
            is_set = isinstance(label, frozenset)
            return frozenset(map(as_known, label)) if is_set else known.get(str(label), label)

        labels = (as_known(label) for _, label in items)
        return list(zip(documents, labels, strict=True))
    tokenizer = tokenizer_for(model, inputs.split, inputs.lower)
    if kind_of(model) == TAGGER:
        return [word_tag_pairs(sent, tokenizer) for sent in items]
    sents = [*map(tokenizer.words, items)]
    if bare := check_for(name, model, tokenizer):
        bare.check(sents)
    return sents


def _raw_sentences(models: dict[str, Any], inputs: Inputs) -> Iterator[Any]:
    """The sentences that have words. The language models must agree on what a word is."""
    tokenizers = [tokenizer_for(model, inputs.split, inputs.lower) for model in models.values()]
    ways = [str(tokenizer.preparation) for tokenizer in tokenizers]
    if len(set(ways)) > 1:
        listed = "; ".join(map("{} with {}".format, models, ways))
        raise click.ClickException(
            f"the models would predict different words, so cannot be compared: {listed}"
        )
    first = tokenizers[0]
    return inputs.read(lambda source: filter(first.words, source.raw_sentences(first)))


def _in_memory(
    items: Iterable[Any], kind: str, inputs: Inputs, part: str | None, by_document: bool
) -> EvaluationData:
    chosen, groups, training = [], [], []
    for item, its_part in in_parts(with_progress(items, "items"), by_label=kind == CLASSIFIER):
        if part in (None, its_part):
            chosen.append(item)
            groups.append(inputs.group())
        elif its_part == "train":
            training.append(item)
    if not chosen:
        raise click.ClickException("the input has nothing to test on")
    is_single = kind == CLASSIFIER and not isinstance(chosen[0][1], frozenset)
    labels = len({label for _, label in chosen}) if is_single else 0
    if labels > max(_MANY_LABELS, len(chosen) / 2):
        raise click.ClickException(
            f"{len(chosen):,} texts have {labels:,} different labels, so most labels cannot be "
            "both learned and tested; is it the wrong column? Choose one with --label-column"
        )
    has_groups = by_document or "group_column" in inputs.how
    if has_groups and len(set(groups)) == 1:
        raise click.ClickException("all the input is one document or group")
    return EvaluationData(chosen, groups if has_groups else None, training)
