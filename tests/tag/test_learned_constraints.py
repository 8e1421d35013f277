"""ConstraintTagger.train, and resolvers."""

import pickle
import re

import nltk
import pytest

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.cg import Cohort, Grammar
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger, GradedLexicon, HMMTagger, WeightedConstraintTagger
from nltk_ext.tag.induction.contexts import Feature
from nltk_ext.tag.induction.greedy import REMOVE, SELECT, LearnedRule
from nltk_ext.tag.induction.writing import merged
from tests.helpers.tagged_text import tagged, tags
from tests.helpers.vislcg3 import our_lines, stream_of, vislcg3_lines

SHOWS = 25 * tagged("the/D show/N ./.", "we/P show/V ./.")


def recall_and_ambiguity(tagger, sentences):
    left = [own for sentence in sentences for own in tagger.candidates(nltk.untag(sentence))]
    right = [tag for sentence in sentences for _, tag in sentence]
    return sum(map(set.__contains__, left, right)) / len(left), sum(map(len, left)) / len(left)


def counts(grammar):
    return [tuple(map(int, re.findall(r"\d+", rule.comment))) for rule in grammar.rules]


@pytest.fixture(scope="module")
def learned(penn):
    return ConstraintTagger.train(penn.train)


def test_a_rule_needs_more_support_than_its_prior_errors_cost():
    tagger = ConstraintTagger.train(SHOWS)  # 25 − 25 × 0.7 is a gain of 7.5
    assert list(map(str, tagger.grammar.rules)) == [
        "SELECT (V) + (<P>=50>) IF (-1C (P)) ;  # support 25, errors 0",
        "REMOVE (V) + (<P<75>) IF (-1C (D)) ;  # support 25, errors 0",
    ]
    assert tagger.candidates("we show the show".split()) == [{"P"}, {"V"}, {"D"}, {"N"}]
    assert not ConstraintTagger.train(SHOWS, caution=32).grammar.rules  # a gain of 2.6


def test_support_and_errors_are_what_the_report_finds():
    text = [*SHOWS, *SHOWS, *tagged("the/D show/V ./.")]  # so short that it is its own lexicon
    tagger = ConstraintTagger.train(text, caution=5)
    report = {row.rule: (row.removed, row.wrong) for row in tagger.report(text)}
    assert counts(tagger.grammar) == [report[rule.label] for rule in tagger.grammar.rules]
    assert sorted(counts(tagger.grammar)) == [(50, 0), (51, 1)]


def test_a_rule_on_one_word_is_not_counted_on_others():
    text = [*25 * tagged("x/W show/V"), *tagged(*(f"w{i}/W show/N" for i in range(30)))]
    tagger = ConstraintTagger.train(text)
    assert [own for own in counts(tagger.grammar) if own[1]] == []
    assert tagger.accuracy(text) == 1


def test_a_scan_is_learned_where_the_cause_is_far_off():
    lines = [
        f"{a} {'very/A ' * n}show/{b}" for n in (2, 3, 5) for a, b in (("a/D", "N"), ("I/P", "V"))
    ]
    tagger = ConstraintTagger.train(10 * tagged(*lines))
    assert "(*-2C (D) BARRIER (*) - (A))" in tagger.grammar.text
    assert [tags(tagger, f"{first} {'very ' * 9} show")[-1] for first in "aI"] == ["N", "V"]


def test_rules_that_differ_in_one_feature_are_merged():
    template = Feature("tag"), Feature("sure", -1)
    pairs = [(1, 7), (2, 7), (1, 8), (2, 8), (3, 9)]
    found = [LearnedRule(REMOVE, 4, template, ((tag,), (before,))) for tag, before in pairs]
    found.append(LearnedRule(SELECT, 4, template, ((3,), (7,))))
    assert [rule.sets for rule in merged(found)] == [((1, 2), (7, 8)), ((3,), (9,)), ((3,), (7,))]


def test_on_the_penn_sample(learned, penn):
    recall, ambiguity = recall_and_ambiguity(learned, penn.dev)
    assert recall > 0.985
    assert ambiguity < 1.3
    text = learned.grammar.text
    for part in (
        "SELECT ",
        "REMOVE ",
        "LIST Tags_",
        "LIST Words_",
        "BARRIER",
        'DELIMITERS = "<.>"',
    ):
        assert part in text
    sections = [Grammar(text.partition("SECTION")[0] + own) for own in text.split("SECTION")[1:]]
    rates = [
        sum(errors for _, errors in own) / sum(support for support, _ in own)
        for own in (counts(Grammar(re.sub(r"(?m)^ +#.*", "", g.text))) for g in sections)
    ]
    assert rates[0] < 0.002 < 0.005 < max(rates) < 0.05


def test_caution_trades_ambiguity_for_recall(learned, penn):
    usual = recall_and_ambiguity(learned, penn.dev)
    bold = recall_and_ambiguity(ConstraintTagger.train(penn.train, 3), penn.dev)
    assert bold[0] < usual[0]
    assert bold[1] < usual[1] - 0.05


def test_the_text_can_be_edited_and_read_again(learned, penn):
    sentences = list(map(nltk.untag, penn.dev))
    for text in (learned.grammar.text, str(learned.grammar)):
        again = ConstraintTagger(learned.lexicon, text)
        assert counts(again.grammar) == counts(learned.grammar)
        assert again.tag_sents(sentences) == learned.tag_sents(sentences)


def assert_same_as_vislcg3(tagger, sentences, folder):
    words = [word for sentence in sentences for word, _ in sentence]
    stream = stream_of(Cohort(word, tagger.lexicon.lookup(word)) for word in words)
    ours = our_lines(tagger.grammar.text, stream)
    assert ours == vislcg3_lines(tagger.grammar.text, stream, folder)
    assert len(ours) < stream.count(b"\n")


def test_vislcg3_gives_the_same_output(learned, penn, vislcg3, tmp_path):
    assert_same_as_vislcg3(learned, penn.dev, tmp_path)


ODD = [
    *'"\\;#()*^$@<',
    "''",
    "$$a",
    "&&a",
    "OR",
    "+",
    "<a>",
    '"a"',
    ">>>",
    "<P:3>",
    "VAR:x",
    "/a/r",
    "T:a",
    "a b",
    "é",
]


@pytest.mark.parametrize("is_tag", [False, True])
def test_odd_words_and_tags_stay_text(is_tag, vislcg3, tmp_path):
    heads = [(f"w{i}", odd) if is_tag else (odd, "X") for i, odd in enumerate(ODD)]
    text = 12 * [[head, ("show", "NV"[i % 2]), (".", ".")] for i, head in enumerate(heads)]
    tagger = ConstraintTagger.train(text, caution=1)
    assert [tagger.tag(nltk.untag(sentence))[0] for sentence in text] == 12 * heads
    named = [s for s in text if s[0][0] not in ("<a>", "<P:3>")]  # as lemmas, these are wordforms
    assert tagger.accuracy(named) == 1
    fit_for_a_stream = [s for s in named if '"' not in s[0][1] and s[0][0] != "\\"]
    assert_same_as_vislcg3(tagger, fit_for_a_stream, tmp_path)


@pytest.mark.parametrize("end", ["", "END\nnot CG-3", "AFTER-SECTIONS\nSELECT (V) ;", "# open"])
def test_a_grammar_is_extended_with_what_it_leaves(end):
    given = f"LIST Tags_D = D ;\nSECTION\nREMOVE:mine (V) IF (-1 Tags_D) ;  # why\n{end}"
    tagger = ConstraintTagger.train(SHOWS, grammar=given)
    first, second, *rest = tagger.grammar.rules
    assert (first.name, first.comment) == ("mine", "# why")
    assert (second.comment, len(rest)) == ("# support 25, errors 0", "AFTER" in end)
    assert tags(tagger, "we show the show") == list("PVDN")


def test_a_given_grammar_may_name_words_and_add_tags():
    given = 'MAP (@obj) (N) IF (-1 ("the")) ;\nSECTION\nSELECT (@obj) ;'
    tagger = ConstraintTagger.train(SHOWS, grammar=given)
    assert len(tagger.grammar.rules) == 3
    assert tags(tagger, "we show the show") == ["P", "V", "D", "N @obj"]


def test_tags_that_start_with_the_mapping_prefix_are_tags_like_others(penn, vislcg3, tmp_path):
    plain, marked = ([[(w, sign + t) for w, t in s] for s in penn.train[:400]] for sign in "x@")
    one, other = (ConstraintTagger.train(text[:300]) for text in (plain, marked))
    assert recall_and_ambiguity(one, plain[300:]) == recall_and_ambiguity(other, marked[300:])
    assert_same_as_vislcg3(other, marked[300:], tmp_path)


def test_with_no_caution_hardly_any_ambiguity_is_left(penn):
    assert recall_and_ambiguity(ConstraintTagger.train(penn.train[:500], 0), penn.dev)[1] < 1.1


def test_a_rare_word_may_get_a_tag_that_it_never_had():
    text = [*tagged(*(f"{s}ing/V" for s in "abcdef"), "ring/N"), *20 * tagged("king/N")]
    lexicon = GradedLexicon.train(text)
    marks = {word: [" ".join(r.tags) for r in lexicon.lookup(word)] for word in ("ring", "king")}
    assert marks == {"ring": ["N <P:75>", "V <P:10>"], "king": ["N <P:97>"]}
    assert lexicon.lookup("Zing")[0].tags[0] == "V"
    assert GradedLexicon.train(text, unknown=[]).lookup("zing") == ()


@pytest.mark.parametrize("model", [HMMTagger, WeightedConstraintTagger])
def test_a_resolver_chooses_only_among_the_survivors(model, learned, penn, tmp_path):
    resolver = model.train(penn.train)
    tagger = ConstraintTagger(learned.lexicon, learned.grammar, resolver)
    sentences = list(map(nltk.untag, penn.dev))
    found = tagger.tag_sents(sentences)
    for words, pairs in zip(sentences[:100], found, strict=False):
        assert tagger.candidates(words) == learned.candidates(words)
        assert all(
            tag in own for (_, tag), own in zip(pairs, tagger.candidates(words), strict=True)
        )
    assert found != resolver.tag_sents(sentences)
    assert tagger.accuracy(penn.dev) > learned.accuracy(penn.dev) + 0.005
    tagger.save(tmp_path / "m")
    for again in (nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(tagger))):
        assert again.tag_sents(sentences) == found


def test_a_resolver_obeys_the_grammar_and_a_backoff_gets_the_unknown_words():
    lexicon, resolver = Lexicon.train(SHOWS, unknown=[]), HMMTagger.train(SHOWS)
    parts = lexicon, "REMOVE (N) IF (1 (P)) ;", resolver
    assert tags(ConstraintTagger(*parts), "the show we show the blick") == list("DVPVDN")
    with_backoff = ConstraintTagger(*parts, backoff=nltk.DefaultTagger("V"))
    assert tags(with_backoff, "the show the blick") == list("DNDV")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"caution": -1}, "caution"),
        ({"caution": "high"}, "caution"),
        ({"grammar": 3}, "Grammar or its text"),
        ({"grammar": "REMCOHORT (N) ;"}, "cannot add or remove words"),
        ({"resolver": HMMTagger}, "must be a trained HMMTagger"),
        ({"resolver": nltk.DefaultTagger("N")}, "can be the backoff"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(NltkExtError, match=message):
        ConstraintTagger.train(SHOWS, **options)


def test_a_resolver_with_another_tagset_is_refused():
    with pytest.raises(NltkExtError, match="none of the lexicon's tags"):
        ConstraintTagger.train(SHOWS, resolver=HMMTagger.train(tagged("the/DET")))
