"""What each reading is called in the Penn tagset, and in the two universal ones."""

from functools import lru_cache
from typing import NamedTuple

from nltk_ext.english.stems import bundled_text

PARTS_OF_SPEECH = tuple(
    "N V PCP1 PCP2 ADJ ADV DET PRON NUM PREP CS CC INFMARK GEN INTERJ FOREIGN SYM PUNCT".split()
)

_UNIVERSAL = {  # NLTK's mapping of the Penn tags; all the others are punctuation
    "NOUN": "NN NNS NNP NNPS",
    "VERB": "MD VB VBD VBG VBN VBP VBZ",
    "ADJ": "JJ JJR JJS",
    "ADV": "RB RBR RBS WRB",
    "PRON": "PRP PRP$ WP WP$",
    "DET": "DT EX PDT WDT",
    "ADP": "IN",
    "NUM": "CD",
    "CONJ": "CC",
    "PRT": "POS RP TO",
    "X": "FW LS SYM UH",
}
_OF_PENN = {penn: tag for tag, penns in _UNIVERSAL.items() for penn in penns.split()}


class Kind(NamedTuple):
    """A class of readings that the resolver treats alike, and their tag in each tagset.

    `data/kinds.txt` lists them.
    """

    needs: frozenset[str]
    penn: str
    universal: str
    brown_universal: str


def _kind(entry: str) -> Kind:
    needs, tags = entry.split(" : ", 1)
    penn, brown = tags.split()
    return Kind(frozenset(needs.split()), penn, _OF_PENN.get(penn, "."), brown)


_LINES = [line for line in bundled_text("data/kinds.txt").splitlines() if not line.startswith("#")]
KINDS = [_kind(entry) for line in _LINES for entry in line.split(" ; ")]
NAMED_LEMMAS = frozenset(tag[1:-1] for kind in KINDS for tag in kind.needs if tag[0] == '"')


@lru_cache(1 << 14)
def kind_of(lemma: str, tags: str) -> int:
    """The index in KINDS of a reading, whose tags must start with one of the PARTS_OF_SPEECH.

    >>> KINDS[kind_of("to", "PREP")][1:]
    ('TO', 'PRT', 'ADP')
    """
    has = {f'"{lemma}"', *tags.split()}
    return next(i for i, kind in enumerate(KINDS) if kind.needs <= has or i == len(KINDS) - 1)
