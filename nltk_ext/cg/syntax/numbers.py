"""Numeric tags, such as <W:5> in a reading and <W>=50> or <W>MAX-5> in a rule."""

import math
import re
from typing import NamedTuple

from nltk_ext.core.kernels.jit import inlined

BELOW, EQUAL, ABOVE = 1, 2, 4  # the bits of `NumericTag.sides`
LARGEST = 2.0**48

_NUMBER = r"[0-9]*\.?[0-9]+"
_NUMERIC = re.compile(
    rf"<([^<>=:!]+)(<=|>=|<>|!=|[=:<>])(?:(-?{_NUMBER})|(MIN|MAX)(?:([-+*/])({_NUMBER}))?)>"
)
_SIDES = {"<": BELOW, "=": EQUAL, ":": EQUAL, ">": ABOVE, "<=": BELOW | EQUAL, ">=": EQUAL | ABOVE}


class NumericTag(NamedTuple):
    """The numbers on these `sides` of a value.

    With an `extreme`, a rule's tag stands for `scale` × the cohort's MIN or MAX + `shift`. Its
    `value` is then ±LARGEST, which is what the same tag means in a reading.
    """

    key: str
    sides: int
    value: float
    extreme: str = ""
    scale: float = 1
    shift: float = 0

    def overlaps(self, other: NumericTag) -> bool:
        return self.key == other.key and overlap(self.sides, self.value, other.sides, other.value)


@inlined
def overlap(sides: int, value: float, other_sides: int, other_value: float) -> bool:
    """Whether some number is on these sides of one value, and also on those of the other."""
    if sides == BELOW | ABOVE and other_sides == BELOW | ABOVE:  # the exception in CG-3's table
        return bool(value == other_value)
    if value == other_value:
        return bool(sides & other_sides)
    low, high = (sides, other_sides) if value < other_value else (other_sides, sides)
    return not math.isnan(value + other_value) and bool(low & ABOVE or high & BELOW)


def number_of(text: str) -> NumericTag | None:
    """The numeric tag that `text` is, if it is one."""
    if not (parts := text[:1] == "<" and _NUMERIC.fullmatch(text)):
        return None
    key, comparison, value, extreme, operator, operand = parts.groups("")
    number = float(value) if value else LARGEST if extreme == "MAX" else -LARGEST
    tag = NumericTag(key, _SIDES.get(comparison, BELOW | ABOVE), number, extreme)
    if operator in ("+", "-"):
        return tag._replace(shift=float(operator + operand))
    if operator == "/":
        return tag._replace(scale=1 / (float(operand) or math.nan))
    return tag._replace(scale=float(operand)) if operator else tag
