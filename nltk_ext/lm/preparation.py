"""How a model's training text became words, so that the commands can read other text alike."""

import re
from typing import NamedTuple

_COMMENT = re.compile(
    rb"^# nltk-ext: --split (sentences|lines|spaces)( --lower)?\s*$", re.MULTILINE
)


class Preparation(NamedTuple):
    """`nltk-ext train lm`'s --split and --lower. A model's methods take words as they are."""

    split: str = "spaces"
    lower: bool = False

    def __str__(self) -> str:
        return f"--split {self.split}{' --lower' * self.lower}"

    def as_comment(self) -> bytes:
        """A line for the top of an ARPA file, which other programs pass over; none if as usual."""
        return b"" if self == Preparation() else f"# nltk-ext: {self}\n".encode()

    @classmethod
    def of_comment(cls, text: bytes) -> "Preparation":
        """From all that an ARPA file has above its data."""
        found = _COMMENT.search(text)
        return cls(found[1].decode(), bool(found[2])) if found else cls()

    @classmethod
    def of_state(cls, state: tuple[str, bool]) -> "Preparation":
        """From a model file."""
        preparation = cls(*state)
        if (
            type(preparation.lower) is not bool
            or cls.of_comment(preparation.as_comment()) != preparation
        ):
            raise ValueError(f"{state!r} is no way to prepare text")
        return preparation
