import copy
import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest

import nltk_ext
from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.cg import Cohort
from nltk_ext.english import brown_grammar, lecture_grammar, lecture_lexicon
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger
from tests.helpers.vislcg3 import RandomCases, run_vislcg3

LEXICON = {"the": "DET", "we": "PRON", "show": ["VERB", "NOUN", "ADJ"]}
GRAMMAR = "REMOVE (VERB) IF (-1C (DET)) ;"


def tags(tagger, text):
    return [tag for _, tag in tagger.tag(text.split())]


def test_the_lexicon_gives_the_pavlov_slide():
    words = "Pavlov had shown that salivation".split()
    readings = [lecture_lexicon().lookup(word) for word in words]
    assert [[" ".join((r.lemma.upper(), *r.tags)) for r in each] for each in readings] == [
        ["PAVLOV N NOM SG PROPER"],
        ["HAVE V PAST VFIN SVO", "HAVE PCP2 SVO"],
        ["SHOW PCP2 SVOO SVO SV"],
        ["THAT ADV", "THAT PRON DEM SG", "THAT DET CENTRAL DEM SG", "THAT CS"],
        ["SALIVATION N NOM SG"],
    ]


def test_the_adverbial_that_rule():
    tagger = ConstraintTagger(lecture_lexicon(), lecture_grammar())
    assert tagger.candidates("it isn't that odd .".split())[2] == {"ADV"}
    others = {"PRON DEM SG", "DET CENTRAL DEM SG", "CS"}
    assert tagger.candidates("I consider that odd .".split())[2] == others
    pavlov = tagger.candidates("Pavlov had shown that salivation can be conditioned .".split())
    assert (pavlov[1], pavlov[3]) == ({"V PAST VFIN SVO"}, {"CS"})
    assert all(len(each) == 1 for each in pavlov)


@pytest.mark.parametrize(
    ("backoff", "expected"),
    [
        (None, ["VERB", "DET", "NOUN"]),
        (nltk.DefaultTagger("ADJ"), ["ADJ", "DET", "ADJ"]),
        (nltk.DefaultTagger("VERB"), ["VERB", "DET", "NOUN"]),  # the grammar vetoes the second
        (nltk.RegexpTagger([("x", "X")]), ["VERB", "DET", "NOUN"]),
    ],
)
def test_the_backoff_chooses_only_among_survivors_wherever_the_tagger_stands(backoff, expected):
    tagger = ConstraintTagger(LEXICON, GRAMMAR, backoff=backoff)
    assert tags(tagger, "show the show") == expected
    assert tags(nltk.RegexpTagger([("x", "X")], backoff=tagger), "show the show") == expected


def test_unknown_words_can_be_left_to_the_backoff(tmp_path):
    Lexicon(LEXICON, unknown=[]).save(tmp_path / "lexicon")
    lexicon = nltk_ext.load(tmp_path / "lexicon")
    backoff = nltk.RegexpTagger([(r"\d+", "NUM")], backoff=nltk.DefaultTagger("X"))
    tagger = ConstraintTagger(lexicon, 'SELECT (ADJ) IF (-1 ("<42>")) ;', backoff=backoff)
    for chain in (tagger, nltk.RegexpTagger([], backoff=tagger)):
        assert tags(chain, "the 42 show eh") == ["DET", "NUM", "ADJ", "X"]
    assert tagger.candidates(["42", "show"]) == [set(), {"ADJ"}]
    with pytest.raises(ValueError, match="leaves unknown words to a backoff"):
        ConstraintTagger(lexicon, GRAMMAR)


def test_behind_a_tagger_that_answers_for_the_first_words():
    chain = nltk.UnigramTagger(model={"the": "AT"}, backoff=ConstraintTagger(LEXICON, GRAMMAR))
    assert tags(chain, "the show we show") == ["AT", "NOUN", "PRON", "VERB"]


@pytest.mark.parametrize("padding", [0, 2000])
def test_a_caller_may_change_its_list_between_calls(padding):
    tagger = ConstraintTagger(LEXICON, "REMOVE (VERB) IF (*-1C (DET)) ;")
    chain = nltk.UnigramTagger(model={"the": "DET", "we": "PRON"}, backoff=tagger)
    tokens = ["we"] * padding + ["we", "show", "we"]
    assert chain.tag(tokens)[-2][1] == "VERB"
    tokens[-3:] = ["the", "we", "show"]
    assert chain.tag(tokens)[-1][1] == "NOUN"
    history = []
    assert tagger.tag_one(tokens, padding + 1, history) == "PRON"
    tokens[-3] = "we"
    assert tagger.tag_one(tokens, padding + 2, history) == "VERB"


def test_a_sentence_is_decoded_once_in_a_chain_and_in_training(monkeypatch):
    tagger, decoded = ConstraintTagger(LEXICON, GRAMMAR), []
    decode = tagger._decode
    monkeypatch.setattr(tagger, "_decode", lambda batch: decoded.append(batch) or decode(batch))
    sentence = [("the", "DET"), ("show", "NOUN"), ("we", "X")] * 100
    chain = nltk.UnigramTagger([sentence], backoff=tagger)
    assert (chain.size(), len(decoded)) == (1, 1)
    assert tags(chain, "the show " * 25_000) == ["DET", "NOUN"] * 25_000
    assert len(decoded) == 2


def test_nltks_own_tools_take_the_tagger():
    tagger = ConstraintTagger(LEXICON, GRAMMAR)
    gold = [[("the", "DET"), ("show", "NOUN")], [("we", "PRON"), ("show", "ADJ")]] * 2
    assert (tagger.accuracy(gold), tagger.confusion(gold)["ADJ", "VERB"]) == (0.75, 2)
    assert pickle.loads(pickle.dumps(tagger)).accuracy(gold) == 0.75
    brill = nltk.BrillTaggerTrainer(tagger, nltk.brill.nltkdemo18(), deterministic=True).train(gold)
    assert brill.accuracy(gold) == 1


def test_a_used_chain_pickles_and_copies():
    tagger = ConstraintTagger(LEXICON, GRAMMAR, backoff=nltk.DefaultTagger("ADJ"))
    chain = nltk.UnigramTagger(model={"we": "WE"}, backoff=tagger)
    expected = tags(chain, "we show the show")
    for again in (pickle.loads(pickle.dumps(chain)), copy.deepcopy(chain)):
        assert tags(again, "we show the show") == expected == ["WE", "ADJ", "DET", "ADJ"]


def test_empty_sentences_and_unknown_words():
    tagger = ConstraintTagger(LEXICON, GRAMMAR)
    assert tagger.tag([]) == tagger.analyze([]) == tagger.candidates([]) == []
    assert tagger.tag_sents([[], iter(["we"]), ()]) == [[], [("we", "PRON")], []]
    assert set(tags(tagger, "Xy 12 ☃")) <= {"DET", "PRON", "VERB", "NOUN", "ADJ"}


def test_rules_do_not_look_into_the_next_sentence():
    tagged = ConstraintTagger(LEXICON, GRAMMAR).tag_sents([["the"], ["show"]])
    assert tagged[1] == [("show", "VERB")]


@pytest.mark.parametrize(
    ("limit", "grammar"),
    [
        ("nltk_ext.tag.cohort_cache.MOST_WORDS", GRAMMAR),
        # A rule that changes readings makes the engine keep a line for each different word.
        ("nltk_ext.cg.runtime.engine.MOST_REMEMBERED", f"{GRAMMAR} ADD (a) (b) ;"),
    ],
)
def test_memory_for_words_is_bounded(limit, grammar, monkeypatch):
    class Word(str):
        """Unlike a plain string, it can be watched through a weak reference."""

    monkeypatch.setattr(limit, 30)
    tagger, held = ConstraintTagger(Lexicon(LEXICON, unknown="X"), grammar), weakref.WeakSet()
    for word in map(Word, range(200)):
        held.add(word)
        assert [tag for _, tag in tagger.tag([word, "the", "show"])] == ["X", "DET", "NOUN"]
        assert len(held) <= 32


def test_rules_that_change_tags_change_the_output():
    tagger = ConstraintTagger(LEXICON, "SUBSTITUTE (VERB) (INF) (VERB) ; MAP (@DN) (DET) ;")
    assert tags(tagger, "the show") == ["DET @DN", "INF"]
    with pytest.raises(InvalidValueError, match="cannot add or remove words"):
        ConstraintTagger(LEXICON, "REMCOHORT (DET) ;")


def test_the_report_on_tagged_sentences():
    report = ConstraintTagger(LEXICON, GRAMMAR).report(
        [[("the", "DET"), ("show", "NOUN")], [("the", "DET"), ("show", "VERB")]]
    )
    assert [row[1:] for row in report] == [(2, 2, 1, "the [show VERB]")]


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.tag("the show"),
        lambda t: t.tag([("the", "DET")]),
        lambda t: t.tag_sents(["the", "show"]),
        lambda t: t.tag_sents(None),
        lambda t: t.analyze(None),
        lambda t: ConstraintTagger(LEXICON, None),
        lambda t: ConstraintTagger(LEXICON, GRAMMAR, backoff=nltk.TnT()),
    ],
)
def test_wrong_kinds_of_input_are_refused(call):
    with pytest.raises(InvalidTypeError):
        call(ConstraintTagger(LEXICON, GRAMMAR))


@pytest.fixture(scope="module")
def brown_tagger(brown):
    return ConstraintTagger(Lexicon.train(brown.train), brown_grammar())


def test_every_way_in_gives_the_same_tags_on_brown_from_several_threads(brown, brown_tagger):
    sentences = list(map(nltk.untag, brown.dev[:1500]))
    chain = nltk.RegexpTagger([], backoff=brown_tagger)
    with ThreadPoolExecutor(4) as pool:
        through_chain = list(pool.map(chain.tag, sentences))
    assert through_chain == brown_tagger.tag_sents(sentences)
    for words, tagged in zip(sentences, through_chain, strict=True):
        readings = [[r.tags[0] for r in cohort.readings] for cohort in brown_tagger.analyze(words)]
        assert [each[0] for each in readings] == [tag for _, tag in tagged]
        assert list(map(set, readings)) == brown_tagger.candidates(words)


@pytest.mark.usefixtures("vislcg3")
def test_the_brown_grammar_gives_vislcg3s_output(brown, brown_tagger, tmp_path):
    cohorts = [Cohort(w, brown_tagger.lexicon.lookup(w)) for s in brown.dev[:1500] for w, _ in s]
    grammar = brown_tagger.grammar
    trace = grammar.apply(cohorts, trace=True)
    assert trace == run_vislcg3(str(grammar), cohorts, tmp_path)
    assert {removal.rule for removal in trace.removals} == set(grammar.rules)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("features", [[], ["sub-readings"], ["unifying"], ["mapping"], ["editing"]])
def test_words_that_share_their_lines_get_what_analyze_leaves(features):
    for seed in range(25):
        cases = RandomCases(random.Random(seed), *features)
        cohorts = [cohort for cohort in cases.cohorts(60) if cohort.readings]
        words = [cohort.word + "zy"[: i % 3] * (i // 9) for i, cohort in enumerate(cohorts)]
        lexicon = Lexicon(dict(zip(words, (cohort.readings for cohort in cohorts), strict=True)))
        tagger = ConstraintTagger(lexicon, cases.grammar(6))
        left = [{frozenset(r.tags) for r in own.readings} for own in tagger.analyze(words)]
        assert [{frozenset(t.split()) for t in own} for own in tagger.candidates(words)] == left
