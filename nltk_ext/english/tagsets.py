"""What each reading is called in the Penn tagset, and in the two universal ones."""

from functools import lru_cache
from typing import NamedTuple

from nltk_ext.cg import Reading

PARTS_OF_SPEECH = tuple(
    "N V PCP1 PCP2 ADJ ADV DET PRON NUM PREP CS CC INFMARK GEN INTERJ FOREIGN SYM PUNCT".split()
)

# The resolver's states are classes of readings, called kinds. Each entry has the lemma and tags
# that a reading must have, a colon, the Penn tag, and the universal tag by Brown's conventions.
# A reading belongs to the first entry that fits. Some entries give the same two tags as a later
# one, and are there so that the resolver can tell their readings apart.
_KINDS = """
PRON+ : PRP PRT ; EX+ : EX PRT ; WH+ : WP PRT ; DEM+ : DT PRT ; NAME+ : NNP PRT ; N+ : NN PRT
N GEN PROPER : NNP NOUN ; N GEN PL : NNS NOUN ; N GEN : NN NOUN
N PL PROPER : NNPS NOUN ; N PROPER : NNP NOUN ; ADJ PROPER : NNP ADJ
PCP1 PROPER : NNP VERB ; PCP2 PROPER : NNP VERB
N MEASURE : CD NOUN ; N PL : NNS NOUN ; N TIME : NN NOUN ; N : NN NOUN
V AUXMOD : MD VERB
"be" V INF : VB VERB ; "be" V PAST : VBD VERB ; "be" V PRES SG3 : VBZ VERB
"be" V PRES : VBP VERB ; "be" PCP1 : VBG VERB ; "be" PCP2 : VBN VERB
"have" V INF : VB VERB ; "have" V PAST : VBD VERB ; "have" V SG3 : VBZ VERB
"have" V PRES : VBP VERB
"do" V PAST : VBD VERB ; "do" V SG3 : VBZ VERB ; "do" V PRES : VBP VERB
V PAST : VBD VERB ; V SG3 : VBZ VERB ; V PRES : VBP VERB ; V IMP : VB VERB ; V : VB VERB
PCP1 : VBG VERB ; PCP2 : VBN VERB
ADJ CMP : JJR ADJ ; ADJ SUP : JJS ADJ ; ADJ PCP : JJ VERB ; ADJ : JJ ADJ
ADV WH : WRB ADV ; ADV CMP : RBR ADV ; ADV SUP : RBS ADV ; ADV NEG : RB ADV ; ADV PART : RP PRT
ADV DIR : RB PRT ; ADV PLACE : RB NOUN ; ADV DEG : RB ADV ; ADV : RB ADV
"whose" : WP$ DET ; "what" DET : WDT DET ; "what" : WP DET ; DET WH : WDT DET
"that" REL : WDT PRON ; "which" : WDT DET ; "whatever" : WDT DET ; "whichever" : WDT DET
PRON WH : WP PRON
"both" CC : DT DET ; "both" PRE : PDT DET ; DET PRE : PDT PRT ; "all" : DT PRT
"half" PRON : NN PRT ; DET POST CMP : JJR ADJ ; DET POST SUP : JJS ADJ ; DET POST : JJ ADJ
DET ART SG : DT DET ; DET ART : DT DET ; DET : DT DET
PRON EX : EX PRT ; PRON DEM : DT DET ; PRON QUANT : DT DET ; PRON INDEF : NN NOUN
"his" INDEP : PRP$ PRON ; PRON INDEP : PRP PRON ; PRON GEN : PRP$ DET
PRON NOM SG3 : PRP PRON ; PRON NOM : PRP PRON ; PRON ACC : PRP PRON ; PRON : PRP PRON
NUM ORD : JJ ADJ ; NUM SG : NN NOUN ; NUM : CD NUM
"rather" PREP : RB ADP
"to" PREP : TO ADP ; INFMARK : TO PRT ; PREP ING : VBG ADP ; "of" : IN ADP ; PREP : IN ADP
"that" CS : IN ADP ; CS : IN ADP ; CC : CC CONJ ; GEN : POS PRT
"yes" : UH ADV ; "no" INTERJ : UH ADV ; "please" INTERJ : UH VERB
INTERJ EMOTICON : SYM X ; INTERJ : UH PRT ; FOREIGN : FW X
SYM CURRENCY : $ . ; "#" : # . ; SYM : SYM X
PUNCT STOP : . . ; PUNCT COMMA : , . ; PUNCT OPEN : `` . ; PUNCT CLOSE : '' .
"-lrb-" : -LRB- . ; "-rrb-" : -RRB- . ; PUNCT LEFT : ( . ; PUNCT RIGHT : ) . ; PUNCT : : .
"""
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
    """A class of readings that the resolver treats alike, and their tag in each tagset."""

    needs: frozenset[str]
    penn: str
    universal: str
    brown_universal: str


def _kind(entry: str) -> Kind:
    needs, tags = entry.split(" : ", 1)
    penn, brown = tags.split()
    return Kind(frozenset(needs.split()), penn, _OF_PENN.get(penn, "."), brown)


KINDS = [_kind(entry) for line in _KINDS.strip().splitlines() for entry in line.split(" ; ")]
NAMED_LEMMAS = frozenset(tag[1:-1] for kind in KINDS for tag in kind.needs if tag[0] == '"')


@lru_cache(1 << 14)
def kind_of(lemma: str, tags: str) -> int:
    """The index in KINDS of a reading, whose tags must start with one of the PARTS_OF_SPEECH.

    >>> KINDS[kind_of("to", "PREP")][1:]
    ('TO', 'PRT', 'ADP')
    """
    has = {f'"{lemma}"', *tags.split()}
    return next(i for i, kind in enumerate(KINDS) if kind.needs <= has or i == len(KINDS) - 1)


def penn_tag(reading: Reading) -> str:
    """The Penn tag of one of the lexicon's readings."""
    return KINDS[kind_of(reading.lemma, " ".join(reading.tags))].penn
