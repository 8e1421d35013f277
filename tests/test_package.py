"""The package's shape: its layers, what it imports, and its tables."""

import ast
import re
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext.core.table import Table
from tests.helpers.interpreter import python

PACKAGE = Path(nltk_ext.__file__).parent
STANDS_ON = {
    "core": [],
    "probability": ["core"],
    "lm": ["probability"],
    "classify": ["lm"],
    "cg": ["core"],
    "lexicon": ["cg"],
    "english": ["lexicon"],
    "tag": ["lm", "english"],
    "corpus": ["lexicon"],
    "evaluate": ["classify", "tag", "corpus"],
    "distributed": ["classify"],
    "cli": ["evaluate"],
}


def at_or_below(layer):
    return {layer}.union(*map(at_or_below, STANDS_ON[layer]))


def imports(file):
    """The dotted path of each thing that `file` imports, as a list of names."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def imported_layers(file):
    ours = (rest for package, *rest in imports(file) if package == "nltk_ext")
    return {rest[0] for rest in ours if rest} & STANDS_ON.keys()


def layer_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_run_one_way():
    files = [*PACKAGE.glob("*/**/*.py"), PACKAGE / "distributed.py"]
    assert len(files) > 30
    for file in files:
        assert imported_layers(file) <= at_or_below(layer_of(file)), file


def test_no_package_imports_anothers_private_names():
    for file in PACKAGE.rglob("*.py"):
        for path in imports(file):
            if path[0] == "nltk_ext" and path[1:2] != [layer_of(file)]:
                assert not any(re.match("_[^_]", name) for name in path), (file, path)


def test_no_test_imports_another():
    files = list(Path(__file__).parent.rglob("*.py"))
    assert len(files) > 30
    for file in files:
        for path in imports(file):
            assert not any(name.startswith("test_") for name in path), (file, path)


def test_the_packages_and_the_replacements_of_nltks_classes_need_only_one_import():
    code = (
        "import nltk_ext, sys; names = dir(nltk_ext); assert 'nltk' not in sys.modules\n"
        "assert nltk_ext.classify.NaiveBayesClassifier is nltk_ext.NaiveBayesClassifier\n"
        "print(*(name for name in names if getattr(nltk_ext, name)))"
    )
    offered = set(python(code).split())
    assert offered >= STANDS_ON.keys() - {"core", "cli"}
    assert offered >= {"MLE", "SimpleGoodTuringProbDist", "BrillTaggerTrainer", "HMMTagger"}
    assert not hasattr(nltk_ext, "FreqDist")


APPLY = """
from nltk_ext.cg import *
cohorts = [Cohort("w", [Reading("w", "a"), Reading("w", "b")])] * 2
assert [len(c.readings) for c in Grammar("REMOVE (a) IF (*1 (b)) ;").apply(cohorts)] == [1, 2]
"""


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import nltk_ext", {"nltk", "numpy", "numba", "click"}),
        ("import nltk_ext.cli", {"nltk", "numpy", "numba"}),
        (APPLY, {"nltk", "numba"}),
        (
            "import nltk_ext.probability, nltk_ext.classify as c\n"
            "c.MultinomialNBClassifier.train([('a', 'b')]).classify('a')\n"
            "c.NaiveBayesClassifier.train([('a', 'b')]).classify('a')\n"
            "import nltk_ext.corpus, nltk_ext.evaluate as e\n"
            "str(e.cross_validate(c.BernoulliNBClassifier, [('a', 'b')] * 20))",
            {"numba", "matplotlib"},
        ),
    ],
    ids=["package", "command", "grammar", "classifier"],
)
def test_nothing_heavy_is_imported_before_it_is_needed(code, unwanted):
    assert not unwanted & set(python(f"{code}\nimport sys; print(*sys.modules)").split())


def test_the_language_models_also_run_as_plain_python(tmp_path):
    code = (
        "from nltk_ext.lm import *\n"
        "sents = [[f'{i * j % 37}' * (j % 11 + 1) for i in range(9)] for j in range(150)]\n"
        "ModifiedKneserNey.train(sents).save_arpa('m')\n"
        "print(f'{load_arpa(\"m\").perplexity_sents(sents):.9}')"
    )
    plain = {"NUMBA_DISABLE_JIT": "1", "PYTHONWARNINGS": "error::RuntimeWarning"}
    assert python(code, tmp_path, **plain) == python(code, tmp_path)


def test_users_text_stays_text_in_a_table():
    table = Table([("<b>&", "\x1b[2J")], ("<i>", "escape"), title="<script>")
    assert "\x1b" not in str(table)
    assert not any(tag in table._repr_html_() for tag in ("<b>", "<i>", "<script>"))
    assert "&lt;b&gt;&amp;" in table._repr_html_()
