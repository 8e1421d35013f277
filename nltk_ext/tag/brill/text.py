"""The training text, with the tags that the rules so far have given it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from nltk.tbl import Feature

from nltk_ext.core.arrays import Ints
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.tagged import Gold
from nltk_ext.tag.brill.counting import TextArrays
from nltk_ext.tag.brill.matching import TAG, WORD, built_in_column
from nltk_ext.tag.brill.user_features import UserFeature


class TrainingText:
    """A row for each token, with a column for its tag, its word, and each of a user's features.

    :param words: the words as the initial tagger returned them.
    :param tags: the tags that it gave them.
    :param features: all the features of all the templates.
    :ivar arrays: the text as the kernels read it.
    :ivar values: for each column, what its ids stand for.
    """

    def __init__(
        self, gold: Gold, words: list[str], tags: list[Any], features: Sequence[Any]
    ) -> None:
        self._user_features: dict[Any, UserFeature] = {}
        for feature in features:
            if built_in_column(feature) is None:
                new = UserFeature(feature.extract_property, WORD + 1 + len(self._user_features))
                self._user_features.setdefault(new.extract, new).offsets.update(feature.positions)

        # The distances from a retagged token at which a template may see the change.
        offsets = [0, *(offset for feature in features for offset in feature.positions)]
        longest = int(np.diff(gold.offsets).max())
        self._reach = range(max(-max(offsets), -longest), min(-min(offsets), longest) + 1)

        self._tag_ids, word_ids = Vocabulary[Any](), Vocabulary[str]()
        tokens = np.empty((len(words), WORD + 1 + len(self._user_features)), np.int32)
        tokens[:, TAG] = np.fromiter(self._tag_ids.ids(tags), np.int32)
        tokens[:, WORD] = np.fromiter(word_ids.ids(words), np.int32)
        bounds = np.column_stack([gold.offsets[:-1], gold.offsets[1:]]).astype(np.int32)
        self.arrays = TextArrays(
            tokens,
            gold=np.fromiter(self._tag_ids.ids(gold.tags), np.int32),
            bounds=np.repeat(bounds, np.diff(gold.offsets), axis=0),
            word_positions=np.argsort(tokens[:, WORD], kind="stable").astype(np.int32),
            word_offsets=np.append(0, np.bincount(tokens[:, WORD]).cumsum()),
            found=np.empty(len(words), np.int32),
        )
        self.values: list[list[Any]] = [list(self._tag_ids), list(word_ids)]

        # A user's feature reads (word, tag) pairs, so the sentences are kept in that form too.
        sentences = gold.split(list(zip(words, tags, strict=True))) if self._user_features else []
        self._sentence_at = dict(zip(gold.offsets.tolist(), sentences, strict=False))
        for user in self._user_features.values():
            tokens[:, user.column] = [i for sentence in sentences for i in user.ids(sentence)]
            self.values.append(user.values)

    def column(self, feature: Feature) -> int:
        """The column that holds this feature's values."""
        column = built_in_column(feature)
        return self._user_features[feature.extract_property].column if column is None else column

    def neighbours(self, positions: Ints) -> Ints:
        """The other tokens whose context, as some template sees it, includes these positions."""
        is_near = np.zeros(len(self.arrays.tokens), np.bool_)
        for distance in self._reach:
            is_near[(positions + distance).clip(0, len(is_near) - 1)] = True
        is_near[positions] = False
        return np.flatnonzero(is_near)

    def retag(self, positions: Ints, tag: Any) -> None:
        """Give `tag` to the tokens at these positions, which are in ascending order."""
        self.arrays.tokens[positions, TAG] = self._tag_ids[tag]
        if not self._user_features:
            return
        for start, group in groupby(positions.tolist(), lambda at: int(self.arrays.bounds[at, 0])):
            sentence, changed = self._sentence_at[start], [at - start for at in group]
            for index in changed:
                sentence[index] = sentence[index][0], tag
            rescored = {index + distance for index in changed for distance in self._reach}
            for user in self._user_features.values():
                user.update(self.arrays.tokens[start : start + len(sentence)], sentence, rescored)
