"""Where corpora come from. A source fills a scratch folder, laid out like `nltk_data`."""

import shutil
import subprocess
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import nltk.data
from nltk import downloader

from nltk_ext.core.errors import CorpusError
from nltk_ext.core.progress import progress_bar

type LogFunction = Callable[[str], None]  # gets a line of text at each step

# NLTK calls each of these a "Security Violation". The keys are words from its messages.
_REFUSALS = {
    "restricted IP": "NLTK downloads only from public addresses, and this index or a package "
    "that it lists is on an intranet or on this machine",
    "proxied fetch": "NLTK does not download through a proxy, since it cannot check the address "
    "that the proxy reaches",
    "Unsupported scheme": "NLTK reads only URLs that start with https:, http: or file:",
    "file_scheme": "NLTK reads a file: URL only inside its data folders, so add the mirror's "
    "folder to the end of the NLTK_DATA environment variable",
}


def from_downloader(
    names: Sequence[str], scratch: Path, index_url: str | None, report: LogFunction
) -> Path:
    """Fetch and unpack `names` with NLTK's downloader; returns the folder that holds them."""
    client = downloader.Downloader(index_url, str(scratch))
    report(f"Fetching {', '.join(names)} with NLTK's downloader")
    try:
        with progress_bar("downloading", total=100) as bar, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # each refusal also comes as an ErrorMessage
            for message in client.incr_download(list(names), str(scratch)):
                if isinstance(message, downloader.ErrorMessage):
                    raise CorpusError(_explained(message.message))
                if isinstance(message, downloader.ProgressMessage):
                    bar.update(min(message.progress, 100) - bar.n)
        for archive in scratch.glob("*/*.zip"):
            if not archive.with_suffix("").exists():  # the index leaves some packages zipped
                downloader.unzip(str(archive), str(archive.parent), verbose=False)
    except SyntaxError as error:  # an XML parse error, as from a proxy's log-in page
        raise CorpusError(f"the index is not valid XML: {error}") from error
    finally:
        # The downloader adds its folder to NLTK's search path.
        nltk.data.path[:] = [root for root in nltk.data.path if root != str(scratch)]
    return scratch


def _explained(message: object) -> str:
    """A message of NLTK's downloader, with the cause in plain words if it is a refusal."""
    text = " ".join(str(message).split())
    return next((cause for sign, cause in _REFUSALS.items() if sign in text), text)


def from_conda_forge(scratch: Path, report: LogFunction) -> Path:
    """Unpack conda-forge's `nltk_data` package; returns the folder that holds its corpora."""
    program = shutil.which("micromamba") or shutil.which("conda")
    if program is None:
        raise CorpusError("neither micromamba nor conda is on PATH")
    report(
        f"Fetching conda-forge's nltk_data with {Path(program).name}: "
        "a few minutes and 500 MB, unless it is in that program's cache"
    )
    prefix = scratch / "env"
    command = [program, "create", "--yes", "--prefix", str(prefix), "--no-deps"]
    command += ["--override-channels", "--channel", "conda-forge", "nltk_data"]
    finished = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if finished.returncode:
        last_lines = (finished.stderr or finished.stdout).strip().splitlines()[-3:]
        raise CorpusError(f"{Path(program).name} failed: {' '.join(last_lines)}")
    return prefix / "lib" / "nltk_data"
