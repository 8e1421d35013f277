"""Installing corpora, from an index in a folder and from a stand-in for micromamba."""

import hashlib
import os
import re
import shlex
import shutil
import socket
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import nltk
import pytest
from click.testing import CliRunner

from nltk_ext import CorpusError
from nltk_ext.cli import main
from nltk_ext.corpus import install_corpora, is_installed
from tests.helpers.processes import disk_full_after, killed, on_posix, start, stopped

ROOT = Path(__file__).parents[2]
FILES = {"one.txt": "first words", "more/two.txt": "second words"}

# Lays a corpus out as conda does: group-writable, and hard-linked to its cache.
FAKE_CONDA = f"""#!{sys.executable}
import os, pathlib, sys
assert sys.argv[-4:] == ["--override-channels", "--channel", "conda-forge", "nltk_data"]
prefix = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1])
for i, (name, text) in enumerate({FILES!r}.items()):
    file = prefix / "lib/nltk_data/corpora/toy" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o664)
    os.link(file, prefix / str(i))
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    """NLTK's only data folder, which does not exist yet; no conda; and an index of one corpus."""
    root, mirror = tmp_path / "nltk_data", tmp_path / "mirror"
    mirror.mkdir(0o755)
    with zipfile.ZipFile(mirror / "toy.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"toy/{name}", text)
    data = (mirror / "toy.zip").read_bytes()
    (mirror / "index.xml").write_text(
        f'<nltk_data><packages><package id="toy" subdir="corpora" unzip="1" size="{len(data)}" '
        f'unzipped_size="{sum(map(len, FILES.values()))}" url="{(mirror / "toy.zip").as_uri()}" '
        f'checksum="{hashlib.md5(data).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(data).hexdigest()}"/></packages></nltk_data>'
    )
    for file in mirror.iterdir():
        file.chmod(0o644)
    monkeypatch.setattr(nltk.data, "path", [str(root), str(mirror)])
    monkeypatch.setenv("NLTK_DATA", f"{root}{os.pathsep}{mirror}")
    monkeypatch.setenv("NLTK_EXT_DATA_INDEX", (mirror / "index.xml").as_uri())
    monkeypatch.delenv("NLTK_EXT_DATA_SOURCE", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    return root


def put_on_path(root, name, script=FAKE_CONDA):
    (root.parent / name).write_text(script)
    (root.parent / name).chmod(0o755)


def assert_installed(root):
    corpus = nltk.corpus.PlaintextCorpusReader(nltk.data.find("corpora/toy"), r".*\.txt")
    assert {name: corpus.raw(name) for name in corpus.fileids()} == FILES
    assert [path.name for path in root.iterdir()] == ["corpora"]
    if sys.platform != "win32":
        assert not any(path.stat().st_mode & stat.S_IWGRP for path in root.rglob("*"))


def test_from_nltks_downloader_and_only_once(root):
    search_path = list(nltk.data.path)
    umask = os.umask(0o002)
    try:
        assert install_corpora(["toy"]) == ["toy"]
    finally:
        os.umask(umask)
    assert_installed(root)
    assert nltk.data.path == search_path
    shutil.rmtree(root.parent / "mirror")
    assert install_corpora(["toy"]) == []


def test_a_zipped_corpus_counts_as_installed_and_an_empty_folder_does_not(root):
    (root / "corpora" / "toy").mkdir(0o755, parents=True)
    for folder in (root, root / "corpora"):
        folder.chmod(0o755)
    assert not is_installed("toy")
    shutil.copy(root.parent / "mirror" / "toy.zip", root / "corpora")
    assert is_installed("toy")


@pytest.mark.parametrize("program", ["micromamba", "conda"])
@pytest.mark.parametrize("index", [None, "<html>log in"])
@on_posix
def test_conda_forge_is_tried_when_the_downloader_fails(root, program, index):
    (root.parent / "mirror" / "index.xml").unlink()
    if index:
        (root.parent / "mirror" / "index.xml").write_text(index)
    put_on_path(root, program)
    assert install_corpora("toy") == ["toy"]
    assert_installed(root)


def test_the_variable_chooses_the_source_and_the_option_overrules_it(root, monkeypatch):
    monkeypatch.setenv("NLTK_EXT_DATA_SOURCE", "conda-forge")
    refused = CliRunner().invoke(main, ["data", "toy"])
    assert refused.exit_code == 1
    assert "neither micromamba nor conda is on PATH" in refused.stderr
    done = CliRunner().invoke(main, ["data", "toy", "--source", "nltk"])
    assert (done.exit_code, done.stdout) == (0, "toy: installed\n")
    assert_installed(root)


def test_the_script_installs_into_a_chosen_folder(root):
    chosen = root.parent / "elsewhere"
    command = [sys.executable, ROOT / "corpora_scripts" / "fetch.py", "toy", "--dir", chosen]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (chosen / "corpora" / "toy" / "one.txt").read_text() == FILES["one.txt"]
    assert "add it to the NLTK_DATA environment variable" in done.stderr


@on_posix
def test_a_failure_gives_each_sources_reason_and_what_to_do(root):
    put_on_path(root, "micromamba", "#!/bin/sh\necho no route >&2\nexit 1\n")
    reasons = "nltk: .*not found in index.*conda-forge: micromamba failed: no route.*nltk-ext data"
    with pytest.raises(CorpusError, match=reasons):
        install_corpora(["other"])
    assert list(root.iterdir()) == []


def test_a_damaged_download_is_not_installed(root):
    archive = root.parent / "mirror" / "toy.zip"
    archive.write_bytes(archive.read_bytes().replace(b"first", b"burst"))
    with pytest.raises(CorpusError):
        install_corpora(["toy"], source="nltk")
    assert list(root.iterdir()) == []


def installer(before=""):
    """`nltk-ext data toy`, which waits for a line of input once it has copied its first file."""
    return start(f"""
import shutil
from nltk_ext.cli import main
def copy_and_wait(source, target, copy=shutil.copyfile):
    shutil.copyfile = copy
    copy(source, target)
    input("copying\\n")
shutil.copyfile = copy_and_wait
{before}
main(["data", "toy", "--source", "nltk"])
""")


@pytest.mark.parametrize("stop", [stopped, killed])
@on_posix
def test_a_stopped_run_leaves_no_half_corpus(root, stop):
    with installer() as run:
        assert run.stdout.readline() == "copying\n"
        assert "Traceback" not in stop(run)
    assert not is_installed("toy")
    assert bool(list(root.iterdir())) == (stop is killed)
    assert install_corpora(["toy"]) == ["toy"]
    assert_installed(root)


def test_two_installs_at_once_both_succeed(root):
    with installer() as first:
        assert first.stdout.readline() == "copying\n"
        assert install_corpora(["toy"]) == ["toy"]
        assert first.communicate("\n")[0] == "toy: installed\n"
    assert_installed(root)


def test_a_full_disk_installs_nothing(root):
    with installer(disk_full_after(100)) as run:
        message = run.communicate()[1].splitlines()[-1]
    assert re.match("Error: could not install toy .*File too large", message)
    assert list(root.iterdir()) == []


@pytest.mark.filterwarnings("ignore:NLTK will not read")
@on_posix
def test_a_copy_that_nltk_refuses_is_left_for_its_owner(root):
    install_corpora(["toy"])
    (root / "corpora" / "toy" / "one.txt").chmod(0o666)
    with pytest.raises(CorpusError, match="is in the way"):
        install_corpora(["toy"], source="nltk")
    assert (root / "corpora" / "toy" / "one.txt").exists()


def spoil(root, how):
    """Install the corpus, and then change it so that NLTK refuses it."""
    install_corpora(["toy"])
    toy, outside = root / "corpora" / "toy", root.parent / "outside"
    if "hard" in how:
        os.link(toy / "more" / "two.txt", outside)
    if "symbolic" in how:
        linked = toy if "folder" in how else toy / "one.txt"
        linked.symlink_to(linked.rename(outside))
    if "write" in how:
        (root if "root" in how else toy / "more").chmod(0o775)
    with pytest.raises((LookupError, OSError, ValueError)):
        assert_installed(root)
    return toy


@pytest.mark.filterwarnings("ignore:NLTK will not read")
@pytest.mark.parametrize(
    "how", ["hard", "hard write", "symbolic", "symbolic folder", "write", "write root"]
)
@on_posix
def test_a_refused_copy_gets_its_cause_and_a_remedy_that_works(root, how):
    toy = spoil(root, how)
    refused = CliRunner().invoke(main, ["data", "toy"])
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert re.search(f"will not read it: .*\\b{how.split()[0]} (link|to)", refused.stderr)
    assert "Fetching" not in refused.stderr
    if chmod := re.search("`(chmod .*)`", refused.stderr):
        subprocess.run(shlex.split(chmod[1]), env={"PATH": os.defpath}, check=True)
    else:
        assert f"Move {toy} away" in refused.stderr
        toy.rename(root.parent / "away")
    assert CliRunner().invoke(main, ["data", "toy"]).exit_code == 0
    assert_installed(root)


@on_posix
def test_a_linked_copy_hides_a_later_folder_but_not_an_earlier_one(root, monkeypatch):
    spoil(root, "hard")
    new = root.parent / "new"
    install_corpora(["toy"], directory=new)
    nltk.data.path.append(str(new))
    assert not is_installed("toy")
    shutil.rmtree(new)
    nltk.data.path.insert(0, str(new))
    monkeypatch.setenv("NLTK_DATA", str(new))
    assert install_corpora(["toy"]) == ["toy"]
    assert_installed(new)


@on_posix
def test_a_mirror_on_an_intranet_gets_its_cause_and_a_remedy_that_works(root):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/index.xml"
        with pytest.raises(CorpusError, match="only from public addresses") as caught:
            install_corpora(["toy"], index_url=url)
    assert f"unzip it into {root / 'corpora'}" in str(caught.value)
    shutil.unpack_archive(root.parent / "mirror" / "toy.zip", root / "corpora")
    chmod = re.search("`(chmod .*)`", str(caught.value))[1]
    subprocess.run(shlex.split(chmod), env={"PATH": os.defpath}, check=True)
    assert install_corpora(["toy"], index_url=url) == []
    assert_installed(root)


@on_posix
def test_a_mirror_outside_the_data_folders_gets_a_remedy_that_works(root, monkeypatch):
    listed = os.environ["NLTK_DATA"]
    nltk.data.path[:] = [str(root)]
    monkeypatch.setenv("NLTK_DATA", str(root))
    with pytest.raises(CorpusError, match="add the mirror's folder"):
        install_corpora(["toy"])
    monkeypatch.setenv("NLTK_DATA", listed)
    assert install_corpora(["toy"]) == ["toy"]


@pytest.mark.parametrize("options", [{"names": ["../toy"]}, {"source": "pigeon"}])
def test_bad_arguments_are_refused(root, options):
    with pytest.raises(ValueError, match=r"toy|pigeon"):
        install_corpora(**options)


@pytest.mark.parametrize(("required", "outcome"), [("", "1 skipped"), ("1", "1 error")])
def test_without_corpora_tests_skip_unless_data_is_required(root, required, outcome):
    shutil.copy(ROOT / "conftest.py", root.parent)
    (root.parent / "test_it.py").write_text(
        "import nltk, os\n"
        "nltk.data.path[:] = os.environ['NLTK_DATA'].split(os.pathsep)\n"
        "def test_it(corpora): assert False\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra"],
        cwd=root.parent,
        env={**os.environ, "NLTK_EXT_REQUIRE_DATA": required},
        capture_output=True,
        text=True,
    )
    assert outcome in done.stdout
    assert "Run `nltk-ext data`" in done.stdout
