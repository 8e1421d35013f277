"""A row in is a row out, and what the commands write, the readers read back."""

import csv
import io
import json
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import nltk
import pytest

import nltk_ext
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.corpus import read_labeled, read_tagged_sents, read_texts
from tests.helpers.commands import invoke, run
from tests.helpers.conllu import rows


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def table(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t" if name.endswith("tsv") else ","))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'text\n"great fun\nbut dull"\ndull film\n', ["great fun\nbut dull", "dull film"]),
        ("a.tsv", 'id\ttext\n1\t"great\nbut\tdull"\n2\tdull\n', ["great\nbut\tdull", "dull"]),
        ("a.tsv", 'id\ttext\n1\t"a\n\tb\n\tc\n\td\n\te"\n', ["a\n\tb\n\tc\n\td\n\te"]),
        ("a.tsv", 'id\ttext\n1\t"he said\n2\tsix feet 2"\n', ['"he said', 'six feet 2"']),
        ("a.csv", "text\ngreat fun\n\ndull film\n\n", ["great fun", "", "dull film"]),
        ("a.csv", "id,text\n1,a\n,\n\n3,c\n", ["a", "", "c"]),
        ("a.csv", 'text,label\n"Dear Sir, hi\nwell, bye",pos\n', ["Dear Sir, hi\nwell, bye"]),
        ("a.csv", 'text,label\n"a,pos\nno comma\nb",pos\n', ["a,pos\nno comma\nb"]),
        ("a.csv", 'id,text\n1,a\rb\n"2",c\rd\n', ["a\rb", "c\rd"]),
        ("a.csv", "id,text\r\r\n1,a\r\r\n", ["a"]),
        ("a.txt", "great\rfun\ndull\n", ["great\rfun", "dull"]),
        ("a.txt", "great\rfun\rdull\r", ["great", "fun", "dull"]),
        ("a.csv", "text,label\rgreat,pos\rdull,neg\n", ["great", "dull"]),
        ("a.txt", "great\rfun\rfilm\ndull", ["great\rfun\rfilm", "dull"]),
        ("a.txt", "a\x0cb\u2028c\x85d\ne", ["a\x0cb\u2028c\x85d", "e"]),
    ],
)
def test_each_row_gets_one_answer(name, content, texts):
    assert list(read_texts(write(name, content))) == texts
    for line in ("classify -m c", "score -m l", "tag -m t --split lines"):
        answers = run(f"{line} {name}").split("\n")[:-1]
        assert [*map(bool, answers)] == [*map(bool, texts)]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"great fun,pos\ndull film,neg\na 12 inch one",pos\ndull,neg\n',
        'user,text\nann,"great fun\nbob,dull\ncy,12 inch"\ndi,ok\n',
        'label,text\npos,"great fun\nneg,dull film\npos,a 12 inch one"\nneg,dull\n',
    ],
)
def test_a_stray_quote_that_would_merge_rows_stops_the_command(content):
    write("in.csv", content)
    for line in ("classify -m c", "train classifier -o m")[: 1 + ("label" in content)]:
        done = invoke(f"{line} in.csv")
        assert (done.exit_code, done.stdout) == (1, "")
        assert "line 2: a double quote joins the rows up to line 4" in done.stderr
        assert "--trust-quotes" in done.stderr
    assert len(run("classify -m c in.csv --trust-quotes").split()) == 2


def test_the_inputs_columns_are_kept():
    write("new.csv", ",id,Label,text,note,note\n0,a7,x,great fun,1,2\n1,b8,y,,3,4\n")
    run("classify -m c new.csv -o out.csv")
    header, first, second = table("out.csv")
    assert header == ["", "id", "Label", "text", "note", "note", "predicted_label", "probability"]
    assert first[:7] == ["0", "a7", "x", "great fun", "1", "2", "pos"]
    assert second == ["1", "b8", "y", "", "3", "4", "", ""]
    run("classify -m c out.csv -o again.tsv")
    assert table("again.tsv")[0][-2:] == ["predicted_predicted_label", "predicted_probability"]
    record = json.loads(run("classify -m c --to jsonl", '{"id": [7], "text": "dull", "label": 1}'))
    assert (record["id"], record["label"], record["predicted_label"]) == ([7], 1, "neg")


def test_several_files_share_one_header():
    write("1.csv", "id,text\n1,great\n")
    write("2.csv", "Text,author,ID\ndull,ann,2\n")
    run("classify -m c 1.csv 2.csv -o out.csv")
    expected = ["id text author label".split(), ["1", "great", "", "pos"], "2 dull ann neg".split()]
    assert [row[:4] for row in table("out.csv")] == expected


def test_a_rows_sentences_get_one_score_and_one_line_of_tags():
    run("train lm --split sentences -o m", "A cat ran. The dog sat.")
    write("in.csv", "id,text\n7,A cat ran. The dog sat.\n8,\n9,A cat sat.\n")
    first, second, third = map(
        float, run("score -m m", "A cat ran. The dog sat. A cat sat.").split()
    )
    run("score -m m in.csv -o out.csv")
    assert [row[0] for row in table("out.csv")] == ["id", "7", "8", "9"]
    scores = [float(row[2] or 0) for row in table("out.csv")[1:]]
    assert scores == pytest.approx([first + second, 0, third], abs=1e-5)
    records = [*map(json.loads, run("score -m m in.csv --to jsonl").splitlines())]
    assert [(own["id"], own["row"]) for own in records] == [("7", 1), ("8", 2), ("9", 3)]
    run("tag -m t in.csv -o out.csv")
    assert [(row[0], row[2].count("/")) for row in table("out.csv")[1:]] == [
        ("7", 8),
        ("8", 0),
        ("9", 4),
    ]
    comments = [x for x in run("tag -m t in.csv --to conllu").splitlines() if "row" in x]
    assert comments == ["# row = 1", "# row = 1", "# row = 3"]


@pytest.mark.parametrize(
    ("line", "exchanges"),
    [
        ("tag -m t", [("The can", "The/DET can/N"), ("we can", "we/PRON can/V␣PRES")]),
        ("classify -m c", [("", ""), ("great", "pos")]),
        ("classify -m c", [("#newdocumentary = great", "pos"), ("dull", "neg")]),
        ("classify -m c", [("# great", "pos"), ("dull", "neg")]),
        ("classify -m c --format csv", [("id,text\n1,great", "pos"), ('2,"dull\nfilm"', "neg")]),
    ],
)
def test_an_open_pipe_is_answered_at_each_pause(line, exchanges):
    command = [sys.executable, "-X", "utf8", "-m", "nltk_ext", *line.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        for text, answer in exchanges:
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{answer}\n"
        assert process.communicate(timeout=60)[0] == ""


def test_markup_that_comes_after_a_pause_is_not_taken_for_prose():
    command = [sys.executable, "-m", "nltk_ext", "classify", "-m", "c"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        print("id,review", file=process.stdin, flush=True)
        process.stdout.readline()
        output, errors = process.communicate("1,dull film\n", timeout=60)
    assert (process.returncode, output, "--format" in errors) == (1, "", True)


PIECES = [*"ab'\"=+-@,;|/_\\# 1.é語", "\t", "\n", "\xad", "\u200b", "\U0001fae8", "'=", "text"]


def odd_text(rng, pieces=PIECES, most=6):
    return "".join(rng.choices(pieces, k=rng.randint(1, most))).strip() or "x"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl", "out.csv.xz", "piped.tsv"])
def test_texts_and_labels_are_read_back_unchanged(seed, name):
    rng = random.Random(seed)
    labels = ["+", "-", "'-", "-1", "@a b", 'x"y', "=1,2"]
    model = MultinomialNBClassifier.train(zip("a b 1 é 語 text ab".split(), labels, strict=True))
    model.save("m")
    texts = [odd_text(rng) for _ in range(400)]
    write("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    if name == "piped.tsv":
        write(name, run("classify -m m in.jsonl --to table"))
    else:
        run(f"classify -m m in.jsonl -o {name}")
    assert list(read_labeled(name)) == list(zip(texts, model.classify_many(texts), strict=True))
    if name in ("out.csv", "out.tsv"):
        starts = {cell.lstrip()[:2] for row in table(name) for cell in row if cell[:1] in "=@"}
        assert starts <= {""}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name",
    "o.txt o.tagged o.csv o.tsv o.conllu o.conll o.cg o.jsonl o.conllu.bz2 table.csv".split(),
)
def test_words_and_tags_are_read_back_unchanged(seed, name):
    rng = random.Random(seed)
    pieces = [piece for piece in PIECES if piece not in "\t\n "]
    tags = ["N", "V PRES", "SG/PL", "N_NN", "=", "'+", ",", '"', "#", "a b/c d"]
    lexicon = {odd_text(rng, pieces): rng.choice(tags) for _ in range(200)} | {"a b": "N"}
    sents = [rng.sample(sorted(lexicon), rng.randint(2, 9)) for _ in range(150)]
    nltk_ext.save(nltk.UnigramTagger(model=lexicon), "m")
    write("in.jsonl", "".join(json.dumps({"words": sent}) + "\n" for sent in sents))
    to = "--to tagged" * (name == "o.tagged")
    if name in ("o.csv", "o.tsv"):  # without columns to keep, a sentence is one cell
        run("tag -m m in.jsonl -o in.conllu")
    run(f"tag -m m {'in.conllu' if name in ('o.csv', 'o.tsv') else 'in.jsonl'} {to} -o {name}")
    tagset = "xpos" if "conllu" in name else None
    expected = [[(word, lexicon[word]) for word in sent] for sent in sents]
    assert list(read_tagged_sents(name, tagset=tagset)) == expected


@pytest.mark.parametrize("model", ["", "-m h"])
def test_tagged_words_are_the_users_own_characters(model):
    run("train tagger -o h --method hmm", "``/Q isn't/V -LRB-/B l'/D a/N -/P -/P ''/Q ¿/P ./.\n")
    rng = random.Random(0)
    parts = [
        *"ab cannot n't ’s l' '' `` e\u0301 \u095b É. … ¿ — www.a.b".split(),
        *"(\"',.?!“”$-  ",
    ]
    lines = [f"x {''.join(rng.choices(parts, k=8))} y" for _ in range(400)]
    output = run(f"tag {model} --format text --to conllu", "\n\n".join(lines))
    rebuilt = []
    for block in output.strip().split("\n\n"):
        _, text, *own = block.split("\n")
        cells = [line.split("\t") for line in own]
        spaced = "".join(row[1] + " " * ("SpaceAfter=No" not in row[9]) for row in cells)
        assert spaced.split() == text.removeprefix("# text = ").split()
        rebuilt += spaced.split()
    assert "".join(rebuilt) == "".join("".join(lines).split())


def test_raw_text_in_conllu_is_as_the_format_asks():
    lines = run("tag --to conllu", 'He said, "I don’t know"').splitlines()
    assert lines[1] == '# text = He said, "I don’t know"'
    cells = [line.split("\t") for line in lines[2:-1]]
    assert [row[1] for row in cells] == ["He", "said", ",", '"', "I", "do", "n’t", "know", '"']
    assert [row[4] for row in cells][3:] == ["``", "PRP", "VBP", "RB", "VB", "''"]
    assert [i for i, row in enumerate(cells) if "SpaceAfter=No" in row[9]] == [1, 3, 5, 7]


def test_gold_conllu_loses_nothing_but_the_tag_that_was_asked_for():
    gold = rows(
        "# c", "1 Dogs Gold NOUN x F 2 nsubj _ OrigReading=x", "2 barked _ VERB y", "", "# end"
    )
    first, second = (line.split("\t") for line in run("tag --to conllu", gold).splitlines()[1:3])
    assert first == [*"1 Dogs Gold NOUN NNS F 2 nsubj _".split(), "OrigReading=x|Reading=N,NOM,PL"]
    assert second[2:5] == ["bark", "VERB", "VBD"]
    assert "# end" in run("tag --to conllu", gold)
    plus = run("tag -m t --to conllu", "# global.columns = ID FORM NE\n1\tthe\tO\n")
    assert plus == "# global.columns = ID FORM NE XPOS\n1\tthe\tO\tDET\n\n"
    assert run("tag -m t --format columns --to columns", "the x O\n") == "the\tx\tO\tDET\n\n"


def test_posteriors_over_many_labels_take_flat_memory():
    MultinomialNBClassifier.train((f"w{i}", f"c{i}") for i in range(1000)).save("m")
    write("in.txt", "w1\n" * 1500)
    tracemalloc.start()
    run("classify -m m in.txt -o out.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table("out.csv")) == 1501
    assert peak < 45_000_000  # all the posteriors at once take twice that


def test_reading_is_the_same_wherever_the_blocks_end():
    class Dribble(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            piece = data.read(rng.randint(1, 5))
            buffer[: len(piece)] = piece
            return len(piece)

    rng = random.Random(0)
    content = '\ufeffid,text\r\n1,"é\r\n語"\r\n2,b\rc\r\n3,d'
    for encoding in ("utf-8", "utf-16-le") * 20:
        data = io.BytesIO(content.encode(encoding))
        texts = read_texts(io.BufferedReader(Dribble()), format="csv", encoding=encoding)
        assert list(texts) == ["é\n語", "b\rc", "d"]
