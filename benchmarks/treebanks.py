"""The development parts of two English treebanks.

Rules are corrected on the documents `[::2]`, so figures are measured on `[1::2]`.
"""

import lzma
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
_PATHS = {
    "EWT": SHARED / "conllu" / "en_ewt-ud-dev.conllu.xz",
    "GUM": SHARED / "treebanks" / "en_gum-ud-dev.conllu.xz",
}
TREEBANKS = {name: path for name, path in _PATHS.items() if path.exists()}


def documents(path):
    """The CoNLL-U text of each document."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [f"# newdoc{document}" for document in file.read().split("# newdoc")[1:]]
