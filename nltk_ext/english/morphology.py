"""From stems to words and back: inflection, derivation and compounds, all in lower case."""

from collections.abc import Callable, Iterable

from nltk_ext.english.spelling import attach, possible_stems
from nltk_ext.english.stems import PARADIGMS, Analysis, Stem, bundled_stems, total, without_names

_ENDINGS = {  # by last letter: a suffix, and the inflections that it spells
    "s": ("s", ("s",)),
    "d": ("ed", ("ed", "en")),
    "g": ("ing", ("ing",)),
    "r": ("er", ("er",)),
    "t": ("est", ("est",)),
}
PREFIXES = tuple(
    """anti auto bio co counter cyber de dis eco electro ex extra fore geo hyper inter intra macro
    mega meta micro mid mini mis multi nano neo neuro non out over photo poly post pre pro pseudo
    quasi re semi sub super tele trans ultra un under vice""".split()
)
# A suffix, the parts of speech that it attaches to, and the one that it makes.
_DERIVATIONS = (
    *((suffix, "ADJ", "N") for suffix in ("ness", "ity")),
    *((suffix, "V", "N") for suffix in ("er", "ment", "ation")),
    *((suffix, "N ADJ NAME", "N") for suffix in ("ism", "ist", "ship", "hood", "dom")),
    *((suffix, "N ADJ NAME", "ADJ") for suffix in ("less", "ful", "ish", "like", "esque")),
    *((suffix, "N ADJ", "V") for suffix in ("ize", "ise", "ify")),
    ("able", "V", "ADJ"),
    ("ly", "ADJ", "ADV"),
    ("wise", "N", "ADV"),
)
_SUFFIXES = tuple(suffix for suffix, _, _ in _DERIVATIONS)
_PARTICLES = ("up", "down", "in", "out", "on", "off", "over", "back")
_SHORTEST_BASE = 4  # letters; with fewer, too many words seem derived
_UNLISTED = 3.0  # the frequency of a stem that no list has


class Morphology:
    """Analyses and generates the forms of the bundled stems, and of any that are `added`.

    >>> morphology = Morphology()
    >>> [(lemma, tags) for lemma, tags, _ in morphology.listed("geese")]
    [('goose', 'N NOM PL')]
    >>> morphology.generate("try", {"V", "PAST"})
    ['tried']
    """

    def __init__(self, added: Iterable[Stem] = ()) -> None:
        self._stems = bundled_stems()
        self._added: dict[str, list[Stem]] = {}
        for stem in added:
            self._added.setdefault(stem.lemma, []).append(stem)

    def lemmas(self) -> list[str]:
        """The lemmas of all the listed stems."""
        return [*self._added, *self._stems.lines]

    def stems(self, lemma: str) -> list[Stem]:
        """The listed stems with this lemma."""
        stems = self._stems.of(lemma)
        return self._added[lemma] + stems if lemma in self._added else stems

    def listed(self, word: str) -> list[Analysis]:
        """The analyses of `word` as a form of a listed stem."""
        found = _inflected(word, self.stems)
        for lemma, inflection in self._stems.irregular(word):
            for stem in self.stems(lemma):
                if inflection in stem.notes and word in stem.forms(inflection):
                    found += stem.analyses(inflection)
        return found

    def added(self, word: str) -> list[Analysis]:
        """The analyses of `word` as a form of one of the stems that are not bundled."""
        return _inflected(word, lambda lemma: self._added.get(lemma, [])) if self._added else []

    def derived(self, word: str) -> list[Analysis]:
        """The analyses of `word` as a listed one with a prefix or a suffix."""
        return self._prefixed(word) or _inflected(word, self._suffixed_stems)

    def _prefixed(self, word: str) -> list[Analysis]:
        for prefix in PREFIXES if word.startswith(PREFIXES) else ():
            rest = word.removeprefix(prefix)
            may_be_base = rest != word and len(rest) >= _SHORTEST_BASE
            if may_be_base and (found := without_names(self.listed(rest))):
                return with_prefix(prefix, rest, found)
        return []

    def _suffixed_stems(self, lemma: str) -> list[Stem]:
        """A new stem for a lemma that is a listed one with a suffix, such as "greenish"."""
        for suffix, joins, makes in _DERIVATIONS if lemma.endswith(_SUFFIXES) else ():
            for base in possible_stems(lemma, suffix) if lemma.endswith(suffix) else ():
                is_base = any(stem.pos in joins.split() for stem in self.stems(base))
                if is_base and len(base) >= _SHORTEST_BASE and attach(base, suffix) == lemma:
                    return [Stem(lemma, makes, _UNLISTED, " SVO" * (makes == "V"))]
        return []

    def generate(self, lemma: str, tags: set[str]) -> list[str]:
        """The forms of `lemma` that have all these tags. Any lemma has the regular ones."""
        stems = self.stems(lemma) or self._prefixed_stems(lemma) or self._suffixed_stems(lemma)
        stems = stems or [Stem(lemma, pos, _UNLISTED) for pos in PARADIGMS if pos != "PLURAL"]
        if "PROPER" not in tags:
            stems = [stem for stem in stems if stem.pos != "NAME"] or stems
        return [
            form
            for stem in stems
            for inflection in PARADIGMS[stem.pos]
            if any(tags <= set(found.split()) for _, found, _ in stem.analyses(inflection))
            for form in stem.forms(inflection)
        ]

    def _prefixed_stems(self, lemma: str) -> list[Stem]:
        """New stems for a lemma that is a listed one with a prefix, such as "re-show"."""
        head = lemma[: lemma.rfind("-") + 1]
        for prefix in (head,) if head else filter(lemma.startswith, PREFIXES):
            rest = lemma.removeprefix(prefix)
            if (head or len(rest) >= _SHORTEST_BASE) and (stems := self.stems(rest)):
                return [_prefixed_stem(prefix, stem) for stem in stems]
        return []


def _prefixed_stem(prefix: str, stem: Stem) -> Stem:
    """The stem with a prefix, which its irregular forms get too: "re-shown"."""
    irregular = stem.notes.keys() & PARADIGMS[stem.pos].keys()
    notes = {key: ",".join(prefix + form for form in stem.forms(key)) for key in irregular}
    return stem._replace(lemma=prefix + stem.lemma, notes=notes)


def _inflected(word: str, stems_of: Callable[[str], list[Stem]]) -> list[Analysis]:
    """The analyses of `word` as a stem, or as one with a regular inflection."""
    found = []
    for stem in stems_of(word):
        found += stem.analyses("base")
    suffix, inflections = _ENDINGS.get(word[-1:], ("", ()))
    if suffix and word.endswith(suffix):
        for lemma in possible_stems(word, suffix):
            if (stems := stems_of(lemma)) and attach(lemma, suffix) == word:
                for stem in stems:
                    for inflection in inflections:
                        if inflection in PARADIGMS[stem.pos] and inflection not in stem.notes:
                            found += stem.analyses(inflection)
    return found


def with_prefix(prefix: str, rest: str, analyses: list[Analysis]) -> list[Analysis]:
    """The analyses of a word, from those of what follows its prefix."""
    found = [(prefix + lemma, tags, count) for lemma, tags, count in analyses]
    count, bare = total(found), prefix.rstrip("-")
    if bare in ("un", "non") and any(tags.startswith("PCP") for _, tags, _ in found):
        return [(prefix + rest, "ADJ ABS", count)]  # "unread" is no form of a verb
    if bare in ("anti", "non", "pre", "post", "pro", "multi", "inter", "mid") and any(
        tags.startswith("N NOM SG") for _, tags, _ in found
    ):
        found.append((prefix + rest, "ADJ ABS", count))  # "anti-war"
    return found


def compound(head: str, last: str, analyses: list[Analysis]) -> list[Analysis]:
    """The analyses of a hyphenated word, from those of its `last` part. `head` ends in "-"."""
    word = head + last
    lemma, tags, _ = max(analyses, key=lambda analysis: analysis[2])
    is_open = tags.startswith(("N ", "V ", "PCP", "ADJ")) and "PROPER" not in tags
    if head[:-1] in PREFIXES and is_open:
        return with_prefix(head, last, analyses)
    if last in _PARTICLES:  # "a buy-out", but "a worn-out coat"
        noun, adjective = (0.1, 1) if head.endswith(("ed-", "n-")) else (1, 0.2)
        return [(word, "N NOM SG", _UNLISTED * noun), (word, "ADJ ABS", _UNLISTED * adjective)]
    if tags.startswith("N NOM PL"):
        return [(head + lemma, "N NOM PL", _UNLISTED), (word, "ADJ ABS", _UNLISTED / 5)]
    if tags.startswith(("V PAST", "PCP2", "ADJ")):
        return [(word, "ADJ ABS", _UNLISTED)]
    return [(word, "ADJ ABS", _UNLISTED), (word, "N NOM SG", _UNLISTED)]
