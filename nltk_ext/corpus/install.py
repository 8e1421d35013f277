"""Putting corpora where NLTK finds them, whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import nltk.data
from nltk import pathsec
from nltk.downloader import Downloader

from nltk_ext.core.errors import CorpusError, InvalidValueError
from nltk_ext.core.files import StrPath, remove_abandoned_drafts, scratch_folder
from nltk_ext.core.progress import progress_bar
from nltk_ext.corpus.sources import Report, from_conda_forge, from_downloader

DEFAULT_CORPORA = ("brown", "names", "movie_reviews", "senseval", "treebank", "universal_tagset")
SOURCES = ("auto", "nltk", "conda-forge")
SOURCE_VARIABLE = "NLTK_EXT_DATA_SOURCE"
INDEX_VARIABLE = "NLTK_EXT_DATA_INDEX"

_CATEGORIES = (
    *("corpora", "taggers", "tokenizers", "chunkers", "grammars"),
    *("help", "misc", "models", "sentiment", "stemmers"),
)
_SCRATCH = "nltk-ext"


def is_installed(name: str, directory: StrPath | None = None) -> bool:
    """Whether NLTK finds the data package `name`, in `directory` or else anywhere that it looks."""
    roots = nltk.data.path if directory is None else [os.fspath(directory)]
    for category in _CATEGORIES:
        for resource in (f"{category}/{name}", f"{category}/{name}.zip"):
            present = [root for root in roots if _has_content(Path(root, resource))]
            with suppress(LookupError):  # NLTK refuses what other accounts can write to
                if present and nltk.data.find(resource, present) is not None:
                    return True
    return False


def install_corpora(
    names: Iterable[str] = DEFAULT_CORPORA,
    *,
    source: str | None = None,
    directory: StrPath | None = None,
    index_url: str | None = None,
    report: Report = lambda line: None,
) -> list[str]:
    """Install those of the NLTK data packages `names` that are missing, and return their names.

    :param source: "nltk" for NLTK's downloader, "conda-forge" for that channel's `nltk_data`
        package, or "auto" for the first that works. The default is $NLTK_EXT_DATA_SOURCE, or auto.
    :param directory: an `nltk_data` folder. The default is the first in $NLTK_DATA, or NLTK's own.
    :param index_url: a mirror of NLTK's index. The default is $NLTK_EXT_DATA_INDEX, or NLTK's own.
    :param report: called with a line of text at each step.
    """
    source = source or os.environ.get(SOURCE_VARIABLE) or "auto"
    if source not in SOURCES:
        raise InvalidValueError(f"the source of corpora is one of {SOURCES}, not {source!r}")
    wanted = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for name in wanted:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise InvalidValueError(f"{name!r} is not the name of an NLTK data package")
    for folder in [directory] if directory else nltk.data.path:  # a kill may have come last of all
        remove_abandoned_drafts(Path(str(folder), _SCRATCH))
    missing = [name for name in wanted if not is_installed(name, directory)]
    if missing:
        root = Path(directory or _default_directory()).expanduser().resolve()
        sources = SOURCES[1:] if source == "auto" else (source,)
        _install(missing, root, sources, index_url or os.environ.get(INDEX_VARIABLE), report)
    return missing


def _install(
    names: list[str], root: Path, sources: Iterable[str], index_url: str | None, report: Report
) -> None:
    failures = []
    for source in sources:
        try:
            _make_private_folder(root)
            with scratch_folder(root / _SCRATCH) as scratch:
                if source == "nltk":
                    fetched = from_downloader(names, scratch, index_url, report)
                else:
                    fetched = from_conda_forge(scratch, report)
                for name in list(names):
                    report(f"Installed {_place(name, fetched, scratch, root)}")
                    names = names[1:]
            return
        except (CorpusError, OSError) as error:
            failures.append(f"{source}: {error}")
    raise CorpusError(
        f"could not install {', '.join(names)} ({'; '.join(failures)}). Run `nltk-ext data` where "
        "NLTK's server can be reached, or `nltk-ext data --source conda-forge` with micromamba or "
        "conda on PATH"
    )


def _place(name: str, fetched: Path, scratch: Path, root: Path) -> Path:
    """Copy a package beside its place, then rename it, so NLTK never sees a part of it."""
    category = next((c for c in _CATEGORIES if (fetched / c / name).is_dir()), None)
    if category is None:
        raise CorpusError(f"it has no single package named {name!r}")
    copy, target = scratch / "copy", root / category / name
    _copy_privately(fetched / category / name, copy)
    _make_private_folder(target.parent)
    try:
        copy.rename(target)
    except OSError as error:
        if not target.exists():
            raise
        if not is_installed(name, root):  # or else another process has just installed it
            raise CorpusError(
                f"{target} is in the way and NLTK will not read it: remove it, or run chmod -R go-w"
            ) from error
        shutil.rmtree(copy)
    return target


def _copy_privately(source: Path, copy: Path) -> None:
    # NLTK refuses links and group-writable files, and conda's are both.
    paths = sorted(source.rglob("*"))
    copy.mkdir(0o755)
    with progress_bar(source.name, total=len(paths)) as bar:
        for path in paths:
            target = copy / path.relative_to(source)
            if path.is_dir():
                target.mkdir(0o755)
            else:
                shutil.copyfile(path, target)
                target.chmod(0o644)
            bar.update()


def _make_private_folder(folder: Path) -> None:
    folder.mkdir(0o755, parents=True, exist_ok=True)
    if not pathsec.is_private_dir(str(folder)):
        raise CorpusError(
            f"NLTK will not read from {folder}, because other accounts own it or can write to it"
        )


def _default_directory() -> str:
    # NLTK's own choice passes over a folder in $NLTK_DATA that does not exist yet.
    listed = [root for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root]
    if listed and not Path(listed[0]).expanduser().exists():
        return listed[0]
    return str(Downloader().default_download_dir())


def _has_content(path: Path) -> bool:
    try:
        return any(path.iterdir()) if path.is_dir() else path.exists()
    except OSError:
        return False
