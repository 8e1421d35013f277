"""The closed classes: reading `data/closed.txt`, which lists the function words."""

from functools import cache
from typing import NamedTuple

from nltk_ext.english.stems import Analysis, bundled_text, scaled

RARE, UNCOMMON = "<Rare>", "<Uncommon>"

_FREQUENCY = 1000.0  # the count of a function word's first reading
_SHARES = {RARE: 0.01, UNCOMMON: 0.09}  # of that count, for a reading with this mark
_DECAY = 0.85  # each unmarked reading has this share of the count of the one before it


class FunctionWord(NamedTuple):
    """The readings that the file gives for one word.

    :ivar open_share: how often the word is a form of a stem, as "can" is a noun, relative to its
        first reading. It is 0 if the word never is.
    """

    analyses: list[Analysis]
    open_share: float

    def with_open(self, found: list[Analysis]) -> list[Analysis]:
        """Its analyses, and those among `found` that have another part of speech."""
        parts_of_speech = {tags.split()[0] for _, tags, _ in self.analyses}
        found = [analysis for analysis in found if analysis[1].split()[0] not in parts_of_speech]
        return self.analyses + scaled(found, _FREQUENCY * self.open_share)


@cache
def closed_words() -> dict[str, FunctionWord]:
    """Each word in the file. The file's first lines explain its format."""
    words: dict[str, FunctionWord] = {}
    for line in bundled_text("data/closed.txt").splitlines():
        if line and not line.startswith("# "):
            listed, readings = line.split(" = ")
            for word in listed.split():
                words[word] = _entry(word, readings.split(" | "))
    return words


def _entry(word: str, readings: list[str]) -> FunctionWord:
    analyses, open_share = [], 0.0
    for rank, reading in enumerate(readings):
        tags = reading.split()
        share = _SHARES[tags.pop()] if tags[-1] in _SHARES else _DECAY**rank
        lemma = tags.pop(0)[1:-1] if tags[0].startswith('"') else word.lower()
        if tags == ["*"]:
            open_share = share
        else:
            analyses.append((lemma, " ".join(tags), _FREQUENCY * share))
    return FunctionWord(analyses, open_share)
