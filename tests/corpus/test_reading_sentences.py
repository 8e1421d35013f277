"""Sentences from raw text, word/TAG text, CoNLL-U and NLTK's corpora."""

import io
import lzma
import random
import re

import nltk
import pytest

from nltk_ext import CorpusError, DataFileError, InvalidValueError
from nltk_ext.core.preparation import Preparation
from nltk_ext.corpus import read_labeled, read_sents, read_tagged_sents, read_texts
from nltk_ext.corpus.readers.tokenizers import Tokenizer
from nltk_ext.corpus.tokenizing import first_release
from tests.helpers.conllu import CONLLU, rows


def sents(text, **options):
    return [" ".join(sent) for sent in read_sents(io.StringIO(text), **options)]


def tagged(text, **options):
    return list(read_tagged_sents(io.BytesIO(text.encode()), **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Li left. Why? He's ill!", ["Dr. Li left .", "Why ?", "He 's ill !"]),
        ('"Go." She went.', ["`` Go . ''", "She went ."]),
        ("The old man\nwalked to\nRome.\nHe sat.", ["The old man walked to Rome .", "He sat ."]),
        ("A Title\nThe text\n\nand more", ["A Title", "The text", "and more"]),
        ("the cat sat\nthe dog ran\n", ["the cat sat", "the dog ran"]),
        ("It isn’t “new”", ["It is n't “ new ”"]),
        ("See (http://x.org/a?b=1), a@b.org :-)", ["See ( http://x.org/a?b=1 ) , a@b.org :-)"]),
        ("\n \n", []),
    ],
)
def test_raw_text(text, expected):
    assert sents(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/B ./.\n", "a ."),
        ('{"id": 1, "Text": "a c"}\n', "a c"),
        ('Label;"text"\npos;a c\n', "a c"),
        ("#sent_id = 1\n" + rows("1 a", "2 c"), "a c"),
        *((line, line) for line in ("1/2 3/4", "and/or", "http://a/b http://c/d", "Text, then")),
        *((line, line) for line in ('{"a": 1}', "# a c", "#c")),
    ],
)
def test_a_format_is_known_by_its_start_only_where_that_is_plain(text, expected):
    assert sents(text, split="spaces") == [expected]
    assert sents(text, split="spaces", format="text")[0] == text.splitlines()[0]


def test_a_line_can_be_a_sentence():
    text = "One, two. Three\n\nfour <unk>\n"
    assert sents(text, split="lines") == ["One , two. Three", "four < unk >"]
    assert sents(text, split="spaces") == ["One, two. Three", "four <unk>"]
    assert list(read_texts(io.StringIO(text))) == ["One, two. Three", "", "four <unk>"]


def test_no_sentence_goes_on_in_the_next_row():
    assert sents("text,id\nOne. The\t,1\ntwo,2\n", format="csv") == ["One .", "The", "two"]


def test_a_long_run_of_punctuation_is_no_trap():
    for run in (".", "a@", "!(", "a. "):
        assert "".join(sents(run * 5000)).replace(" ", "") == (run * 5000).replace(" ", "")


def test_words_are_nltks_on_real_text(shared):
    with lzma.open(shared / "conllu/en_ewt-ud-dev.conllu.xz", "rt", encoding="utf-8") as file:
        lines = [line[9:] for line in file if line.startswith("# text = ")]
    mended = re.compile(r"http|www\.|[@’\xa0#&£♥^]|[:;=]-?[()DP/]|<3|\.[\"*)]")
    lines = [line for line in lines if not mended.search(line)]
    assert len(lines) > 1750
    theirs = nltk.NLTKWordTokenizer().tokenize_sents(lines)
    assert list(read_sents(io.StringIO("".join(lines)), split="lines")) == theirs


def test_words_are_nltks_on_random_text():
    generator = random.Random(0)
    parts = [*"ab a-b 's cannot 12 3,5 it's n't 'tis x -- ... é_é".split(), *"(\"',.?!:$ "]
    lines = ["".join(generator.choices(parts, k=4)) + " x ab." for _ in range(1500)]
    lines = [f"{generator.choice(lines)[:-1]} {line}" for line in lines]
    # Unlike NLTK, we split a full stop off at the end of a quotation inside a sentence,
    # and keep an emoticon whole.
    lines = [line for line in lines if not re.search(r"\.'*\"|:'?\(", line)]
    theirs = nltk.NLTKWordTokenizer().tokenize_sents(f"x {line}" for line in lines)
    assert sents("".join(f"x {line}\n" for line in lines), split="lines") == [
        *map(" ".join, theirs)
    ]


def test_the_first_releases_sentences_are_punkts_on_real_text(shared):
    with lzma.open(shared / "conllu/en_ewt-ud-dev.conllu.xz", "rt", encoding="utf-8") as file:
        text = " ".join(line[9:].strip() for line in file if line.startswith("# text = "))
    theirs = nltk.PunktSentenceTokenizer(first_release._parameters).tokenize(text)
    assert Tokenizer(Preparation("sentences", has_first_rules=True)).sentences(text) == theirs


def test_word_and_tag():
    text = "\ufeff\t1/2/cd  //SYM\r\n\r\nodd/_ \n"
    assert tagged(text) == [[("1/2", "cd"), ("/", "SYM")], [("odd", None)]]
    assert sents("a/B c/D\n", format="tagged") == ["a c"]


def test_any_white_space_around_a_field_is_ignored():
    assert tagged(rows("1 a a X").replace("\ta\ta\tX", "\t\xa0a\ta\tX\x0b")) == [[("a", "X")]]


def test_conllu_gives_its_syntactic_words():
    upos = [[("Do", "AUX"), ("n't", "PART"), ("go", "VERB")], [("#", "SYM")]]
    assert tagged(CONLLU) == tagged("\ufeff" + CONLLU.replace("\n", " \r\n") + "\n\n") == upos
    assert tagged(CONLLU, tagset="xpos")[0] == [("Do", "VB"), ("n't", "RB"), ("go", None)]
    assert sents(CONLLU) == ["Do n't go", "#"]


def test_a_real_treebank(shared):
    path = shared / "conllu/en_ewt-ud-dev.conllu.xz"
    text = lzma.decompress(path.read_bytes()).decode()
    read = list(read_tagged_sents(path, tagset="xpos"))
    assert len(read) == text.count("# sent_id") == 2001
    words = re.findall(r"^\d+\t([^\t]+)\t[^\t]+\t[^\t]+\t([^\t]+)", text, re.MULTILINE)
    assert [pair for sent in read for pair in sent] == words


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a/B\nc/D e\n", {}, "line 2: expected word/TAG, not 'e'"),
        ("a/\n", {}, "line 1: expected word/TAG"),
        ("\n", {}, "it has no sentences"),
        ("a/B\n", {"tagset": "universal"}, "one tagset"),
        ("a/B\n", {"format": "text"}, "has no tags"),
        (CONLLU + "2\tcut\n", {}, "line 9: a CoNLL-U row has 10 fields .* not 2"),
        (CONLLU.replace("\n\n", "\n"), {}, "line 7: expected word 4 .* one empty line"),
        (CONLLU.replace("\n3", "\n\n3"), {}, "line 7: expected word 1"),
        (rows("# c", "1 a a DET"), {"tagset": "xpos"}, "line 2: no word has a tag under XPOS"),
    ],
)
def test_bad_tagged_text_is_refused_with_its_line(text, options, message):
    with pytest.raises(DataFileError, match=message):
        tagged(text, **options)


@pytest.mark.usefixtures("corpora")
def test_corpora_by_name():
    brown = nltk.corpus.brown
    assert list(read_tagged_sents("brown:ca01")) == list(brown.tagged_sents("ca01"))
    assert list(read_tagged_sents("brown:humor,ca01", tagset="universal")) == list(
        brown.tagged_sents([*brown.fileids("humor"), "ca01"], tagset="universal")
    )
    assert list(read_sents("brown:ca01")) == list(brown.sents("ca01"))
    assert next(read_labeled("brown")) == (" ".join(brown.words("ca01")), "news")
    assert next(read_labeled("names:male")) == ("Aamir", "male")
    review = nltk.corpus.movie_reviews.raw("pos/cv000_29590.txt")
    assert next(read_labeled("movie_reviews:pos")) == (review, "pos")
    assert next(read_sents("movie_reviews"))[:4] == ["plot", ":", "two", "teen"]


def test_a_treebank_has_no_empty_elements(penn):
    assert list(read_tagged_sents("treebank:wsj_0001,wsj_0002,wsj_0003"))[:8] == penn.train[:8]


@pytest.mark.usefixtures("corpora")
def test_a_corpus_that_lacks_what_is_asked(monkeypatch):
    with pytest.raises(CorpusError, match="no category or file 'sport'; it has 'adventure'"):
        read_sents("brown:sport")
    with pytest.raises(InvalidValueError, match="names has no tagged sentences"):
        read_tagged_sents("names")
    with pytest.raises(InvalidValueError, match="xpos is for CoNLL-U"):
        read_tagged_sents("brown", tagset="xpos")
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.raises(CorpusError, match=r"not installed; run: nltk-ext data treebank$"):
        read_sents("treebank_chunk")


@pytest.mark.parametrize(
    ("content", "lengths"),
    [
        ("The/D\r\ndog/N\r\n./.\r\n\r\nA/D\r\ncat/N", [3, 2]),
        ("Yes/UH\nNo/UH\n\nA/D cat/N\n", [1, 1, 2]),
        ("Yes/UH\nNo/UH\n\n", [1, 1]),
    ],
)
def test_a_token_on_each_line_with_empty_lines_between_the_sentences(tmp_path, content, lengths):
    (tmp_path / "t.txt").write_bytes(content.encode())
    assert list(map(len, read_tagged_sents(tmp_path / "t.txt"))) == lengths
