"""What only long texts reach: lines read as bytes, counts merged in pieces, and large numbers."""

import io
import random
import signal
import sys
from collections import Counter
from itertools import chain

import nltk
import numpy as np
import pytest

import nltk_ext
from nltk_ext import InvalidValueError, lm
from nltk_ext.core.preparation import Preparation, SentenceStream
from nltk_ext.corpus import read_sents
from nltk_ext.lm.counting import levels, streaming, summing, trie
from nltk_ext.lm.counting import sentences as reading
from nltk_ext.lm.scoring import lookup
from tests.helpers.language_models import ALL, fitted, random_sents
from tests.helpers.processes import on_posix, start

SPACES = [*filter(str.isspace, map(chr, range(sys.maxunicode + 1)))]


def ngram_counts(model):
    found, words = model.counts.current()
    names = list(words)
    return {
        tuple(names[word] for word in row): count
        for n, counts in enumerate(found.counts, start=1)
        for row, count in zip(found.rows(found.nodes(n), n).tolist(), counts.tolist(), strict=True)
        if count
    }


def plain_counts(sents, order, unk_cutoff=1):
    seen = Counter(chain.from_iterable(sents))
    masked = ([w if seen[w] >= unk_cutoff else "<UNK>" for w in sent] for sent in sents)
    grams = (nltk.everygrams(["<s>", *sent, "</s>"], max_len=order) for sent in masked)
    return Counter(chain.from_iterable(grams))


def zipf_sents(rng, count):
    lengths = rng.choices(range(12), k=count)
    return [[f"w{int(rng.paretovariate(0.5))}" for _ in range(length)] for length in lengths]


@pytest.fixture
def in_small_pieces(monkeypatch):
    for module, name, size in [
        (reading, "_BATCH", 40),
        (reading, "_BATCH_OF_LINES", 200),
        (reading, "_MIN_WORDS_FOR_TABLE", 1),
        (streaming, "_MAX_BUFFERED", 100),
        (streaming, "_THREAD_BATCH", 60),
        (summing, "_PIECE", 50),
        (trie, "BLOCK", 64),
        (levels, "BLOCK", 64),
    ]:
        monkeypatch.setattr(module, name, size)


@pytest.mark.parametrize("seed", range(6))
def test_lines_give_the_model_of_their_words(in_small_pieces, seed):
    rng = random.Random(seed)
    letters = ["a", "b", "é", "語", "\U0001f600", "\ud800", "\x01", "\x08", "\x0e", "\x1b", "!"]
    pieces = [*letters * 6, *SPACES, " <s> ", " </s> ", "c" * 15, "d" * 40, *"\0" * (seed % 2)]
    lines = ["".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(600)]
    lines[300:300] = [["a list", "among", "lines"], []]
    sents = [line.split() if isinstance(line, str) else line for line in lines]
    ours, expected = (
        lm.MLE.train(SentenceStream(lines, Preparation())),
        lm.MLE.train(filter(None, sents)),
    )
    assert ngram_counts(ours) == ngram_counts(expected)
    assert list(ours.vocab.counts.items()) == list(expected.vocab.counts.items())
    assert list(SentenceStream(lines, Preparation())) == [sent for sent in sents if sent]


def test_a_reader_that_was_started_goes_on_from_there():
    sents = read_sents(io.StringIO("header\n\n" + "a b c\n" * 1000), split="spaces")
    assert next(sents) == ["header"]
    model = lm.MLE.train(sents, 2)
    assert ngram_counts(model) == plain_counts([["a", "b", "c"]] * 1000, 2)
    assert model.counts.text_size() == (1000, 3000)
    assert list(sents) == []


@pytest.mark.parametrize("unk_cutoff", [1, 3])
@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_counts_that_were_merged_in_pieces_are_exact(in_small_pieces, order, unk_cutoff):
    sents = zipf_sents(random.Random(order), 700)
    model = lm.MLE.train(iter(sents), order, unk_cutoff=unk_cutoff)
    assert ngram_counts(model) == plain_counts(sents, order, unk_cutoff)


def test_a_model_with_its_words_in_another_order_merges_in_pieces(in_small_pieces):
    one, two = (zipf_sents(random.Random(seed), 400) for seed in (1, 2))
    assert ngram_counts(lm.MLE.train(one, 4).merge(lm.MLE.train(two, 4))) == plain_counts(
        one + two, 4
    )


@pytest.mark.parametrize("model", ALL)
def test_smoothing_in_blocks_changes_no_number(model, request):
    train, test = (zipf_sents(random.Random(seed), 500) for seed in (1, 2))
    expected = model.train(train, 4, min_counts=[1, 1, 1, 2]).logscore_sents(train + test)
    request.getfixturevalue("in_small_pieces")
    assert model.train(train, 4, min_counts=[1, 1, 1, 2]).logscore_sents(train + test) == expected


def test_a_long_stream_is_counted_in_parts(request):
    def scores():
        trained = lm.KatzBackoff.train(iter(sents), 4, unk_cutoff=9)
        return trained.logscore_sents(sents), fitted(lm.KatzBackoff, 2, sents).logscore_sents(sents)

    sents = random_sents(4, 1200, words=300)
    expected = scores()
    request.getfixturevalue("in_small_pieces")
    assert scores() == expected


def test_order_seven_with_a_million_types():
    words = [f"w{i}" for i in range(1_000_006)]
    last = words[-7:]
    sents = [words[i : i + 4] for i in range(0, len(words), 4)] + [last, last, [*last[:6], "w0"]]
    sents += [words[i : i + 9] for i in range(0, len(words), 1000)]
    model = lm.KatzBackoff.train(sents, 7)
    found, ids = model.counts.current()
    assert len(ids) > 10**6  # so four ids do not fit in one number
    assert [int(counts.sum()) for counts in found.counts] == [
        sum(max(len(sent) + 3 - n, 0) for sent in sents) for n in range(1, 8)
    ]
    assert model.counts[last[:6]] == {last[6]: 2, "w0": 1}
    assert sum(p for _, p in model.next_words(last[:6], len(ids))) == pytest.approx(1)
    assert (
        model.score(last[6], last[:6]) > model.score("w0", last[:6]) > model.score("w1", last[:6])
    )


def test_the_hash_table_is_filled_in_several_calls():
    keys = np.arange(lookup._NODES_PER_CALL + 100) << lookup.WORD_BITS
    parents = np.array(
        [0, lookup._NODES_PER_CALL - 1, lookup._NODES_PER_CALL, len(keys) - 2, len(keys)]
    )
    nodes = np.empty(5, np.int64)
    lookup.find_children(lookup.NgramIndex.of(keys, 1), parents, parents * 0, nodes)
    assert nodes.tolist() == [*(parents[:4] + 1), lookup.ABSENT]


def test_counts_stay_exact_past_32_bits_and_are_refused_past_53(tmp_path):
    model = lm.MLE.train([["a", "b"], ["a", "c"], ["a", "b"]], 2)
    for doublings in range(1, 50):
        model.merge(model)
        assert model.counts[["a"]] == {"b": 2 << doublings, "c": 1 << doublings}
    model.save(tmp_path / "m")
    assert nltk_ext.load(tmp_path / "m").score("b", ["a"]) == 2 / 3
    with pytest.raises(InvalidValueError, match="can sum to at most 9,007,199,254,740,991"):
        model.merge(model)
    assert model.counts["a"] == 3 << 49


def test_a_counter_with_too_large_a_count_is_refused():
    counter = nltk.lm.NgramCounter()
    counter.unigrams["a"] = 10**30
    with pytest.raises(InvalidValueError, match="can sum to at most"):
        lm.MLE(1, ["a"], counter)


ENDLESS_TRAINING = """
from itertools import count
from nltk_ext.lm import KatzBackoff

def sents():
    for i in count():
        if i == 100_000:  # by now the other thread has counted and merged
            print("training", flush=True)
        yield [str(i * step % 5003) for step in range(30)]

try:
    KatzBackoff.train(sents())
except KeyboardInterrupt:
    print("stopped")
"""


@on_posix
def test_ctrl_c_stops_training_on_an_endless_text():
    with start(ENDLESS_TRAINING) as process:
        try:
            assert process.stdout.readline() == "training\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("stopped\n", "")
        finally:
            process.kill()


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_a_line_that_is_counted_in_pieces_gives_the_same_model(order, monkeypatch):
    monkeypatch.setattr("nltk_ext.lm.counting.sentences._BATCH_OF_LINES", 4)
    rng = random.Random(order)
    words = ["a", "b", "cc", "dddddd", "é", "<s>", "</s>"]
    lines = ["  ".join(rng.choices(words, k=rng.randrange(1, 30))) for _ in range(40)]
    ours = lm.MLE.train(SentenceStream(lines, Preparation()), order)
    assert ngram_counts(ours) == ngram_counts(lm.MLE.train(map(str.split, lines), order))
