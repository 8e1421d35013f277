"""Explaining one word's tag, by listing the features whose weights decided it."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Table
from nltk_ext.tag.morphological import crf
from nltk_ext.tag.morphological.crf import FIRST_CATEGORY, NO_PART, NO_VALUE, Weights
from nltk_ext.tag.morphological.features import MAIN_READING, OF_WORDS, Batch, spelling
from nltk_ext.tag.morphological.lexicon import ReadingLexicon
from nltk_ext.tag.weighted.explanation import Vote
from nltk_ext.tag.weighted.features import AFFIXES, SPELLING

_EDGE = "(edge)"


def explain(
    lexicon: ReadingLexicon,
    batch: Batch,
    weights: Weights,
    path: Ints,
    i: int,
    names: dict[int, str],
    against: object,
) -> Table[Vote]:
    """The votes for token i's cell on the `path`, and for a rival among the cells in `names`."""
    terms: dict[str, dict[str, float]] = {}
    for cell, name in names.items():
        terms[name] = defaultdict(float)
        for context, weight in _terms(lexicon, batch, weights, path, i, cell):
            terms[name][context] += weight
    word, tag = spelling(batch.words[batch.text.words[i]]), names[path[i]]
    chosen, columns = terms.pop(tag), ("context", "chosen", "rival", "lead")
    if against is not None and against not in list(terms):
        raise InvalidValueError(
            f"{against!r} is no rival of {tag!r} for {word!r}; its rivals are {list(terms)}"
        )
    if not terms:
        return Table([], columns, f"{word!r} is {tag}: no other tag comes close")
    rival = str(against or max(terms, key=lambda name: sum(terms[name].values())))
    pairs = ((text, chosen[text], terms[rival][text]) for text in [*(chosen | terms[rival])])
    votes = [Vote(text, won, lost, won - lost) for text, won, lost in pairs if won != lost]
    votes.sort(key=lambda vote: -abs(vote.lead))
    lead = math.fsum(vote.lead for vote in votes)
    return Table(votes, columns, f"{word!r} is {tag}, not {rival}, by {lead:.3g}")


def _terms(
    lexicon: ReadingLexicon, batch: Batch, weights: Weights, path: Ints, i: int, cell: int
) -> Iterator[tuple[str, float]]:
    """Each weight in the cell's score, with its feature in words."""
    text, tag = batch.text, batch.text.tags[cell]

    def total(features: Ints) -> float:
        return math.fsum(weights[features % len(weights)].tolist())

    yield (
        "the lexicon's evidence",
        float(text.priors[cell]) + total(text.evidence[cell].astype(int)),
    )
    parts = text.parts[tag][text.parts[tag] != NO_PART]
    for tests, feature in zip(OF_WORDS.tests, text.features[i].tolist(), strict=True):
        found = (f"({by} {name} {_value(lexicon, batch, i + by, name)})" for by, name in tests)
        yield " ".join(found), total(feature + parts)
    features = np.empty(3 * text.values.shape[1], np.int64)
    for by in -1, 1:
        if 0 <= i + by < len(path) and max(i, i + by) not in text.sentences:
            other = text.tags[path[i + by]]
            a, b = (other, tag) if by < 0 else (tag, other)
            with np.errstate(over="ignore"):  # the hashes overflow on purpose
                count = crf.pair_features(text.values, a, b, features)
            contexts = _pair_contexts(lexicon, batch, by, tag, other)
            yield from zip(contexts, map(total, features[:count, None]), strict=True)


def _pair_contexts(
    lexicon: ReadingLexicon, batch: Batch, by: int, tag: int, other: int
) -> Iterator[str]:
    """The features of `crf.pair_features` in words, for a neighbour with the tag `other`."""
    yield from 4 * [f"({by} tag {' '.join(batch.tags[other])})"]
    parts, values = [*lexicon.tagset.part_ids], batch.text.values
    for column, category in enumerate(lexicon.tagset.categories, FIRST_CATEGORY):
        ours, theirs = values[tag, column], values[other, column]
        if ours != NO_VALUE or theirs != NO_VALUE:
            yield f"({by} has {f'no {category}' if theirs == NO_VALUE else parts[theirs - 1]})"
        if ours != NO_VALUE and theirs != NO_VALUE:
            yield f"({by} agreement in {category})"


def _value(lexicon: ReadingLexicon, batch: Batch, i: int, attribute: str) -> str:
    """What a test found at token i, worked out again since the features are only hashes."""
    if not 0 <= i < len(batch.text.words):
        return _EDGE
    number, candidates = batch.text.words[i], batch.candidates
    cells = slice(*batch.text.starts[number : number + 2])
    tags, counts = batch.text.tags[cells], candidates.ranked.counts[cells]
    word = spelling(batch.words[number])
    match attribute:
        case "familiarity":
            return f"seen {candidates.counts[number]} times"
        case "length":
            return str(len(word))
        case "likeliest" | "class":
            return " ".join(
                batch.tags[tags[counts.argmax()]][: 1 if attribute == "class" else None]
            )
        case "readings":
            return f"its {np.count_nonzero(counts >= MAIN_READING * counts.max())} main ones"
    texts = dict(zip(SPELLING, lexicon.extractor.spelling(word), strict=True))
    texts |= {name: word.lower()[n:] if n < 0 else word.lower()[:n] for name, n in AFFIXES.items()}
    texts |= {"lemma": candidates.lemmas[number], "suffix": candidates.suffixes[number]}
    return f'"{texts[attribute]}"'
