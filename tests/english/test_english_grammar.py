"""The English grammar: each rule on its own example, and the whole beside vislcg3."""

import re
from importlib import resources

import pytest

from nltk_ext.cg import Cohort, Grammar, Settings
from nltk_ext.english import english_grammar
from nltk_ext.english.stems import bundled_text
from nltk_ext.tag import EnglishConstraintTagger
from tests.helpers.vislcg3 import run_vislcg3

FILES = re.findall(r"^INCLUDE (\S+)", bundled_text("grammar/english.cg3"), re.MULTILINE)
# A comment with a reason and an example, and the rule below it.
RULES = re.findall(
    r"^# (.+?\.)\n#   (.+)\n((?:SELECT|REMOVE|IFF):(\S+) [^;]+;)",
    "\n".join(bundled_text(f"grammar/{name}") for name in FILES),
    re.MULTILINE,
)
TAGGER = EnglishConstraintTagger("engtwol")


def parsed(example):
    """The words, the place of the marked one, and its right tags."""
    words = example.split()
    (place,) = (i for i, word in enumerate(words) if re.search(r"./[A-Z]", word))
    words[place], tags = words[place].split("/", 1)
    return words, place, set(tags.split("+"))


@pytest.fixture(scope="module")
def one_rule_a_section():
    sections = "".join(f"SECTION\n{rule}\n" for _, _, rule, _ in RULES)
    return Grammar(bundled_text("grammar/sets.cg3") + sections)


def test_every_rule_has_its_own_name_a_reason_and_an_example():
    names = [name for *_, name in RULES]
    assert names == [rule.name for rule in english_grammar().rules]
    assert len(set(names)) == len(names) > 200


def test_the_rules_only_remove_and_see_only_the_capitals_of_a_word():
    """The tagger relies on both, to let words share their lines."""
    assert {rule.action for rule in TAGGER.grammar.rules} == {"SELECT", "REMOVE", "IFF"}
    atoms = TAGGER.grammar.engine.compiled.sets.atoms
    special = {tag.text for tag in atoms if tag.text.startswith('"<') or tag.is_regex}
    assert {text for text in special if "Lu" not in text and ".*" not in text} == {
        *('"<.>"', '"<!>"', '"<?>"')
    }


@pytest.mark.parametrize("number", range(len(RULES)), ids=[name for *_, name in RULES])
def test_a_rule_on_its_example(number, one_rule_a_section):
    words, place, tags = parsed(RULES[number][1])
    chosen = TAGGER.readings(words)
    assert tags <= set(chosen[place].tags)
    # Alone, and with the other words settled or not, it removes a wrong reading and no right one.
    offered = [Cohort(word, TAGGER.lexicon.lookup(word)) for word in words]
    settled = [cohort.with_readings([own]) for cohort, own in zip(offered, chosen, strict=True)]
    settled[place] = offered[place]
    results = [
        one_rule_a_section.apply(cohorts, settings=Settings(sections=[number + 1]))[place].readings
        for cohorts in (settled, offered)
    ]
    assert any(chosen[place] in left and left != offered[place].readings for left in results)


@pytest.mark.usefixtures("vislcg3")
def test_vislcg3_gives_the_same_output(brown, tmp_path):
    words = [word for _, example, _, _ in RULES for word in parsed(example)[0]]
    words += [word for sentence in brown.dev[::12] for word, _ in sentence]
    cohorts = [Cohort(word, TAGGER.lexicon.lookup(word)) for word in words]
    folder = resources.files("nltk_ext.english").joinpath("grammar")
    for name in FILES:
        (tmp_path / name).write_bytes(folder.joinpath(name).read_bytes())
    theirs = run_vislcg3(bundled_text("grammar/english.cg3"), cohorts, tmp_path)
    assert TAGGER.grammar.apply(cohorts) == theirs
