"""The order in which vislcg3 keeps tags, where that order shows in its results.

It decides which tag a pattern captures from, which entry $$ binds, and the order in which a rule
adds the tags of a LIST.
"""

from collections import Counter
from functools import lru_cache
from itertools import chain

from nltk_ext.cg.syntax.rules import Entry, Tag

_HASH_SEED, _32_BITS = 705577479, 0xFFFFFFFF


@lru_cache(maxsize=16384)
def tag_hash(text: str) -> int:
    """Paul Hsieh's SuperFastHash of the tag in UTF-16, which `--show-tag-hashes` prints."""
    units, code = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H"), _HASH_SEED
    for first, second in zip(units[::2], units[1::2], strict=False):
        code += first
        code = (code << 16 ^ second << 11 ^ code) & _32_BITS
        code += code >> 11
    mixes = [(11, 17)] * (len(units) % 2) + [(3, 5), (4, 17), (25, 6)]
    code += units[-1] if len(units) % 2 else 0
    for left, right in mixes:
        code = (code ^ code << left) & _32_BITS
        code += code >> right
    return code & _32_BITS


def in_hash_order(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """A list's entries by their hashes, each with the list's commonest tags first.

    A list that has more than plain tags keeps its order.
    """
    counts = Counter(chain(*entries))
    if any(tag != Tag(tag.text) for tag in counts):
        return entries
    inner = (sorted(entry, key=lambda tag: (-counts[tag], tag_hash(tag.text))) for entry in entries)
    return tuple(map(tuple, sorted(inner, key=lambda entry: [tag_hash(t.text) for t in entry])))


def tags_in_hash_order(entries: tuple[Entry, ...]) -> list[Tag]:
    """All of a list's tags. A start that an entry shares with the one before it comes once."""
    tags: list[Tag] = []
    before: Entry = ()
    for entry in in_hash_order(entries):
        shared = 0
        while shared < min(len(entry), len(before)) and entry[shared] == before[shared]:
            shared += 1
        tags += entry[shared:]
        before = entry
    return tags
