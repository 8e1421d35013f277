"""What the fuzzers of grammars, streams and lexicons share: damaging a text, and the main loop.

A case is a function of a seeded generator. It may raise an NltkExtError, and nothing else.
"""

import argparse
import faulthandler
import itertools
import random
import re
import sys
import time
import traceback
import warnings
from collections import Counter

from nltk_ext import NltkExtError

ODD = [
    *'"\\;#()*<>@^$/+[]{}|,:-. \t\n\r\0\x0b\x85\xa0\u2028\ufeffİſß٣²😀',
    *'"a"r "a"i "<x>" <x> @a <P:3> <W=MAX> >>> <<< ^a $$U T:t'.split(),
    *'VSTR:$1 META:/a/r SET:U "" \\"'.split(),
    *["a b", 'a" b', "\r\n", "_TARGET_", "e\u0301", "<script>", "&amp;"],
]
MEMORY_CAP = 3 << 30
SECONDS_FOR_A_CASE = 20
_TOKEN = re.compile(r"\s+|[\w.]+|.", re.DOTALL)


def damaged(rng, text, words):
    """`text` with a few of its tokens dropped, repeated, moved or replaced by some of `words`."""
    tokens = _TOKEN.findall(text) or [""]
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3, 8])):
        at, other = (rng.randrange(len(tokens) + 1) for _ in range(2))
        run = tokens[other : other + rng.randint(1, 12)]
        word = rng.choice(rng.choice([ODD, words, words]))
        end, new = rng.choice(
            [
                (at + rng.randint(1, 3), []),
                (at, [word]),
                (at, [f" {word} "]),
                (at + 1, [word]),
                (at + 1, run[:1]),
                (at, run),
                (at, tokens[at : at + rng.randint(1, 9)] * rng.choice([1, 2, 5, 300])),
            ]
        )
        tokens[at:end] = new
    return "".join(tokens)


def outcome(case, seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        try:
            case(random.Random(seed))
        except NltkExtError:
            return "refused"
    return "ran"


def main(case, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=float, default=60, help="0 runs only the first seed")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (min(MEMORY_CAP, hard % (1 << 63)), hard))
    faulthandler.enable()
    outcomes, end = Counter(), time.monotonic() + options.seconds
    for seed in itertools.count(options.seed):
        start = time.process_time()
        faulthandler.dump_traceback_later(15 * SECONDS_FOR_A_CASE, exit=True)
        try:
            outcomes[outcome(case, seed)] += 1
            was_compiling = seed < options.seed + 100
            assert was_compiling or time.process_time() - start < SECONDS_FOR_A_CASE, "too slow"
        except Exception:
            outcomes["failed"] += 1
            print(f"Seed {seed}: {traceback.format_exc(-3)[-1500:]}", flush=True)
        if time.monotonic() > end or outcomes["failed"] == 10:
            break
    print(dict(outcomes))
    sys.exit(bool(outcomes["failed"]))
