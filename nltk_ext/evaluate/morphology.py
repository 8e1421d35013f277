"""The report on a tagger of whole readings, with the scores of the CoNLL 2018 shared task."""

from typing import Any

import numpy as np

from nltk_ext.core.memo import Memo
from nltk_ext.core.table import Figures, Table
from nltk_ext.evaluate.partition import Keys
from nltk_ext.evaluate.tagging import TaggerReport, Tagging, tag_all, tagger_report
lazy from nltk_ext.cg import Reading
lazy from nltk_ext.lexicon.treebank import EMPTY, Annotation, has_readings, joined_tags

FIELDS = ("UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "FEATS")
# The shared task scored only these, which all of Universal Dependencies' languages may use.
_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)


class MorphologyReport(TaggerReport):
    """What `evaluate` gives for sentences of (word, Reading). Its `accuracy` is of whole tags.

    :ivar fields: the share of words that are right in UPOS, XPOS, UFeats, AllTags and Lemmas, as
        the CoNLL 2018 shared task defines them; and in FEATS, which counts every feature.
    """

    fields: dict[str, float]

    def _set_up(self, tagging: Tagging, groups: Keys | None) -> None:
        gold, predicted = ([*map(joined_tags, column)] for column in tagging[2:4])
        super()._set_up(tagging._replace(gold=gold, predicted=predicted), groups)
        compared: Memo[tuple[Any, Any, Any], list[bool]] = Memo(lambda triple: _compared(*triple))
        triples = zip(tagging.words, tagging.gold, tagging.predicted, strict=True)
        self._are_right = np.array([compared[each] for each in triples if each[1] is not None])
        self.fields = dict(zip(FIELDS, self._are_right.mean(axis=0).tolist(), strict=True))

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        return {**super().as_dict(), "fields": self.fields}

    def _summary(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy} | self.fields

    def _tables(self) -> list[Table[Any]]:
        columns = {"accuracy": [*self.fields.values()]}
        if (is_known := self._is_known) is not None:
            for name, among in ("known words", is_known), ("unknown words", ~is_known):
                if among.any():
                    columns[name] = self._are_right[among].mean(axis=0).tolist()
        table = Figures(zip(FIELDS, *columns.values(), strict=True), ("field", *columns))
        return [table] if self._is_right.all() else [table, self.confusions()]


def _compared(word: Any, gold: Any, predicted: Any) -> list[bool]:
    """Whether a word is right in each of FIELDS."""
    right, found = _annotation(word, gold), _annotation(word, predicted)
    right_features, features = (set(each.feats.split("|")) for each in (right, found))
    differ = {feature.partition("=")[0] for feature in right_features ^ features}
    tags = [right.upos == found.upos, right.xpos == found.xpos, not differ & _UNIVERSAL_FEATURES]
    return [*tags, all(tags), right.lemma in (EMPTY, found.lemma), not differ]


def _annotation(word: Any, answer: Any) -> Annotation:
    """A tagger that gives only tags is taken to say that each word is its own lemma."""
    is_reading = isinstance(answer, Reading)
    return Annotation.of(answer if is_reading else Reading(str(word), str(answer or "")))


def tag_or_read_all(tagger: Any, tagged_sents: list[Any], known: Any) -> Tagging:
    """`tag_all`, but with the tagger's readings if both it and the gold standard have readings."""
    tagging = tag_all(tagger, tagged_sents, known)
    if not (hasattr(tagger, "readings") and any(map(has_readings, tagged_sents))):
        return tagging
    sentences = [[word for word, _ in pairs] for pairs in tagged_sents]
    read = getattr(tagger, "readings_sents", lambda each: map(tagger.readings, each))
    return tagging._replace(predicted=[reading for found in read(sentences) for reading in found])


def tagger_or_morphology_report(
    sents: list[Any], tagging: Tagging, groups: Keys | None
) -> TaggerReport:
    """The report that suits the gold standard."""
    if not any(map(has_readings, sents)):
        return tagger_report(sents, tagging, groups)
    report = MorphologyReport.__new__(MorphologyReport)
    report._set_up(tagging, groups)
    return report
