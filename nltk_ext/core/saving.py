"""`save`, `load`, and the base class that lets a model be saved and pickled.

A model file and a pickle hold the same thing: the name of a model's class, and its state in a
numbered format. Neither depends on where the class is defined or on its private attributes.

The codec is imported only when it is needed, so that `import nltk_ext` does not load NumPy.
"""

import copyreg
from abc import ABCMeta
from typing import Any, Self

from nltk_ext.core.errors import ModelFileError
from nltk_ext.core.files import StrPath, open_input
from nltk_ext.core.model_file import State, container
from nltk_ext.core.model_file.pickles import (
    added_attributes,
    as_subclass,
    old_pickle_error,
    reduce_class,
)
lazy from nltk_ext.core.model_file import codec
lazy from nltk_ext.core.model_file.nltk_parts import mend_unpickled
lazy from nltk_ext.core.model_file.old_pickles import unpickler

__all__ = ["Savable", "State", "load", "load_old_pickle", "restore_model", "save"]


class _ModelClass(ABCMeta):
    """Pickle can be told how to name a class, such as an estimator, only through its metaclass."""


copyreg.pickle(_ModelClass, reduce_class)


class Savable(metaclass=_ModelClass):
    """A model that a model file can hold. Its class must be listed in `codec.MODELS`."""

    def save(self, path: StrPath) -> None:
        """Write this model to `path`, for `nltk_ext.load`."""
        save(self, path)

    def _state(self) -> State:
        """What `_from_state` needs: plain values, arrays and other models."""
        raise NotImplementedError

    @classmethod
    def _from_state(cls, state: State) -> Self:
        """The model again. `state` comes from a file, so it is checked like any argument."""
        return cls(**state)

    def __reduce_ex__(self, protocol: Any) -> str | tuple[Any, ...]:
        """Tell `pickle` and `copy` to call `restore_model`, and then set what a user has added."""
        cls: Any = type(self)
        ours = next(base for base in cls.__mro__ if codec.is_listed(base))
        if cls.__reduce__ is not ours.__reduce__:  # a user's subclass has its own way
            return self.__reduce__()
        name, subclass = ours.__name__, None if cls is ours else cls
        arguments = container.FORMAT_VERSION, name, codec.state_of(name, self), subclass
        return restore_model, arguments, added_attributes(self, ours)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        if not vars(self):  # `restore_model` has not made this object
            raise old_pickle_error(self)
        for name, value in attributes.items():
            object.__setattr__(self, name, value)  # a subclass may keep it in a slot


def restore_model(version: int, name: str, state: State, subclass: type | None = None) -> Any:
    """The model that a pickle describes. Pickle calls this function, so you need not.

    :param version: the version of the model file format that `state` follows.
    :param name: the name of the model's class, as in a model file.
    :param subclass: a user's subclass of that class. Its constructor is not called.
    """
    if version > container.FORMAT_VERSION:
        raise ModelFileError(f"cannot unpickle this {name}: {container.too_new(version)}")
    if name not in codec.MODELS:
        raise ModelFileError(f"cannot unpickle {name!r}; a newer nltk-ext may have pickled it")
    if codec.MODELS[name].startswith("nltk_ext.tag"):
        mend_unpickled(state.values())
    model = codec.restore(version, name, dict(state))
    return model if subclass is None else as_subclass(model, subclass)


restore_model.__module__ = "nltk_ext"  # the path by which pickles name it


def save(model: object, path: StrPath) -> None:
    """Write a model to `path`. Unlike the method, this takes a chain headed by an NLTK tagger."""
    container.write(path, *codec.encode(model))


def load(path: StrPath) -> Any:
    """The model that was saved to `path`. No code in the file is ever run."""
    version, document, arrays = container.read(path)
    try:
        return codec.decode(version, document, arrays)
    except ImportError, MemoryError:
        raise
    except Exception as e:  # NLTK's constructors refuse bad values with all kinds of error
        raise container.refusal(path, f"its content is not a valid model: {e}") from e


def load_old_pickle(path: StrPath) -> Any:
    """What the first release of nltk-ext pickled to `path`. Pickle or save the result again.

    Like `pickle.load`, this runs any code that the file asks for, so give it only your own files.
    """
    with open_input(path, ModelFileError) as file:
        try:
            return unpickler.load(file)
        except ImportError, MemoryError:
            raise
        except Exception as e:  # unpickling fails with all kinds of error
            raise container.refusal(path, f"the pickle cannot be upgraded: {e}") from e
