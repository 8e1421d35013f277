"""Making `resolver.npz`: a conditional random field, trained on uncertain labels.

No reading is taken for the right one. Each has odds, which are lower if the grammar removes it, or
if it disagrees with MASC's tag, or with the class of the word that a WordNet example illustrates.
Training raises the probability of the paths, weighted by those odds.
"""

import io
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from nltk.tokenize import NLTKWordTokenizer

from corpora_scripts.english import sources
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.english import EnglishLexicon, english_grammar
from nltk_ext.english.tagsets import KINDS
from nltk_ext.tag.decoding.viterbi import NO_TAG, ngram_key
from nltk_ext.tag.decoding.weight_table import WeightTable
from nltk_ext.tag.english import resolver as model
from nltk_ext.tag.english.encoding import Encoder
from nltk_ext.tag.english.resolver import BOUNDARY, FEATURES, KIND, RARITY, Columns

REMOVED, DISAGREES, WRONG_CLASS = 0.05, 0.1, 0.001  # the odds of such readings
EPOCHS, RATE = 3, 0.1
FEWEST = 3  # a feature that is seen less often gets no weights
SMALLEST = 0.12  # a transition with less weight is dropped
SIZE = BOUNDARY + 1
_PENN_CLASSES = {"N": "NN", "V": "VB", "ADJ": "JJ", "ADV": "RB"}


class Examples(NamedTuple):
    """All the readings as cells, with the features that the grammar's result gives each column."""

    starts: Any
    kinds: Any
    rarities: Any
    odds: Any
    features: Any
    spans: Any  # each sentence's columns, with its boundaries


def labelled_sentences(lexicon: EnglishLexicon) -> Iterator[list[tuple[str, str, float]]]:
    """Each word with how its Penn tag should start, and the odds of a reading that differs."""
    for sentence in sources.masc_sentences():
        yield [(word, tag + " ", DISAGREES) for word, tag in sentence]
        if len(joined := with_clitics_joined(sentence)) < len(sentence):
            yield joined
    illustrated: dict[str, dict[str, str]] = {}
    for sense in sources.senses():
        for example in sense.examples:
            illustrated.setdefault(example, {})[sense.word.lower()] = _PENN_CLASSES[sense.pos]
    tokenize = NLTKWordTokenizer().tokenize
    for example, classes in illustrated.items():
        words = [*tokenize(example), *["."] * example[-1].isalpha()]
        lemmas = ([own[0] for own in lexicon.analyser.analyse(word)] for word in words)
        tags = (next((classes[own] for own in found if own in classes), "") for found in lemmas)
        yield [(word, tag, WRONG_CLASS) for word, tag in zip(words, tags, strict=True)]


def with_clitics_joined(sentence: list[tuple[str, str]]) -> list[tuple[str, str, float]]:
    """The sentence with tokens such as "he's", as in Brown. Those have no label."""
    joined: list[tuple[str, str, float]] = []
    for word, tag in sentence:
        if joined and word in ("'s", "'re", "'ve", "'ll", "'d", "'m", "n't"):
            joined[-1] = joined[-1][0] + word, "", 1.0
        else:
            joined.append((word, tag + " ", DISAGREES))
    return joined


@kernel
def _fill_columns(columns: Columns, text: Any, is_left: Any, features: Any) -> int:
    """Make the text's columns, and put the features of each in a row of `features`."""
    count = model.fill_columns(columns, text, is_left)
    for i in range(2, min(count - 2, len(features))):
        model.extract_features(columns, i)
        for template in range(FEATURES):
            features[i, template] = columns.features[template]
    return count


def examples() -> Examples:
    """MASC and WordNet's examples, as the lexicon and the grammar see them."""
    lexicon, grammar = EnglishLexicon(), english_grammar()
    sentences, encoder = (
        list(labelled_sentences(lexicon)),
        Encoder(lexicon, grammar, grammar.engine.symbols()),
    )
    text = encoder.rows([[word for word, _, _ in sentence] for sentence in sentences])
    is_left, columns = encoder.survivors(text), Columns.room_for(len(text))
    ends = np.cumsum([2] + [len(sentence) + 2 for sentence in sentences])
    features = np.zeros((ends[-1], FEATURES), np.int64)
    _fill_columns(columns, text, is_left, features)
    features[np.bincount(features.ravel())[features] < FEWEST] = -1
    _fill_columns(columns, text, np.ones_like(is_left), features[:0])
    starts = columns.starts[: len(features) + 1].copy()
    rows, kinds = columns.rows[: starts[-1]], columns.kinds[: starts[-1]].copy()

    # A cell stands for all the word's readings of its kind.
    words = np.cumsum(text[:, KIND] < 0)
    keys = words * SIZE + text[:, KIND]
    odds = np.where(np.isin(keys[rows], keys[is_left & (text[:, KIND] >= 0)]), 1.0, REMOVED)
    tags, cells = Vocabulary[str](), np.flatnonzero(rows >= 0)
    labels = np.array([(tags[tag], own) for sentence in sentences for _, tag, own in sentence])
    agrees = np.array([[f"{kind.penn} ".startswith(tag) for kind in KINDS] for tag in tags])
    tag_ids, otherwise = labels[words[rows[cells]] - 1].T
    odds[cells] *= np.where(agrees[tag_ids.astype(int), kinds[cells]], 1.0, otherwise)

    # MASC's NNP does not tell the class of a word in a name, so the lexicon's first is taken.
    names = cells[np.array([kind.penn == "NNP" for kind in KINDS])[kinds[cells]]]
    odds[names[1:][np.diff(words[rows[names]]) == 0]] *= DISAGREES
    rarities = np.where(rows >= 0, text[rows, RARITY], 0)
    return Examples(starts, kinds, rarities, odds, features, np.c_[ends[:-1] - 2, ends[1:]])


@numba.njit
def _transitions(kinds: Any, a: int, b: int, c: int) -> tuple[int, int]:
    """The places of the pair's and the triple's weights, which follow the table's."""
    pair = _TABLE_END + kinds[b] * SIZE + kinds[c]
    return pair, pair + (1 + kinds[a]) * SIZE * SIZE


_TABLE_END = model.rarity_index(0, model.RAREST + 1)
_rarity_index = numba.njit(model.rarity_index)


@numba.njit
def _marginals(e: Examples, first: int, last: int, steps: Any, factors: Any) -> Any:
    """By the forward-backward algorithm, the probability of each step: cells a, b and c."""
    states = steps[:, 3:]
    forward, backward = np.zeros(states.max() + 1), np.zeros(states.max() + 1)
    forward[0] = backward[-1] = 1.0
    gains = np.empty(len(steps))
    start = 0
    for i in range(first + 2, last):
        end, total = start, 0.0
        while end < len(steps) and steps[end, 2] < e.starts[i + 1]:
            gains[end] = factors[end]
            total += forward[states[end, 0]] * gains[end]
            end += 1
        for step in range(start, end):
            gains[step] /= total
            forward[states[step, 1]] += forward[states[step, 0]] * gains[step]
        start = end
    for step in range(len(steps) - 1, -1, -1):
        gains[step] *= backward[states[step, 1]]
        backward[states[step, 0]] += gains[step]
        gains[step] *= forward[states[step, 0]]
    return gains


@numba.njit
def _steps(starts: Any, first: int, last: int) -> Any:
    """Each three cells in a row, with the numbers of the states that they lead from and to."""
    widths = starts[first + 1 : last + 1] - starts[first:last]
    steps = np.empty(((widths[:-2] * widths[1:-1] * widths[2:]).sum(), 5), np.int64)
    count, before, own = 0, 0, 1
    for i in range(2, last - first):
        for c in range(widths[i]):
            for b in range(widths[i - 1]):
                for a in range(widths[i - 2]):
                    at = first + i
                    steps[count, :3] = starts[at - 2] + a, starts[at - 1] + b, starts[at] + c
                    steps[count, 3] = before + b * widths[i - 2] + a
                    steps[count, 4] = own + c * widths[i - 1] + b
                    count += 1
        before, own = own, own + widths[i] * widths[i - 1]
    return steps


@numba.njit
def _move(weights: Any, squares: Any, place: int, gradient: float) -> None:
    """AdaGrad's step."""
    squares[place] += gradient * gradient
    weights[place] += RATE * gradient / np.sqrt(squares[place])


@numba.njit
def _learn(e: Examples, first: int, last: int, weights: Any, squares: Any) -> None:
    """Take a gradient step on one sentence: its marginals with the odds, less those without."""
    base, steps = e.starts[first], _steps(e.starts, first, last)
    scores = np.zeros(e.starts[last] - base)
    for i in range(first, last):
        for cell in range(e.starts[i], e.starts[i + 1] * (e.starts[i + 1] - e.starts[i] > 1)):
            score = weights[_rarity_index(e.kinds[cell], e.rarities[cell])]
            for feature in e.features[i]:
                score += weights[feature + e.kinds[cell]] if feature >= 0 else 0.0
            scores[cell - base] = score + model.PER_RARITY * e.rarities[cell]
    factors = np.empty(len(steps))
    for step in range(len(steps)):
        a, b, c = steps[step, :3]
        pair, triple = _transitions(e.kinds, a, b, c)
        factors[step] = np.exp(scores[c - base] + weights[pair] + weights[triple])
    gradients = _marginals(e, first, last, steps, factors * e.odds[steps[:, 2]])
    gradients -= _marginals(e, first, last, steps, factors)
    scores[:] = 0.0
    for step in range(len(steps)):
        a, b, c = steps[step, :3]
        scores[c - base] += gradients[step]
        if abs(gradients[step]) > 1e-3:
            for place in _transitions(e.kinds, a, b, c):
                _move(weights, squares, place, gradients[step])
    for i in range(first, last):
        for cell in range(e.starts[i], e.starts[i + 1]):
            gradient = scores[cell - base]
            if abs(gradient) > 1e-2:
                _move(weights, squares, _rarity_index(e.kinds[cell], e.rarities[cell]), gradient)
                for feature in e.features[i]:
                    if feature >= 0:
                        _move(weights, squares, feature + e.kinds[cell], gradient)


def trained(e: Examples) -> Any:
    """The table's weights, then those of the pairs and the triples of kinds."""
    weights = np.zeros(_TABLE_END + (1 + SIZE) * SIZE * SIZE)
    squares = np.ones(len(weights))
    for epoch in range(EPOCHS):
        spans = sorted(e.spans.tolist(), key=lambda span: zlib.crc32(f"{epoch} {span}".encode()))
        for first, last in spans:
            _learn(e, first, last, weights, squares)
    return weights


def packed(weights: Any) -> bytes:
    """The file's content, with the weights rounded."""
    units = np.round(weights / model.UNIT)
    places = np.flatnonzero(np.abs(weights[_TABLE_END:]) >= SMALLEST)
    a, b, c = np.unravel_index(places, (1 + SIZE, SIZE, SIZE))
    transitions = WeightTable.of(
        ngram_key(a + NO_TAG, b, c), units[_TABLE_END + places] * model.UNIT
    )
    file = io.BytesIO()
    table = units[:_TABLE_END].clip(-127, 127).astype(np.int8)
    np.savez(file, table=table, transitions=transitions.keys.astype("<i8"))
    return file.getvalue()


def build() -> bytes:
    """The file's content."""
    return packed(trained(examples()))
