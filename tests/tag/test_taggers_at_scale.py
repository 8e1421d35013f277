"""Large tagsets, long sentences, endless streams and Ctrl-C."""

import _thread
import gc
import threading
import tracemalloc
import weakref
from itertools import chain, islice

import nltk
import numpy as np
import pytest
from nltk.tag.brill import Pos, Word
from nltk.tbl import Rule

from nltk_ext.cg.runtime import engine
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import (
    BrillTagger,
    ConstraintTagger,
    EnglishConstraintTagger,
    HMMTagger,
    WeightedConstraintTagger,
)
from nltk_ext.tag.brill import candidates as brill_candidates
from nltk_ext.tag.brill import counting, rulebook
from nltk_ext.tag.english import encoding
from nltk_ext.tag.weighted.perceptron import Perceptron
from tests.helpers.generated_language import inflected_sentences, new_words
from tests.helpers.toy_corpus import TOY


def spy(monkeypatch, module, name, measure):
    """A list that gets `measure` of the result and the arguments of each call."""
    function, found = getattr(module, name), []

    def spying(*arguments):
        found.append(measure(result := function(*arguments), *arguments))
        return result

    monkeypatch.setattr(module, name, spying)
    return found


def test_a_rich_language_with_1500_tags():
    train, test = inflected_sentences(20_000), inflected_sentences(2000, seed=1)
    assert len({tag for _, tag in chain(*train)}) > 1400
    brill, hmm = BrillTagger.train(train), HMMTagger.train(train)
    weighted = WeightedConstraintTagger.train(train, epochs=1)
    assert sum(word not in hmm.lexicon for word, _ in chain(*test)) > 1200
    assert 0.5 < brill.accuracy(test) < min(hmm.accuracy(test), weighted.accuracy(test)) - 0.1
    for tagger in brill, hmm, weighted:
        runs = [[*new_words(size)] for size in (*range(1, 150), 1000)]
        assert [*map(tagger.tag, runs)] == tagger.tag_sents(runs)


def test_words_with_the_most_candidates_are_tagged_alike_alone_and_in_a_batch():
    tagger = HMMTagger.train([[("any", f"T{i % 40}") for i in range(400)]])
    sentences = [["any"] * length for length in (*[1] * 100, *range(20, 200, 20))]
    assert len(tagger.posteriors(["any"])[0]) == 32
    assert [*map(tagger.tag, sentences)] == tagger.tag_sents(sentences)


def test_brills_lexicon_gives_the_first_reading_without_making_the_others(monkeypatch):
    words = ["can", "Can", "fishes", "Rex", ""]
    lexicons = [Lexicon.train(TOY, unknown=unknown) for unknown in (None, [], ["X Y", "Z"])]
    for lexicon in *lexicons, Lexicon({"can": ["V AUX", "N"], "wishes": "N PL"}):
        firsts = [" ".join(own[0].tags) if own else None for own in map(lexicon.lookup, words)]
        assert BrillTagger(lexicon, []).tag(words) == [*zip(words, firsts, strict=True)]
    looked_up = spy(monkeypatch, Lexicon, "lookup", lambda readings, *_: readings)
    BrillTagger(lexicons[0], []).tag(["Rex", ""])  # a guess may have hundreds of readings
    assert not looked_up


def test_text_that_was_never_split_into_sentences_is_learned_in_pieces(penn, monkeypatch):
    words = [*islice(chain(*penn.train), 20_000)]
    pieces = [words[start : start + 200] for start in range(0, len(words), 200)]
    expected = WeightedConstraintTagger.train(pieces, epochs=2)
    learned = spy(monkeypatch, Perceptron, "learn", lambda _, __, sentences: len(sentences))
    tagger = WeightedConstraintTagger.train([words], epochs=2)
    assert all(map(np.array_equal, tagger.weights, expected.weights))
    assert sum(learned) == 2 * len(pieces)
    assert max(learned) < len(pieces) / 2  # Ctrl-C is noticed between these calls
    assert tagger.accuracy(penn.dev) > HMMTagger.train([words]).accuracy(penn.dev)


def test_brills_kernels_pause_without_changing_the_rules(penn, monkeypatch):
    expected = BrillTagger.train(penn.train[:600]).rules()
    monkeypatch.setattr(brill_candidates, "_STEPS_AT_A_TIME", 1000)
    steps = spy(monkeypatch, counting, "tally", lambda done, *given: done * len(given[3]))
    answers = spy(monkeypatch, counting, "best_rules", lambda answer, *_: answer)
    assert BrillTagger.train(penn.train[:600]).rules() == expected
    assert max(steps) < 1100
    assert counting.PAUSED in answers


def test_ctrl_c_stops_the_perceptron(penn, ctrl_c, monkeypatch):
    def press(*_):
        if not calls:
            threading.Thread(target=_thread.interrupt_main).start()

    calls = spy(monkeypatch, Perceptron, "learn", press)
    with pytest.raises(KeyboardInterrupt):
        WeightedConstraintTagger.train(penn.dev, epochs=1000)
    assert len(calls) < 100


@pytest.mark.parametrize(
    "train",
    [
        HMMTagger.train,
        WeightedConstraintTagger.train,
        BrillTagger.train,
        lambda _: EnglishConstraintTagger(),
    ],
)
def test_a_stream_of_new_words_is_tagged_in_flat_memory(train, monkeypatch):
    monkeypatch.setattr(rulebook, "_REMEMBERED_WORDS", 100)
    monkeypatch.setattr(encoding, "_MOST_WORDS", 100)
    tagger, words, held = train(TOY), new_words(10**6), []
    tagger.tag_sents([[*islice(words, 2000)]])
    tracemalloc.start()
    for _ in range(8):
        tagger.tag_sents([[*islice(words, 500)]])
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[1] < 30 * 3000  # a remembered word takes over 80 bytes


@pytest.mark.parametrize("train", [ConstraintTagger.train, lambda _: EnglishConstraintTagger()])
def test_full_tables_of_symbols_are_freed_without_the_garbage_collector(train, monkeypatch):
    monkeypatch.setattr(engine, "MOST_REMEMBERED", 500)
    tagger, words, tables = train(TOY), new_words(10**6), []
    gc.disable()  # the command seldom runs it
    try:
        for _ in range(6):
            tagger.tag(sentence := [*islice(words, 300)])
            tagger.analyze(sentence)
            tables.append(weakref.ref(tagger.grammar.engine.symbols()))
        assert [table() for table in tables[1:-2]] == [None] * 3
    finally:
        gc.enable()


def test_only_words_that_come_again_earn_a_large_table_of_symbols(monkeypatch):
    monkeypatch.setattr(engine, "MOST_REMEMBERED", 4000)

    def largest_table(repeats):
        tagger, words, sizes = ConstraintTagger({"a": "N"}, ""), new_words(10**6), []
        for _ in range(150):
            tagger.analyze([*islice(words, 10)] * repeats)
            sizes.append(tagger.grammar.engine.symbols().size())
        return max(sizes)

    assert largest_table(repeats=1) < 1100 < 3900 < largest_table(repeats=2)


def test_one_vast_rule_does_not_widen_the_others():
    rules = [Rule("0", "N", "V", [(Pos([-i]), "N")]) for i in range(1, 200)]
    rules.insert(0, Rule("1", "N", "X", [(Word(range(-500, 0)), "a")] * 500))
    initial, words = nltk.DefaultTagger("N"), "b b a b".split()
    BrillTagger(initial, rules[1:]).tag(words)
    tracemalloc.start()
    tagged = BrillTagger(initial, rules).tag(words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tagged == nltk.BrillTagger(initial, rules).tag(words)
    assert peak < 2e6  # 200 shapes × 500 conditions × 500 offsets would take 200e6
