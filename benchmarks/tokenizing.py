"""`sent_tokenize` and `word_tokenize` beside NLTK's: speed, and agreement with two treebanks."""

import re
from itertools import accumulate

import nltk

import nltk_ext
from benchmarks.timing import Race
from benchmarks.treebanks import TREEBANKS, documents
from nltk_ext.corpus.tokenizing.treebank import treebank_tokens
from nltk_ext.corpus.tokenizing.words import piece_tokens


def punkt():
    """The model of `nltk.sent_tokenize` if it is installed, or else Punkt with no training."""
    try:
        return "trained Punkt", nltk.tokenize.PunktTokenizer()
    except LookupError:
        return "untrained Punkt", nltk.PunktSentenceTokenizer()


def paragraphs(own_documents):
    """Each paragraph as the texts of its sentences."""
    return [
        re.findall(r"^# text = (.*)", paragraph, re.MULTILINE)
        for document in own_documents
        for paragraph in re.split(r"^# newpar\b(?!_)", document, flags=re.MULTILINE)
        if "# text = " in paragraph
    ]


def boundary_f1(span_tokenize, own_paragraphs):
    """F1 for the starts of the sentences, but for the first of each paragraph."""
    right = total = 0
    for sentences in own_paragraphs:
        gold = set(accumulate(len(sentence) + 1 for sentence in sentences[:-1]))
        found = {start for start, _ in span_tokenize(" ".join(sentences))} - {0}
        right, total = right + len(gold & found), total + len(gold) + len(found)
    return 2 * right / total


def races():
    name, peer = punkt()
    texts = [" ".join(p) for path in TREEBANKS.values() for p in paragraphs(documents(path))]
    text, words = "\n\n".join(texts), nltk.NLTKWordTokenizer()

    def ours():
        piece_tokens.cache_clear()
        treebank_tokens.cache_clear()
        return nltk_ext.word_tokenize(text)

    size = f"{len(text):,} characters"
    yield Race(
        f"{size}: `sent_tokenize`",
        name,
        lambda: nltk_ext.sent_tokenize(text),
        lambda: peer.tokenize(text),
    )
    yield Race(
        f"{size}: `word_tokenize`",
        f"{name} and `NLTKWordTokenizer`",
        ours,
        lambda: words.tokenize_sents(peer.tokenize(text)),
    )


def report():
    name, peer = punkt()
    yield f"| Sentence boundaries, F1 | Peer: {name} | Ours |\n|---|--:|--:|"
    for treebank, path in TREEBANKS.items():
        unseen = paragraphs(documents(path)[1::2])
        theirs, ours = (boundary_f1(f, unseen) for f in (peer.span_tokenize, nltk_ext.sent_spans))
        yield f"| {treebank} | {theirs:.1%} | {ours:.1%} |"
