"""The package's errors. Each is also the built-in error that a caller would expect."""

import reprlib


class NltkExtError(Exception):
    """Base of every error that nltk-ext raises."""


class InvalidValueError(NltkExtError, ValueError):
    """An argument is of the right kind, but its value cannot be used."""


class InvalidTypeError(NltkExtError, TypeError):
    """An argument is of the wrong kind."""


class ModelFileError(NltkExtError, ValueError):
    """A file is not a whole model file that this version can read."""


class UnsavableError(NltkExtError, TypeError):
    """A model has a part that a model file cannot hold."""


class GrammarError(NltkExtError, ValueError):
    """A constraint grammar is malformed, or uses a feature that is not supported."""


class ArpaError(NltkExtError, ValueError):
    """An ARPA file is malformed or cut short."""


class DataFileError(InvalidValueError):
    """A file of texts, labels or tags is malformed, ambiguous or in another encoding."""


class DataFileWarning(UserWarning):
    """A file of data was read, but a part of it may not be what its writer meant."""


class CorpusError(NltkExtError, LookupError):
    """A corpus is missing and could not be installed."""


class MissingExtraError(NltkExtError, ImportError):
    """A feature needs a package that is not installed."""


def describe(value: object) -> str:
    """The type of `value` and a short view of it, for a message."""
    return f"{type(value).__name__} {reprlib.repr(value)}"
