"""ICU's regular expressions: worked cases, and generated ones beside vislcg3."""

import random

import pytest

from nltk_ext import GrammarError
from nltk_ext.cg import Cohort, Grammar, Reading
from nltk_ext.cg.syntax.rules import Tag
from tests.helpers.vislcg3 import our_lines, stream_of, vislcg3_lines

LETTERS = "abABéÉıİiIßkKяЯσς٣5²_-$+&.ǅ"
CLASSES = "alpha upper lower digit punct alnum xdigit graph Lu Ll L Nd Cyrillic ^upper ^L".split()
ESCAPES = (
    r"\w \W \d \D \s \S \h \p{Lu} \P{Ll} \p{L} \p{Script=Greek} \x{e9} \u0131 \x41 \0142".split()
)


def tag(pattern, flags=""):
    return Tag(f'"<{pattern}>"', is_regex=True, ignores_case="i" in flags)


def matching(pattern, words, flags=""):
    cohorts = [Cohort(word, [Reading("l")]) for word in words.split()]
    result = Grammar(f"ADD (yes) ({tag(pattern, flags)}) ;").apply(cohorts)
    return " ".join(cohort.word for cohort in result if cohort.readings[0].tags)


@pytest.mark.parametrize(
    ("pattern", "flags", "words", "expected"),
    [
        ("[:upper:][:lower:]+", "", "Алма алма up:", "Алма"),
        ("[[:punct:]]", "", "! $ + «", "! «"),
        ("[[:digit:]]", "", "5 ٣ ²", "5 ٣"),
        ("[[a-z]-[aeiou]]", "", "a b -", "b"),
        (r"[\p{L}&&[^a-z]]", "", "a é 5", "é"),
        ("[a||b]", "", "a | b", "a | b"),
        (r"\x{e9}\N{DIGIT ONE}", "", "é1 e1", "é1"),
        (r"\Qa.b\E+", "", "a.b a.bb axb", "a.b a.bb"),
        (r"(?<first>.)\k<first>", "", "aa ab", "aa"),
        ("[A-Z]+", "i", "kasim kasım", "kasim"),
        ("i", "i", "i I ı İ", "i I"),
        ("straße", "i", "STRASSE strase", "STRASSE"),
        ("ab?cde", "", "acde abcde abde", "acde abcde"),
        ("(?i)abc(?-i)d", "", "ABCd ABCD", "ABCd"),
    ],
)
def test_worked_patterns(pattern, flags, words, expected):
    assert matching(pattern, words, flags) == expected


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("a{,2}", "starts no repeat"),
        ("a**", "cannot stand there"),
        ("[a", "never closed"),
        ("a)", "closes nothing"),
        ("[z-a]", "runs backwards"),
        (r"\p{Nothing}", "property Nothing is unknown"),
        (r"(a)\2", "no group 2"),
        (r"\x{110000}", "no character"),
        ("(?w)a", "not supported"),
    ],
)
def test_what_cannot_be_translated_is_refused(pattern, reason):
    with pytest.raises(GrammarError, match=reason):
        Grammar(f"SELECT ({tag(pattern)}) ;")


def random_letter(rng):
    letter = rng.choice(LETTERS)
    return letter if letter.isalnum() else f"\\{letter}"


def random_set(rng, depth=0):
    def members():
        choices = [random_letter(rng), rng.choice(["a-k", "A-Z", "а-я", "0-9"])]
        choices += [rng.choice(ESCAPES), f"[:{rng.choice(CLASSES)}:]"]
        return (
            random_set(rng, depth + 1) if depth < 2 and rng.random() < 0.2 else rng.choice(choices)
        )

    body = "".join(members() for _ in range(rng.randint(1, 3)))
    if depth < 2 and rng.random() < 0.4:
        operator = rng.choice(["--", "&&", "-", "&"])
        body = f"[{body}]{operator}{random_set(rng, depth + 1)}"
    return f"[{rng.choice(['', '', '^'])}{body}]"


def random_pattern(rng, depth=0):
    parts = []
    for _ in range(rng.choice([1, 1, 2, 3])):
        choices = [random_letter(rng), random_set(rng), rng.choice(ESCAPES), "."]
        choices += [f"[:{rng.choice(CLASSES)}:]", rf"\Q{rng.choice(LETTERS)}\E"]
        repeats = [*[""] * 5, "*", "+", "?", "{1,2}", "*?"]
        if not depth and rng.random() < 0.2:
            inner = f"{random_pattern(rng, 1)}|{random_pattern(rng, 1)}"
            choices = [f"({rng.choice(['', '?:', '?i:', '?>'])}{inner})"]
            repeats.pop()  # ICU may never end on a lazy repeat of what can be empty
        parts.append(rng.choice(choices) + rng.choice(repeats))
    return "".join(parts)


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("flags", ["", "i"])
@pytest.mark.parametrize("seed", range(3))
def test_generated_patterns_match_what_they_do_in_vislcg3(flags, seed, tmp_path):
    rng = random.Random(seed)
    words = [*LETTERS, *("".join(rng.choices(LETTERS, k=rng.randint(2, 3))) for _ in range(100))]
    patterns = [f"(?:{random_pattern(rng)})" for _ in range(200)]
    text = "".join(f"ADD (t{i}) ({tag(own, flags)}) ;\n" for i, own in enumerate(patterns))
    stream = stream_of(Cohort(word, [Reading("l")]) for word in words)
    ours, theirs = our_lines(text, stream)[1::2], vislcg3_lines(text, stream, tmp_path)[1::2]
    wrong = [
        (patterns[int(name[1:])], word, name in one.split())
        for word, one, other in zip(words, ours, theirs, strict=True)
        for name in set(one.split()) ^ set(other.split())
    ]
    assert not wrong, wrong[:4]
    assert sum(len(line.split()) for line in ours) > 1000
