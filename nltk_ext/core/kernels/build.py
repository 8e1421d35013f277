"""Compile every kernel that `signatures.txt` lists. Building the package runs this module.

With --record, write that list instead, from the kernels that the tests have needed.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

from nltk_ext.core.kernels import jit, store

SIGNATURES = Path(__file__).with_name("signatures.txt")

_MOST_PROCESSES = 4  # the rule engine takes as long as a quarter of all the work


def build() -> None:
    """Compile what is missing, and remove each file that the list does not need."""
    lines = SIGNATURES.read_text(encoding="ascii").splitlines()
    with ProcessPoolExecutor(min(os.process_cpu_count() or 1, _MOST_PROCESSES)) as pool:
        needed = set(pool.map(_compiled_file, lines))
    for path in set(store.FOLDER.iterdir()) - needed:
        path.unlink()


def _compiled_file(line: str) -> Path:
    name, signature = line.split(" ", 1)
    function = resolve_name(name).__wrapped__
    jit.machine_code(function, signature)
    return store.path_of(function, signature)


def record() -> None:
    """List the package's kernels that have been compiled."""
    lines = sorted(line for line in store.contents() if line.startswith("nltk_ext."))
    SIGNATURES.write_text("\n".join([*lines, ""]), encoding="ascii")


if __name__ == "__main__":
    record() if sys.argv[1:] == ["--record"] else build()
