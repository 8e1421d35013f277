"""Change what a model file says, give it a right checksum, then load the model and use it.

    NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.model_files HMM Brill

Each file must be refused, or give a model that raises only the package's errors.
"""

import argparse
import copy
import faulthandler
import json
import random
import tempfile
import time
import traceback
import warnings
from functools import cache
from itertools import count
from pathlib import Path

import nltk
import numpy as np

import nltk_ext
from nltk_ext import ModelFileError, NltkExtError
from nltk_ext.core.model_file import codec, container
from nltk_ext.tag import MorphologicalTagger, WeightedConstraintTagger
from tests.helpers.saved_models import MODELS, SPELT, TAGGED, WORDS, behaviour, documents_for

NUMBERS = [0, 1, -1, 2, 3, 7, 255, 10**5, 2**31 - 1, 2**32, 2**62, -(2**31), -(2**63)]
FLOATS = [0.5, -0.5, 1e-320, 1e308, float("nan"), float("inf"), float("-inf")]
OTHERS = [None, True, False, "", "a", "<s>", 10**30, [], {"list": []}, {"dict": [[], []]}]


@cache
def _encoded(name):
    document, arrays = codec.encode(MODELS[name]())
    return document, b"".join(arrays)


def _places(value):
    """Each (holder, key) in a JSON value, but not those inside the description of an array."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in list(keys)[:40]:
        yield value, key
        if isinstance(value[key], list | dict) and key != "array":
            yield from _places(value[key])


def _changed_array(rng, array):
    array = array.copy()
    flat, kind = array.reshape(-1), rng.randrange(12)
    if kind < 5 and flat.size:
        choices = [*NUMBERS, *FLOATS * (array.dtype.kind == "f"), flat.max(), len(flat)]
        value = np.array(rng.choice(choices)).astype(array.dtype) + rng.choice([False, True])
        flat[rng.choice([0, -1, rng.randrange(flat.size), slice(None)])] = value
    elif kind == 5:
        flat[:] = rng.sample(list(flat), flat.size) if flat.size < 1000 else flat[::-1].copy()
    elif kind == 6:
        return array.astype(rng.choice(sorted(codec.DTYPES)))
    elif kind == 7:
        return rng.choice([array.T, flat, array[np.newaxis], flat[:, np.newaxis], array.sum()])
    elif array.ndim:
        axis = rng.randrange(array.ndim)
        size = array.shape[axis]
        rows = rng.choice([range(size - 1), range(1, size), [], [*range(size)] * 2])
        return array.take(np.array(rows, int), axis)
    return array


def _change_array(rng, holder, data):
    dtype, shape, start, size = holder["array"]
    old = np.frombuffer(bytes(data[start : start + size]), dtype).reshape(shape)
    with np.errstate(all="ignore"):
        new = np.asarray(_changed_array(rng, old))
    holder["array"] = [new.dtype.str, list(new.shape), len(data), new.nbytes]
    data += new.tobytes() + bytes(-new.nbytes % container.ALIGNMENT)


def _change(rng, models, data):
    fields = rng.choice([models[-1], rng.choice(models)])[1]
    if not (places := list(_places(fields))):
        return
    arrays = [holder for holder, key in places if key == "array"]
    holder, key = rng.choice(places)
    kind, value = rng.randrange(10), holder[key]
    if key == "array" or (arrays and kind < 4):
        _change_array(rng, rng.choice(arrays), data)
    elif kind == 4:
        del holder[key]
    elif kind == 5 and isinstance(holder, list):
        holder.insert(key, copy.deepcopy(value))
    elif kind == 6:
        other, its_key = rng.choice([place for place in places if place[1] != "array"])
        holder[key] = copy.deepcopy(other[its_key])
    elif kind == 7 and type(value) in (int, float):
        holder[key] = value + rng.choice([-1, 1])
    elif kind == 7 and isinstance(value, str):
        holder[key] = value[: rng.randrange(len(value) + 1)]
    else:
        others = [*OTHERS, {"model": rng.randrange(len(models))}]
        holder[key] = copy.deepcopy(rng.choice(rng.choice([NUMBERS, FLOATS, others])))


def _uses(model, path):
    yield lambda: behaviour(model)
    yield lambda: (repr(model), nltk_ext.save(model, path))
    if isinstance(model, nltk.TaggerI):
        yield lambda: model.tag_sents([WORDS * 3, ["zzz"], []] * 3)
        yield lambda: model.accuracy(TAGGED)
        asked = {name: [WORDS] for name in ("explain", "candidates", "analyze")}
        asked["explain"] += [1] * isinstance(model, WeightedConstraintTagger | MorphologicalTagger)
    elif isinstance(model, nltk.ClassifierI):
        labeled = documents_for(model)
        yield lambda: model.classify_many([document for document, _ in labeled])
        asked = {"explain": [labeled[0][0]], "most_informative_features": [], "update": [labeled]}
    elif isinstance(model, nltk.lm.api.LanguageModel):
        yield lambda: (model.score("a", ["b", "r"]), model.perplexity_sents(SPELT))
        yield lambda: (model.counts[["a"]], model.counts[2], model.next_words(["a"]))
        asked = {"explain": ["a", ["b", "r"]], "generate": [5, None, 1], "save_arpa": [path]}
        asked |= {"parameters": [], "update": [SPELT], "tune": [SPELT]}
    else:
        asked = {"samples": [], "discount": [], "max": [], "explain": ["a"]}
    if type(model).__module__.startswith("nltk_ext"):
        for name, arguments in asked.items():
            if hasattr(model, name):
                yield lambda name=name, arguments=arguments: str(getattr(model, name)(*arguments))


def try_case(name, seed, path):
    """Whether this changed file loads. Any fault is raised."""
    rng, (document, data) = random.Random(seed), _encoded(name)
    models, data = json.loads(document), bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        _change(rng, models, data)
    container.write(path, json.dumps(models).encode(), [data])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            model = nltk_ext.load(path)
        except ModelFileError as error:
            if "index is out of bounds" in str(error):
                raise  # Numba's words, so a kernel read past an array
            return False
        for use in _uses(model, path.with_suffix(".again")):
            try:  # noqa: SIM105
                use()
            except NltkExtError:
                pass
    return True


def main():
    import resource

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"parts of these names: {', '.join(MODELS)}")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options = parser.parse_args()
    names = [name for name in MODELS if any(kind in name for kind in options.kinds or [""])]
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    faulthandler.enable()
    folder = Path(tempfile.mkdtemp())
    print(f"After a crash or a hang, the case is in {folder}")
    for name in names:
        behaviour(MODELS[name]())  # compiling is not on the clock
    findings, tried, loaded, end = set(), 0, 0, time.monotonic() + options.seconds
    for seed in count(options.seed):
        for name in names:
            (folder / "case.txt").write_text(f"{name}, seed {seed}\n")
            faulthandler.dump_traceback_later(120, exit=True)
            tried += 1
            try:
                loaded += try_case(name, seed, folder / "case.model")
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                where = [frames[-1], *(f for f in frames if "nltk_ext" in f.filename)][-1]
                if (finding := f"{where.filename}:{where.lineno}") not in findings:
                    print(f"{name}, seed {seed}: {error!r:.150} at {finding}", flush=True)
                findings.add(finding)
        if time.monotonic() > end:
            break
    print(f"{tried:,} files, of which {loaded:,} loaded; {len(findings)} findings")
    raise SystemExit(bool(findings))


if __name__ == "__main__":
    main()
