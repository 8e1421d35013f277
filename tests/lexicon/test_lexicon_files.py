"""Lexicon.fromfile, on files as people and spreadsheets save them."""

import pytest

from nltk_ext import InvalidValueError
from nltk_ext.lexicon import Lexicon

EXPECTED = {"saw": ['"see" V PAST', '"saw" N SG'], "café": ['"café" N SG']}


def entries(text, tmp_path, encoding="utf-8", **options):
    path = tmp_path / "words.txt"
    path.write_bytes(text.encode(encoding))
    lexicon = Lexicon.fromfile(path, **options)
    return {word: list(map(str, lexicon.lookup(word))) for word in lexicon}


@pytest.mark.parametrize(
    "text",
    [
        'saw "see" V PAST\nsaw N SG\ncafé N SG',
        '# mine\n\n  saw  "see" V PAST | N SG  \ncafé N SG\n\n',
        '\ufeffsaw\t"see" V PAST\r\nsaw\tN\tSG\r\ncafé\tN SG\t\r\n',
        'saw "see" V PAST\nsaw N SG\ncafe\u0301 N SG',
        "saw “see” V PAST\rsaw N SG\rcafé N SG\r",
        'saw,"""see"" V PAST"\nsaw,N SG\ncafé,N SG\n,\n',
        'saw\t"""see"" V PAST"\nsaw\tN SG\ncafé\tN SG\n',
        '"saw"\t"""see"" V PAST"\n"saw"\t"N SG"\n"café"\t"N SG"\n',
        "My words,,,\ntags,lemma,word,note\nV PAST,see,saw,ok\nN SG,,saw,\nN SG,,café,French\n",
        "Word;Lemma;Tags\nsaw;see;V PAST\nsaw;;N SG\ncafé;café;N SG\n",
        "lemma\tpos\tfeatures\tform\nsee\tV\tPAST\tsaw\nsaw\tN\tSG\tsaw\ncafé\tN\tSG\tcafé\n",
    ],
)
def test_each_layout_gives_the_same_lexicon(text, tmp_path):
    assert entries(text, tmp_path) == EXPECTED


def test_punctuation_can_be_a_word(tmp_path):
    found = entries(', PUNCT\n; PUNCT\n#\tSYM\n" PUNCT\n1,000 NUM\n', tmp_path)
    assert list(found) == [",", ";", "#", '"', "1,000"]


def test_the_encoding_and_the_constructors_options_are_taken(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("café N", encoding="cp1252")
    lexicon = Lexicon.fromfile(path, encoding="cp1252", unknown=["X"])
    assert [lexicon.lookup(word)[0].tags for word in ("café", "tea")] == [("N",), ("X",)]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("dog N\ncat\n", "utf-8", "line 2: expected a word and then its tags: 'cat'"),
        ('dogs "dog"\n', "utf-8", "line 1: expected a word and then its tags"),
        ("word,lemma\ndogs,dog\n", "utf-8", "line 2: expected a word and then its tags"),
        ("# nothing\n", "utf-8", "has no entries"),
        ("café N", "cp1252", "is not utf-8 text"),
        ("dog N", "utf-16-le", "--encoding utf-16"),
        pytest.param("a N\nb" + " N" * 50_000, "utf-8", "line 2: it has over 100,000", id="long"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(text, encoding, message, tmp_path):
    with pytest.raises(InvalidValueError, match=message):
        entries(text, tmp_path, encoding)
