"""Labelled texts from tables, JSON and folders, as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random

import pytest

from nltk_ext import CorpusError, DataFileError, DataFileWarning, NltkExtError
from nltk_ext.corpus import read_labeled, read_sents, read_texts

pytestmark = pytest.mark.filterwarnings("error::nltk_ext.DataFileWarning")

PAIRS = [("Great, fun", "pos"), ('A "café" film', "nég")]
CLEAN = 'text,label\n"Great, fun",pos\n"A ""café"" film",nég\n'
OBJECTS = [{"text": text, "label": label} for text, label in PAIRS]
JSONL = "".join(f"{json.dumps(item)}\n" for item in OBJECTS)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(content, name="a.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


SAME = {
    "clean.csv": CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "mark.csv": "\ufeff" + CLEAN.replace("text", '"text"'),
    "no end.CSV": CLEAN.rstrip(),
    "apart accents.csv": CLEAN.replace("é", "e\u0301"),
    "semicolons.csv": 'Text;LABEL\nGreat, fun;pos\nA "café" film;nég\n',
    "bars.txt": 'text|label\nGreat, fun|pos\nA "café" film|nég\n',
    "tabs.csv": 'label\ttext\npos\tGreat, fun\nnég\tA "café" film\n',
    "quoted.tsv": 'text\tlabel\nGreat, fun\tpos\n"A ""café"" film"\tnég\n',
    "spaces.csv": ' text , "label" \n "Great, fun" , "pos" \n"A ""café"" film"  ,nég\xa0\n',
    "empty rows.csv": "\n" + CLEAN.replace("pos\n", "pos\n\n,\n  \n") + ",,\n",
    "title.csv": 'sep=,\nReviews "2024,\n\n' + CLEAN,
    "more columns.csv": ',text,,label,note\n0,"Great, fun",,pos,x,\n1,A "café" film,,nég,\n',
    "a.csv.gz": gzip.compress(CLEAN.encode()),
    "unpacked by a browser.csv.gz": CLEAN,
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "a.jsonl": JSONL,
    "keys.ndjson": "\ufeff\n" + JSONL.replace('"text"', '"Text "').replace("\n", ",\r\n\n"),
    "list.json": json.dumps(OBJECTS, indent=2),
    "json with no ending": JSONL,
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_as_a_clean_one(file, name):
    assert list(read_labeled(file(SAME[name], name))) == PAIRS


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_the_csv_module_writes_comes_back(separator):
    generator = random.Random(0)
    letters = ['"', '"', " ", "a", "\n", ",", ";"]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        rows = [("".join(generator.choices(letters, k=i % 9)), f"c{i % 3}") for i in range(2000)]
        for step in (1, -1):
            text = io.StringIO()
            writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
            writer.writerows(row[::step] for row in [("text", "label"), *rows])
            read = read_labeled(io.StringIO(text.getvalue()))
            assert list(read) == [(text.strip(), label) for text, label in rows]


def test_quotes_that_are_text_swallow_no_row(file):
    texts = ['"Jaws" is great', '" he said', "plain", 'six feet 2"', '"never closed']
    for step in (1, -1):
        rows = [("text", "label"), *((text, "x") for text in texts)]
        content = "".join("\t".join(row[::step]) + "\n" for row in rows)
        assert list(read_texts(file(content, "a.tsv"))) == texts
    assert list(read_texts(file('text,label\n"Jaws" is great,pos\n'))) == texts[:1]


def test_a_very_long_cell(file):
    text = 'a "b", c\n' * 50_000 + "d"
    content = 'text,label\n"{}",pos\n'.format(text.replace('"', '""'))
    assert list(read_labeled(file(content))) == [(text, "pos")]


def test_columns_by_name_and_without_a_header(file):
    named = file("Review Text,star_rating\nFine,4\n")
    pairs = read_labeled(named, text_column="review_text", label_column="Star Rating")
    assert list(pairs) == [("Fine", "4")]
    for content in ("ham\tOk, see you\n", "ham;Ok, see you\nham;Bye", 'ham,"Ok, see you"\n'):
        pairs = read_labeled(file(content, "sms"), columns=["label", "text"])
        assert next(pairs) == ("Ok, see you", "ham")
    for content, message in (("ham;Ok, see you", "could be any of"), ("ham", "no separator")):
        with pytest.raises(DataFileError, match=message):
            next(read_labeled(file(content), columns=["label", "text"]))


def test_one_column_has_no_separator(file):
    name = file('Text\nOne, two; three\n\n"Four, ""five"""\n""\n')
    assert list(read_texts(name)) == ["One, two; three", "", 'Four, "five"', ""]


def test_json_values_read_as_cells_do(file):
    content = '{"text": null, "label": 1}\n{"text": 7, "label": true}\n{"text": NaN, "label": 2.5}'
    assert list(read_labeled(file(content, "a.jsonl"))) == [("", "1"), ("7", "true"), ("", "2.5")]


MANY = "text,label\n" + "fine,pos\n" * 5000
REFUSED = [
    ("a.csv", "", "a.csv: it is empty"),
    ("a.csv", "text,body,label\n,fine,pos\n", "every text is empty"),
    ("a.csv", "text,label\n", "a.csv: it has no rows"),
    (
        "a.csv",
        "Title\nid;text;class\n1;a;b\n",
        "line 2: no column is named 'label'; there are 'id'",
    ),
    ("a.csv", "text,label,Label\na,b,c\n", "2 of the columns .* are named 'label'"),
    ("a.csv", "text,label\n\na, b,pos\n", "line 3: the row has 3 cells .* with ','"),
    ("a.csv", "text,label\na\nb,pos\n", "line 2: the row has 1 cell .* a line break"),
    ("a.csv", 'text,label\n"a\nb",pos\nc,\n', "line 4: the label is empty"),
    ("a.csv", 'text,label\n"a,pos\nb,neg\n', "line 2: a double quote is never closed"),
    ("a.csv", 'label,text\npos,"cut sho', "line 2: a double quote is never closed"),
    ("a.csv", 'text,label\n"a,pos\nb,neg\n"c" d,pos\n', "line 2: .* closed on line 4 before"),
    ("a.csv", 'text,label\n"a "b" c","pos"\n', "line 2: a double quote is closed before"),
    ("a.csv", MANY.encode() + b"caf\xe9,pos\n", r"line 5002: it is not utf-8 .*0xe9.*--encoding"),
    ("a.csv", CLEAN.encode("utf-16"), "line 1: it is not utf-8 text"),
    ("a.csv", MANY.encode("utf-16-le"), "line 1: it has a NUL character"),
    ("a.csv.gz", gzip.compress(MANY.encode())[:-20], "it cannot be unpacked"),
    ("a.xlsx", b"PK", "save it as CSV"),
    ("a.conllu", "", "has no labels"),
    ("a.jsonl", JSONL + '{"text": "a", ', "line 3: it is not JSON"),
    ("a.jsonl", JSONL + '{"text": "a"}', "line 3: none of the keys 'text' can be 'label'"),
    ("a.jsonl", JSONL + '{"text": "a", "label": null}', "line 3: the label is empty"),
    ("a.jsonl", JSONL + '{"text": "a", "label": [["b"]]}', "line 3: 'label' must be a string"),
    ("a.jsonl", JSONL + "7", "line 3: expected a JSON object"),
    ("a.json", '\n[{"text": "a",\n"label": "b"},\n{"text": "c"}]', "line 4: none of the keys"),
    ("a.json", "[" * 100_000, "nested too deeply"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_what_is_ambiguous_is_refused_with_its_line(file, name, content, message):
    with pytest.raises(DataFileError, match=message) as caught:
        list(read_labeled(file(content, name)))
    assert str(caught.value).startswith(name)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message", "count"),
    [
        ("Reviews, 2024\n" + CLEAN, "line 1: this is above the header", 2),
        (CLEAN + "\ufeff" + CLEAN, "line 4: the header comes again", 4),
        (CLEAN + "x,Pos\n", "line 4: 'Pos' and 'pos' are read as two labels", 3),
        ("label,text,date\npos,undated\npos,too\n", "line 2: the row has 2 cells", 2),
        ("text,label\na,1\nb,1.0\n", "line 3: '1.0' and '1' are read as one", 2),
    ],
)
def test_no_row_is_dropped_or_split_off_in_silence(file, content, message, count):
    with pytest.warns(DataFileWarning, match=message):
        assert len(list(read_labeled(file(content)))) == count


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_stated_encoding(file, encoding):
    assert list(read_labeled(file(CLEAN.encode(encoding)), encoding=encoding)) == PAIRS


def test_an_open_file_is_read_and_left_open():
    for stream in (io.BytesIO(CLEAN.encode()), io.StringIO(CLEAN)):
        assert list(read_labeled(stream)) == PAIRS
        assert not stream.closed


def test_a_folder_for_each_label(file):
    file("Two\r\nlines\r\n", "data/pos/b.txt")
    file(gzip.compress(b"Packed"), "data/pos/deeper/c.txt.gz")
    file("\ufeffDull", "data/ne\u0301g/a.txt")
    for litter in (".DS_Store", "pos/.DS_Store", "pos/Thumbs.db", "__MACOSX/pos/b.txt"):
        file(b"\xff\0", f"data/{litter}")
    pairs = [("Dull", "nég"), ("Two\nlines", "pos"), ("Packed", "pos")]
    assert list(read_labeled("data")) == pairs
    assert list(read_texts("data")) == [text for text, _ in pairs]
    assert list(read_sents("data/pos")) == [["Two"], ["lines"], ["Packed"]]
    file("About", "data/README")
    with pytest.warns(DataFileWarning, match="README"):
        assert list(read_labeled("data")) == pairs
    file(b"ok\n\xff", "data/pos/z.txt")
    with pytest.raises(DataFileError, match=r"z\.txt, line 2"):
        list(read_texts("data"))
    with pytest.raises(DataFileError, match="a folder for each label"):
        list(read_labeled("data/pos/deeper"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "not the name of an encoding"),
        ({"encoding": "hex"}, "not the name of an encoding"),
        ({"format": "xml"}, "format must be one of"),
        ({"text_column": 0}, "must be a string"),
        ({"text_column": "Label"}, "both the text and the label"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(file, options, message):
    with pytest.raises(NltkExtError, match=message):
        read_labeled(file(CLEAN), **options)


def test_a_source_that_is_none():
    for name in ("absent.csv", "", "reader", "x" * 5000):
        with pytest.raises(CorpusError, match="no file, folder or NLTK corpus"):
            read_labeled(name)
    with pytest.raises(TypeError, match="a path, an open file"):
        read_labeled(PAIRS)


def labeled(tmp_path, content):
    (tmp_path / "t.csv").write_text(content, encoding="utf-8")
    return list(read_labeled(tmp_path / "t.csv"))


@pytest.mark.parametrize(
    "content",
    [
        'id,"How was\nit?",text,label\n1,2,a,pos\n3,4,b,neg\n',
        'text;label;"Your\n\nname"\na;pos;x\nb;neg;y\n',
        'Reviews of 5" disks\ntext,label\n"a",pos\nb,neg\n',
        'Of 5" disks\nand 3" ones\ntext,label\na,pos\nb,neg\n',
        "| text | label |\n|:---|---:|\n| a | pos |\n| b | neg |\n",
        "text,label,,\na,pos,,\nb,neg\n",
    ],
)
def test_wrapped_names_rules_and_unused_columns_change_nothing(tmp_path, content):
    assert labeled(tmp_path, content) == [("a", "pos"), ("b", "neg")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label,\na,pos,\nDull, no fun,neg\n", "line 3: a cell is beyond the last named"),
        ("label;text;;\npos;a;;\nneg;Dull; no fun;\n", "line 3: a cell is beyond the last named"),
        ("text,label\na,pos\nLabel,Text\nneg,b\n", "line 3: .* in another order"),
        ("sorted first,pos\n" + CLEAN, "line 1: this row is above the header"),
        ('text,label\na,pos\n"Great,pos\nbad,neg\nhe is 6",pos\nb,neg\n', "line 3: .* to line 5"),
        ('label,text\nneg,a\npos,"Great\nneg,so bad"\n', "line 3: .* --trust-quotes"),
    ],
)
def test_cells_that_are_in_the_wrong_column_are_refused(tmp_path, content, message):
    with pytest.raises(DataFileError, match=message):
        labeled(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,pos\nText,LABEL\nb,neg\n", "line 3: the header comes again"),
        ("text,label\na,pos\nb,pos\u200b\n", "line 3: .* one label"),
    ],
)
def test_rows_that_may_not_be_what_was_meant_get_a_warning(tmp_path, content, message):
    with pytest.warns(DataFileWarning, match=message):
        assert len(labeled(tmp_path, content)) == 2


def test_a_row_that_a_line_break_has_cut_in_two_is_refused(tmp_path):
    with pytest.warns(DataFileWarning), pytest.raises(DataFileError, match="line 3: the row has 2"):
        labeled(tmp_path, "label,text,date\npos,broken\nline,May\n")
