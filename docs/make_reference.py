"""Write docs/reference.md from the package's signatures and docstrings."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("reference.md")
PARTS = "probability lm classify cg lexicon english tag corpus evaluate distributed".split()
PACKAGES = ["nltk_ext", *(f"nltk_ext.{part}" for part in PARTS)]
INTRODUCTION = """# API reference

Every public name, with its signature and docstring. The methods that a class has unchanged from
NLTK are in NLTK's manual. `python docs/make_reference.py` writes this page.
"""
_FIELD = re.compile(r":(?:param|ivar|cvar) (\w+):")


class _Shown(str):
    """A default that prints as it is written, the same in every run."""

    __repr__ = str.__str__


def reference() -> str:
    """The whole page."""
    links = " · ".join(f"[{name}](#{name.replace('.', '')})" for name in PACKAGES)
    blocks = [INTRODUCTION + "\n" + links]
    for name in PACKAGES:
        blocks += _package(import_module(name))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _package(package: Any) -> Iterator[str]:
    yield from (f"## {package.__name__}", _prose(package.__doc__))
    described: dict[Any, str] = {}  # each method, and the class under which it first stood
    for name in getattr(package, "__all__", ()):
        value = getattr(package, name)
        if not callable(value):
            continue
        yield f"### {name}"
        if not _is_ours(value):
            yield f"NLTK's `{value.__module__}.{name}`."
            continue
        if inspect.isfunction(value) or _is_made_by_calling(value):
            yield f"`{name}{_signature(value)}`"
        yield _prose(value.__doc__)
        if inspect.isclass(value):
            yield _members(value, described)


def _members(cls: type, described: dict[Any, str]) -> str:
    members: dict[str, Any] = {}
    for base in filter(_is_ours, reversed(cls.__mro__)):
        members |= {name: value for name, value in vars(base).items() if name[0] != "_"}
    lines, shared = [], {}
    for name, member in sorted(members.items()):
        is_property = isinstance(member, property | cached_property)
        if not is_property and not inspect.isroutine(member):
            continue
        if (first := described.setdefault(member, cls.__name__)) != cls.__name__:
            shared.setdefault(first, []).append(f"`{name}`")
        elif is_property or inspect.isroutine(getattr(cls, name)):
            call = "" if is_property else _signature(getattr(cls, name))
            owner = f"{cls.__name__}." if isinstance(member, classmethod | staticmethod) else ""
            text = _prose(member.__doc__).replace("\n\n-", "\n-").replace("\n\n", " ")
            lines.append(f"- `{owner}{name}{call}` {text}".replace("\n", "\n  ").rstrip())
    lines += [f"- As in [{c}](#{c.lower()}): {', '.join(names)}" for c, names in shared.items()]
    return "\n".join(lines)


def _is_made_by_calling(cls: Any) -> bool:
    """False for an error, and for a model that only `train` makes."""
    return not issubclass(cls, Exception) and _signature(cls) != "()"


def _is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).startswith("nltk_ext")


def _signature(function: Any) -> str:
    """Without the annotations, which print differently from one Python to the next."""
    parameters = [
        p.replace(
            annotation=p.empty, default=p.empty if p.default is p.empty else _shown(p.default)
        )
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _shown(default: object) -> _Shown:
    text = getattr(default, "__name__", None) or repr(default)
    return _Shown("..." if "<" in text and not isinstance(default, str) else text)


def _prose(docstring: str | None) -> str:
    """A docstring as Markdown, without its examples."""
    text = inspect.cleandoc(docstring or "").partition(">>> ")[0]
    if re.fullmatch(r"\w+\(.*\)", text):  # what a dataclass has in place of a docstring
        return ""
    text = _FIELD.sub("\0- `\\1`:", text).replace(":return:", "\0- Returns")
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    text = "\n\n".join(re.sub(" ?\0", "\n", p).strip() for p in paragraphs if p)
    pieces = text.split("`")
    pieces[::2] = [re.sub(r"([<*])", r"\\\1", piece) for piece in pieces[::2]]  # <s> is no markup
    return "`".join(pieces)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
