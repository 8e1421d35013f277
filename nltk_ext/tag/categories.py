"""Sorting the features of readings into categories, such as case and number."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from nltk_ext.lexicon.table import Tags


def categories_of(tags: Sequence[Tags]) -> dict[str, list[str]]:
    """Each category with its features. A reading's first tag is its part of speech, and no feature.

    A feature such as Case=Nom names its category. Other features are put together if one can take
    the other's place in a reading and they never share one. The first of them then gives the name.

    >>> categories_of([("N", "Sg", "Case=Nom"), ("N", "Pl", "Case=Nom"), ("N", "Pl", "Case=Gen")])
    {'Sg': ['Sg', 'Pl'], 'Case': ['Case=Nom', 'Case=Gen']}
    """
    readings_with: dict[str, set[int]] = defaultdict(set)
    in_same_place: dict[frozenset[str], list[str]] = defaultdict(list)
    for i, reading in enumerate(tags):
        for feature in reading[1:]:
            readings_with[feature].add(i)
            if not _name_in(feature):
                in_same_place[frozenset(reading) - {feature}].append(feature)
    names = {feature: _name_in(feature) or feature for feature in readings_with}
    swaps = Counter((first, other) for first, *others in in_same_place.values() for other in others)
    for (first, other), _ in swaps.most_common():
        kept, dropped = names[first], names[other]
        if readings_with[kept].isdisjoint(readings_with[dropped]):
            readings_with[kept] |= readings_with[dropped]
            names = {feature: kept if name == dropped else name for feature, name in names.items()}
    categories: dict[str, list[str]] = {}
    for feature, name in names.items():
        categories.setdefault(name, []).append(feature)
    return categories


def _name_in(feature: str) -> str:
    name, _, value = feature.partition("=")
    return name if value else ""
