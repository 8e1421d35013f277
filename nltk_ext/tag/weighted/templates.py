"""The templates from which the weighted tagger's features are made."""

from typing import NamedTuple


class Test(NamedTuple):
    """One of `features.ATTRIBUTES`, or a field, of the word `offset` words after the one to tag."""

    offset: int
    attribute: str


def _templates(*lines: str) -> list[tuple[Test, ...]]:
    parts = ([test.split(" ", 1) for test in line.split(", ")] for line in lines)
    return [tuple(Test(int(offset), attribute) for offset, attribute in tests) for tests in parts]


# A model file holds only hashes of these, so a change to them needs a new format version.
FOR_ALL = _templates(
    *("0 word", "0 word, 0 pattern", "0 readings", "-1 pattern, 0 pattern, 1 pattern"),
    *("0 ending 1", "0 ending 2", "0 ending 3", "0 beginning 1"),
    *("-2 word", "-1 word", "1 word", "2 word", "-1 word, 0 word", "0 word, 1 word"),
    *("-1 ending 3", "1 ending 3", "-1 readings", "1 readings", "2 readings"),
    *("-1 likeliest, 0 word", "0 word, 1 likeliest"),
    *("-1 readings, 0 readings", "0 readings, 1 readings"),
    *("-1 likeliest, 1 likeliest", "1 likeliest, 2 likeliest"),
)
# These apply only to rare and unknown words, whose spelling matters more.
FOR_RARE = _templates(
    *("0 ending 4", "0 ending 5", "0 beginning 2", "0 beginning 3"),
    *("0 length", "0 stem", "0 head", "0 pattern, 0 familiarity"),
    *("-1 pattern, 0 pattern", "0 pattern, 1 pattern", "-1 likeliest, 0 ending 2"),
)
TEMPLATES = FOR_ALL + FOR_RARE
# These apply once for each field that follows the word in a tuple, such as a chunker's word class.
FOR_FIELDS = _templates(
    *("-2 field", "-1 field", "0 field", "1 field", "2 field"),
    *("-2 field, -1 field", "-1 field, 0 field", "0 field, 1 field", "1 field, 2 field"),
    *("-2 field, -1 field, 0 field", "-1 field, 0 field, 1 field", "0 field, 1 field, 2 field"),
    *("-1 field, 1 field", "0 word, 0 field", "-1 word, 0 field", "0 field, 1 word"),
    *("-1 field, 0 word", "0 word, 1 field", "-1 field, 0 word, 1 field"),
)
MOST_TESTS = max(map(len, TEMPLATES + FOR_FIELDS))
