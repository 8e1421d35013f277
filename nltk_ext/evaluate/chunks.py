"""Scoring the chunks that IOB tags mark. A chunk is right if its type and both its ends are."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, sums_by
from nltk_ext.core.vocabulary import Vocabulary

_CHUNK_TAG = re.compile(r"([BI])(?:-(.+))?", re.DOTALL)
_OUTSIDE = -1  # in place of a type


class ChunkMatches(NamedTuple):
    """Each chunk that is gold, predicted or both.

    :ivar names: the types of chunk, such as "NP".
    :ivar starts: the index of each chunk's first token, and `types` that of its name.
    :ivar outcomes: 0 for a true positive, 1 for a false positive and 2 for a false negative.
    """

    names: list[str]
    starts: Ints
    types: Ints
    outcomes: Ints

    def counts(self, keys: Ints, key_count: int) -> Floats:
        """Three rows, tp, fp and fn, with a column for each key. Each chunk has one of `keys`."""
        return np.array([sums_by(keys, self.outcomes == row, key_count) for row in range(3)])


def are_iob(tags: Sequence[Any]) -> bool:
    """Whether each tag is "O" or a chunk's, as "B-NP" and "I-NP" are, and not all are "O".

    Bare "B" and "I" count only beside an "O", since they could be any two tags.

    >>> are_iob(["B-NP", "I-NP", "O"]), are_iob(["B", "O"]), are_iob(["I"]), are_iob(["B-NP", "NN"])
    (True, True, False, False)
    """
    found = [_parsed(tag) for tag in tags if tag != "O"]
    return bool(found) and all(found) and ("O" in tags or all(m and m[2] for m in found))


def match_chunks(tags: list[Any], gold: Ints, predicted: Ints, is_first: Bools) -> ChunkMatches:
    """Find the chunks of both sides, and those that they share.

    As in NLTK and CoNLL, an I- tag starts a chunk if it cannot continue the one before.

    :param tags: what the ids in `gold` and `predicted` stand for.
    :param is_first: marks the tokens that start a sentence.
    """
    parsed = list(map(_parsed, tags))
    names = Vocabulary[str].of(sorted(match[2] or "" for match in parsed if match))
    type_of = int_array([names[match[2] or ""] if match else _OUTSIDE for match in parsed])
    begins = np.array([bool(match and match[1] == "B") for match in parsed])

    def chunks(ids: Ints) -> tuple[Ints, Ints, Ints]:
        """Each chunk's start, its type, and a key that says its end and its type."""
        types = type_of[ids]
        starts = np.flatnonzero(is_first | begins[ids] | (types != np.roll(types, 1)))
        ends, is_chunk = np.append(starts[1:], len(ids)), types[starts] != _OUTSIDE
        starts, ends = starts[is_chunk], ends[is_chunk]
        keys = np.full(len(ids), -1)
        keys[starts] = ends * len(names) + types[starts]
        return starts, types[starts], keys

    gold_starts, gold_types, gold_keys = chunks(gold)
    starts, types, keys = chunks(predicted)
    is_missed, is_wrong = (gold_keys[at] != keys[at] for at in (gold_starts, starts))
    return ChunkMatches(
        list(names),
        np.append(starts, gold_starts[is_missed]),
        np.append(types, gold_types[is_missed]),
        np.append(is_wrong, np.full(np.count_nonzero(is_missed), 2)),
    )


def _parsed(tag: Any) -> re.Match[str] | None:
    return _CHUNK_TAG.fullmatch(tag) if isinstance(tag, str) else None
