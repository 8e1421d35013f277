"""Print our time, the peer's and the ratio, and the other measured figures, as Markdown.

A group is a module with `races()`, `report()` or both, and in `CORPORA` any more that it needs.
"""

import gc
import sys
from importlib import import_module

from benchmarks.timing import best_times
from nltk_ext.corpus import install_corpora

GROUPS = (
    "smoothing",
    "classifying",
    "accuracy",
    "default_classifier",
    "language_models",
    "mixing_and_pruning",
    "grammars",
    "published",
    "tagging",
    "trained_taggers",
    "learned_constraints",
    "morphology",
    "brill",
    "book",
    "picture",
    "english",
    "tokenizing",
    "universal",
    "first_second",
    "experiments",
    "commands",
    "scale_language_models",
    "scale_classifiers",
    "scale_taggers",
)


def print_races(races):
    print("| Work | Peer | Ours, ms | Peer, ms | Ratio |\n|---|---|--:|--:|--:|")
    for race in races:
        gc.freeze()  # neither side pays for the collector's walks through the corpora
        ours, theirs = best_times(race)
        figures = f"{1000 * ours:,.1f} | {1000 * theirs:,.1f} | {theirs / ours:.1f}"
        print(f"| {race.work} | {race.peer} | {figures} |", flush=True)
    print()


def main(names):
    if not set(names) <= set(GROUPS):
        sys.exit(f"usage: python -m benchmarks [{' | '.join(GROUPS)}] ...")
    install_corpora(report=lambda line: print(line, file=sys.stderr))
    for name in names or GROUPS:
        group = import_module(f"benchmarks.{name}")
        install_corpora(getattr(group, "CORPORA", ()))
        if hasattr(group, "races"):
            print_races(group.races())
        for line in getattr(group, "report", list)():
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
