"""What a pickle needs beyond a model's state: public names, and a user's own additions."""

import copyreg
import inspect
import sys
from annotationlib import Format, get_annotations
from functools import cache, cached_property, partial
from pkgutil import resolve_name
from types import MemberDescriptorType
from typing import Any

from nltk_ext.core.errors import ModelFileError


def reduce_class(cls: Any) -> Any:
    """Have pickle name one of our classes by the package that exports it, not by its file."""
    if cls.__module__.startswith("nltk_ext."):
        package, name = ".".join(cls.__module__.split(".")[:2]), cls.__name__
        if vars(sys.modules[package]).get(name) is cls:
            return resolve_name, (f"{package}.{name}",)
    return cls.__qualname__  # a string asks for pickle's usual way


def pickle_by_public_name(package: str, *classes: type) -> None:
    """Have pickle name these classes of plain results, such as errors, as members of `package`."""
    for cls in classes:
        if issubclass(cls, Exception):  # Dask replaces what `copyreg` has for any exception
            cls.__module__ = package
            continue
        copyreg.pickle(cls, partial(_reduce_result, f"{package}.{cls.__name__}"))


def _reduce_result(path: str, result: Any) -> Any:
    maker, arguments, *rest = result.__reduce_ex__(2)
    if maker is not type(result):  # it is `copyreg.__newobj__`, whose first argument is the class
        arguments = arguments[1:]
    return restore_result, (path, *arguments), *rest


def restore_result(path: str, *arguments: Any) -> Any:
    """A new object of the class at `path`, for pickle to fill in. You need not call this."""
    cls = _class_at(path)
    return cls.__new__(cls, *arguments)


restore_result.__module__ = "nltk_ext"  # the path by which pickles name it
_class_at = cache(resolve_name)


def old_pickle_error(made: object) -> ModelFileError:
    """The error for an object that `pickle.load` cannot fill in, since its attributes changed."""
    return ModelFileError(
        f"an earlier nltk-ext pickled this {type(made).__name__}; "
        "read it with nltk_ext.load_old_pickle(path), and pickle or save it again"
    )


def as_subclass(model: Any, subclass: Any) -> Any:
    """`model` as an instance of a user's subclass, whose constructor may take anything."""
    try:
        model.__class__ = subclass
    except TypeError:  # the subclass has slots, so it needs a larger object
        larger = model.__class__.__new__(subclass)
        larger.__dict__ = vars(model)
        if isinstance(model, dict):
            dict.update(larger, model)
        return larger
    return model


def added_attributes(model: Any, ours: type) -> Any:
    """The attributes that a user or a subclass gave to a model of the class `ours`, or None."""
    cls = type(model)
    if getattr(cls, "__getstate__", None) is not getattr(ours, "__getstate__", None):
        attributes = model.__getstate__()
        if not isinstance(attributes, dict):
            return attributes
    else:
        slots = [name for name in dir(cls) if _is_filled_slot(model, name)] if cls != ours else []
        attributes = vars(model) | {name: getattr(model, name) for name in slots}
    added = {name: attributes[name] for name in attributes if name not in attribute_names(ours)}
    # Pickle skips `__setstate__` for None, and a subclass's own may have other work to do.
    return added if added or cls is not ours else None


def _is_filled_slot(model: object, name: str) -> bool:
    is_slot = isinstance(inspect.getattr_static(model, name, None), MemberDescriptorType)
    return is_slot and hasattr(model, name)


@cache
def attribute_names(cls: type) -> frozenset[str]:
    """The attributes that `cls` declares, caches, or assigns to `self` in one of its methods."""
    names = {"preparation"}
    for base in cls.__mro__:
        names.update(get_annotations(base, format=Format.STRING))
        names.update(vars(base).get("__static_attributes__", ()))
        for name, member in vars(base).items():
            if name.startswith("_") or isinstance(member, cached_property):
                names.add(name)
    return frozenset(names)
