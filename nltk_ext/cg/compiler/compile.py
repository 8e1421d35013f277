"""A `Definition` to the tables that the kernels run. Every index in them is made here."""

from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.forgetting import Fragile
from nltk_ext.cg.compiler.sets import FIRST_ATOMS, Numbers, Sets, Term, is_unified
from nltk_ext.cg.compiler.tables import NONE, Records
from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.expressions import DEEPEST_NESTING
from nltk_ext.cg.syntax.rules import Definition, Position, Rule, SetExpression, Step, Tag, Test
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.vocabulary import Vocabulary

_HIDDEN = "\0hidden"  # the text of tables.HIDDEN_TAG
# When a test is run: at once, from the summaries; once for all the readings; or for each.
_SIMPLE, _SHARED, _EACH_READING = range(3)
_SCANS = {"": tables.LOOK, "*": tables.SCAN, "**": tables.DEEP_SCAN}
_FLAGS = {
    "@": "absolute",
    "<": "spans_left",
    ">": "spans_right",
    "X": "marks",
    "x": "jumps",
    "A": "attaches",
    "S": "has_self",
    "N": "self_passes",
}
_NEEDLESS = (
    "negates",
    "spans_left",
    "spans_right",
    "jumps",
)  # such a step may hold without its set
_ALWAYS = Step(Position(0), SetExpression((rules.ANY,)))
_BLANK_STEP = dict.fromkeys(tables.STEP.names or (), 0)
_BLANK_STEP |= dict.fromkeys(("next", "wanted", "check", "barrier", "careful_barrier"), NONE)
_BLANK_RULE = dict.fromkeys(tables.RULE.names or (), 0)


class RuleStrings(NamedTuple):
    """What Python needs to fill in a rule's tags: its lists, and where its $$ and && are bound."""

    new: list[Tag | Term]
    old: list[Tag | Term]
    slots: dict[object, int]


class Compiled(NamedTuple):
    arrays: tuple[Any, ...]  # the first fields of a Machine
    sets: Sets
    literals: list[str]  # the tags that rules add, numbered as in `arrays`
    strings: dict[int, RuleStrings]  # by rule
    named_bits: dict[str, int]  # for SET:name
    spans: bool  # a test can look into another window
    reorders: bool  # the order of some rule's tests matters, and lasts from window to window
    only_removes: bool  # no rule changes or adds a reading


def compile_grammar(definition: Definition) -> Compiled:
    """The tables for a grammar."""
    return _Compiler(definition).compiled()


class _Override(NamedTuple):
    """A position before T:name, which takes the place of that of the template's first step."""

    position: Position
    barrier: SetExpression | None
    careful_barrier: SetExpression | None


class _Compiler:
    def __init__(self, definition: Definition) -> None:
        self._definition, self._numbers = definition, Numbers()
        self._sets = Sets(definition, self._numbers)
        self._literals: Vocabulary[str] = Vocabulary.of([*(t.text for t in FIRST_ATOMS), _HIDDEN])
        self._tests: list[int] = []
        self._steps: list[dict[str, int]] = []
        self._strings: dict[int, RuleStrings] = {}
        self._templates: dict[tuple[Any, ...], int] = {}
        self._fragile = Fragile(self._numbers)
        self._capturing = self._forgets = False  # of the rule at hand

    def compiled(self) -> Compiled:
        records, sets, named = [], self._sets, self._definition.sets
        all_rules = [*chain(*self._definition.rule_groups())]
        lengths = accumulate(len(section) + 1 for section in self._definition.sections)
        self._numbers.spend(sum(lengths))  # each stage has the rules of those before it
        reached = [[list(self._walk(test)) for test in rule.tests] for rule in all_rules]
        try:
            for rule, tests in zip(all_rules, reached, strict=True):  # noqa: B007
                self._fragile.add(chain(*tests), sets)
            for index, rule in enumerate(all_rules):
                records.append(self._rule(index, rule, reached[index]))
        except GrammarError as error:
            raise GrammarError(f"line {rule.line}: {error}\n    {str(rule)[:200]}") from None
        tested = [*self._definition.static_sets, rules.DELIMITERS, rules.SOFT_DELIMITERS]
        tested += [
            tag.text[4:]
            for entries in sets.asked
            for tag in chain(*entries)
            if tag.text[:4] == "SET:"
        ]
        bits = {name: sets.bit(sets.operand(name)) for name in tested if name in named}
        steps, rule_records = _records(self._steps, tables.STEP), _records(records, tables.RULE)
        uses_whole = rules.ANY_SUB in steps["sub"] or rules.ANY_SUB in rule_records["sub"]
        delimiters = (bits.get(name, NONE) for name in (rules.DELIMITERS, rules.SOFT_DELIMITERS))
        words = len(sets.bits) // 64 + 1
        arrays = (
            np.array([(*delimiters, words, uses_whole)], tables.GRAMMAR),
            *sets.tables(),
            steps,
            rule_records,
            np.array(self._numbers, np.int32),
            np.array(self._tests, np.int32),
        )
        spans = bool((steps["spans_left"] | steps["spans_right"]).any())
        reorders = bool(rule_records["reorders"].any())
        flags = spans, reorders, all(rule.action in rules.REMOVING for rule in all_rules)
        return Compiled(arrays, sets, list(self._literals), self._strings, bits, *flags)

    def _rule(self, index: int, rule: Rule, reached: list[list[Step]]) -> dict[str, int]:
        sets, options = self._sets, rule.options
        sets.slots, self._templates, self._forgets = Vocabulary(), {}, False
        new, old, anchor = map(self._tag_list, (rule.tags, rule.old_tags, rule.anchor))
        target = sets.term(rule.target)
        terms = [[sets.term(own) for step in steps for own in step.sets()] for steps in reached]
        has_strings = not all(map(_is_literal, new + old))
        self._capturing = has_strings or any(term.fills_in for term in chain([target], *terms))
        is_removing = rule.action in rules.REMOVING
        repeats = (is_removing and "NOITERATE" not in options) or "ITERATE" in options
        record = _BLANK_RULE | {
            "action": rules.ACTIONS.index(rule.action),
            "sub": rule.sub,
            "wordform": self._wordform(rule.wordform) if rule.wordform else NONE,
            "unsafe": "UNSAFE" in options,
            "needs_choice": rule.action == "SELECT" or (is_removing and "UNSAFE" not in options),
            "iterates": repeats and rule.action != "REMCOHORT",
            "keeps_mark": "REMEMBERX" in options,
            "skips_mapped": rule.action in ("MAP", "ADD", "REPLACE"),
            "has_strings": has_strings,
            "is_before": rule.side == "BEFORE",
            "has_anchor": bool(anchor),
        }
        record["target"], record["check"] = self._set(target)
        self._add_tests(record, rule, reached, terms)
        if not all(map(_is_literal, anchor)):
            raise GrammarError(f"only plain tags are supported after {rule.side}")
        for name, tags in (("new", new), ("old", old), ("anchor", anchor)):
            texts = [tag.text for tag in tags if isinstance(tag, Tag) and _is_literal(tag)]
            stretch = self._numbers.stretch([*self._literals.ids(texts)])
            record[f"{name}_start"], record[f"{name}_end"] = stretch
        if self._capturing or sets.slots:
            self._strings[index] = RuleStrings(new, old, sets.slots)
        record["bindings"] = len(sets.slots)
        return record

    def _wordform(self, tag: Tag) -> int:
        """The bit for the tag before a rule. A "lemma" there matches nothing."""
        is_lemma = not (tag.is_regex or tag.text.startswith('"<'))
        return self._sets.bit(self._sets.term(SetExpression((tag,), (("-", (tag,)),) * is_lemma)))

    def _add_tests(
        self, record: dict[str, int], rule: Rule, reached: list[list[Step]], terms: list[list[Term]]
    ) -> None:
        """Put a rule's tests in order, and note when it need not be tried at all."""
        firsts = [self._test(test, NONE, None, 0) for test in rule.tests]
        signs = [{*chain(*(s.position.signs for s in steps if s.position))} for steps in reached]
        all_signs = set().union(*signs)
        binds = [any(map(self._varies, own)) for own in terms]
        ranks = [
            _EACH_READING if varies or own & {"T", "t"} else _SHARED - self._steps[i]["is_simple"]
            for i, varies, own in zip(firsts, binds, signs, strict=True)
        ]
        keeps_order = "REMEMBERX" in rule.options or "A" in all_signs
        if keeps_order or (self._forgets and (rule.sub or record["check"] != NONE)):
            ranks = [_EACH_READING] * len(ranks)
        elif self._forgets:  # then just the tests that vislcg3 would run are run
            ranks = [max(*ranks, _SHARED)] * len(ranks)
        start = len(self._tests)
        self._tests += [firsts[i] for i in sorted(range(len(firsts)), key=ranks.__getitem__)]
        needs = [record["wordform"], 0] if rule.wordform else []
        if rule.action != "IFF" and not self._forgets:  # IFF acts even if its tests fail
            needs += chain(*(self._needs(self._steps[first]) for first in firsts))
        record["needs_start"], record["needs_end"] = self._numbers.stretch(needs)
        is_bound = any(binds) or record["check"] != NONE
        keeps_order |= is_bound or "KEEPORDER" in rule.options
        target = self._sets.term(rule.target)
        record.update(
            tests_start=start,
            simple_end=start + ranks.count(_SIMPLE),
            static_end=len(self._tests) - ranks.count(_EACH_READING),
            tests_end=len(self._tests),
            reorders=self._forgets and len(firsts) > 1 and not keeps_order,
            # vislcg3 lets tests that hold for one reading hold for the later ones too.
            holds_for_all=bool(all_signs & {"T", "t"})
            and not is_bound
            and self._fragile.is_plain(target),
            must_divide=rule.action in rules.REMOVING
            and not (record["unsafe"] or rule.sub or target.varies)
            and ("A" in all_signs or not (self._forgets or all_signs & {"T", "t"})),
        )

    def _needs(self, step: dict[str, int]) -> Iterator[int]:
        """Each set that the window must have for a test to hold, and its offset from the target."""
        offset = 0
        while step["kind"] <= tables.DEEP_SCAN and not any(map(step.__getitem__, _NEEDLESS)):
            is_fixed = step["kind"] == tables.LOOK and not (step["absolute"] or step["has_self"])
            is_fixed &= abs(offset + step["offset"]) < tables.ANYWHERE > offset
            offset = offset + step["offset"] if is_fixed else tables.ANYWHERE
            yield from () if step["is_not"] else (step["wanted"], offset)
            if step["next"] == NONE:
                break
            step = self._steps[step["next"]]

    def _tag_list(self, expression: SetExpression | None) -> list[Tag | Term]:
        tags: list[Tag | Term] = []
        for operand in (expression.first, *(o for _, o in expression.rest)) if expression else ():
            term = self._sets.operand(operand)
            if not (term.entries or is_unified(term)):
                raise GrammarError(f"{operand} is not a list of tags")
            self._numbers.spend(sum(map(len, term.entries)))
            tags += [term] if is_unified(term) else chain(*term.entries)
        return tags

    def _walk(self, test: Test) -> Iterator[Step]:
        """Every step that a test can reach."""
        pending, seen = [test], set()
        while pending:
            for step in pending.pop():
                self._numbers.spend(10)
                yield step
                pending += step.choices
                if step.template and step.template not in seen:
                    seen.add(step.template)
                    pending.append(self._definition.templates[step.template])

    def _varies(self, term: Term) -> bool:
        return term.varies or (self._capturing and term.captures)

    def _set(self, term: Term | None) -> tuple[int, int]:
        if term is None:
            return NONE, NONE
        check = self._sets.check(term, self._capturing) if self._varies(term) else NONE
        return self._sets.bit(term), check

    def _test(self, test: Test, then: int, override: _Override | None, depth: int) -> int:
        """The first step of `test`, whose last is linked to `then`."""
        if depth > 2 * DEEPEST_NESTING:
            raise GrammarError(f"templates can be nested at most {2 * DEEPEST_NESTING} deep")
        for i in reversed(range(len(test))):
            step, own = test[i], None if i else override
            if step.is_not and step.wanted is None and i + 1 == len(test):
                # As in vislcg3, this NOT holds whatever is found. Before a LINK, it is ignored.
                tries = [self._step(step._replace(negates=False), then, own, depth)]
                index = self._add(kind=tables.CHOICES, negates=step.negates)
                then = self._choose(index, [*tries, self._look(_ALWAYS, NONE, None)])
            else:
                then = self._step(step, then, own, depth)
        return then

    def _step(self, step: Step, then: int, override: _Override | None, depth: int) -> int:
        if step.wanted is not None:
            return self._look(step, then, override)
        negates = step.negates
        if step.choices:
            index = self._add(kind=tables.CHOICES, negates=negates)
            return self._choose(
                index, [self._test(t, then, override, depth + 1) for t in step.choices]
            )
        if step.position and not override:
            override = _Override(step.position, step.barrier, step.careful_barrier)
            if step.position.offset and not (step.position.scan or "@" in step.position.signs):
                then = self._add(kind=tables.EDGE, offset=step.position.offset, next=then)
        # A template that ends with itself becomes a loop.
        if (key := (step.template, then, override, negates)) not in self._templates:
            index = self._templates[key] = self._add(kind=tables.CHOICES, negates=negates)
            test = self._definition.templates[step.template]
            self._choose(index, [self._test(test, then, override, depth + 1)])
        return self._templates[key]

    def _choose(self, index: int, firsts: list[int]) -> int:
        start, end = self._numbers.stretch(firsts)
        self._steps[index].update(choices_start=start, choices_end=end)
        return index

    def _look(self, step: Step, then: int, override: _Override | None) -> int:
        assert step.position
        assert step.wanted
        if override:
            offset, scan, signs, _ = override.position
            scan = scan or ("**" if offset and "@" not in signs else "")
            step = step._replace(
                position=Position(offset, scan, signs, step.position.sub),
                barrier=override.barrier or step.barrier,
                careful_barrier=override.careful_barrier or step.careful_barrier,
            )
        wanted = self._sets.term(step.wanted)  # type: ignore[arg-type]
        if "f" not in step.position.signs:  # type: ignore[union-attr]
            return self._add_look(step, wanted, then, enters=bool(override))
        index = self._add(kind=tables.CHOICES, negates=step.negates)
        step, plain = step._replace(negates=False), self._sets.without_numbers(wanted)
        return self._choose(
            index,
            [self._add_look(step, wanted, then), self._add_look(step, plain, then, careful=True)],
        )

    def _add_look(
        self, step: Any, wanted: Term, then: int, enters: bool = False, careful: bool = False
    ) -> int:
        offset, scan, signs, sub = step.position
        fields = {"kind": _SCANS[scan], "next": then, "offset": offset, "sub": sub}
        fields.update(is_not=step.is_not, negates=step.negates, enters=enters)
        fields.update(careful=careful or "C" in signs)
        if signs.strip("C"):
            fields.update((flag, sign in signs) for sign, flag in _FLAGS.items())
            fields["fence"] = (
                tables.DROP_FENCE if "o" in signs else tables.SET_FENCE * ("O" in signs)
            )
            fields["among"] = (
                tables.ONLY_ACTIVE if "T" in signs else tables.ONLY_OTHERS * ("t" in signs)
            )
        for name, is_careful in (("barrier", False), ("careful_barrier", True)) if scan else ():
            if barrier := getattr(step, name):
                own = {"kind": tables.LOOK, "careful": is_careful, "is_not": step.is_not}
                fields[name] = self._add_match(self._sets.term(barrier), own)
        is_simple = then == NONE and not (scan or sub or signs.strip("C") or step.negates)
        fields["is_simple"] = is_simple and not (step.is_not and fields["careful"])
        return self._add_match(wanted, fields)

    def _add_match(self, wanted: Term, fields: dict[str, int]) -> int:
        """Add a step that looks for a set."""
        fields["wanted"], fields["check"] = self._set(wanted)
        fields["is_summed"] = not (fields.get("sub") or fields.get("among"))
        is_simple = bool(fields.get("is_simple")) and fields["check"] == NONE
        if wanted in self._fragile:
            is_doubtful = wanted.node in self._fragile.wrongly
            forgets = not fields.get("sub") and (
                fields["kind"] == tables.SCAN or not fields["careful"]
            )
            fields["is_forgetful"] = forgets or is_doubtful or not fields["is_summed"]
            is_simple &= not is_doubtful
            self._forgets |= forgets
        return self._add(**fields | {"is_simple": is_simple})

    def _add(self, **fields: int) -> int:
        self._numbers.spend(0, 1)
        self._steps.append(_BLANK_STEP | fields)
        return len(self._steps) - 1


def _is_literal(tag: Tag | Term) -> bool:
    return isinstance(tag, Tag) and not (tag.is_regex or tag.ignores_case or tag.is_varstring)


def _records(rows: list[dict[str, int]], dtype: np.dtype[Any]) -> Records:
    return np.array([tuple(row.values()) for row in rows], dtype)
