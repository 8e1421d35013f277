"""The English tagger's LEMMA, UPOS, XPOS and FEATS in rows of CoNLL-U."""

from typing import Any

from nltk_ext.corpus.readers.items import NO_TAG


def fill_empty_fields(rows: list[list[str]], fields: tuple[str, ...], answers: list[Any]) -> None:
    """Give each row the fields of its `Annotation` that the input left empty."""
    places = {name: fields.index(name) for name in ("LEMMA", "UPOS", "XPOS") if name in fields}
    feats = fields.index("FEATS") if "FEATS" in fields else None
    # In a sentence that has features, an empty FEATS says that the word has none.
    needs_features = feats is not None and all(row[feats] == NO_TAG for row in rows)
    for row, answer in zip(rows, answers, strict=True):
        for name, place in places.items():
            if row[place] == NO_TAG:
                row[place] = getattr(answer, name.lower())
        is_same_class = "UPOS" not in places or row[places["UPOS"]] == answer.upos
        if feats is not None and needs_features and is_same_class:
            row[feats] = answer.feats
