"""Every trained tagger in NLTK's own chains and trainers."""

import copy
import hashlib
import io
import os
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from html import unescape
from pathlib import Path

import nltk
import pytest
from nltk.tag import brill

import nltk_ext
from nltk_ext import NltkExtError, UnsavableError
from nltk_ext.core.model_file import codec
from nltk_ext.tag import (
    BrillTagger,
    ConstraintTagger,
    HMMTagger,
    WeightedConstraintTagger,
    as_backoff,
)
from tests.helpers.interpreter import python
from tests.helpers.tagged_text import tagged, tags

# Each takes tagged sentences and `backoff=`. A new tagger needs only a line here.
BUILDERS = {
    "HMM": HMMTagger.train,
    "bigram HMM": lambda sents, **options: HMMTagger.train(sents, 2, **options),
    "weighted": WeightedConstraintTagger.train,
    "Brill": BrillTagger.train,
    "learned constraints": partial(ConstraintTagger.train, caution=2),
    "as_backoff": lambda sents, **options: as_backoff(HMMTagger.train(sents), **options),
}
CORPUS = 12 * tagged(
    "the/D show/N ends/V ./.",
    "we/P show/V the/D ends/N ./.",
    "they/P walk/V ./.",
    "a/D walk/N ends/V a/D show/N ./.",
    "we/P like/V a/D walk/N ./.",
)
TEXT, RIGHT = "we walk the walk .", ["P", "V", "D", "N", "."]


def tnt(sentences, **options):
    tagger = nltk.TnT(**options)
    tagger.train(sentences)
    return tagger


def perceptron(sentences):
    tagger = nltk.PerceptronTagger(load=False)
    tagger.train(sentences)
    return tagger


def nltk_brill(sentences, initial=None):
    initial = initial or nltk.UnigramTagger(sentences, backoff=nltk.RegexpTagger([(".*", "N")]))
    templates = [brill.Template(brill.Pos([-1]))]
    return nltk.BrillTaggerTrainer(initial, templates, deterministic=True).train(sentences)


NLTKS = {
    "TnT": tnt,
    "perceptron": perceptron,
    "HMM": nltk.HiddenMarkovModelTagger.train,
    "Brill": nltk_brill,
}


@cache
def trained(name):
    return BUILDERS[name](CORPUS)


@pytest.fixture(params=BUILDERS)
def name(request):
    return request.param


@pytest.fixture
def tagger(name):
    return trained(name)


def count_decoded(tagger, monkeypatch):
    """A list that gets the number of words each time that the tagger's class decodes any."""
    sizes, decode = [], type(tagger)._decode

    def counting(self, sentences):
        if self is tagger:
            sizes.append(sum(map(len, sentences)))
        return decode(self, sentences)

    monkeypatch.setattr(type(tagger), "_decode", counting)
    return sizes


def test_at_the_head(name):
    tail = nltk.AffixTagger(CORPUS, affix_length=-1, backoff=nltk.DefaultTagger("N"))
    tagger = BUILDERS[name](CORPUS, backoff=nltk.BigramTagger(CORPUS, backoff=tail))
    assert tags(tagger, TEXT) == RIGHT
    assert tags(tagger, "we like the blick .") == RIGHT


def test_in_the_middle(name):
    middle = BUILDERS[name](CORPUS, backoff=nltk.RegexpTagger([(".*s", "V"), (".*", "N")]))
    chain = nltk.UnigramTagger(model={"we": "WE"}, backoff=middle)
    assert tags(chain, TEXT) == ["WE", *RIGHT[1:]]
    assert tags(chain, "the blick blicks .") == tags(middle, "the blick blicks .") == list("DNV.")


@pytest.mark.parametrize(
    "head",
    [
        lambda tail: nltk.UnigramTagger(model={"we": "WE"}, backoff=tail),
        lambda tail: nltk.RegexpTagger([("we", "WE")], backoff=tail),
        lambda tail: nltk.TrigramTagger(model={((), "we"): "WE"}, backoff=tail),
        lambda tail: nltk.AffixTagger(None, {"e": "WE"}, -1, 1, nltk.RegexpTagger([], tail)),
    ],
)
def test_at_the_tail_behind_foreign_tags(tagger, head):
    assert tags(head(tagger), "we walk a walk .") == ["WE", *RIGHT[1:]]


@pytest.mark.parametrize("head", [nltk.UnigramTagger, nltk.TrigramTagger, nltk.AffixTagger])
def test_as_the_backoff_while_nltks_taggers_train(tagger, head):
    chain = head(CORPUS + tagged("the/D zebras/Z ./."), backoff=tagger)
    assert chain.size() == 1  # they keep only what the backoff gets wrong
    assert tags(chain, "the zebras . " + TEXT) == ["D", "Z", ".", *RIGHT]


def test_as_the_initial_tagger_of_nltks_brill(tagger):
    renamed = [[(word, tag.replace("N", "NOUN")) for word, tag in sent] for sent in CORPUS]
    assert tags(nltk_brill(renamed, tagger), TEXT) == ["P", "V", "D", "NOUN", "."]
    assert tags(tagger, TEXT) == RIGHT  # Brill changes the list that it is given


def test_as_tnts_tagger_for_unknown_words(tagger):
    outer = tnt(tagged("the/D show/N ends/V ./."), unk=tagger, Trained=True)
    assert tags(outer, "they ends a show .") == RIGHT


def test_nltks_measures_take_it(tagger):
    assert tagger.accuracy(CORPUS) == tagger.precision(CORPUS)["V"] == 1
    assert tagger.confusion(CORPUS)["N", "V"] == 0


def test_a_long_sentence_is_decoded_once_wherever_the_tagger_stands(name, monkeypatch):
    tagger = BUILDERS[name](CORPUS, backoff=nltk.DefaultTagger("N"))
    sizes = count_decoded(tagger, monkeypatch)
    text = "we like the blick . " * 10_000
    assert tags(nltk.UnigramTagger(model={"we": "P"}, backoff=tagger), text) == RIGHT * 10_000
    assert sizes == [50_000]
    nltk.BigramTagger([list(zip(TEXT.split(), RIGHT, strict=True)) * 100], backoff=tagger)
    assert sizes == [50_000, 500]
    assert tags(tagger, text) == RIGHT * 10_000


def test_one_of_ours_behind_another(name, monkeypatch):
    tail = trained(name)
    sizes = count_decoded(tail, monkeypatch)
    head = HMMTagger.train(tagged("the/THE ./."), backoff=tail)
    assert tags(head, f"{TEXT} " * 50) == ["P", "V", "THE", "N", "."] * 50
    assert sizes == [250]


def test_a_caller_may_reuse_its_list(tagger):
    chain, tokens = nltk.RegexpTagger([("we|the", "X")], backoff=tagger), ["we", "walk", "."]
    assert chain.tag(tokens)[1] == ("walk", "V")
    tokens[0] = "the"
    assert chain.tag(tokens)[1] == ("walk", "N")


def test_empty_and_unknown_sentences_are_tagged(tagger):
    assert (tagger.tag([]), tagger.tag_sents([]), tagger.tag_sents([[], []])) == ([], [], [[], []])
    unknown = ["Blick", "", "12", "☃", *(f"w{i}" for i in range(3000))]
    for chain in (tagger, nltk.RegexpTagger([], backoff=tagger)):
        words, found = zip(*chain.tag(unknown), strict=True)
        assert list(words) == unknown
        assert set(found) <= set(RIGHT)


def test_training_skips_empty_sentences_and_reads_once(name, tagger):
    again = BUILDERS[name](iter(own) for sentence in CORPUS for own in ([], sentence))
    assert file_of(again) == file_of(tagger)


@pytest.mark.parametrize(
    "data", [CORPUS[0], [nltk.untag(CORPUS[0])], [["to", "be"]], "the/D show/N", None, [], [[]]]
)
def test_untagged_or_flat_training_data_is_refused(name, data):
    with pytest.raises(NltkExtError, match=r"expected tagged sentences|no tagged words"):
        BUILDERS[name](data)


@pytest.mark.parametrize(
    "call",
    [lambda t: t.tag(TEXT), lambda t: t.tag(CORPUS[0]), lambda t: t.tag_sents(TEXT.split())],
)
def test_a_sentence_must_be_a_list_of_words(tagger, call):
    with pytest.raises(NltkExtError, match="list of words"):
        call(tagger)


def file_of(model):
    document, arrays = codec.encode(model)
    return document + b"".join(arrays)


def test_threads_share_a_tagger_and_tagging_changes_nothing(name):
    tagger = BUILDERS[name](CORPUS)
    chain, before = nltk.RegexpTagger([], backoff=tagger), file_of(tagger)
    sentences = [[*nltk.untag(sent), f"new{i}", "walk"] for i, sent in enumerate(CORPUS * 4)]
    expected = list(map(trained(name).tag, sentences))
    jobs = [chain.tag_sents, tagger.tag_sents] * 3
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(lambda job: job(sentences), jobs)) == [expected] * 6
    finally:
        sys.setswitchinterval(interval)
    assert file_of(tagger) == before


def test_a_used_chain_saves_pickles_and_copies(name, tmp_path):
    middle = BUILDERS[name](CORPUS, backoff=nltk.RegexpTagger([(".*", "N")]))
    chain = nltk.UnigramTagger(model={"we": "WE"}, backoff=middle)
    expected = tags(chain, "we walk the blick .")
    nltk_ext.save(chain, tmp_path / "m")
    copies = nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(chain)), copy.deepcopy(chain)
    for again in copies:
        assert tags(again, "we walk the blick .") == expected == ["WE", *RIGHT[1:]]


def digests():
    return [hashlib.sha256(file_of(trained(name))).hexdigest() for name in BUILDERS]


def test_training_is_the_same_under_another_hash_seed():
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    code = "from tests.tag.test_tagger_chains import digests; print(*digests())"
    root = Path(__file__).parents[2]
    assert python(code, root, PYTHONHASHSEED=seed).split() == digests()


@pytest.mark.parametrize("kind", NLTKS)
def test_nltks_whole_sentence_taggers_stand_anywhere(kind, monkeypatch):
    inner = NLTKS[kind](CORPUS)
    tagger = as_backoff(inner)
    text = "we show the ends . the blick"
    expected, sizes = tags(inner, text), count_decoded(tagger, monkeypatch)
    assert tags(nltk.UnigramTagger(model={"we": "WE"}, backoff=tagger), text)[1:] == expected[1:]
    assert sizes == [7]
    assert tagger.tag_sents([[], text.split(), ["a"]]) == [
        [],
        *inner.tag_sents([text.split(), ["a"]]),
    ]
    assert nltk.BigramTagger(CORPUS, backoff=tagger).accuracy(CORPUS) == 1
    known = {"known": set(text.split()[:5])} if kind == "Brill" else {}
    passing = as_backoff(inner, nltk.DefaultTagger("?"), **known)
    assert tags(passing, text) == [*expected[:-1], "?"]
    assert tags(as_backoff(inner, abstain=True, **known), text) == [*expected[:-1], None]
    assert tags(as_backoff(inner, nltk.DefaultTagger("?"), pass_unknown=False), text) == expected
    if kind != "HMM":  # NLTK's holds a lambda
        assert tags(pickle.loads(pickle.dumps(passing)), text) == [*expected[:-1], "?"]


@pytest.mark.parametrize("kind", ["TnT", "perceptron", "Brill"])
def test_a_pickle_of_a_wrapped_tagger_names_no_private_class(kind):
    named = []

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            named.append(name if module.startswith("nltk_ext") else "")
            return super().find_class(module, name)

    tagger = as_backoff(NLTKS[kind](CORPUS), nltk.RegexpTagger([(".*k$", "?")]))
    again = Recorder(io.BytesIO(pickle.dumps(tagger))).load()
    assert tags(again, "we like the blick .") == tags(tagger, "we like the blick .")
    assert any(named)
    assert not [name for name in named if name.startswith("_")]


def test_a_word_that_the_wrapped_tagger_leaves_goes_on():
    tagger = as_backoff(nltk.UnigramTagger(model={"a": "D"}), nltk.DefaultTagger("?"))
    assert tags(tagger, "a b") == tags(nltk.RegexpTagger([], tagger), "a b") == ["D", "?"]


def test_a_wrapped_taggers_confidence_counts():
    words = "a walk blick like".split()
    inner, ours = perceptron(CORPUS), trained("HMM")
    of_ours = [p[tag] for p, (_, tag) in zip(ours.posteriors(words), ours.tag(words), strict=True)]
    for tagger, sure in ((inner, [a[2] for a in inner.tag(words, True)]), (ours, of_ours)):
        wrapped = as_backoff(tagger, abstain=True, pass_unknown=False, min_confidence=max(sure))
        assert [tag is None for _, tag in wrapped.tag(words)] == [p < max(sure) for p in sure]
        assert min(sure) < max(sure)


def test_threads_share_nltks_hmm_which_changes_as_it_tags():
    inner = NLTKS["HMM"](CORPUS)
    sentences = [["the", f"new{i}", "ends", "."] for i in range(200)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(as_backoff(inner).tag, sentences)) == inner.tag_sents(sentences)


class Careless(nltk.TaggerI):
    def tag(self, tokens):
        return [(word, "N") for word in tokens[1:]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_backoff(nltk.TnT), "expected a trained tagger"),
        (lambda: as_backoff(str.split), "expected a trained tagger"),
        (lambda: as_backoff(nltk.TnT(), known="the"), "set of words"),
        (lambda: as_backoff(nltk.TnT(), known=["the", []]), "words, but has list"),
        (lambda: as_backoff(nltk.TnT(), min_confidence=0.5), "how sure it is"),
        (lambda: as_backoff(Careless()).tag(["a", "b"]), "gave 1 tags to 2 words"),
    ],
)
def test_what_cannot_be_wrapped_is_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_a_wrapped_tagger_that_no_file_can_hold_is_named(tmp_path):
    with pytest.raises(UnsavableError, match=r"TnT.*pickle"):
        as_backoff(tnt(CORPUS)).save(tmp_path / "m")


def test_users_text_stays_text_in_explanations_and_reports():
    word, noun, verb = "<img src=x>&amp;{0}", "<script>", "</td><i>"
    text = 3 * [[("<u>", "<b>"), (word, noun)], [("a", "<b>"), (word, noun)]]
    text += 3 * [[("<a>", "P"), (word, verb)]]
    words, brills = ["<a>", word], BrillTagger.train(text)
    tables = [brills.explain(words), brills.report(), brills.report(text)]
    tables.append(HMMTagger.train(text).trellis(words))
    tables.append(WeightedConstraintTagger.train(text).explain(words, 1))
    for table in tables:
        html = table._repr_html_()
        assert set(re.findall(r"</?(\w+)", html)) <= {"table", "caption", "tr", "th", "td"}
        shown = unescape(re.sub("<.*?>", " ", html))
        assert all(own in shown for own in (word, noun, verb))
