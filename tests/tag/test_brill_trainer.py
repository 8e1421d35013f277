"""The Brill trainer beside NLTK's, and on input that NLTK's does not take."""

import io
import math
import os
import pickle
import random
import subprocess
import sys

import nltk
import pytest
from nltk.tag import brill
from nltk.tag.brill import Pos, Word
from nltk.tbl import Feature, Rule, Template

from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.tag import BrillTagger, BrillTaggerTrainer
from tests.helpers import brill_cases as cases

NOUNS = nltk.DefaultTagger("N")
RACES = [[("to", "TO"), ("race", "V")]] * 3 + [[("to", "TO"), ("school", "N")], [("race", "N")]]


@pytest.fixture(autouse=True)
def _fresh_template_ids(monkeypatch):
    monkeypatch.setattr(Template, "ALLTEMPLATES", [])


def same_as_nltk(initial, templates, text, by_counting=True, **limits):
    """Both trainers' rules and figures are equal. Returns the number of rules."""
    theirs = nltk.BrillTaggerTrainer(initial, templates, deterministic=True).train(text, **limits)
    with pytest.MonkeyPatch.context() as patch:
        if by_counting:  # or NLTK would be compared with itself
            patch.delattr(nltk.BrillTaggerTrainer, "train")
        ours = BrillTaggerTrainer(initial, templates).train(text, **limits)
    assert list(map(repr, ours.rules())) == list(map(repr, theirs.rules()))
    assert ours.rules() == theirs.rules()
    assert ours.train_stats() == theirs.train_stats()
    if by_counting:
        assert ours.report() == ours.report(text)
    return len(ours.rules())


def random_case(seed, features, tags=cases.TAGS, by_counting=True):
    rng = random.Random(seed)
    text = cases.corpus(rng, tags=tags)
    return same_as_nltk(
        cases.initial_tagger(rng, text),
        cases.random_templates(rng, features),
        text,
        by_counting,
        max_rules=rng.choice([3, 12, 30]),
        min_score=rng.choice([-1, 1, 1, 2, 2.5]),
        min_acc=rng.choice([None, None, 0.6, 0.75, 1]),
    )


def test_worked_example():
    tagger = BrillTaggerTrainer(NOUNS, [Template(Word([0])), Template(Pos([-1]))]).train(RACES)
    # "to" is wrong 4 times. Then N->V mends 3 and breaks 1 with either template: the first wins.
    assert list(map(str, tagger.rules())) == ["N->TO if Word:to@[0]", "N->V if Word:race@[0]"]
    assert [row[2:] for row in tagger.report()] == [
        (4, 4, 0, 0, "to", ""),
        (2, 3, 1, 0, "race", "race"),
    ]
    assert tagger.report().title == "9 words; errors: 7 before the rules, 1 after"


def test_random_text_and_templates():
    assert sum(random_case(seed, (Word, Pos)) for seed in range(50)) > 400


def test_tags_that_are_not_strings():
    tags = [None, 1, 10, ("N", 2), "N"]
    assert sum(random_case(seed, (Word, Pos), tags) for seed in range(20)) > 150


def test_users_features():
    features = (Word, Pos, cases.Ending, cases.Place, cases.Initial)
    assert sum(random_case(seed, features) for seed in range(30)) > 200


@pytest.mark.parametrize("feature", [cases.PreviousTag, cases.Letters])
def test_features_for_which_only_nltks_own_trainer_gives_its_rules(feature):
    assert sum(random_case(seed, (Pos, feature), by_counting=False) for seed in range(12)) > 60


def test_a_tagger_that_nltks_trainer_found_can_be_pickled():
    disagreements = 0
    for seed in range(12):
        text = cases.corpus(random.Random(seed))
        tagger = BrillTaggerTrainer(NOUNS, [Template(cases.PreviousTag([0]))]).train(text, 10)
        again = pickle.loads(pickle.dumps(tagger))
        assert (again.rules(), again.report()) == (tagger.rules(), tagger.report())
        assert again.accuracy(text) == tagger.accuracy(text)
        disagreements += [row.score for row in tagger.report()] != tagger.train_stats("rulescores")
    assert disagreements  # NLTK's scores go stale with this feature, and the report's do not


def test_a_feature_may_read_other_tags_within_the_templates_reach():
    templates = [Template(cases.PreviousTag([0]), Word([0])), Template(Pos([-2]))]
    assert same_as_nltk(NOUNS, templates, cases.corpus(random.Random(1)), min_score=1) > 10


def test_values_that_are_equal_but_print_differently():
    templates = [Template(cases.FalseOrZero([0])), Template(cases.FalseOrZero([-1]), Pos([1]))]
    texts = [cases.corpus(random.Random(seed)) for seed in range(6)]
    assert sum(same_as_nltk(NOUNS, templates, text, False) for text in texts) > 10


def test_a_feature_that_fails_only_where_nltk_never_asks():
    class Next(Feature):
        @staticmethod
        def extract_property(tokens, index):
            return tokens[index + 1][0]

    text = [[("a", "V"), ("b", "V"), (".", ".")]] * 2
    initial = nltk.RegexpTagger([(r"\.", ".")], NOUNS)
    assert same_as_nltk(initial, [Template(Next([0]))], text, False) == 2
    with pytest.raises(IndexError):
        BrillTaggerTrainer(NOUNS, [Template(Next([0]))]).train(text)


def test_a_template_that_makes_its_own_rules():
    class OnlyToVerbs(Template):
        def applicable_rules(self, tokens, index, correct_tag):
            return super().applicable_rules(tokens, index, correct_tag) * (correct_tag == "V")

    assert same_as_nltk(NOUNS, [OnlyToVerbs(Word([0]))], RACES, False) == 1


@pytest.mark.parametrize(
    ("templates", "limits"),
    [
        (brill.fntbl37, {}),
        (brill.brill24, {"min_acc": 0.9}),
        (brill.nltkdemo18, {"min_score": 3}),
        (brill.nltkdemo18plus, {"min_score": 1, "max_rules": 60}),
    ],
)
def test_nltks_template_sets_on_brown(brown, templates, limits):
    initial = nltk.UnigramTagger(brown.train[:300], backoff=nltk.DefaultTagger("NOUN"))
    assert same_as_nltk(initial, templates(), brown.train[300:380], **limits) > 10


def test_ties_go_by_the_text_of_a_templates_id():
    Template.ALLTEMPLATES += [None] * 999
    templates = [Template(Word([0])), Template(Word([0]))]
    assert same_as_nltk(NOUNS, templates * 2, RACES) == 2
    rules = BrillTaggerTrainer(NOUNS, templates).train(RACES).rules()
    assert {rule.templateid for rule in rules} == {"1000"}


def test_templates_that_share_an_id():
    rng = random.Random(3)
    templates = brill.nltkdemo18()
    for template in templates:
        template.id = rng.choice(["000", "001"])
    assert same_as_nltk(NOUNS, templates, cases.corpus(rng), min_score=1) > 10


def test_odd_templates_and_limits():
    text = [[], *cases.corpus(random.Random(5)), []]
    assert same_as_nltk(NOUNS, [], text) == 0
    assert same_as_nltk(NOUNS, [Template()], text) == 1
    assert same_as_nltk(NOUNS, [Template(Word([])), Template(Pos([10**20]))], text) == 0
    templates = [Template(Word, (-9, 9)), Template(Pos([-(10**20), -1]), Word([0]))]
    assert same_as_nltk(NOUNS, templates, text, max_rules=math.inf) == 5
    assert same_as_nltk(NOUNS, templates, text, max_rules=0) == 0
    assert same_as_nltk(NOUNS, templates, text, min_score=math.inf) == 0


def test_scores_stay_true_while_the_table_grows(brown):
    text = brown.train[:1500]
    tagger = BrillTaggerTrainer(NOUNS, brill.brill24()).train(text, max_rules=150)
    assert tagger.report() == tagger.report(text)
    assert tagger.accuracy(text) == pytest.approx(tagger.train_stats("finalacc"))


@pytest.mark.parametrize("ruleformat", ["str", "repr", "verbose"])
@pytest.mark.parametrize("trace", [0, 1, 2, 3])
def test_the_trace_is_nltks(capsys, trace, ruleformat):
    text, printed = cases.corpus(random.Random(2), 12), []
    arguments = NOUNS, brill.fntbl37(), trace, True, ruleformat
    for trainer in (nltk.BrillTaggerTrainer, BrillTaggerTrainer):
        trainer(*arguments).train(text, 4)
        printed.append(capsys.readouterr())
    assert printed[0] == printed[1]
    assert bool(printed[0].out) == bool(trace)


def test_progress_is_shown_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    BrillTagger.train(RACES)
    assert "Learning rules" in sys.stderr.getvalue()


def test_an_interrupt_keeps_the_rules_so_far(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Rule, "format", interrupt)  # Ctrl-C comes as the first rule is printed
    tagger = BrillTaggerTrainer(NOUNS, [Template(Word([0]))], trace=2).train(RACES)
    assert tagger.train_stats("rulescores") == [4]
    assert "1 rules found" in capsys.readouterr().out


def test_training_is_repeatable_across_hash_seeds_and_without_compiling():
    code = (
        "import random; from tests.helpers.brill_cases import corpus\n"
        "from nltk_ext.tag import BrillTagger\n"
        "tagger = BrillTagger.train(corpus(random.Random(4), 10), min_score=1, max_rules=6)\n"
        "print(ascii((tagger.rules(), tagger.tag(['to', 'race', 'unseen', 'a']))))"
    )
    variables = {**os.environ, "PYTHONHASHSEED": "1", "NUMBA_DISABLE_JIT": "1"}
    root = cases.__file__.rpartition("tests")[0]
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    printed = subprocess.check_output(command, cwd=root, env=variables, text=True)
    Template.ALLTEMPLATES += [None] * 990  # the default templates' ids must not depend on this
    tagger = BrillTagger.train(cases.corpus(random.Random(4), 10), min_score=1, max_rules=6)
    assert len(tagger.rules()) == 6
    assert printed.strip() == ascii((tagger.rules(), tagger.tag(["to", "race", "unseen", "a"])))


def test_any_iterables_of_pairs_and_a_trainer_that_is_used_again():
    trainer = BrillTaggerTrainer(NOUNS, iter([Template(Word([0]))]))
    lazy = (iter([list(pair) for pair in sentence]) for sentence in [[], *RACES])
    assert trainer.train(lazy).rules() == trainer.train(RACES).rules() != ()


@pytest.mark.parametrize("train", [BrillTagger.train, BrillTaggerTrainer(NOUNS, []).train])
def test_bad_training_input_is_named(train):
    untagged, flat = [["to", "be"]], [("to", "TO"), ("be", "VB")]
    for text in (untagged, flat, ["to", "be"], "to be", None, [3], [[("a", "b", "c")]]):
        with pytest.raises(InvalidTypeError, match="expected tagged sentences, such as"):
            train(text)
    for pair in (([1], "N"), ("a", ["N"])):
        with pytest.raises(InvalidTypeError, match=r"in place of a \(word, tag\) pair"):
            train([[pair]])
    for text in ([], [[]], iter([])):
        with pytest.raises(InvalidValueError, match="no tagged words"):
            train(text)
    for name, value in [("max_rules", -1), ("min_score", math.nan), ("min_acc", 99)]:
        with pytest.raises(InvalidValueError, match=name):
            train(RACES, **{name: value})
        with pytest.raises(InvalidTypeError, match=name):
            train(RACES, **{name: "2"})


def test_bad_trainer_arguments_are_named():
    for templates in (brill.fntbl37, Template(Word([0])), [Word([0])]):
        with pytest.raises(InvalidTypeError, match="templates must be a list"):
            BrillTaggerTrainer(NOUNS, templates)
    for tagger in (None, "NN", nltk.UnigramTagger):
        with pytest.raises(InvalidTypeError, match="initial_tagger"):
            BrillTaggerTrainer(tagger, [])
    with pytest.raises(InvalidValueError, match="ruleformat"):
        BrillTaggerTrainer(NOUNS, [], ruleformat="long")
