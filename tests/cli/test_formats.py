"""No guess at a format drops or changes text, and tagged text is read in each of its formats."""

import io
import json
import lzma
import random
import re
import textwrap
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext import DataFileError, DataFileWarning
from nltk_ext.corpus import read_sents, read_tagged_sents, read_texts
from nltk_ext.lexicon import Lexicon
from tests.helpers.commands import invoke, run
from tests.helpers.conllu import rows

OWLS = [[("Owls", "NNS"), ("hunt", "VBP"), (".", ".")], [("We", "PRP"), ("sleep", "VBP")]]


def words(output):
    return [[token.rpartition("/")[0] for token in line.split()] for line in output.splitlines()]


def written(content, name="in.txt"):
    Path(name).write_bytes(content.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        "TCP/IP I/O\n",
        "he/she and/or they/them\n",
        "The/DT\ndog/NN\n",
        "Title\nWe/PRP fish/VBP\n",
        "We_PRP fish_VBP\n",
        "id,text\n1,dull film\n2,great fun\n",
        "id, text\n1, dull film\n",
        "id;review\n1;dull film\n",
        'id,review\n1,"dull\nfilm"\n',
        "text\ngreat fun\n",
        "Reviews\ntext,label\ndull,neg\n",
        "text, label, and all the other words of a sentence\n",
        "Exported 2024\nid,text\n1,great fun\n",
        "id, review, stars\n1, great fun, 5\n2, dull, 1\n",
        "Text, label, and title\nThese three fields are needed.\n",
        "1 Owls NNS\n2 hunt VBP\n3 mice NNS\n",
        "the at\ndog nn\nran vbd\n. .\n" * 3,
        "ham\tsee you\nspam\twin now\n",
        "1,dull film\n2,great fun\n",
        "Owls\tNNS\nhunt\tVBP\n",
        "EU NNP B-NP\nrejects VBZ B-VP\ncall NN B-NP\n",
        '{"review": "dull"}\n{"review": "fun"}\n',
        "^We/we<prn>$ ^fish/fish<n>/fish<vblex>$\n",
    ],
)
def test_what_only_looks_like_a_format_stops_and_names_the_option(text):
    for line in ("tag -m t", "classify -m c", "score -m l", "train lm -o m"):
        done = invoke(line, text)
        assert (done.exit_code, done.stdout, "--format text" in done.stderr) == (1, "", True)
    with pytest.raises(DataFileError, match="--format"):
        list(read_texts(io.StringIO(text)))
    assert list(read_texts(io.StringIO(text), format="text")) == text.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "TCP/IP\n",
        "12/03/2024 1/2\n3/4 5/6\n",
        "and/or\nhe/she\ntext/html\n",
        "http://a.org/b http://c.org/d\n",
        "We use TCP/IP for I/O\nand/or not\n",
        "snake_case names_here\n",
        "Yes, please\nNo, thanks\n",
        "It cost 1,000 dollars\nabout 2,500 came\n",
        "Text, then more\nand no comma\n",
        "# great\n#dull film\n",
        "love the BBC\nhate the NHS\nwatch the NBA\n",
        "great fun;)\ndull film;(\n",
        "My notes\nText, label, and title\nmore\n",
        "HELLO THERE\nGOOD DAY\nSEE YOU\n",
        "[laughs] that is fun\n{not json}\n",
        '"<b>" is a tag\nand so on\nand on\n',
    ],
)
def test_all_else_is_plain_text_and_whole(text):
    assert list(read_texts(io.StringIO(text))) == text.splitlines()
    assert run("classify -m c", text).count("\n") == text.count("\n")
    assert "".join(map("".join, words(run("tag -m t", text)))) == "".join(text.split())


def test_word_tag_text_is_judged_by_all_its_lines():
    both = "Hello/UH\nWe/PRP fish/VBP ./.\n"
    assert words(run(f"tag -m t {written(both)}")) == [["Hello"], ["We", "fish", "."]]
    assert words(run(f"tag -m t {written(both[9:])}")) == [["We", "fish", "."]]
    run(f"train lm {written(both)} -o m")
    assert "We" in nltk_ext.load("m").vocab


PLUS = (
    "# global.columns = ID LEMMA FORM UPOS\n# sent_id = 1\n1\towl\tOwls\tNNS\n2\thunt\thunt\tVBP\n"
    "3\t.\t.\t.\n\n1\twe\tWe\tPRP\n2\tsleep\tsleep\tVBP\n"
)
COLUMNS = "Owls\tNNS\nhunt\tVBP\n.\t.\n\nWe\tPRP\nsleep\tVBP\n"
CONLL_2003 = (
    "-DOCSTART- -X- -X- O\n\nOwls NNS B-NP B-MISC\nhunt VBP B-VP O\n. . O O\n\n"
    "We PRP B-NP O\nsleep VBP B-VP O\n"
)
UNMISTAKABLE = {
    "a.conllup": PLUS,
    "a.conll": CONLL_2003,
    "plus.txt": PLUS,
    "comment.txt": rows("#Owls hunt", "1 Owls _ NNS", "2 hunt _ VBP", "3 . _ .", "")
    + rows("1 We _ PRP", "2 sleep _ VBP"),
    "stream.txt": "".join(
        "".join(f'"<{word}>"\n\t"x" {tag}\n' for word, tag in sent) + "\n" for sent in OWLS
    ),
    "underscores.txt": "Owls_NNS hunt_VBP ._.\nWe_PRP sleep_VBP\n",
    "a.jsonl": "".join(
        json.dumps({"tokens": [w for w, _ in s], "tags": [t for _, t in s]}) + "\n" for s in OWLS
    ),
}
TAGGED = {
    **UNMISTAKABLE,
    "a.tsv": COLUMNS,
    "a.txt": COLUMNS,
    "quoted.tsv": re.sub(r"[^\t\n]+", r'"\g<0>"', COLUMNS),
    "spaces.txt": COLUMNS.replace("\t", " "),
    "a.csv": COLUMNS.replace("\t", ",").replace("\n\n", "\n,\n"),
    "eng.train": CONLL_2003,
    "text.tsv": "text\ttag\n" + COLUMNS,
    "title.tsv": "My tagged words\nToken\tPOS\n" + COLUMNS,
    "header.tsv": "Token\tPOS\n" + COLUMNS,
    "comments.conll": "# sent_id = 1\n" + COLUMNS.replace("\n\n", "\n\n\n# text = We sleep\n"),
    "numbered.tsv": "1\tOwls\tNNS\n2\thunt\tVBP\n3\t.\t.\n\n1\tWe\tPRP\n2\tsleep\tVBP\n",
    "sentences.csv": "Sentence #,Word,POS,Tag\nS 1,Owls,NNS,O\n,hunt,VBP,O\n,.,.,O\n"
    "S 2,We,PRP,O\n,sleep,VBP,O\n",
}


@pytest.mark.parametrize("name", TAGGED)
def test_tagged_text_is_read_in_each_of_its_formats(name):
    assert list(read_tagged_sents(written(TAGGED[name], name))) == OWLS
    assert "2 sentences (5 words)" in run(f"train tagger {name} --method hmm -o m")


@pytest.mark.parametrize("name", UNMISTAKABLE)
def test_markup_is_never_tagged_as_prose(name):
    tagged = run(f"tag -m t {written(TAGGED[name], name)}")
    assert words(tagged) == [[word for word, _ in sent] for sent in OWLS]


def test_a_column_of_tags_can_be_chosen():
    assert next(read_tagged_sents(written(CONLL_2003), tag_column=4))[0] == ("Owls", "B-MISC")
    names = "word,pos,chunk,ner"
    assert next(read_tagged_sents("in.txt", columns=names, tag_column="chunk"))[1][1] == "B-VP"
    assert next(read_tagged_sents(written(PLUS), tag_column="lemma"))[0] == ("Owls", "owl")
    run(f"train tagger {written(CONLL_2003)} --tag-column 3 --method hmm -o m")
    assert run("tag -m m We hunt") == "We/B-NP hunt/B-VP\n"
    assert next(read_tagged_sents(written("# # B-NP\n5 CD I-NP\n"))) == [("#", "#"), ("5", "CD")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("owls\towl\tNNS\nhunted\thunt\tVBD\n", {}, "has lemmas; give --tag-column"),
        ("NNS\tOwls\nVBP\thunt\n", {}, "the tags seem to come first"),
        (CONLL_2003, {"tag_column": 5}, "it has 4 columns, and no column of tags 5"),
        (CONLL_2003, {"tagset": "xpos"}, "choose a column with --tag-column"),
        (COLUMNS * 5 + "alone\n", {}, "line 31: expected a word in one of 2 columns"),
        (PLUS, {"tagset": "xpos"}, "it has no column XPOS"),
        ("a cat ran\nthe dog sat\n", {}, "line 1: expected word/TAG"),
        ('{"words": ["a", "b"], "tags": ["X"]}\n', {}, "a tag for each of 2 words"),
    ],
)
def test_doubtful_tagged_text_is_refused(content, options, message):
    with pytest.raises(DataFileError, match=message):
        list(read_tagged_sents(written(content), **options))


def test_a_row_that_is_like_a_header_drops_nothing():
    (sent,) = read_tagged_sents(written("These NEU\nkind POS\nwords POS\nhelp POS\n"))
    assert len(sent) == 4
    table = written("id,text,words,label\n1,Fix the word tag,2,pos\n", "in.csv")
    run(f"tag -m t {table} -o out.csv")
    assert [word for word, _ in next(read_tagged_sents("out.csv"))] == "Fix the word tag".split()
    assert "it has no cohort" in invoke(f"tag -m t {written('Dogs bark.', 'a.cg')}").stderr


def test_an_ambiguous_cohort_has_no_tag():
    stream = '"<can>"\n\t"can" V\n\t"can" N\n;\t"can" X\n"<go>"\n\t"go" V <P:90>\n\t\t"sub" Y\n'
    with pytest.warns(DataFileWarning, match="several readings"):
        assert list(read_tagged_sents(written(stream))) == [[("can", None), ("go", "V")]]


def test_engtwols_tags_come_back_with_their_spaces_and_slashes():
    sentence = "The sheep that ran saw her .".split()
    expected = nltk_ext.pos_tag(sentence, "engtwol")
    assert any("/" in tag for _, tag in expected)
    run("tag --tagset engtwol -o out.txt", " ".join(sentence))
    assert list(read_tagged_sents("out.txt")) == [expected]


@pytest.mark.parametrize(
    ("line", "tags"),
    [
        ("yeet V SVO  # not an N", "V SVO"),
        ("yeet V SVO #not an N | nor this", "V SVO"),
        ("yeet V SVO\t# not an N", "V SVO"),
        ("yeet\tV SVO\t# not an N", "V SVO"),
        ("yeet,V SVO,# not an N", "V SVO"),
        ("yeet V SVO ## not an N", "V SVO"),
        ("yeet #", "#"),
        ("yeet\t# \t", "#"),
    ],
)
def test_a_comment_in_a_lexicon_is_no_tag(line, tags):
    (reading,) = Lexicon.fromfile(written(line)).lookup("yeet")
    assert " ".join(reading.tags) == tags


def test_an_endless_lexicon_is_refused_at_the_limit_of_a_line():
    assert "line 1: it has over 100,000 characters" in invoke("tag --lexicon /dev/zero a").stderr


@pytest.mark.parametrize("first", ["please", "Please"])
def test_lines_that_are_queries_stay_apart(first):
    text = f"{first} book me a flight to boston on monday\nshow flights\nlist fares\nbook it\n"
    assert len(run("tag -m t", text).splitlines()) == 4


def web_sentences(shared):
    with lzma.open(shared / "conllu/en_ewt-ud-dev.conllu.xz", "rt", encoding="utf-8") as file:
        return [line[9:].strip() for line in file if line.startswith("# text = ")]


def test_lower_case_lines_stay_apart_and_wrapped_prose_is_joined(shared):
    sentences = web_sentences(shared)
    lines = [*filter(None, (" ".join(re.findall(r"\w+", own.lower())) for own in sentences))]
    assert len(list(read_sents(io.StringIO("\n".join(lines))))) == len(lines)
    rng = random.Random(0)
    prose = [own for own in sentences if re.fullmatch(r"[A-Z][a-z ,]{60,}\.", own)]
    paragraphs = [" ".join(rng.sample(prose, 4)) for _ in range(100)]
    for case in (str, str.lower):
        expected = list(read_sents(io.StringIO(case("\n\n".join(paragraphs)))))
        for width in (50, 72, 100):
            text = "\n\n".join(textwrap.fill(case(own), width) for own in paragraphs)
            assert list(read_sents(io.StringIO(text))) == expected
