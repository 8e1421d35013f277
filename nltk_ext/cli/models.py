"""The models that commands load, and the methods that they train with."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import click

from nltk_ext import NltkExtError, load
from nltk_ext.core.files import format_suffix, open_input
lazy from nltk_ext.classify import MultiLabelClassifier
lazy from nltk_ext.english import EnglishLexicon
lazy from nltk_ext.lm import load_arpa
lazy from nltk_ext.tag import EnglishConstraintTagger

CLASSIFIER, TAGGER, LANGUAGE_MODEL = "classifier", "tagger", "language model"
MORPHOLOGICAL = "morphological"  # the method that learns whole readings
NONE = "none"  # the value of an option that turns off what a method does by default
ENGLISH_TAGSETS = ("penn", "universal", "brown-universal", "upos", "engtwol")
_ARPA_STARTS_WITHIN = 1 << 16  # bytes
_PACKAGES = {CLASSIFIER: "classify", TAGGER: "tag", LANGUAGE_MODEL: "lm"}
_COMMANDS = {CLASSIFIER: "classify", TAGGER: "tag", LANGUAGE_MODEL: "score"}


class Method(NamedTuple):
    kind: str
    class_name: str
    options: str  # those of its `train` that the commands offer


_LINEAR = "ngrams char_ngrams class_weights"
_COUNTED = f"{_LINEAR} alpha priors min_count max_features select_by"
_NGRAMS = "order unk_cutoff unk_label min_counts"
METHODS = {  # the first of each kind is its default
    "best": Method(CLASSIFIER, "train_best", f"{_COUNTED} binary order characters"),
    "svm": Method(CLASSIFIER, "SVMClassifier", _LINEAR),
    "multinomial": Method(CLASSIFIER, "MultinomialNBClassifier", f"{_COUNTED} binary"),
    "bernoulli": Method(CLASSIFIER, "BernoulliNBClassifier", _COUNTED),
    "complement": Method(CLASSIFIER, "ComplementNBClassifier", f"{_COUNTED} binary"),
    "nbsvm": Method(CLASSIFIER, "NBSVMClassifier", f"{_LINEAR} alpha"),
    "language-model": Method(CLASSIFIER, "LanguageModelClassifier", "order characters priors"),
    "weighted": Method(TAGGER, "WeightedConstraintTagger", "epochs seed"),
    "hmm": Method(TAGGER, "HMMTagger", "order"),
    "brill": Method(TAGGER, "BrillTagger", "max_rules"),
    "constraint": Method(TAGGER, "ConstraintTagger", "caution grammar resolver"),
    MORPHOLOGICAL: Method(TAGGER, "MorphologicalTagger", "epochs seed analyser"),
    "modified-kneser-ney": Method(LANGUAGE_MODEL, "ModifiedKneserNey", f"{_NGRAMS} held_out"),
    "kneser-ney": Method(LANGUAGE_MODEL, "KneserNeyInterpolated", f"{_NGRAMS} held_out discount"),
    "absolute-discounting": Method(
        LANGUAGE_MODEL, "AbsoluteDiscountingInterpolated", f"{_NGRAMS} held_out discount"
    ),
    "katz": Method(LANGUAGE_MODEL, "KatzBackoff", f"{_NGRAMS} held_out k"),
    "jelinek-mercer": Method(LANGUAGE_MODEL, "JelinekMercer", f"{_NGRAMS} held_out"),
    "witten-bell": Method(LANGUAGE_MODEL, "WittenBellInterpolated", f"{_NGRAMS} held_out"),
    "stupid-backoff": Method(LANGUAGE_MODEL, "StupidBackoff", f"{_NGRAMS} alpha"),
    "lidstone": Method(LANGUAGE_MODEL, "Lidstone", f"{_NGRAMS} held_out gamma"),
    "laplace": Method(LANGUAGE_MODEL, "Laplace", _NGRAMS),
    "mle": Method(LANGUAGE_MODEL, "MLE", _NGRAMS),
}


def methods_of(*kinds: str) -> list[str]:
    """The names that --method takes for these kinds of model."""
    return [name for name, method in METHODS.items() if method.kind in kinds]


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: v for name, v in options.items() if v is not None and v is not False}


def check_options(name: str, options: dict[str, Any]) -> None:
    """Refuse an option that the method would ignore."""
    if foreign := given(options).keys() - METHODS[name].options.split():
        raise click.UsageError(f"--{min(foreign).replace('_', '-')} is not an option of {name}")


def trainer(name: str, options: dict[str, Any], multi_label: bool = False) -> Callable[[Any], Any]:
    """The function from data to a model of this method.

    :param multi_label: the documents have sets of labels. The best method is then the first that
        takes the options.
    """
    check_options(name, options)
    chosen: dict[str, Any] = {n: None if v == NONE else v for n, v in given(options).items()}
    if multi_label and name == "best":
        others = (other for other in methods_of(CLASSIFIER) if other != name)
        name = next((n for n in others if chosen.keys() <= {*METHODS[n].options.split()}), "svm")
        check_options(name, options)
    kind, class_name, _ = METHODS[name]
    model_class = getattr(import_module(f"nltk_ext.{_PACKAGES[kind]}"), class_name)
    if multi_label:
        return partial(MultiLabelClassifier.train, model=model_class, **chosen)
    return partial(getattr(model_class, "train", model_class), **chosen)


def is_multi_label(model: object) -> bool:
    """Whether a classifier gives a set of labels."""
    return isinstance(model, MultiLabelClassifier)


def model_option(help: str, required: bool = True) -> Callable[[Any], Any]:
    """-m MODEL."""
    return click.option("-m", "--model", "model_path", metavar="FILE", required=required, help=help)


def load_model(path: str, kind: str | None = None, encoding: str | None = None) -> Any:
    """The model in a model file or an ARPA file, which must be of this kind."""
    model = read_beside_data(partial(load_arpa, path), encoding) if _is_arpa(path) else load(path)
    found = kind_of(model)
    if found is None or kind not in (None, found):
        wanted = kind or f"{CLASSIFIER}, {TAGGER} or {LANGUAGE_MODEL}"
        advice = f"; use nltk-ext {_COMMANDS[found]}" if found else ""
        held = found or type(model).__name__
        raise click.ClickException(f"{path} holds a {held}, not a {wanted}{advice}")
    return model


def _is_arpa(path: str) -> bool:
    if not Path(path).is_file():  # a pipe can be read only once, so its name must tell
        return format_suffix(path) == ".arpa"
    with open_input(path) as file:
        start = file.read(_ARPA_STARTS_WITHIN)
    looks_so = b"\\data\\" in start or format_suffix(path) == ".arpa"
    return looks_so and not start.startswith(b"\x89nltk-ext")


def read_beside_data(read: Callable[[str], Any], encoding: str | None) -> Any:
    """Read an ARPA file, a lexicon or a grammar, in the data's `encoding` unless it is UTF-8."""
    try:
        return read("utf-8")
    except NltkExtError as error:
        if encoding and "not utf-8" in str(error):
            return read(encoding)
        raise


def english(tagset: str | None, lexicon: str | None = None, encoding: str | None = None) -> Any:
    """The bundled tagger, with the entries of the file `lexicon` added."""
    added: Any = (
        None
        if lexicon is None
        else read_beside_data(partial(EnglishLexicon.fromfile, lexicon), encoding)
    )
    return EnglishConstraintTagger(tagset or "penn", lexicon=added)


def kind_of(model: object) -> str | None:
    """Which of the three kinds of model this is."""
    marks = {CLASSIFIER: "classify_many", TAGGER: "tag_sents", LANGUAGE_MODEL: "logscore_sents"}
    return next((kind for kind, method in marks.items() if hasattr(model, method)), None)
