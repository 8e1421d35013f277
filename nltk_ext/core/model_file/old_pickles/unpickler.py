"""An unpickler that rebuilds each old model from the state that a model file would have had."""

import gc
import pickle
import pkgutil
from importlib import import_module
from typing import IO, Any, ClassVar
from weakref import WeakValueDictionary

import nltk

from nltk_ext.core.model_file import codec
from nltk_ext.core.model_file.nltk_parts import mend_unpickled
from nltk_ext.core.model_file.old_pickles import results
from nltk_ext.core.model_file.old_pickles.states import Part, Row, convert
from nltk_ext.core.model_file.pickles import as_subclass

# The private classes inside the old models. Only their data is needed, so stand-ins hold it.
_PARTS = """
    classify.counted.Settings classify.counts.FeatureCounts classify.documents.Extractor
    classify.reader.Reader classify.ngram_index.NgramIndex classify.weights.Weights
    classify.value_tables.CountedDistributions classify.value_tables.WordDistributions
    classify.value_tables.ValueIds classify.estimators.Estimator lexicon.table.TagTable
    lm.counts.NgramCounts lm.family.Family lm.reading.Words lm.reading.GrowingWords
    lm.scorer.Scorer lm.summing.TrieSum lm.tally.Tally lm.trie.Trie probability.unions.Unions
    tag.tbl.initial.LikeliestTagger
""".split()
_ROWS = """
    classify.calibration.Calibration classify.grid.Cells classify.grid.Grid classify.reader._Layout
    classify.value_tables.ValueTable lm.lookup.Backoff lm.lookup.Index lm.preparation.Preparation
    lm.reading.Padding probability.counts.Counts tag.tbl.reports.Effect
    evaluate.tagging.Tagging evaluate.tasks.Task
""".split()
# The members of an old Task, which is replaced as a whole.
_UNUSED = """
    evaluate.partition.pick evaluate.tagging.Tagging.join evaluate.tagging.Tagging.take
    evaluate.tasks._joined evaluate.tasks._language_model_report evaluate.tasks._predict
    evaluate.tasks._tagger_report
""".split()
_NLTK_CLASSES = {  # these have the same attributes as the old subclasses
    "classify.scoring.Posterior": nltk.DictionaryProbDist,
    "lm.tables._Followers": nltk.FreqDist,
    "lm.tables._Table": nltk.ConditionalFreqDist,
}
_IN_ANOTHER_PACKAGE = {"nltk_ext.tag.tbl.gold": "nltk_ext.lexicon.tagged"}


def load(file: IO[bytes]) -> Any:
    """The object in an old pickle, with today's models in place of the old ones."""
    stand_ins: WeakValueDictionary[int, Part] = WeakValueDictionary()
    result = _Unpickler(file, stand_ins).load()
    gc.collect()
    for part in stand_ins.values():  # one that is still alive stood outside any model
        raise ValueError(f"it holds a {type(part).__name__} apart from its model")
    return result


class _Unpickler(pickle._Unpickler):
    """Only the Python version of pickle's unpickler lets us step in as attributes are set."""

    stack: list[Any]

    def __init__(self, file: IO[bytes], stand_ins: WeakValueDictionary[int, Part]) -> None:
        super().__init__(file)
        self._stand_ins = stand_ins

    def find_class(self, module: str, name: str) -> Any:
        if not module.startswith("nltk_ext."):
            return super().find_class(module, name)
        if (path := f"{module.removeprefix('nltk_ext.')}.{name}") in _PARTS:
            return type(name, (Part,), {})
        if path in _ROWS:
            return Row
        if path in _UNUSED:
            return None
        name = results.RENAMED_FUNCTIONS.get(name, name)
        return _NLTK_CLASSES.get(path) or _moved(_IN_ANOTHER_PACKAGE.get(module, module), name)

    def load_build(self) -> None:
        made, attributes = self.stack[-2:]
        ours = next(filter(codec.is_listed, type(made).__mro__), None)
        if ours and not vars(made):
            if isinstance(attributes, tuple):  # of a subclass with slots
                attributes = attributes[0] | attributes[1]
            state, self.stack[-1] = convert(ours.__name__, attributes, made)
            _become(made, as_subclass(codec.restore(1, ours.__name__, state), type(made)))
        elif type(made).__name__ == "CrossValidation":
            self.stack[-1] = results.convert_cross_validation(attributes)
        elif type(made).__module__.startswith("nltk_ext.evaluate"):
            self.stack[-1] = results.convert_report(attributes)
        super().load_build()  # type: ignore[misc]
        if isinstance(made, Part):
            self._stand_ins[id(made)] = made
        elif isinstance(made, nltk.RegexpTagger):
            mend_unpickled([made])

    dispatch: ClassVar[Any] = {**pickle._Unpickler.dispatch, pickle.BUILD[0]: load_build}


def _become(blank: Any, model: Any) -> None:
    """Give `blank` all that `model` has, since other objects in the pickle already refer to it."""
    blank.__dict__ = vars(model)
    if isinstance(model, dict):
        dict.update(blank, model)
    if isinstance(model, nltk.SequentialBackoffTagger):
        blank._taggers[0] = blank


def _moved(module: str, name: str) -> Any:
    """What is called `name` today in the same package, by preference in a file of the same name."""
    package = import_module(codec.MODELS.get(name) or ".".join(module.split(".")[:2]))
    outer = name.partition(".")[0]  # the name may be that of a method
    if outer in (*codec.MODELS, *getattr(package, "__all__", ())):
        return pkgutil.resolve_name(f"{package.__name__}:{name}")
    files = pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}.")
    ending = module[module.rindex(".") :]
    for file in sorted(files, key=lambda file: not file.name.endswith(ending)):
        found = getattr(import_module(file.name), outer, None)
        if getattr(found, "__module__", None) == file.name:
            return pkgutil.resolve_name(f"{file.name}:{name}")
    raise ValueError(f"it holds a {module}.{name}, which nltk-ext no longer has")
