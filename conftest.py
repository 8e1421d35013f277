"""Fixtures for the outside data and programs that some tests need."""

import importlib
import os
import shutil
import signal
from pathlib import Path

import pytest
from filelock import FileLock

from nltk_ext import CorpusError

SHARED = Path(__file__).resolve().parent.parent / "shared"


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
        unavailable('kenlm is not installed; with a C++ compiler, run: pip install ".[bench]"')


@pytest.fixture
def ctrl_c():
    """SIGINT raises KeyboardInterrupt, also in a background job, which starts by ignoring it."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture(autouse=True)
def _doctests_write_in_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
