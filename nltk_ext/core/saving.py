"""`save`, `load` and the base class of every model. Importing this loads nothing heavy."""

from typing import Any, TypeVar

from nltk_ext.core.files import StrPath
from nltk_ext.core.preparation import Preparation

State = dict[str, Any]
_Model = TypeVar("_Model", bound="Savable")


class Savable:
    """A model that a model file can hold. Its class must be listed in `codec.MODELS`."""

    def save(self, path: StrPath) -> None:
        """Write this model to `path`, for `nltk_ext.load`."""
        save(self, path)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        """A pickle holds the class, and the same versioned state as a model file does."""
        from nltk_ext.core.model_file.container import FORMAT_VERSION

        state = self._state()
        if hasattr(self, "preparation"):
            state["preparation"] = tuple(self.preparation)
        return restore_model, (FORMAT_VERSION, type(self), state)

    def _state(self) -> State:
        """What `_from_state` needs: plain values, arrays and other models."""
        raise NotImplementedError

    @classmethod
    def _from_state(cls: type[_Model], state: State) -> _Model:
        """The model again. `state` comes from a file, so it is checked like any argument."""
        return cls(**state)


def restore_model(version: int, cls: Any, state: State) -> Any:
    """The model that a pickle holds."""
    preparation = state.pop("preparation", None)
    model = cls._from_state(state)
    if preparation is not None:
        model.preparation = Preparation(*preparation)
    return model


def save(model: object, path: StrPath) -> None:
    """Write a model to `path`. Unlike the method, this takes a chain headed by an NLTK tagger."""
    from nltk_ext.core.model_file import codec, container

    container.write(path, *codec.encode(model))


def load(path: StrPath) -> Any:
    """The model that was saved to `path`. No code in the file is ever run."""
    from nltk_ext.core.model_file import codec, container

    version, document, arrays = container.read(path)
    try:
        return codec.decode(version, document, arrays)
    except (ImportError, MemoryError):
        raise
    except Exception as e:  # NLTK's constructors refuse bad values with all kinds of error
        raise container.refusal(path, f"its content is not a valid model: {e}") from e
