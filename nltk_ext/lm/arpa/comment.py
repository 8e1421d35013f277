"""A model's preparation as a comment at the top of an ARPA file, which other programs pass over."""

import re
from collections.abc import Iterable

from nltk_ext.core.preparation import AS_WRITTEN, SPLITS, Preparation

_COMMENT = re.compile(
    rf"^# nltk-ext: --split ({'|'.join(SPLITS)})( --lower)?( as-written)?\s*$", re.MULTILINE
)


def as_comment(preparation: Preparation, words: Iterable[str]) -> bytes:
    """The line, or none if taking the `words` as they are written comes to the same."""
    is_plain = (preparation.split, preparation.lower) == ("spaces", False)
    if is_plain and (not preparation.normalize or all(map(str.isascii, words))):
        return b""
    return f"# nltk-ext: {preparation}{' as-written' * (not preparation.normalize)}\n".encode()


def from_comment(text: bytes | bytearray) -> Preparation:
    """From all that an ARPA file has above its data. Other tools take words as they are written."""
    if found := _COMMENT.search(text.decode("latin-1")):
        return Preparation(found[1], lower=bool(found[2]), normalize=not found[3])
    return AS_WRITTEN._replace(is_known=True)
