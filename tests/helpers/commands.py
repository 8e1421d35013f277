"""Running `nltk-ext` among the files of the manual's examples."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from nltk_ext.cli import main
from nltk_ext.tag import ConstraintTagger

MANUAL = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
TRANSCRIPT = [  # each command of the manual, with its output
    step.partition("\n")[::2]
    for block in re.findall(r"```console(.*?)```", MANUAL, re.DOTALL)
    for step in block.split("\n$ ")[1:]
]


def invoke(line, stdin=None):
    return CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)


def run(line, stdin=None):
    done = invoke(line, stdin)
    assert (done.exit_code, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """The manual's files, and a model of each kind."""
    monkeypatch.chdir(tmp_path)
    for line, content in TRANSCRIPT:
        if line.startswith("cat "):
            Path(line[4:]).write_text(content.rstrip() + "\n")
    run("train classifier reviews.csv --method multinomial -o c")
    run("train lm cats.txt --method mle --order 2 -o l")
    lexicon = {"the": ["DET"], "we": ["PRON"], "can": ["V PRES", "N"]}
    ConstraintTagger(lexicon, "REMOVE:no-verb (V) IF (-1 (DET)) ;").save("t")
