"""Putting corpora where NLTK finds them, whole or not at all."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import nltk.data
from nltk import pathsec
from nltk.downloader import Downloader

from nltk_ext.core.errors import CorpusError, InvalidValueError
from nltk_ext.core.files import StrPath, remove_abandoned_drafts, scratch_folder
from nltk_ext.core.progress import progress_bar
from nltk_ext.corpus.install.sources import LogFunction, from_conda_forge, from_downloader

DEFAULT_CORPORA = ("brown", "names", "movie_reviews", "senseval", "treebank", "universal_tagset")
SOURCES = ("auto", "nltk", "conda-forge")
SOURCE_VARIABLE = "NLTK_EXT_DATA_SOURCE"
INDEX_VARIABLE = "NLTK_EXT_DATA_INDEX"

_CATEGORIES = (
    *("corpora", "taggers", "tokenizers", "chunkers", "grammars"),
    *("help", "misc", "models", "sentiment", "stemmers"),
)
_SCRATCH = "nltk-ext"
_NEW_FOLDER_ADVICE = "Or set the NLTK_DATA environment variable to a new folder, and install there"


def is_installed(name: str, directory: StrPath | None = None) -> bool:
    """Whether NLTK can read the data package `name`, in `directory` or else where it looks."""
    first = next(_copies(name, _roots(directory)), None)  # NLTK reads only the first copy
    return first is not None and _forbidden_link(first) is None


def install_corpora(
    names: Iterable[str] = DEFAULT_CORPORA,
    *,
    source: str | None = None,
    directory: StrPath | None = None,
    index_url: str | None = None,
    report: LogFunction = lambda line: None,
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
    # Clean up even if nothing is missing: a run may have been killed after its last package.
    for folder in [directory] if directory else nltk.data.path:
        remove_abandoned_drafts(Path(str(folder), _SCRATCH))
    missing = [name for name in wanted if not is_installed(name, directory)]
    if missing:
        root = Path(directory or _default_directory()).expanduser().resolve()
        for name in missing:  # refuse before the download
            _check_no_unreadable_copy(name, root, _roots(directory))
        sources = SOURCES[1:] if source == "auto" else (source,)
        _install(missing, root, sources, index_url or os.environ.get(INDEX_VARIABLE), report)
    return missing


def _roots(directory: StrPath | None) -> list[Path]:
    folders = nltk.data.path if directory is None else [directory]
    return [Path(str(folder)).expanduser().resolve() for folder in folders]


def _copies(name: str, roots: list[Path]) -> Iterator[Path]:
    """The copies of a package that `nltk.data.find` accepts, in the order that it tries them."""
    for category, suffix, root in product(_CATEGORIES, ("", ".zip"), roots):
        resource = f"{category}/{name}{suffix}"
        if _has_content(root / resource):
            with suppress(LookupError):  # NLTK passes over what other accounts can write to
                nltk.data.find(resource, [str(root)])
                yield root / resource


def _forbidden_link(copy: Path) -> str | None:
    """Describe a link that NLTK would find in a copy of a package, and then refuse to open."""
    if (real := copy.resolve()) != copy:
        try:
            pathsec.validate_path(str(real))
        except PermissionError:
            return f"a symbolic link leads from there to {real}, outside NLTK's data folders"
    for folder, _, files in os.walk(copy):
        for file in (os.path.join(folder, name) for name in files):  # noqa: PTH118, for speed
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                return f"{file} is a symbolic link"
            if status.st_nlink > 1:
                return f"{file} has other names (hard links)"
    return None


def _check_no_unreadable_copy(name: str, root: Path, roots: list[Path]) -> None:
    """Stop if an unreadable copy is in the new one's place, or would be found before it."""
    earlier = roots[: roots.index(root)] if root in roots else roots
    folders = [copy for copy in _copies(name, earlier) if copy.is_dir()]
    for copy in (*folders, *(root / category / name for category in _CATEGORIES)):
        if _has_content(copy) and not is_installed(name, copy.parent.parent):
            raise _unreadable_copy_error(copy)


def _unreadable_copy_error(copy: Path) -> CorpusError:
    """The error for a copy that NLTK refuses. It may hold the user's work, so it is left alone."""
    if link := _forbidden_link(copy):
        cause = link
        is_below_link = copy.parent.is_symlink()
        remedy = f"Move {copy.parent if is_below_link else copy} away and run this again"
    else:
        cause = "other accounts own it or can write to it, or to a file in it or a folder above it"
        root = shlex.quote(str(copy.parent.parent))
        remedy = f"If it is yours and you trust its content, run `chmod -R go-w {root}`"
    return CorpusError(
        f"{copy} is in the way and NLTK will not read it: {cause}. {remedy}. {_NEW_FOLDER_ADVICE}"
    )


def _install(
    names: list[str], root: Path, sources: Iterable[str], index_url: str | None, report: LogFunction
) -> None:
    """Try each source in turn, until all the packages are installed."""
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
                    report(f"Installed {_move_into_place(name, fetched, scratch, root)}")
                    names = names[1:]  # the next source need fetch only the rest
            return
        except (CorpusError, OSError) as error:
            failures.append(f"{source}: {error}")
    raise CorpusError(
        f"could not install {', '.join(names)} ({'; '.join(failures)}). Run `nltk-ext data` where "
        "NLTK's server can be reached, or `nltk-ext data --source conda-forge` with micromamba or "
        "conda on PATH. Or fetch each package's zip file with a browser or curl, unzip it into "
        f"{root / 'corpora'} (or the folder beside it that the index gives as `subdir`), and run "
        f"`chmod -R go-w {shlex.quote(str(root))}`"
    )


def _move_into_place(name: str, fetched: Path, scratch: Path, root: Path) -> Path:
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
            raise _unreadable_copy_error(target) from error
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
            f"NLTK will not read from {folder}, because other accounts own it or can write to it. "
            f"If it is yours, run `chmod go-w {shlex.quote(str(folder))}`. {_NEW_FOLDER_ADVICE}"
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
