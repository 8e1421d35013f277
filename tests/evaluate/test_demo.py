import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from nltk_ext.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.usefixtures("corpora")
def test_the_demo_reaches_the_peers_figures():
    done = CliRunner().invoke(main, ["demo"], catch_exceptions=False)
    names, reviews, bigrams, pavlov, tagging = done.stdout.strip().split("\n\n")

    def figures(table, columns=1):
        rows = table.split("\n")[2:]
        return [float(cell) for row in rows for cell in row.split()[-columns:]]

    assert min(figures(names)) > 77  # the NLTK book's, from the last letter
    assert figures(reviews) == [81.25, 79.45]  # scikit-learn's
    laplace, katz, interpolated = figures(bigrams)
    assert "121,419" in bigrams
    assert katz == pytest.approx(247.075, rel=0.001)  # OpenGrm's
    assert katz < interpolated < 300 < laplace
    assert re.search(r'"that" CS\n;\t"that" ADV IFF:\d+:adverbial-that', pavlov)
    recall, tags, recall_after, tags_after, chain, _, chain_alone, _ = figures(tagging, 2)
    assert "115,685" in tagging
    assert recall > recall_after > 99.5
    assert tags > 1.7 > 1.35 > tags_after
    assert chain > chain_alone + 1


def test_the_pavlov_example():
    command = [sys.executable, EXAMPLES / "pavlov.py"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "it isn't that odd . -> ADV\n" in output
    assert "I consider that odd . -> CS | DET CENTRAL DEM SG | PRON DEM SG\n" in output
