"""Fixtures for the outside data and programs that some tests need."""

import importlib
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from filelock import FileLock

from nltk_ext import CorpusError

SHARED = Path(__file__).resolve().parent.parent / "shared"
# A doctest needs the corpora if it uses NLTK's readers or our fixed splits, or quotes a corpus's
# name, as in read_tagged_sents("brown").
USES_CORPORA = re.compile(
    r"""nltk\.corpus\b | \bsplits\.\w | \bto_universal\(
    | ["':](brown|names|movie_reviews|senseval|treebank)["']""",
    re.VERBOSE,
)


def unavailable(reason):
    if os.environ.get("NLTK_EXT_REQUIRE_DATA") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    from nltk_ext.corpus import install_corpora

    try:
        with FileLock(tmp_path_factory.getbasetemp().parent / "corpora.lock"):  # one worker fetches
            install_corpora()
    except CorpusError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def brown(corpora):
    from nltk_ext.evaluate import splits

    return splits.tagged_brown()


@pytest.fixture(scope="session")
def penn(corpora):
    from nltk_ext.evaluate import splits

    return splits.tagged_penn()


@pytest.fixture(scope="session")
def reviews(corpora):
    from nltk_ext.evaluate import splits

    return splits.reviews()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        unavailable("the outside test data is not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def vislcg3():
    if not shutil.which("vislcg3"):
        unavailable("vislcg3 is not on PATH; on Debian, run: apt-get install cg3")


@pytest.fixture(scope="session")
def kenlm():
    try:
        return importlib.import_module("kenlm")
    except ImportError:
        unavailable("kenlm is not installed; with a C++ compiler, run benchmarks/install_kenlm.sh")


@pytest.fixture
def ctrl_c():
    """SIGINT raises KeyboardInterrupt, also in a background job, which starts by ignoring it."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture(autouse=True)
def _prepare_doctest(request):
    """A doctest gets the corpora if it uses them, and writes its files in a scratch folder."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    if any(USES_CORPORA.search(example.source) for example in request.node.dtest.examples):
        request.getfixturevalue("corpora")
    request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
