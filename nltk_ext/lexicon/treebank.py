"""A word's LEMMA, UPOS, XPOS and FEATS in a treebank, as a `Reading` and back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from nltk_ext.cg.cohorts import Reading

EMPTY = "_"
XPOS = "XPOS="  # starts the tag that holds the language's own part of speech

_SPACE = "\N{OPEN BOX}"  # a tag cannot have a space in it


class Annotation(NamedTuple):
    """Four fields of CoNLL-U. As a reading, UPOS is the first tag, and each feature is another.

    >>> print(reading := Annotation("dog", "NOUN", "NNS", "Case=Nom|Number=Plur").reading())
    "dog" NOUN Case=Nom Number=Plur XPOS=NNS
    >>> Annotation.of(reading)
    Annotation(lemma='dog', upos='NOUN', xpos='NNS', feats='Case=Nom|Number=Plur')
    """

    lemma: str
    upos: str
    xpos: str
    feats: str

    @classmethod
    def of(cls, reading: Reading) -> Annotation:
        """The fields of a reading."""
        upos, *others = [tag.replace(_SPACE, " ") for tag in reading.tags] or [EMPTY]
        xpos = next((tag.removeprefix(XPOS) for tag in others if tag.startswith(XPOS)), EMPTY)
        feats = "|".join(tag for tag in others if not tag.startswith(XPOS))
        return cls(reading.lemma or EMPTY, upos, xpos, feats or EMPTY)

    def reading(self) -> Reading:
        """The fields as a reading."""
        feats = [feature for feature in self.feats.split("|") if feature not in (EMPTY, "")]
        xpos = [] if self.xpos in (EMPTY, "") else [XPOS + self.xpos]
        tags = self.upos or EMPTY, *feats, *xpos
        return Reading(self.lemma or EMPTY, [tag.replace(" ", _SPACE) for tag in tags])


def joined_tags(reading: Any) -> Any:
    """A reading's tags as a tagger gives them. Anything else stays as it is."""
    return " ".join(reading.tags) if isinstance(reading, Reading) else reading


def has_readings(sentence: Any) -> bool:
    """Whether a sentence is a list that starts with a (word, Reading) pair."""
    match sentence:
        case [[_, Reading()], *_]:
            return True
    return False


def with_joined_tags(sents: Any) -> Any:
    """Tagged sentences, with `joined_tags` in place of any readings."""
    if isinstance(sents, str) or not isinstance(sents, Iterable):
        return sents  # for the reader to refuse
    return (
        [(word, joined_tags(reading)) for word, reading in pairs] if has_readings(pairs) else pairs
        for pairs in sents
    )
