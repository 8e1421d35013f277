"""Words with their readings, given in a dict or collected from tagged text."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, Self

from nltk_ext.cg.cohorts import Reading
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.files import StrPath
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.files import read_entries
from nltk_ext.lexicon.guesser import Guesser
from nltk_ext.lexicon.table import Tags, TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.lexicon.tokens import Token, check_token, common_type, lower_case, spelling_of

type Entry = Reading | str | Sequence[str]


class Lexicon(Savable):
    """All the readings of each word, and a guess at those of any other.

    :param mapping: for each word, its readings, likeliest first. A reading is a `Reading`, or tags
        as a string or a tuple; the lemma is then the word, unless it stands first in quotes.
        A word may be any hashable token.
    :param unknown: the readings that every unknown word gets, in place of a guess. With [], it
        gets none, and a tagger leaves it to its backoff.

    >>> lexicon = Lexicon({"show": ["N SG", "V INF"], "dogs": ['"dog" N PL'], "ran": "V PAST"})
    >>> print(*lexicon.lookup("Show"), sep=", ")
    "show" N SG, "show" V INF
    >>> print(lexicon.lookup("hogs")[0])
    "hogs" N PL
    """

    def __init__(
        self,
        mapping: Mapping[Token, Entry | Iterable[Entry]],
        *,
        unknown: Iterable[Entry] | None = None,
    ) -> None:
        if not isinstance(mapping, Mapping):
            raise InvalidTypeError(
                f"a lexicon maps words to readings, but was given {describe(mapping)}; "
                "for tagged sentences, use Lexicon.train"
            )
        self._entries = {word: tuple(readings_of(word, mapping[word])) for word in mapping}
        for word, readings in self._entries.items():
            if not readings:
                raise InvalidValueError(f"{word!r} has no readings")
        self._unknown = None if unknown is None else readings_of("", unknown)
        if not mapping and unknown is None:
            raise InvalidValueError("the lexicon is empty, so no word would have a reading")
        self._counted: TagTable | None = None

    @classmethod
    def train(cls, tagged_sents: TaggedSents, *, unknown: Iterable[Entry] | None = None) -> Self:
        """Each word with its tags in these sentences of (word, tag) pairs, commonest first."""
        text = TaggedText.read(tagged_sents, object)
        return cls.of_table(TagTable.of_text(text, text.tokens), unknown=unknown)

    @classmethod
    def fromfile(cls, path: StrPath, encoding: str = "utf-8", **options: Any) -> Self:
        """The lexicon in a plain file, with the constructor's `options`.

        A line has a word and a reading, such as `saw "see" V PAST`. Further readings follow " | ",
        or have lines of their own. Tabs, commas or semicolons may part the columns, and a header
        may name them: word, lemma, tags. "# " starts a comment, alone or after a tag.
        """
        return cls(read_entries(path, encoding), **options)

    @classmethod
    def of_table(cls, table: TagTable, *, unknown: Iterable[Entry] | None = None) -> Self:
        """A trained lexicon with these counts. A word's readings are made when first asked for."""
        lexicon = cls.__new__(cls)
        lexicon._entries, lexicon._counted = {}, table
        lexicon._unknown = None if unknown is None else readings_of("", unknown)
        return lexicon

    def lookup(self, word: Token) -> tuple[Reading, ...]:
        """The readings of `word`, else those of its lower-case form, else a guess."""
        if not isinstance(word, str):
            check_token(word, self.word_type)
        if (listed := word) in self._words or (listed := lower_case(word)) in self._words:
            return self._entries.get(listed) or self._counted_readings(listed)
        check_token(word, self.word_type)
        lemma = spelling_of(word)
        if self._unknown is not None:
            return tuple(Reading(r.lemma or lemma, r.tags, r.sub) for r in self._unknown)
        return tuple(Reading(lemma, tags) for tags in self.guesser.guess(word))

    def lookup_all(self, words: Sequence[Token]) -> list[tuple[Reading, ...]]:
        """`lookup` for each word."""
        return list(map(self.lookup, words))

    def output_tag(self, tags: str) -> str:
        """The tag that a tagger gives for a reading with these tags, joined by spaces."""
        return tags

    @cached_property
    def _words(self) -> Mapping[Token, Any]:
        """The known words. In a trained lexicon, each maps to its row of the table."""
        return self._entries if self._counted is None else Vocabulary.of(self._counted.words)

    def _counted_readings(self, word: Token) -> tuple[Reading, ...]:
        table, row = self.table, self._words[word]
        tags = table.cell_tags[table.offsets[row] : table.offsets[row + 1]].tolist()
        lemma = spelling_of(word)
        self._entries[word] = readings = tuple([Reading(lemma, table.tags[tag]) for tag in tags])
        return readings

    @cached_property
    def word_type(self) -> type:
        """`str` or `tuple` if all its words are such, and else `object`. It looks up no others."""
        return common_type(self._counted.words if self._counted else self._entries)

    @property
    def covers_every_word(self) -> bool:
        """Whether `lookup` always gives a reading."""
        return self._unknown != []

    @property
    def is_trained(self) -> bool:
        """Whether the readings were counted in a text, and so may be incomplete."""
        return self._counted is not None

    @property
    def unknown_tags(self) -> list[Tags]:
        """The tags of the readings that were given as `unknown`."""
        return [reading.tags for reading in self._unknown or ()]

    @cached_property
    def table(self) -> TagTable:
        """How often each word had each tag. A reading that was listed counts once."""
        return self._counted or TagTable.of_entries(
            (word, {reading.tags: 1 for reading in readings})
            for word, readings in self._entries.items()
        )

    @cached_property
    def guesser(self) -> Guesser:
        """What the rare words tell about unknown ones."""
        return Guesser(self.table)

    def __contains__(self, word: object) -> bool:
        """Whether `lookup` finds `word` without guessing."""
        return isinstance(word, Hashable) and (
            word in self._words or lower_case(word) in self._words
        )

    def __iter__(self) -> Iterator[Token]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._counted.words if self._counted else self._entries)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {len(self)} words>"

    def _state(self) -> State:
        unknown = None if self._unknown is None else list(map(_plain, self._unknown))
        if self.is_trained:
            return {"table": vars(self.table), "unknown": unknown}
        entries = {word: [*map(_plain, readings)] for word, readings in self._entries.items()}
        return {"mapping": entries, "unknown": unknown}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if "table" in state:
            return cls.of_table(TagTable.from_state(state["table"]), unknown=state["unknown"])
        return cls(**state)


def _plain(reading: Reading) -> tuple[Any, ...]:
    """The reading as plain values for a model file, which `_reading` reads back."""
    return reading.lemma, reading.tags, *([_plain(reading.sub)] if reading.sub else [])


def readings_of(word: Token, entries: Any) -> list[Reading]:
    """The different readings among what a user gave for `word`."""
    if isinstance(entries, Mapping) and any(isinstance(p, float) for p in entries.values()):
        raise InvalidValueError(
            f"a lexicon has no place for the probabilities of {word!r}: list only its readings, "
            "or give the probabilities to HMMTagger.fromtables"
        )
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        entries = [entries]
    readings = [_reading(spelling_of(word), entry) for entry in entries]
    if isinstance(entries, Set):  # the first reading wins, so the hash seed must not choose it
        readings.sort(key=str)
    first: dict[object, Reading] = {}  # readings that differ only in their tags' order are one
    for reading in readings:
        first.setdefault((reading.lemma, frozenset(reading.tags), reading.sub), reading)
    return list(first.values())


def _reading(word: str, entry: Any) -> Reading:
    """One reading, from any of the forms that the constructor or a model file may give."""
    match entry:
        case Reading():
            return entry
        case str() if quoted := re.fullmatch(r'\s*"(.+?)"\s+(.*)', entry):
            return Reading(quoted[1], quoted[2])
        case [str(lemma), [*tags]]:
            return Reading(lemma, tags)
        case [str(lemma), [*tags], sub]:
            return Reading(lemma, tags, _reading(word, sub))
        case [*tags] if any(isinstance(tag, str) and " " in tag for tag in tags):
            raise InvalidValueError(
                f"the reading {entry!r} of {word!r} has a space in a tag; "
                "for a lemma and its tags, write Reading(lemma, tags)"
            )
    return Reading(word, entry)
