"""The English tagger's UPOS, FEATS and lemmas against two treebanks, with their own tokens."""

from benchmarks.treebanks import TREEBANKS, documents
from nltk_ext.english import EnglishLexicon
from nltk_ext.english.context import Context
from nltk_ext.english.lemmas import Lemmatizer
from nltk_ext.english.universal.annotation import annotate
from nltk_ext.tag import EnglishConstraintTagger

FORM, LEMMA, UPOS, XPOS, FEATS = range(1, 6)
OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")


def sentences(own_documents):
    """Each sentence as the rows of its words."""
    for document in own_documents:
        for block in document.strip().split("\n\n"):
            rows = [line.split("\t") for line in block.splitlines()]
            yield [row for row in rows if row[0].isdecimal()]


def open_lemmas(pairs):
    return [
        ours.lemma.lower() == row[LEMMA].lower() for ours, row in pairs if row[UPOS] in OPEN_CLASSES
    ]


def scores(own_documents):
    tagger, lemmatizer = EnglishConstraintTagger(), Lemmatizer(EnglishLexicon())
    pairs, from_gold = [], []
    for rows in sentences(own_documents):
        words = [row[FORM] for row in rows]
        pairs += zip(tagger.annotate(words), rows, strict=True)
        gold = Context(words, [row[XPOS] for row in rows])
        from_gold += zip(annotate(gold, lemmatizer), rows, strict=True)
    right = {
        "UPOS": [ours.upos == row[UPOS] for ours, row in pairs],
        "The same from the treebank's own Penn tags": [
            ours.upos == row[UPOS] for ours, row in from_gold
        ],
        "FEATS, all of a word's": [ours.feats == row[FEATS] for ours, row in pairs],
        "LEMMA, with its capitals": [ours.lemma == row[LEMMA] for ours, row in pairs],
        "Lemmas of nouns, verbs, adjectives and adverbs, in lower case": open_lemmas(pairs),
        "Those from the treebank's own Penn tags": open_lemmas(from_gold),
    }
    return {measure: sum(own) / len(own) for measure, own in right.items()}


def report():
    columns = {name: scores(documents(path)[1::2]) for name, path in TREEBANKS.items()}
    yield f"| Measure | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}"
    for measure in next(iter(columns.values()), ()):
        yield f"| {measure} | {' | '.join(f'{own[measure]:.1%}' for own in columns.values())} |"
