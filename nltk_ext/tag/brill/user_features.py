"""Training with a user's own `Feature`, which may read any word or tag of a sentence."""

from collections.abc import Callable
from typing import Any

from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill.initial import Tagged
from nltk_ext.tag.brill.matching import Ids


class NeedsNltkTrainer(Exception):
    """NLTK's rules would depend on the inner workings of its trainer. The message says why."""


class UserFeature:
    """The values of one `extract_property`, as ids in a column of the training text.

    :ivar offsets: the distances from a token at which the templates read this feature.
    :ivar values: what each id stands for.
    """

    def __init__(self, extract: Callable[[Tagged, int], Any], column: int) -> None:
        self.extract, self.column = extract, column
        self.offsets: set[int] = set()
        self.values: list[Any] = []
        self._ids_by_value = Vocabulary[Any]()
        self._ids_by_type_and_value = Memo(self._new_id)

    def _new_id(self, type_and_value: tuple[type, Any]) -> int:
        # NLTK tells rules apart by repr but matches them by ==, which differ for 0 and False.
        value = type_and_value[1]
        if value in self._ids_by_value or value != value:
            raise NeedsNltkTrainer(f"a feature's value {value!r} is not equal to itself alone")
        self.values.append(value)
        return self._ids_by_value[value]

    def ids(self, sentence: Tagged) -> list[int]:
        """The id of the feature's value for each token."""
        try:
            values = [self.extract(sentence, index) for index in range(len(sentence))]
        except Exception as error:  # NLTK asks about fewer tokens, so it may not meet this error
            raise NeedsNltkTrainer(f"a feature raises {error!r}") from None
        try:
            return [self._ids_by_type_and_value[type(value), value] for value in values]
        except TypeError:
            raise NeedsNltkTrainer("a feature has a value that cannot be hashed") from None

    def update(self, rows: Ids, sentence: Tagged, rescored: set[int]) -> None:
        """Bring this column of a sentence's `rows` up to date, after some tags have changed.

        :param rescored: the tokens that NLTK's trainer would look at again. If the change shows at
            any other token, NLTK's scores go stale, and only its own trainer gives its rules.
        """
        ids = self.ids(sentence)
        altered = (rows[:, self.column] != ids).nonzero()[0].tolist()
        affected = {index - offset for index in altered for offset in self.offsets}
        if any(0 <= index < len(sentence) for index in affected - rescored):
            raise NeedsNltkTrainer("a feature reads tags beyond the reach of the templates")
        rows[:, self.column] = ids
