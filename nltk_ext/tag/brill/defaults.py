"""What `BrillTagger.train` uses unless told otherwise.

These did best on the development splits of Brown, the Penn sample, CESS-ESP, CoNLL 2002 and Alpino.
More templates, a higher `min_score` and a `min_acc` gained nothing there.
"""

from copy import copy
from functools import cache

from nltk.tag.brill import fntbl37
from nltk.tbl.template import Template

MAX_RULES = 2000  # only a text of Brown's size gets this far
MIN_SCORE = 2


@cache
def templates() -> tuple[Template, ...]:
    """NLTK's fntbl37, numbered from 0.

    A template's id breaks ties between rules. NLTK's ids depend on how many templates the process
    has made before, so with them training would not be repeatable.
    """
    numbered = tuple(map(copy, fntbl37()))
    for number, template in enumerate(numbered):
        template.id = f"{number:03d}"
    return numbered
