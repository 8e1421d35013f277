"""NLTK's own doctests, with our classes in place of NLTK's.

An example that then gives another result must be listed in docs/coming-from-nltk.md. Where an
example lacks one of NLTK's data packages, the rest of its section cannot be judged. Nor does an
example count that fails in just the same way with NLTK's own classes.
"""

import doctest
import re
import sys
from importlib.resources import files
from pathlib import Path

import nltk
import nltk.lm
import pytest

import nltk_ext

PAGE = Path(__file__).parent.parent / "docs" / "coming-from-nltk.md"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL  # NLTK's
REPLACED = {
    nltk: "NaiveBayesClassifier MaxentClassifier DecisionTreeClassifier SimpleGoodTuringProbDist "
    "BrillTagger BrillTaggerTrainer pos_tag",
    nltk.lm: "MLE Laplace Lidstone StupidBackoff WittenBellInterpolated KneserNeyInterpolated "
    "AbsoluteDiscountingInterpolated",
}
UNDERLINE = re.compile(r"[-=~]{4,}")
NAMES = ["classify.doctest", "probability.doctest", "lm.doctest", "tag.doctest", "nltk.lm"]


class Failures(doctest.DocTestRunner):
    """Notes what each failing example gave, by its line number and its first line."""

    def __init__(self, text):
        super().__init__(verbose=False, optionflags=FLAGS)
        self.found, self.lines, self.sections_without_data = {}, text.splitlines(), set()

    def section(self, example):
        return sum(bool(UNDERLINE.fullmatch(line)) for line in self.lines[: example.lineno])

    def report_failure(self, out, test, example, got):
        if self.section(example) not in self.sections_without_data:
            self.found[example.lineno, example.source.splitlines()[0].split("  #")[0]] = got

    def report_unexpected_exception(self, out, test, example, exc_info):
        if "nltk.download" in f"{exc_info[1]} {exc_info[1].__context__}":
            self.sections_without_data.add(self.section(example))
        self.report_failure(out, test, example, repr(exc_info[1]))


def failures(name):
    text = nltk.lm.__doc__ if name == "nltk.lm" else (files("nltk.test") / name).read_text("utf-8")
    runner = Failures(text)
    result = runner.run(doctest.DocTestParser().get_doctest(text, {}, name, name, 0))
    assert result.attempted > 20
    assert len(runner.sections_without_data) <= 2  # those that use the perceptron, or Reuters
    return runner.found


def put_ours_in_place(monkeypatch):
    ours = {
        id(getattr(module, name)): getattr(nltk_ext, name)
        for module, names in REPLACED.items()
        for name in names.split()
    }
    # NLTK's lm.models names its own classes in calls of super(), so that module keeps them.
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] == "nltk" and name != "nltk.lm.models":
            for attribute, value in list(vars(module).items()):
                if id(value) in ours:
                    monkeypatch.setattr(module, attribute, ours[id(value)])


def listed(name):
    return re.findall(rf"^\| `{re.escape(name)}` \| `(.+?)` \| \w", PAGE.read_text("utf-8"), re.M)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NLTK's HMM overflows on log 0
@pytest.mark.parametrize("name", NAMES)
def test_only_the_listed_examples_differ(name, corpora, monkeypatch):
    monkeypatch.setattr(nltk.tbl.Template, "ALLTEMPLATES", [])  # tag.doctest clears them
    with monkeypatch.context() as patch:
        put_ours_in_place(patch)
        assert nltk.classify.MaxentClassifier is nltk_ext.MaxentClassifier
        ours = failures(name)
    differences = dict(ours.items() - failures(name).items()) if ours else {}
    assert sorted(source for _, source in differences) == sorted(listed(name)), differences
