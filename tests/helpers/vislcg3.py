"""Running vislcg3, the oracle for the rule engine, and making random cases for both."""

import io
import re
import subprocess
from unittest import mock

from click.testing import CliRunner

from nltk_ext.cg import Cohort, Grammar, Reading, Settings
from nltk_ext.cli import main

TAGS = "abcde"
# Only these stand two to an entry: vislcg3 may lose the (a) of `(a b) OR (a)`, and we do not.
PAIRED_TAGS = "fgh"
FEATURES = (
    "mapping",
    "editing",
    "cohorts",
    "sub-readings",
    "unifying",
    "choices",
    "spanning",
    "origins",
    "active",
    "numbers",
    "protecting",
    "removed",
    "enclosures",
    "windows",
    "places",
    "variables",
)
RULES_OF_FEATURE = {
    "protecting": ["PROTECT", "PROTECT", "UNPROTECT", "REMOVE UNSAFE"],
    "removed": ["REMOVE DELAYED", "SELECT DELAYED", "REMOVE IGNORED", "REMOVE LOOKDELETED"],
    "enclosures": [f"REMOVE ENCL_{kind}" for kind in ("INNER", "OUTER", "FINAL")],
    "variables": ["SETVARIABLE (v) (1)", "SETVARIABLE (v) (2)", "REMVARIABLE (v)"],
}
SETS_OF_FEATURE = {
    "enclosures": ["_LEFT_", "_RIGHT_", "_PAREN_", "_ENCL_"],
    "places": ["_TARGET_", "_MARK_"],
    "variables": ["(VAR:v)", "(VAR:v=1)"],
}
RULES_RUN_ONCE = {
    "removed": ["RESTORE (a)", "RESTORE DELAYED (*)", "RESTORE IGNORED (b)"],
    "windows": ["DELIMIT", "JUMP (last)", 'SPLITCOHORT ("<n>" "n" z "<n>" "m" y)'],
}


def lines_of(stream):
    text = stream.decode() if isinstance(stream, bytes) else stream
    return [line for line in text.split("\n") if line.strip()]


def read_cohorts(stream):
    cohorts = []
    for line in lines_of(stream):
        if word := re.match(r'"<(.*)>"', line):
            cohorts.append((word[1], []))
        elif reading := re.match(r'\s+"(.*?)"(?: |$)(.*)', line):
            cohorts[-1][1].append(Reading(reading[1], reading[2]))
    return [Cohort(*cohort) for cohort in cohorts]


def stream_of(cohorts):
    return "".join(f"{cohort}\n" for cohort in cohorts).encode()


def vislcg3_lines(grammar, stream, folder, *flags):
    path = folder / "grammar.cg3"
    path.write_text(grammar, encoding="utf-8")
    words = ["vislcg3", "-g", path, *flags]
    done = subprocess.run(words, input=stream, capture_output=True, check=True, timeout=60)
    return lines_of(done.stdout)


def command(*words, input=None):
    with mock.patch("gc.set_threshold"):
        return CliRunner().invoke(main, ["cg", *map(str, words)], input, catch_exceptions=False)


def our_lines(grammar, stream, trace=False, settings=Settings(), **layout):  # noqa: B008
    sink = io.BytesIO()
    Grammar(grammar).apply_stream(io.BytesIO(stream), sink, trace, settings, **layout)
    return lines_of(sink.getvalue())


def run_vislcg3(grammar, cohorts, folder):
    return read_cohorts("\n".join(vislcg3_lines(grammar, stream_of(cohorts), folder)))


class RandomCases:
    """Grammars of SELECT, REMOVE and IFF, with some of the FEATURES, and input for them."""

    def __init__(self, rng, *features):
        assert set(features) <= set(FEATURES)
        self._rng, self._features, self._names, self._templates = rng, features, [], []

    def cohorts(self, count, delimiter_rate=0.15):
        rng, cohorts = self._rng, []
        for _ in range(count):
            word = "." if rng.random() < delimiter_rate else rng.choice(["x", "y", "X", "xy"])
            size = rng.choice([0, *[1] * 6, *[2] * 6, 3, 3, 4, 4, 6])
            cohorts.append(Cohort(word, [self._reading() for _ in range(size)]))
        return cohorts

    def grammar(self, rules):
        rng, self._names, self._templates = self._rng, [], []
        lines = ['DELIMITERS = "<.>" ;', "LIST U = a b c ;", "LIST V = d e ;", "SET UV = U OR V ;"]
        lines += ['PARENTHESES = ("<X>" "<xy>") ;'] * ("enclosures" in self._features)
        for i in range(rng.randrange(4)):
            if rng.random() < 0.5:
                entries = [rng.choice([self._tag, self._group])() for _ in range(rng.randint(1, 3))]
                lines.append(f"LIST S{i} = {' '.join(entries)} ;")
            else:
                lines.append(f"SET S{i} = {self._set()} ;")
            self._names.append(f"S{i}")
        for i in range(2 * ("choices" in self._features)):
            lines.append(f"TEMPLATE t{i} = {self._test()[1:-1]} ;")
            self._templates.append(f"T:t{i}")
        in_section = False
        for _ in range(rules):
            if rng.random() < 0.4:
                lines.append(rng.choice([*["SECTION"] * 6, "BEFORE-SECTIONS", "AFTER-SECTIONS"]))
                in_section = lines[-1] == "SECTION"
            lines.append(self._rule(in_section))
        lines += ["AFTER-SECTIONS", "ADD:last (j) (a) ;"] * ("windows" in self._features)
        return "\n".join(lines) + "\n"

    def _uses(self, feature, rate):
        return feature in self._features and self._rng.random() < rate

    def _reading(self, is_top=True):
        rng = self._rng
        # If a reading has two entries of a $$ set, vislcg3 chooses by its own hash of the tags.
        tags = rng.sample(TAGS, 1 if "unifying" in self._features else rng.choice([1, 1, 2]))
        tags += rng.sample(PAIRED_TAGS, rng.choice([0, 0, 2]))
        tags += [f"<W:{rng.randrange(4)}>"] * self._uses("numbers", 0.7)
        tags += rng.sample(["@m", "@n"], rng.randint(1, 2)) * (
            is_top and self._uses("mapping", 0.1)
        )
        tags += ["s"] * (not is_top)  # or vislcg3's hash may confuse two readings' parts
        sub = self._reading(is_top=False) if self._uses("sub-readings", 0.25) else None
        return Reading(rng.choice(["p", "q", "Pq"]), tags, sub)

    def _rule(self, in_section):
        rng = self._rng
        action = rng.choice(["SELECT", "SELECT", "REMOVE", "REMOVE", "REMOVE", "IFF"])
        if self._uses("mapping", 0.5):
            action = rng.choice(["MAP (@m)", "MAP (@n @o)", "ADD (@o)", "ADD (z)", "UNMAP"])
        elif self._uses("editing", 0.5):
            edits = ["SUBSTITUTE (a) (b z)", "SUBSTITUTE (f g) (*)", 'SUBSTITUTE ("p") ("q")']
            action = rng.choice(
                [*edits, "REPLACE (c y)", *["COPY (z) EXCEPT (a)"] * (not in_section)]
            )
        elif self._uses("cohorts", 0.4) and not in_section:
            action = rng.choice(['ADDCOHORT ("<n>" "n" z) AFTER', "REMCOHORT", 'APPEND ("n" z)'])
        for feature in self._features:
            actions = RULES_OF_FEATURE.get(feature, [])
            actions = actions + RULES_RUN_ONCE.get(feature, []) * (not in_section)
            if actions and self._uses(feature, 0.5):
                action = rng.choice(actions)
        if self._uses("sub-readings", 0.15) and " " not in action:
            action += f" SUB:{rng.choice([1, -1])}"
        wordform = rng.choice([*[""] * 12, '"<x>" ', '"<X>"i ', '"<x.>"r '])
        target = self._set(in_rule=True) + ' - ("<n>")' * ('"<n>"' in action)
        if action.startswith("SPLIT"):  # with a plain target, vislcg3 skips a cohort after a split
            return f'{action} ("<X>"r) {self._test(True)} ;'
        if "protecting" in self._features:  # vislcg3's SELECT then acts where it should not
            action = action.replace("SELECT", "REMOVE")
        tests = " ".join(self._test(True) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3])))
        return f"{wordform}{action} {target} IF {tests} ;"

    def _tag(self):
        if self._uses("mapping", 0.2):
            return self._rng.choice(["@m", "@n", "@o"])
        if self._uses("numbers", 0.3):
            return self._rng.choice(["<W=1>", "<W>1>", "<W<=2>", "<W=MAX>", "<W>MIN>"])
        special = ['"p"', '"<x>"', '"<x>"i', '"pq"i', '"p|q"r', '"<x.*>"r', '"P.?"ri', ">>>", "<<<"]
        special += ['".*"r', '"<.*>"r', '"<.+>"ri', '"<[[a-z]&&[^y]]+>"r']
        return self._rng.choice(special if self._rng.random() < 0.2 else TAGS)

    def _group(self):
        rng = self._rng
        return f"({self._tag() if rng.random() < 0.8 else ' '.join(rng.sample(PAIRED_TAGS, 2))})"

    def _set(self, in_rule=False):
        rng = self._rng

        def operand():
            if rng.random() < 0.04:
                return "(*)"
            return rng.choice(self._names) if self._names and rng.random() < 0.3 else self._group()

        if in_rule and self._uses("unifying", 0.5):
            return rng.choice(["", "", f"{self._group()} + "]) + rng.choice(["$$U", "$$U", "&&UV"])
        more = rng.choice([0, 0, 0, 0, 1, 1, 2, 3])
        operators = ["OR", "OR", "|", "+", "-"]
        return operand() + "".join(f" {rng.choice(operators)} {operand()}" for _ in range(more))

    def _test(self, in_rule=False):
        if self._uses("choices", 0.25):
            return f"({self._test(in_rule)} OR {self._test(in_rule)})"
        if self._templates and self._uses("choices", 0.3):
            return f"({self._rng.choice(['', '', 'NEGATE '])}{self._rng.choice(self._templates)})"
        steps = (self._step(in_rule) for _ in range(self._rng.choice([1, 1, 2, 2, 3])))
        return f"({' LINK '.join(steps)})"

    def _step(self, in_rule):
        rng = self._rng
        negation = rng.choice([*[""] * 10, *["NOT "] * 4, "NEGATE ", "NEGATE ", "NEGATE NOT "])
        scan = rng.choice(["", "", "", "*", "*", "**"])
        offset = rng.choice([-3, -2, -1, -1, -1, 0, 0, 1, 1, 1, 2, 3])
        absolute, signs = "@" * (rng.random() < 0.05), rng.choice(["", "", "C"])
        if not absolute:
            signs += rng.choice("DdI") * self._uses("removed", 0.4)
            signs += rng.choice("W<>") * self._uses("spanning", 0.5)
            signs += rng.choice("OOoXxS") * self._uses("origins", 0.4)
            signs += rng.choice("Tt") * (offset == 0 and self._uses("active", 0.9))
        signs += rng.choice(["/1", "/-1", "/*"]) * self._uses("sub-readings", 0.35)
        step = f"{negation}{absolute}{scan}{offset}{signs} {self._set(in_rule)}"
        for feature, names in SETS_OF_FEATURE.items():
            if self._uses(feature, 0.3):
                step += f" {rng.choice(['+', '-', 'OR'])} {rng.choice(names)}"
        for barrier in ("CBARRIER", "BARRIER"):
            if scan and rng.random() < 0.3:
                step += f" {barrier} {self._set()}"
        return step


def random_cohorts(rng, count, delimiter_rate=0.15):
    return RandomCases(rng).cohorts(count, delimiter_rate)


def random_grammar(rng, rules):
    return RandomCases(rng).grammar(rules)
