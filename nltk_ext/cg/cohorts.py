"""A word with all that it could be."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

DEEPEST_SUB = 100

_set = object.__setattr__  # for the frozen classes
# A stream cannot hold these in a word or a tag, and they must not start a line of their own.
_LINE_ENDS = {ord(end): repr(end)[1:-1] for end in "\n\r\v\f\x85\u2028\u2029\0"}


def _checked_tags(first: str, tags: str | Iterable[str], owner: str) -> tuple[str, ...]:
    try:
        tags = tuple(tags.split() if isinstance(tags, str) else tags)
        "".join((first, *tags))  # the quickest way to see that all are strings
    except TypeError:
        raise InvalidTypeError(
            f"{owner} and tags must be strings, not {describe((first, tags))}"
        ) from None
    return tags


def _line(first: str, tags: tuple[str, ...]) -> str:
    line = " ".join((first, *tags))
    return line if line.isprintable() else line.translate(_LINE_ENDS)


@dataclass(frozen=True, init=False)
class Reading:
    """One analysis of a word: a lemma and its tags, given as a sequence or with spaces between.

    `sub` is another part of the same analysis, such as a clitic.

    >>> print(Reading("have", "V PAST VFIN SVO"))
    "have" V PAST VFIN SVO
    """

    lemma: str
    tags: tuple[str, ...]
    sub: Reading | None = None

    def __init__(
        self, lemma: str, tags: str | Iterable[str] = (), sub: Reading | None = None
    ) -> None:
        _set(self, "lemma", lemma)
        _set(self, "tags", _checked_tags(lemma, tags, "a reading's lemma"))
        if sub is not None:
            if not isinstance(sub, Reading):
                raise InvalidTypeError(f"a sub-reading must be a Reading, not {describe(sub)}")
            if len(list(sub.parts())) > DEEPEST_SUB:
                raise InvalidValueError(f"sub-readings can be at most {DEEPEST_SUB} deep")
            _set(self, "sub", sub)

    def parts(self) -> Iterator[Reading]:
        """This reading, its sub-reading, and so on."""
        part: Reading | None = self
        while part is not None:
            yield part
            part = part.sub

    def __str__(self) -> str:
        lines = (_line(f'"{part.lemma}"', part.tags) for part in self.parts())
        return "\n".join("\t" * (depth and depth + 1) + line for depth, line in enumerate(lines))

    def __repr__(self) -> str:
        sub = "" if self.sub is None else f", sub={self.sub!r}"
        return f"Reading(lemma={self.lemma!r}, tags={self.tags!r}{sub})"


@dataclass(frozen=True, init=False)
class Cohort:
    """A word and its readings. It prints as in a CG-3 stream.

    `tags` are static ones, which tests see but no rule changes. `text` is what follows the word in
    a stream, which META: tags look at.

    >>> print(Cohort("shows", [Reading("show", "N PL"), Reading("show", "V SG3")]))
    "<shows>"
        "show" N PL
        "show" V SG3
    """

    word: str
    readings: tuple[Reading, ...]
    tags: tuple[str, ...] = ()
    text: str = ""

    def __init__(
        self,
        word: str,
        readings: Iterable[Reading] = (),
        tags: str | Iterable[str] = (),
        text: str = "",
    ) -> None:
        if not (isinstance(word, str) and isinstance(text, str)):
            name, value = ("text", text) if isinstance(word, str) else ("word", word)
            raise InvalidTypeError(f"a cohort's {name} must be a string, not {describe(value)}")
        if type(readings) is not tuple:
            readings = tuple(readings) if isinstance(readings, Iterable) else (readings,)
        for reading in readings:
            if not isinstance(reading, Reading):
                raise InvalidTypeError(
                    f"a reading of {word!r} must be Reading(lemma, tags), not {describe(reading)}"
                )
        _set(self, "word", word)
        _set(self, "readings", readings)
        if tags or text:
            _set(self, "tags", _checked_tags(word, tags, "a cohort's word"))
            _set(self, "text", text)

    def with_readings(self, readings: Iterable[Reading]) -> Cohort:
        """This cohort with other readings."""
        return Cohort(self.word, readings, self.tags, self.text)

    def __str__(self) -> str:
        lines = "\n\t".join((_line(f'"<{self.word}>"', self.tags), *map(str, self.readings)))
        return f"{lines}\n{self.text.rstrip()}" if self.text.strip() else lines

    def __repr__(self) -> str:
        more = f", tags={self.tags!r}, text={self.text!r}" if self.tags or self.text else ""
        return f"Cohort(word={self.word!r}, readings={self.readings!r}{more})"
