"""Finding which of each cohort's readings are right, from the forms that gold text comes in.

Each function gives a cohort for each cohort of the input, with only its right readings. A cohort
with none is one about which the gold text says nothing, and no rule can be wrong there.
"""

from collections.abc import Callable, Iterator, Sequence

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.core.errors import InvalidValueError

CORRECT = "<Correct!>"

_MOST_SKIPPED = 50  # words, where the two texts are tokenised differently
_TO_AGREE = 2  # words, to show that they are in step again
# What the analysers of Apertium and Giella call the universal parts of speech.
_COMMON_NAMES = {
    "noun": "n",
    "propn": "np prop",
    "verb": "v vblex vbhaver",
    "aux": "v vbser vbhaver vbmod vbdo vaux",
    "adj": "a",
    "adv": "preadv cnjadv",
    "pron": "prn rel",
    "det": "predet",
    "adp": "pr po post",
    "cconj": "cnjcoo cc",
    "sconj": "cnjsub cnjadv cs",
    "intj": "ij interj",
    "part": "pcle",
    "punct": "sent cm lpar rpar guio clb",
}

type Closeness = Callable[[Reading, Reading], tuple[int, ...]]  # all 0 if the two are unrelated


def split_marked(cohorts: Sequence[Cohort]) -> tuple[list[Cohort], list[Cohort]]:
    """The cohorts without their <Correct!> marks, and the readings that had one."""
    plain = [c.with_readings(map(_unmarked, c.readings)) for c in cohorts]
    marked = ((r for r in c.readings if _is_marked(r)) for c in cohorts)
    return plain, [
        c.with_readings(map(_unmarked, own)) for c, own in zip(cohorts, marked, strict=True)
    ]


def right_readings(
    cohorts: Sequence[Cohort], gold: Sequence[Cohort], closeness: Closeness
) -> list[Cohort]:
    """For each cohort, its readings that are closest to one of those that `gold` has there."""
    right = [cohort.with_readings(()) for cohort in cohorts]
    for i, j in _aligned([c.word for c in cohorts], [c.word for c in gold]):
        readings, chosen = cohorts[i].readings, list[Reading]()
        for wanted in gold[j].readings:
            scores = [closeness(reading, wanted) for reading in readings]
            best = max(scores, default=())
            chosen += [
                r for r, own in zip(readings, scores, strict=True) if any(own) and own == best
            ]
        right[i] = cohorts[i].with_readings(dict.fromkeys(chosen))
    return right


def closeness_in_a_stream(reading: Reading, gold: Reading) -> tuple[int, ...]:
    """The gold reading may have more tags, such as its function, or else fewer."""
    own, wanted = set(reading.tags), set(gold.tags)
    if reading.lemma != gold.lemma or not (own <= wanted or wanted <= own):
        return (0,)
    return 1, reading.sub == gold.sub, -len(own ^ wanted)


def closeness_in_a_treebank(reading: Reading, gold: Reading) -> tuple[int, ...]:
    """The gold tags are UPOS, XPOS and the features. Case, and a prefix like UPOS=, is ignored."""
    own = {form for tag in map(str.casefold, reading.tags) for form in (tag, tag.partition("=")[2])}
    upos, xpos, *features = map(str.casefold, gold.tags)
    has_part_of_speech = not own.isdisjoint({upos, xpos, *_COMMON_NAMES.get(upos, "").split()})
    has_lemma = reading.lemma.casefold() == gold.lemma.casefold()
    shared = sum(feature in own or feature.partition("=")[2] in own for feature in features)
    return (has_part_of_speech, has_lemma, shared) if has_part_of_speech else (0,)


def _is_marked(reading: Reading) -> bool:
    return any(CORRECT in part.tags for part in reading.parts())


def _unmarked(reading: Reading) -> Reading:
    tags = [tag for tag in reading.tags if tag != CORRECT]
    return Reading(reading.lemma, tags, reading.sub and _unmarked(reading.sub))


def _aligned(words: list[str], gold: list[str]) -> Iterator[tuple[int, int]]:
    """The places of the words that two tokenisations of a text share."""
    i = j = 0
    while i < len(words) and j < len(gold):
        if words[i] == gold[j]:
            yield i, j
            i, j = i + 1, j + 1
            continue
        skips = ((a, total - a) for total in range(1, _MOST_SKIPPED) for a in range(total + 1))
        for a, b in skips:
            if words[i + a : i + a + _TO_AGREE] == gold[j + b : j + b + _TO_AGREE]:
                i, j = i + a, j + b
                break
        else:
            raise InvalidValueError(
                f"the input and the gold text part at the input's word {i + 1:,}, where one has "
                f"{' '.join(words[i : i + 5])!r} and the other {' '.join(gold[j : j + 5])!r}"
            )
