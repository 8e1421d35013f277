"""A model's preparation as a comment at the top of an ARPA file, which other programs pass over."""

import re
from collections.abc import Iterable

from nltk_ext.core.preparation import AS_WRITTEN, SPLITS, SPLITS_BY_RULES, Preparation

_COMMENT = re.compile(
    rf"^# nltk-ext: --split ({'|'.join(SPLITS)})( --lower)?( as-written)?( rules-2)?\s*$",
    re.MULTILINE,
)


def as_comment(preparation: Preparation, words: Iterable[str]) -> bytes:
    """The comment line. It is empty if text needs no preparation to match the model's `words`."""
    is_plain = (preparation.split, preparation.lower) == ("spaces", False)
    if is_plain and (not preparation.normalize or all(map(str.isascii, words))):
        return b""
    has_new_rules = preparation.split in SPLITS_BY_RULES and not preparation.has_first_rules
    notes = " as-written" * (not preparation.normalize) + " rules-2" * has_new_rules
    return f"# nltk-ext: {preparation}{notes}\n".encode()


def from_comment(text: bytes | bytearray) -> Preparation:
    """The preparation in an ARPA file's header. With no comment, words are taken as written."""
    if found := _COMMENT.search(text.decode("latin-1")):
        is_old = found[1] in SPLITS_BY_RULES and not found[4]
        return Preparation(found[1], bool(found[2]), not found[3], has_first_rules=is_old)
    return AS_WRITTEN._replace(is_known=True)
