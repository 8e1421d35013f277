"""A conditional random field (Lafferty et al. 2001) whose candidates are made of parts.

    P(tags | words) ∝ exp(Σ score(word, its tag) + Σ score(tag, the next tag))

A feature of a word has a weight for each part of a tag, such as NOUN or Case=Gen. So what is
learned about the genitive holds for every tag that has it, even one that training never saw.

A feature is a hash, and its weight for a part is at `(feature + part) % len(weights)`. That length
is a power of two, so a mask takes the remainder, and no index can fall outside the weights.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel

type Hashes = NDArray[np.uint32]
type Weights = NDArray[np.float32]

NO_PART = -1
NO_VALUE = 0
NO_GOLD = -1
WHOLE, PART_OF_SPEECH, FIRST_CATEGORY = range(3)  # the columns of `Text.values`
BEAM = 8  # only so many of a word's candidates are scored against its neighbours'
BEAM_WIDTH = 7.0  # and only those whose own score is this close to the best

_NEGLIGIBLE = 0.02  # a smaller gradient is not worth its time, nor the weights that it would fill
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Text(NamedTuple):
    """Sentences with their candidates. The tokens of one word share its cells, one a candidate."""

    sentences: Ints  # sentence s has the tokens from `sentences[s]` to `sentences[s + 1]`
    words: Ints  # of each token
    features: Hashes  # a row for each token
    starts: Ints  # word w has the cells from `starts[w]` to `starts[w + 1]`, and at least one
    tags: Ints  # of each cell, as a row of `parts` and `values`
    priors: Floats  # the fixed share of each cell's score
    evidence: Hashes  # a row for each cell, of the features that have one weight each
    parts: Ints  # a tag's parts, and then NO_PART to the end of the row
    values: Ints  # a tag's own number, its part of speech, and its value in each category


class Trellis(NamedTuple):
    """Scratch space for one sentence. Its word i keeps `widths[i]` candidates in the beam."""

    widths: Ints
    cells: Ints
    scores: Floats
    transitions: Floats  # [i, a, b] is from candidate a of word i - 1 to candidate b of word i
    forward: Floats
    backward: Floats
    sums: Floats  # for each part, a score or a gradient
    is_listed: NDArray[np.bool_]  # for each part, whether it is in `listed`
    listed: Ints  # the different parts of one word's candidates
    pair: Ints  # the features of two tags in a row

    @classmethod
    def for_text(cls, text: Text) -> Trellis:
        """Room for the longest sentence."""
        length, parts = int(np.diff(text.sentences).max()), int(text.parts.max(initial=0)) + 1
        scores, forward, backward = np.empty((3, length, BEAM))
        return cls(
            np.empty(length, np.int64),
            np.empty((length, BEAM), np.int64),
            scores,
            np.empty((length, BEAM, BEAM)),
            forward,
            backward,
            np.zeros(parts),
            np.zeros(parts, bool),
            np.empty(parts, np.int64),
            np.empty(3 * text.values.shape[1], np.int64),
        )


class Learner(NamedTuple):
    """AdaGrad: a weight moves by rate × gradient / √(the sum of its squared gradients so far)."""

    weights: Weights
    squares: Weights
    rate: float
    margin: float  # the handicap of the gold candidates, so that they learn to win clearly


@inlined
def place(weights: Weights, feature: Any) -> Any:
    """Where a feature's weight is."""
    return np.uint64(np.int64(feature) & len(weights) - 1)


@inlined
def _hashed(template: int, a: int, b: int) -> Any:
    code = (np.uint64(template + 1) * _MULTIPLIER + np.uint64(a)) * _MULTIPLIER
    return np.int64(((code ^ code >> np.uint64(32)) + np.uint64(b)) * _MULTIPLIER >> np.uint64(33))


@inlined
def pair_features(values: Ints, a: int, b: int, features: Ints) -> int:
    """Put the features of tag a before tag b in `features`, and return their number."""
    features[0] = classes = _hashed(0, values[a, PART_OF_SPEECH], values[b, PART_OF_SPEECH])
    features[1] = _hashed(1, values[a, WHOLE], values[b, WHOLE])
    features[2] = _hashed(2, values[a, WHOLE], values[b, PART_OF_SPEECH])
    features[3] = _hashed(3, values[a, PART_OF_SPEECH], values[b, WHOLE])
    count = 4
    for category in range(FIRST_CATEGORY, values.shape[1]):
        first, second = values[a, category], values[b, category]
        if first != NO_VALUE or second != NO_VALUE:  # the two values, with the parts of speech
            features[count] = _hashed(classes, first, second)
            count += 1
        if first != NO_VALUE and second != NO_VALUE:  # whether they agree, whatever the values
            features[count] = _hashed(4, classes, 2 * category + int(first == second))
            count += 1
    return count


@inlined
def _list_parts(text: Text, cell: int, trellis: Trellis, count: int) -> int:
    """Add a cell's new parts to the `count` that are listed, each with a sum of 0."""
    for n in range(text.parts.shape[1]):
        part = text.parts[text.tags[cell], n]
        if part != NO_PART and not trellis.is_listed[part]:
            trellis.is_listed[part], trellis.sums[part], trellis.listed[count] = True, 0.0, part
            count += 1
    return count


@inlined
def _fill_beam(
    text: Text, token: int, weights: Weights, trellis: Trellis, i: int, gold: int, margin: float
) -> None:
    """Score a token's candidates, and keep the best as those of word i. `gold` is always kept."""
    first, end = text.starts[text.words[token]], text.starts[text.words[token] + 1]
    cells, scores = trellis.cells, trellis.scores
    trellis.widths[i], cells[i, 0], scores[i, 0] = 1, first, 0.0
    if end - first == 1:
        return
    count = width = 0
    for cell in range(first, end):  # the candidates share most parts, so each is summed once
        count = _list_parts(text, cell, trellis, count)
    for n in range(count):
        part, total = trellis.listed[n], 0.0
        for template in range(text.features.shape[1]):
            total += weights[place(weights, np.int64(text.features[token, template]) + part)]
        trellis.sums[part], trellis.is_listed[part] = total, False
    gold_score = 0.0
    for cell in range(first, end):
        score = text.priors[cell]
        for n in range(text.evidence.shape[1]):
            score += weights[place(weights, text.evidence[cell, n])]
        for n in range(text.parts.shape[1]):
            if text.parts[text.tags[cell], n] != NO_PART:
                score += trellis.sums[text.parts[text.tags[cell], n]]
        if cell == gold:
            gold_score = score - margin
        elif width < BEAM or score > scores[i, BEAM - 1]:  # insert it, the best first
            width = min(width + 1, BEAM)
            rank = width - 1
            while rank and scores[i, rank - 1] < score:
                cells[i, rank], scores[i, rank] = cells[i, rank - 1], scores[i, rank - 1]
                rank -= 1
            cells[i, rank], scores[i, rank] = cell, score
    best = scores[i, 0] if gold == NO_GOLD else max(scores[i, 0], gold_score)
    while width and scores[i, width - 1] < best - BEAM_WIDTH:
        width -= 1
    if gold != NO_GOLD:  # it comes last
        width = min(width + 1, BEAM)
        cells[i, width - 1], scores[i, width - 1] = gold, gold_score
    trellis.widths[i] = width


@called
def _score_sentence(
    text: Text, sentence: int, weights: Weights, trellis: Trellis, gold: Ints, margin: float
) -> int:
    """Fill in the beams and the transitions between them. Returns the sentence's length."""
    start, widths, cells = text.sentences[sentence], trellis.widths, trellis.cells
    length = text.sentences[sentence + 1] - start
    for i in range(length):
        _fill_beam(text, start + i, weights, trellis, i, gold[start + i], margin)
        for a in range(widths[i - 1] if i else 0):
            for b in range(widths[i]):
                total = 0.0
                if widths[i - 1] * widths[i] > 1:  # a transition that all paths take favours none
                    before, after = text.tags[cells[i - 1, a]], text.tags[cells[i, b]]
                    for n in range(pair_features(text.values, before, after, trellis.pair)):
                        total += weights[place(weights, trellis.pair[n])]
                trellis.transitions[i, a, b] = total
    return int(length)


@kernel
def best_cells(text: Text, weights: Weights, trellis: Trellis, path: Ints) -> None:
    """Viterbi's algorithm: put each token's best cell in `path`, which is full of NO_GOLD."""
    widths, deltas = trellis.widths, trellis.forward
    for sentence in range(len(text.sentences) - 1):
        length = _score_sentence(text, sentence, weights, trellis, path, 0.0)
        for i in range(length):
            for b in range(widths[i]):
                best = -np.inf if i else 0.0
                for a in range(widths[i - 1] if i else 0):
                    best = max(best, deltas[i - 1, a] + trellis.transitions[i, a, b])
                deltas[i, b] = best + trellis.scores[i, b]
        after = 0
        for i in range(length - 1, -1, -1):
            best, chosen = -np.inf, 0
            for a in range(widths[i]):
                onward = trellis.transitions[i + 1, a, after] if i + 1 < length else 0.0
                if deltas[i, a] + onward > best:
                    best, chosen = deltas[i, a] + onward, a
            path[text.sentences[sentence] + i], after = trellis.cells[i, chosen], chosen


@called
def _forward_backward(trellis: Trellis, length: int) -> None:
    """Make `forward` × `backward` each candidate's posterior.

    Each transition becomes the factor that, between `forward` of the word before and `backward` of
    the word after, gives the posterior of the pair.
    """
    widths, factors = trellis.widths, trellis.transitions
    forward, backward = trellis.forward, trellis.backward
    for i in range(length):
        before, highest, total = widths[i - 1] if i else 1, -np.inf, 0.0
        for a in range(before):
            for b in range(widths[i]):
                factors[i, a, b] = (factors[i, a, b] if i else 0.0) + trellis.scores[i, b]
                highest = max(highest, factors[i, a, b])
        for b in range(widths[i]):
            forward[i, b] = 0.0
            for a in range(before):
                factors[i, a, b] = np.exp(max(factors[i, a, b] - highest, -100.0))  # never 0
                forward[i, b] += (forward[i - 1, a] if i else 1.0) * factors[i, a, b]
            total += forward[i, b]
        for b in range(widths[i]):
            forward[i, b] /= total
            for a in range(before):
                factors[i, a, b] /= total
    for i in range(length - 1, -1, -1):
        for a in range(widths[i]):
            backward[i, a] = 0.0 if i + 1 < length else 1.0
            for b in range(widths[i + 1] if i + 1 < length else 0):
                backward[i, a] += factors[i + 1, a, b] * backward[i + 1, b]


@kernel
def posteriors(
    text: Text, weights: Weights, trellis: Trellis, no_gold: Ints, cells: Ints, probs: Floats
) -> None:
    """Put each token's beam in its row of `cells`, and their posteriors in its row of `probs`."""
    for sentence in range(len(text.sentences) - 1):
        length = _score_sentence(text, sentence, weights, trellis, no_gold, 0.0)
        _forward_backward(trellis, length)
        for i in range(length):
            token = text.sentences[sentence] + i
            for b in range(trellis.widths[i]):
                cells[token, b] = trellis.cells[i, b]
                probs[token, b] = trellis.forward[i, b] * trellis.backward[i, b]


@inlined
def _step(learner: Learner, feature: Any, gradient: float) -> None:
    i = place(learner.weights, feature)
    learner.squares[i] += gradient * gradient
    learner.weights[i] += learner.rate * gradient / np.sqrt(learner.squares[i])


@kernel
def learn(text: Text, gold: Ints, order: Ints, learner: Learner, trellis: Trellis) -> None:
    """Learn from the sentences in `order`, given each token's `gold` cell.

    A feature's gradient is how often the gold tags have it, less how often the model expects it.
    """
    widths, cells = trellis.widths, trellis.cells
    forward, backward = trellis.forward, trellis.backward
    for sentence in order:
        length = _score_sentence(text, sentence, learner.weights, trellis, gold, learner.margin)
        _forward_backward(trellis, length)
        for i in range(length):
            token, count = text.sentences[sentence] + i, 0
            for b in range(widths[i]):
                cell, is_gold = cells[i, b], b == widths[i] - 1
                gradient = is_gold - forward[i, b] * backward[i, b]
                count = _list_parts(text, cell, trellis, count)
                for n in range(text.parts.shape[1]):
                    if text.parts[text.tags[cell], n] != NO_PART:
                        trellis.sums[text.parts[text.tags[cell], n]] += gradient
                if abs(gradient) > _NEGLIGIBLE / 10:
                    for n in range(text.evidence.shape[1]):
                        _step(learner, text.evidence[cell, n], gradient)
                for a in range(widths[i - 1] if i else 0):
                    expected = forward[i - 1, a] * trellis.transitions[i, a, b] * backward[i, b]
                    gradient = (is_gold and a == widths[i - 1] - 1) - expected
                    if abs(gradient) > _NEGLIGIBLE:
                        before, after = text.tags[cells[i - 1, a]], text.tags[cell]
                        for n in range(pair_features(text.values, before, after, trellis.pair)):
                            _step(learner, trellis.pair[n], gradient)
            for n in range(count):
                part = trellis.listed[n]
                trellis.is_listed[part] = False
                if abs(trellis.sums[part]) > _NEGLIGIBLE:
                    for template in range(text.features.shape[1]):
                        feature = np.int64(text.features[token, template]) + part
                        _step(learner, feature, trellis.sums[part])
