"""The first stage of the English tagger, in the style of ENGTWOL."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NoReturn

from nltk_ext.cg.cohorts import Reading
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.english.analyser import Analyser, plain
from nltk_ext.english.stems import PARADIGMS, Analysis, Stem
from nltk_ext.english.tagsets import PARTS_OF_SPEECH
from nltk_ext.lexicon.lexicon import Entry, Lexicon
from nltk_ext.lexicon.table import TagTable

_USERS_FREQUENCY = 1000.0  # a user's entry counts as a common word
_MOST_REMEMBERED = 1 << 16  # words
# The tags that make an entry a stem, and that stem's class. The first that fits counts.
_BASE_FORMS = (({"N", "PROPER"}, "NAME"), ({"N"}, "N"), ({"V"}, "V"), ({"ADJ"}, "ADJ"))
# Tags that the paradigm supplies; any others in an entry become features of its stem.
_OF_BASE_FORMS = {"N", "NOM", "SG", "PROPER", "V", "INF", "ADJ", "ABS"}
# An entry with one of these is an inflected form, and so no stem.
_INFLECTED = {"PL", "SG/PL", "GEN", "VFIN", "PAST", "PRES", "IMP", "CMP", "SUP"}
# These are spelt with a suffix, unless an irregular form is listed.
_SUFFIXED = {"PL", "PAST", "SG3", "PCP1", "PCP2", "CMP", "SUP"}


class EnglishLexicon(Lexicon):
    """Every reading of any English token, with its lemma in lower case.

    :param mapping: entries to add, as for `Lexicon`. The base form of a noun, verb or adjective
        brings its regular inflections with it.

    >>> lexicon = EnglishLexicon({"yeet": "V SVO"})
    >>> print(*lexicon.lookup("had"), *lexicon.lookup("yeeting"), sep="\\n")
    "have" V PAST VFIN SVO
    "have" PCP2 SVO
    "yeet" PCP1 SVO
    >>> lexicon.generate("show", "PCP2")
    ['shown']
    """

    def __init__(self, mapping: Mapping[str, Entry | Iterable[Entry]] | None = None) -> None:
        super().__init__({} if mapping is None else mapping, unknown=[])
        self._unknown = None
        stems: list[Stem] = []
        words: dict[str, list[Analysis]] = {}
        for word, readings in self._entries.items():
            for rank, reading in enumerate(readings, 1):
                if stem := _as_stem(word, reading, _USERS_FREQUENCY / rank):
                    stems.append(stem)
                else:
                    analysis = reading.lemma, " ".join(reading.tags), _USERS_FREQUENCY / rank
                    words.setdefault(word, []).append(analysis)
        self.analyser = Analyser(stems, words)
        self._remembered = lru_cache(_MOST_REMEMBERED)(self._analysed)

    @classmethod
    def of_table(cls, table: TagTable, *, unknown: Iterable[Entry] | None = None) -> NoReturn:
        raise InvalidTypeError("the English lexicon is not trained; use Lexicon.train")

    def lookup(self, word: str) -> tuple[Reading, ...]:
        """The readings of `word`, likeliest first. There is always one."""
        if not isinstance(word, str):
            raise InvalidTypeError(f"a word must be a string, not {describe(word)}")
        return self._remembered(word)

    def _analysed(self, word: str) -> tuple[Reading, ...]:
        analyses = self.analyser.analyse(word)
        return tuple([Reading(lemma, _shared_tags(tags)) for lemma, tags, _ in analyses])

    def generate(self, lemma: str, tags: str | Iterable[str]) -> list[str]:
        """The forms of `lemma` that have a reading with all these tags: `lookup` in reverse."""
        reading = Reading(lemma, tags)
        lemma, wanted = reading.lemma.lower(), {tag for tag in reading.tags if tag[:1] != "<"}
        listed = [
            word
            for word, has in self._whole_words.get(lemma, ())
            if wanted <= has and ("NEG" in wanted or "NEG" not in has or "V" not in has)
        ]
        if "NEG" not in wanted:
            listed = [word for word in listed if "'" not in word] or listed
        if listed and wanted & (_SUFFIXED | {"GEN"}):  # "worse" takes the place of "badder"
            return list(dict.fromkeys(listed))
        if "GEN" in wanted:
            forms = self.generate(lemma, wanted - {"GEN"} | {"N"})
            return [form + ("'" if form != lemma and form[-1:] == "s" else "'s") for form in forms]
        forms = self.analyser.morphology.generate(lemma, wanted)
        if lemma in self.analyser.closed:  # "like" has a past tense, but "the" has no plural
            forms = [form for form in forms if self._reads_as(form, lemma, wanted)]
        return list(dict.fromkeys(forms + listed))

    def _reads_as(self, word: str, lemma: str, tags: set[str]) -> bool:
        readings = self.lookup(word) if word in self else ()
        return any(reading.lemma == lemma and tags <= set(reading.tags) for reading in readings)

    @cached_property
    def _whole_words(self) -> dict[str, list[tuple[str, set[str]]]]:
        """For each lemma, the forms that are listed whole and not made from a stem, with tags."""
        words: dict[str, list[tuple[str, set[str]]]] = {}
        for word, readings in self._entries.items():
            for reading in readings:
                words.setdefault(reading.lemma.lower(), []).append((word, set(reading.tags)))
        for word, closed in self.analyser.closed.items():
            for lemma, tags, _ in closed.analyses if word == word.lower() else ():
                if "CLIPPED" not in tags:
                    words.setdefault(lemma, []).append((word, set(tags.split())))
        return words

    @cached_property
    def _words(self) -> Mapping[str, Any]:
        analyser = self.analyser
        return dict.fromkeys([*self._entries, *analyser.closed, *analyser.morphology.lemmas()])

    def forms(self) -> list[str]:
        """The function words, and each inflected form of each stem."""
        morphology = self.analyser.morphology
        forms = dict.fromkeys(self._words) | {
            form: None
            for lemma in morphology.lemmas()
            for stem in morphology.stems(lemma)
            for inflection in PARADIGMS[stem.pos]
            for form in stem.forms(inflection)
        }
        return list(forms)

    @cached_property
    def table(self) -> TagTable:
        """Each of the `forms` with its readings, which count once."""
        return TagTable.of_entries((w, {r.tags: 1 for r in self.lookup(w)}) for w in self.forms())

    def __contains__(self, word: object) -> bool:
        """Whether `word` is a function word or a form of a listed stem."""
        return isinstance(word, str) and self.analyser.knows(word)

    def __iter__(self) -> Iterator[str]:
        """The function words and the stems."""
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def _state(self) -> State:
        return {"mapping": super()._state()["mapping"]}


@lru_cache(1 << 14)
def _shared_tags(tags: str) -> tuple[str, ...]:
    """One tuple for all the readings with these tags. Copies would triple a word's memory."""
    return tuple(tags.split())


def _as_stem(word: str, reading: Reading, frequency: float) -> Stem | None:
    """The stem of which an entry is the base form, if it is one."""
    tags = set(reading.tags)
    if not reading.tags or reading.tags[0] not in PARTS_OF_SPEECH:
        raise InvalidValueError(
            f"the reading {str(reading)!r} of {word!r} must start with a part of speech: "
            f"one of {', '.join(PARTS_OF_SPEECH)}"
        )
    if reading.lemma.lower() != word.lower() or tags & _INFLECTED:
        return None
    features = "".join(f" {tag}" for tag in reading.tags if tag not in _OF_BASE_FORMS)
    pos = next((pos for needed, pos in _BASE_FORMS if needed <= tags), None)
    return Stem(plain(word).lower(), pos, frequency, features) if pos else None
