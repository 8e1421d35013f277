"""`sent_tokenize`, `word_tokenize` and their spans."""

import inspect
import io
import lzma
import random
import textwrap
from itertools import pairwise

import nltk
import pytest

import nltk_ext
from nltk_ext import InvalidTypeError, sent_spans, sent_tokenize, word_spans, word_tokenize
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.core.model_file.migrations import migrate
from nltk_ext.core.preparation import Preparation
from nltk_ext.corpus import read_sents
from nltk_ext.lm import MLE, load_arpa
from tests.helpers.commands import run

SENTENCES = [  # "|" marks the end of each sentence
    "He said, “Mr. Li is here.”| Nobody moved.",
    "‘Dr. No’ is a film.| (Mrs. Ames saw it.)| We didn't.",
    "See p. 12 and pp. 30-31.| Fig. 2 shows No. 5.| I said no.| Ann agreed.",
    "Add 2 tbsp. Dijon mustard and 1 tsp. salt.| Bake for 20 min.| Cool it.",
    "Use a pan 9 in. wide.| Put it in.| Ann will watch.",
    "J.K. Rowling met J. R. R. Tolkien and John F. Kennedy.| So did I.| Ann did not.",
    "She moved to the U.S.| Then the U.S. Senate met at 5 p.m. on Jan. 3.",
    "He works for Acme Inc. in St. Louis.| We sell pens, ink, etc.| Prices are low.",
    "It was Smith vs. Jones, e.g. The Case, in Lee et al. (2019).| It cost $3.50.| Fine.",
    '"Why?" she asked.| "Go!"| He went.',
    "Wait... what?| I mean… it works…| The end.",
    "Great! :)| See you. 😍| It rained.[1]| It stopped.",
    "i went home.| it was late.| ok?| yes",
    "She joined Yahoo! in May.| Really?!| Yes.",
    "1. Boil the water.| 2. Add the rice.",
    "Go to www.example.org.| It has version 3.1.| Try it.",
    '"Yes!" Tom said.| Take vitamin C.| Doctors agree with Art. IV.| It is: 42.| Good.',
    "We visited\nParis in May.",
    "She has MS.| It is mild.",
    "他来了。|她走了。",
    "The committee met on Monday with\nSenator Smith.| It went well.",
    "She said that she would soon visit\nParis in the spring.",
    "Yesterday we went to see Mr.\nSmith at home.",
    "This sentence is\nwrapped.|\nThis one is not.",
    "the quick brown fox\r\njumps over the dog.",
    "A Short Title|\nAnn wrote the text.|\n\nno mark|\n\nAnother paragraph.",
    "You will need these:|\n- two eggs|\n- some flour.",
    "# Getting started with the tool|\nInstall it first.",
    "cheap flights to rome|\nweather in paris|\nhow to boil an egg",
]


@pytest.mark.parametrize("marked", SENTENCES)
def test_sentences(marked):
    assert sent_tokenize(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I love it😍 so bad…really", "I love it 😍 so bad … really"),
        ("👍🏽👩‍👩‍👧🇫🇷❤️ok 1️⃣", "👍🏽 👩‍👩‍👧 🇫🇷 ❤️ ok 1️⃣"),
        ('(@ann_b\'s #python, not #1) "@bo"', "( @ann_b 's #python , not # 1 ) `` @bo ''"),
        (
            "Mail a.b@c.org, or see http://x.org/a?b=1#c.",
            "Mail a.b@c.org , or see http://x.org/a?b=1#c .",
        ),
        ("(https://x.org/A_(b)) www.x.org/…", "( https://x.org/A_(b) ) www.x.org/ …"),
        ("AT&T uses C# and C++ for £5 or $6.", "AT&T uses C# and C++ for £ 5 or $ 6 ."),
        ("nice:) <3 :-/ at 5:30 '90s", "nice :) <3 :-/ at 5:30 '90s"),
        ("I don’t know Ann’s “Mr. X”.", "I do n’t know Ann ’s “ Mr. X ” ."),
        ('"Go." she said. Done.😍 Yes. :)', "`` Go . '' she said . Done . 😍 Yes . :)"),
        ("We cannot—won't—pay 1,000.50.", "We can not — wo n't — pay 1,000.50 ."),
        (" \n", ""),
    ],
)
def test_words(text, tokens):
    assert word_tokenize(text) == tokens.split()


def test_the_signatures_are_nltks():
    for name in ("sent_tokenize", "word_tokenize"):
        ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (nltk_ext, nltk))
        assert [(p.name, p.default) for p in ours.values()] == [
            (p.name, p.default) for p in theirs.values()
        ]
    text = "Buy two of them.\nThanks."
    assert word_tokenize(text, preserve_line=True) == nltk.word_tokenize(text, preserve_line=True)


def test_bad_arguments():
    for function in (sent_tokenize, word_tokenize, sent_spans, word_spans):
        with pytest.raises(InvalidTypeError, match="text must be a string"):
            function(float("nan"))
        with pytest.raises(LookupError, match="punkt"):
            function("nuqneH.", "klingon")


def test_spans_cover_all_but_the_spaces_of_any_text():
    generator = random.Random(0)
    parts = [
        *"x Mr The cannot n't 's don’t e\u0301 é 한 @a #b http://a.b :) '' `` 3 -- ...".split()
    ]
    parts += [*"😍\u200d\ufe0f…“”’\"'().,?!£。[]*&\ud800\0", *"   \n\r\xa0\u2028\x1c"]
    for _ in range(3000):
        text = "".join(generator.choices(parts, k=generator.randrange(12)))
        for spans in (sent_spans(text), word_spans(text)):
            assert all(one[1] <= other[0] for one, other in pairwise(spans))
            pieces = [text[start:end] for start, end in spans]
            assert all(piece and piece == piece.strip() for piece in pieces)
            assert "".join("".join(pieces).split()) == "".join(text.split())
        for token, piece in zip(word_tokenize(text), pieces, strict=True):
            assert token == piece or (token in ("``", "''") and piece in ('"', "''")), text


@pytest.mark.parametrize("unit", [".", ". ", "a.", "a@", "http://(", "😍", ". )", "a,\n", ".[1"])
def test_a_long_run_is_no_trap(unit):
    text = unit * 10_000
    assert "".join(word_tokenize(text)) == "".join(text.split())


def test_wrapping_real_text_seldom_changes_its_sentences(shared):
    with lzma.open(shared / "english/text/countries.txt.xz", "rt", encoding="utf-8") as file:
        paragraphs = [" ".join(line.split()) for line in file][:150]
    wrap = textwrap.TextWrapper(72, break_long_words=False, break_on_hyphens=False).fill
    plain = {sentence for text in paragraphs for sentence in sent_tokenize(text)}
    wrapped = {s.replace("\n", " ") for text in paragraphs for s in sent_tokenize(wrap(text))}
    assert len(plain & wrapped) > 0.99 * len(plain) > 500


def test_the_readers_and_the_shell_split_alike():
    text = "\n\n".join(SENTENCES).replace("|", "") + "\n\n@ann loves it😍 #python"
    expected = [word_tokenize(sentence, preserve_line=True) for sentence in sent_tokenize(text)]
    assert list(read_sents(io.StringIO(text))) == expected
    lines = run("tag", text.replace('"', "")).splitlines()
    tagged = [pair.rpartition("/")[0] for line in lines for pair in line.split()]
    assert tagged == word_tokenize(text.replace('"', ""))


def test_an_older_model_keeps_its_own_rules(tmp_path):
    text = "One tbsp. Two, @ann."
    old, new = [["One", "tbsp", "."], ["Two", ",", "@", "ann", "."]], [word_tokenize(text)]
    model = MLE.train(read_sents(io.StringIO(text)), 1)
    model.save_arpa(path := tmp_path / "lm.arpa")
    assert list(read_sents(io.StringIO(text), model=load_arpa(path))) == new
    path.write_text(path.read_text().replace(" rules-2", ""))
    assert list(read_sents(io.StringIO(text), model=load_arpa(path))) == old
    for version, saved, expected in [
        (1, ("sentences", False), old),
        (2, ("sentences", False, True, True, None, False), old),
        (2, tuple(Preparation("sentences")), new),
    ]:
        migrate(version, "MLE", state := {"preparation": saved})
        model.preparation = Preparation(*state["preparation"])
        assert list(read_sents(io.StringIO(text), model=model)) == expected


def test_a_classifier_can_be_saved_with_it(tmp_path):
    model = MultinomialNBClassifier.train([("@a", "x"), ("a", "y")], tokenizer=word_tokenize)
    model.save(tmp_path / "m")
    assert nltk_ext.load(tmp_path / "m").classify_many(["@a", "a"]) == ["x", "y"]
