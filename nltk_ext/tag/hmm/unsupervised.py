"""What stands around the steps in `baum_welch`: the model to start from, the text, and the loop."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from nltk.tag import HiddenMarkovModelTagger

from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.batches import in_batches
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.tagged import Gold, read_gold
from nltk_ext.lexicon.tokens import Token
from nltk_ext.tag.base import RAW_TEXT, checked_tokens
from nltk_ext.tag.decoding.candidates import CandidateTable
from nltk_ext.tag.decoding.lattice import PADS
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.hmm.baum_welch import Counts, add_expected_counts, forward, reestimated
from nltk_ext.tag.hmm.table_tagger import Guessing, TableHMMTagger, as_matrix
from nltk_ext.tag.hmm.tables import BOUNDARY, Matrices, bigram_probabilities, empty_matrices
from nltk_ext.tag.hmm.tagger import SMOOTHED, HMMTagger, as_lexicon

_PRIOR_WEIGHT = 3.0  # chosen on the development parts of Brown and the Penn sample
_BATCH_CELLS = 1 << 16  # words × tags; the αs of a batch stay in the processor's cache


class _Start(NamedTuple):
    model: Matrices
    lexicon: Lexicon | None  # for the words that the text lacks
    tagged: Counts | None = None  # from sentences whose tags are known


def train(
    sents: Iterable[Iterable[Token]],
    initial: Any,
    iterations: int,
    tolerance: float,
    update_start: bool,
    update_emissions: bool,
    passing: dict[str, Any],
) -> TableHMMTagger:
    """See `HMMTagger.train_unsupervised`."""
    iterations = whole_number(iterations, "iterations")
    tolerance = non_negative(tolerance, "tolerance")
    StatisticalTagger(**passing)  # checks the options before the wait
    sents, preparation = peek_preparation(sents, getattr(initial, "preparation", RAW_TEXT))
    words = Vocabulary[Token]()
    sentences = _read(sents, words)
    model, lexicon, tagged = _start(initial, words)
    batches = [
        int_array([BOUNDARY, *(word for sentence in batch for word in (*sentence, BOUNDARY))])
        for batch in in_batches(sentences, len, max(_BATCH_CELLS // len(model.tags), 1000))
    ]
    if tagged:
        # Left alone, EM gives the tags new meanings that fit the text better. So what the tagged
        # sentences say about the text is kept, as prior counts for every iteration.
        first = _expected_counts(model, batches, None)[0]
        tagged = Counts(
            *(own + _PRIOR_WEIGHT * new for own, new in zip(tagged, first, strict=True))
        )
    history: list[float] = []
    tag_counts = np.full(len(model.tags), sum(map(len, sentences)) / len(model.tags))
    with progress_bar("Baum-Welch", total=iterations) as bar:
        for _ in range(iterations):
            counts, log_probability = _expected_counts(model, batches, tagged)
            model = reestimated(model, counts, update_start, update_emissions)
            tag_counts = counts.emissions[:, :BOUNDARY].sum(axis=0)
            history.append(log_probability)
            bar.update()
            if len(history) > 1 and abs(history[-1] - history[-2]) < tolerance:
                break
    guessing = None if lexicon is None else Guessing(lexicon, np.maximum(tag_counts, 1))
    tagger = TableHMMTagger(_without_lost_words(model), guessing, history, **passing)
    return tagger._prepared_as(preparation)


def _read(sents: Any, words: Vocabulary[Token]) -> list[list[int]]:
    """The ids of the words of each sentence that is not empty."""
    check_iterable(sents, "expected sentences, each a list of words", but_not=str | Mapping)
    sentences = [ids for tokens in sents if (ids := [*words.ids(checked_tokens(tokens))])]
    if not sentences:
        raise InvalidValueError("there are no words: sents is empty, or a used-up iterator")
    if all(type(word) is tuple and word[1:] == (None,) for word in words):
        bare = Vocabulary[Token].of(word for word, _ in words)  # NLTK's form: (word, None)
        words.clear()
        words.update(bare)
    return sentences


def _expected_counts(
    model: Matrices, batches: list[Ints], tagged: Counts | None
) -> tuple[Counts, float]:
    """The E-step for the whole text, and log₂ P(text)."""
    A, B = model.transitions, model.emissions
    counts, log_probability = Counts(np.zeros(A.shape), np.zeros(B.shape)), 0.0
    for words in batches:
        alphas, scales = forward(A, B, words)
        if not scales.all():
            raise _impossible(model, words[: scales.argmin() + 1])
        add_expected_counts(A, B, words, alphas, scales, counts)
        log_probability += float(np.log2(scales).sum())
    if tagged:
        counts = Counts(*map(np.add, counts, tagged))
    return counts, log_probability


def _impossible(model: Matrices, words: Ints) -> InvalidValueError:
    first = np.flatnonzero(words[:-1] == BOUNDARY)[-1] + 1
    shown = ["</s>" if word == BOUNDARY else model.words[word] for word in words[first:][-6:]]
    return InvalidValueError(
        f"the initial model gives a sentence the probability 0, at the last of {describe(shown)}; "
        "Baum-Welch cannot raise a probability from 0, so allow the transitions that it needs"
    )


def _start(initial: Any, words: Vocabulary[Token]) -> _Start:
    """The first model, whose words start with those of the text."""
    if isinstance(initial, HiddenMarkovModelTagger):
        return _from_tagger(_converted(initial), words)
    if isinstance(initial, HMMTagger):
        return _from_tagger(initial, words)
    if isinstance(initial, Lexicon | Mapping):
        return _from_lexicon(as_lexicon(initial), words)
    demand = "initial must be an HMMTagger, a lexicon or some tagged sentences"
    check_iterable(initial, demand, but_not=str)
    gold = read_gold(initial).without_gaps()
    tagger = HMMTagger.train(gold.tagged_sents(), order=2)
    start = _from_tagger(tagger, words)
    return start._replace(tagged=_counts_of(gold, start.model, words))


def _converted(hmm: Any) -> HMMTagger:
    """NLTK's model as ours. NLTK has no public way to its tables."""
    tags = hmm._states
    return HMMTagger.fromtables(
        {tag: hmm._priors.prob(tag) for tag in tags},
        {tag: {after: hmm._transitions[tag].prob(after) for after in tags} for tag in tags},
        {tag: {word: hmm._outputs[tag].prob(word) for word in hmm._symbols} for tag in tags},
    )


def _from_tagger(tagger: HMMTagger, words: Vocabulary[Token]) -> _Start:
    is_given = isinstance(tagger, TableHMMTagger)
    known = tagger._matrices.words if isinstance(tagger, TableHMMTagger) else tagger.lexicon
    listed, tags = [*words, *(word for word in known if word not in words)], tagger._candidates.tags
    words.update(zip(listed, range(len(listed)), strict=True))
    A, B = empty_matrices(len(tags), len(listed))
    text, columns = _as_one_sentence(tagger._candidates, listed)
    lexicon: Lexicon | None = tagger.lexicon
    if isinstance(tagger, TableHMMTagger):
        A[:], B[:BOUNDARY] = tagger._matrices.transitions, tagger._possible_emissions(text)[columns]
        lexicon = tagger._guessing and tagger._guessing.lexicon
    else:
        A[:] = bigram_probabilities(tagger._model, tags)
        B[:BOUNDARY] = as_matrix(tagger._scored_lattice(text, None), columns, len(A))
    if not is_given:  # the guesses for rare and unknown words take each tag's total above 1
        B /= np.maximum(B.sum(axis=0), 1)
    return _Start(Matrices(tags, listed, A, B, tagger._has_end), lexicon)


def _from_lexicon(lexicon: Lexicon, words: Vocabulary[Token]) -> _Start:
    """All transitions are equally likely, and each tag shares its probability among its words."""
    candidates = CandidateTable(lexicon, SMOOTHED)
    A, B = empty_matrices(len(candidates.tags), len(words))
    A[:, :BOUNDARY], A[:, BOUNDARY] = 1 / len(candidates.tags), 1
    text, columns = _as_one_sentence(candidates, list(words))
    B[:BOUNDARY] = as_matrix(candidates.lattice(text), columns, len(A))
    ids = text.ids[columns]
    B[:BOUNDARY] *= np.where(ids < 0, 1, candidates.word_counts[ids.clip(0)])[:, np.newaxis]
    totals = B.sum(axis=0)
    B /= np.where(totals > 0, totals, 1)
    return _Start(Matrices(candidates.tags, list(words), A, B, has_end=False), lexicon)


def _as_one_sentence(candidates: CandidateTable, words: list[Token]) -> tuple[Any, Ints]:
    """A text of the words, and their columns. None is first, where capitals count differently."""
    return candidates.read([[words[0], *words]]), np.arange(len(words)) + PADS + 1


def _counts_of(gold: Gold, model: Matrices, words: Vocabulary[Token]) -> Counts:
    tag_ids = Vocabulary[str].of(model.tags)
    tags = int_array([*tag_ids.ids(gold.tags)])
    counts = Counts(np.zeros(model.transitions.shape), np.zeros(model.emissions.shape))
    np.add.at(counts.emissions, (int_array([*words.ids(gold.words)]), tags), 1)
    path = np.insert(tags, gold.offsets, BOUNDARY)
    np.add.at(counts.transitions, (path[:-1], path[1:]), 1)
    return counts


def _without_lost_words(model: Matrices) -> Matrices:
    """The model without the words that no tag emits any longer, as the text did not have them."""
    is_kept = model.emissions.any(axis=1)
    words = [word for word, kept in zip(model.words, is_kept.tolist(), strict=False) if kept]
    B: Floats = model.emissions[is_kept]
    return model._replace(words=words, emissions=B)
