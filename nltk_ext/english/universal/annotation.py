"""A word's LEMMA, UPOS, XPOS and FEATS."""

import re
from itertools import takewhile
from typing import NamedTuple

from nltk_ext.english.context import NAMES, Context
from nltk_ext.english.lemmas import Lemmatizer
from nltk_ext.english.universal.features import features
from nltk_ext.english.universal.upos import upos

# The treebanks give a possessive pronoun a lemma of its own, where the lexicon has "i" for "my".
_POSSESSIVES = {"mine": "my", "yours": "your", "ur": "your", "hers": "her", "ours": "our"}
_POSSESSIVES |= {"theirs": "their"}
# Their other departures from the lexicon, by word and universal tag.
_CONVENTIONS = {
    ("am", "NOUN"): "a.m.",
    ("pm", "NOUN"): "p.m.",
    ("etc", "NOUN"): "etc.",
    ("later", "ADV"): "late",
    ("whom", "PRON"): "whom",
    ("yeah", "INTJ"): "yeah",
}
_QUOTES = {"\u201c": '"', "\u201d": '"', "``": '"', "''": '"', "\u2018": "'", "\u2019": "'"}
_THOUSANDS = re.compile(r",(?=\d{3}\b)")


class Annotation(NamedTuple):
    """A word's fields in CoNLL-U. `xpos` is its Penn tag, and `feats` is "_" if it has none."""

    lemma: str
    upos: str
    xpos: str
    feats: str


def annotate(context: Context, lemmatizer: Lemmatizer) -> list[Annotation]:
    """The fields of each word of a sentence."""
    annotations = []
    for i, tag in enumerate(context.tags[: len(context.forms)]):
        universal = upos(context, i, tag, lemmatizer.lexicon)
        lemma = _lemma(context, i, universal, lemmatizer)
        annotations.append(Annotation(lemma, universal, tag, features(context, i, universal)))
    return annotations


def _lemma(context: Context, i: int, universal: str, lemmatizer: Lemmatizer) -> str:
    form, word, tag = context.forms[i], context.words[i], context.tags[i]
    if universal in ("PUNCT", "SYM"):
        return _QUOTES.get(form, form)
    if universal == "NUM" and word[:1].isdigit():
        return _THOUSANDS.sub("", form)
    if conventional := _CONVENTIONS.get((word, universal)):
        return conventional
    if tag == "POS":
        return "'s"
    if tag == "PRP$" or (tag == "PRP" and word in _POSSESSIVES):
        return _POSSESSIVES.get(word, word)
    lemma = lemmatizer.lemma(context, i)
    if lemma == "i" and universal == "PRON":
        return "I"
    is_name = tag in NAMES or universal == "PROPN"
    is_acronym = universal == "NOUN" and form[:2].isupper() and _is_acronym(context, i, lemmatizer)
    has_capital = any("CAPITAL" in reading.tags for reading in lemmatizer.readings(form, tag))
    if is_name or is_acronym:
        return _with_capitals_of(form, lemma)
    return lemma.capitalize() if has_capital and form[0].isupper() else lemma


def _is_acronym(context: Context, i: int, lemmatizer: Lemmatizer) -> bool:
    """Whether a noun in capitals is like "TV" or "DVDs", and not a word that is shouted."""
    is_short = len(context.forms[i].removesuffix("s")) <= 3
    is_shouted = any(form.isupper() and len(form) > 1 for form in context.forms[i + 1 : i + 2])
    return not is_shouted and (is_short or context.words[i] not in lemmatizer.lexicon)


def _with_capitals_of(form: str, lemma: str) -> str:
    """The lemma, spelt as the word is for as long as they have the same letters."""
    if form.lower() == lemma:
        return form
    pairs = zip(form, lemma, strict=False)
    shared = len([*takewhile(lambda pair: pair[0].lower() == pair[1], pairs)])
    return form[:shared] + (lemma[shared:].upper() if form.isupper() else lemma[shared:])
