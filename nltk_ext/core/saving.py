"""`save`, `load` and the base class of every model. Importing this loads nothing heavy."""

from typing import Any, TypeVar

from nltk_ext.core.files import StrPath

State = dict[str, Any]
_Model = TypeVar("_Model", bound="Savable")


class Savable:
    """A model that a model file can hold. Its class must be listed in `codec.MODELS`."""

    def save(self, path: StrPath) -> None:
        """Write this model to `path`, for `nltk_ext.load`."""
        save(self, path)

    def _state(self) -> State:
        """What `_from_state` needs: plain values, arrays and other models."""
        raise NotImplementedError

    @classmethod
    def _from_state(cls: type[_Model], state: State) -> _Model:
        """The model again. `state` comes from a file, so it is checked like any argument."""
        return cls(**state)


def save(model: object, path: StrPath) -> None:
    """Write a model to `path`. Unlike the method, this takes a chain headed by an NLTK tagger."""
    from nltk_ext.core import codec, container

    container.write(path, *codec.encode(model))


def load(path: StrPath) -> Any:
    """The model that was saved to `path`. No code in the file is ever run."""
    from nltk_ext.core import codec, container

    version, document, arrays = container.read(path)
    try:
        return codec.decode(version, document, arrays)
    except (ImportError, MemoryError):
        raise
    except Exception as e:  # NLTK's constructors refuse bad values with all kinds of error
        raise container.refusal(path, f"its content is not a valid model: {e}") from e
