"""The Brown, Penn and universal tagsets: what a tag means, and how one set maps to another."""

import re
from functools import lru_cache
from importlib import resources

lazy import nltk.data

from nltk_ext.core.errors import CorpusError, InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import Table


def _read_meanings() -> dict[str, dict[str, tuple[str, str]]]:
    """For each tagset and each of its tags, what the tag marks and some words that have it."""
    text = resources.read_text("nltk_ext.lexicon", "tag_meanings.tsv", encoding="utf-8")
    tagsets: dict[str, dict[str, tuple[str, str]]] = {"brown": {}, "penn": {}, "universal": {}}
    for tagset, tag, meaning, examples in (line.split("\t") for line in text.splitlines()[1:]):
        tagsets[tagset][tag] = meaning, examples
    return tagsets


_TAGSETS = _read_meanings()
BROWN, UNIVERSAL = _TAGSETS["brown"], _TAGSETS["universal"]
_NLTK_NAMES = {"brown": "en-brown", "penn": "en-ptb"}
_OTHER_NAMES = {"en-brown": "brown", "en-ptb": "penn", "wsj": "penn"}
_OTHER_SPELLINGS = {("penn", "-LRB-"): "(", ("penn", "-RRB-"): ")"}
_NOT_TAGS = {
    ("brown", "NIL"): "a word that was left untagged",
    ("penn", "-NONE-"): "an empty element of the parse tree, and not a word",
}

# The corpus has -T and -N for a few -TL and -NC that were cut short.
_USES = {"HL": "in a headline", "TL": "in a title", "NC": "cited as a word"}
_EXTENDED = re.compile(r"(?P<foreign>FW-)?(?P<words>.+?)(?P<uses>(?:-(?:HL|TL?|NC?))*)")
_CONTRACTED = {"PP": "personal pronoun"}  # found only after a +


def describe_tag(tag: str, tagset: str) -> str:
    """What `tag` means in "brown", "penn" or "universal".

    >>> describe_tag("VBZ", "penn")
    'present verb, third person singular'
    >>> describe_tag("MD*-HL", "brown")
    'modal verb, negated, in a headline'
    """
    tagset, tag = _checked(tagset, tag)
    tag = _OTHER_SPELLINGS.get((tagset, tag), tag)
    if tag in _TAGSETS[tagset]:
        return _TAGSETS[tagset][tag][0]
    if (tagset, tag) in _NOT_TAGS:
        return _NOT_TAGS[tagset, tag]
    if tagset != "brown":
        raise _unknown(tag, tagset)
    is_foreign, words, uses = _parts(tag)
    meanings = [
        ", ".join([_CONTRACTED.get(base) or BROWN[base][0], *marks]) for base, marks in words
    ]
    return ", ".join([" + ".join(meanings), *["foreign"] * is_foreign, *uses])


def list_tags(tagset: str) -> Table[tuple[str, str, str]]:
    """Each tag of "brown", "penn" or "universal", with its meaning and examples."""
    meanings = _TAGSETS[_checked(tagset, "")[0]]
    return Table([(tag, *meanings[tag]) for tag in meanings], ("tag", "meaning", "examples"))


def brown_base_tag(tag: str) -> str:
    """One of Brown's extended tags as one of its 87 base tags. NIL, the mark for no tag, stays.

    A contraction gets the tag of its first word, and a foreign word FW.

    >>> [brown_base_tag(tag) for tag in ["NN-TL", "PPS+BEZ", "DO*", "NP$-HL", "FW-IN", "---HL"]]
    ['NN', 'PPS', 'DO', 'NP$', 'FW', '--']
    """
    return _base(_checked("brown", tag)[1])


def to_universal(tag: str, tagset: str) -> str:
    """The universal tag for a tag of "brown" or "penn", from NLTK's `universal_tagset` tables."""
    tagset, tag = _checked(tagset, tag)
    return _universal(tag, tagset)


@lru_cache(maxsize=4096)
def _base(tag: str) -> str:
    if tag in BROWN or ("brown", tag) in _NOT_TAGS:
        return tag
    is_foreign, words, _ = _parts(tag)
    return "FW" if is_foreign else words[0][0]


@lru_cache(maxsize=4096)
def _universal(tag: str, tagset: str) -> str:
    table = _nltk_table(tagset) if tagset in _NLTK_NAMES else {tag: tag for tag in UNIVERSAL}
    if tag in table:
        return table[tag]
    describe_tag(tag, tagset)  # NLTK would answer X for a tag of another tagset
    return table.get(_base(tag), "X") if tagset == "brown" else "X"


@lru_cache
def _nltk_table(tagset: str) -> dict[str, str]:
    # Not through nltk.tag.mapping, whose tables gain an X for each tag that anyone asks about.
    try:
        text = nltk.data.load(f"taggers/universal_tagset/{_NLTK_NAMES[tagset]}.map", format="text")
    except LookupError:
        raise CorpusError(
            "NLTK's tables of universal tags are missing; run: nltk-ext data universal_tagset"
        ) from None
    return dict(line.split() for line in text.splitlines() if line.strip())


def _parts(tag: str) -> tuple[bool, list[tuple[str, list[str]]], list[str]]:
    """Take one of Brown's extended tags apart.

    The result says whether the word is foreign; the base tag of each word of a contraction, with
    whether it is negated or possessive; and whether it stood in a headline, a title or a citation.
    """
    if not (match := _EXTENDED.fullmatch(tag)):
        raise _unknown(tag, "brown")
    words: list[tuple[str, list[str]]] = []
    for base in match["words"].split("+"):
        marks: list[str] = []
        for sign, mark in (("*", "negated"), ("$", "possessive")):
            if base not in BROWN and base.endswith(sign):
                base, marks = base[:-1], [mark, *marks]
        if base not in BROWN and not (words and base in _CONTRACTED):
            raise _unknown(tag, "brown")
        words.append((base, marks))
    codes = match["uses"].split("-")[1:]
    uses = [use for code in codes for name, use in _USES.items() if name.startswith(code)]
    return bool(match["foreign"]), words, uses


def _checked(tagset: str, tag: str) -> tuple[str, str]:
    if not isinstance(tag, str):
        raise InvalidTypeError(f"a tag must be a string, not {describe(tag)}")
    name = tagset.lower() if isinstance(tagset, str) else ""
    if (name := _OTHER_NAMES.get(name, name)) not in _TAGSETS:
        raise InvalidValueError(f"tagset is one of {', '.join(_TAGSETS)}, not {tagset!r}")
    return name, tag.upper()  # Brown's files have their tags in lower case


def _unknown(tag: str, tagset: str) -> InvalidValueError:
    others = " and ".join(name for name, meanings in _TAGSETS.items() if tag in meanings)
    hint = f"; it is in {others}" if others else ""
    return InvalidValueError(f"{tag!r} is not a tag of the {tagset} tagset{hint}")
