"""A `Definition` to the tables that the kernels run. Every index in them is made here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.forgetting import ForgettableSets
from nltk_ext.cg.compiler.options import anchors_of, fields_of_options, jump_target
from nltk_ext.cg.compiler.sets import FIRST_ATOMS, ConstantPool, SetCompiler, Term, is_unified
from nltk_ext.cg.compiler.tables import NONE, Records
from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.expressions import DEEPEST_NESTING
from nltk_ext.cg.syntax.hash_order import tags_in_hash_order
from nltk_ext.cg.syntax.rules import (
    Definition,
    Position,
    Rule,
    SetExpression,
    Step,
    Tag,
    TagList,
    Test,
)
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.vocabulary import Vocabulary

# The texts of `tables.ANY_TAG` to `PLACEHOLDER_TAG`.
_FIRST_TAGS = (*(atom.text for atom in FIRST_ATOMS), "\0placeholder")
# When a test is run: at once, from the summaries; once for all the readings; or for each.
_SIMPLE, _SHARED, _EACH_READING = range(3)
_DEPENDENCY = re.compile(r"(?:[0-9]+|[cd]|pp?)->(?:[0-9]+|[pm])|R:\*")  # in a recipe for a split
_ADD_IN_HASH_ORDER = ("MAP", "ADD", "REPLACE", "SUBSTITUTE", "COPY")
_SCANS = {"": tables.FIXED, "*": tables.SCAN, "**": tables.DEEP_SCAN}
# The field of a step that each sign sets. Of two signs for the same field, the later one wins.
_SIGNS = {
    "C": ("careful", True),
    "@": ("absolute", True),
    "<": ("spans_left", True),
    ">": ("spans_right", True),
    "X": ("marks", True),
    "x": ("place", tables.MARK),
    "w": ("is_noted", True),
    "A": ("attaches", True),
    "S": ("has_self", True),
    "N": ("self_passes", True),
    "O": ("boundary", tables.SET_BOUNDARY),
    "o": ("boundary", tables.DROP_BOUNDARY),
    "t": ("scope", tables.ONLY_OTHERS),
    "T": ("scope", tables.ONLY_ACTIVE),
}
_FATES = {"D": tables.DELETED, "d": tables.DELAYED, "I": tables.IGNORED}
_LOOKS = {"LOOKDELETED": "D", "LOOKDELAYED": "d", "LOOKIGNORED": "I"}
_MAY_HOLD_WITHOUT_SET = itemgetter("negates", "spans_left", "spans_right", "sees")
_BLANK_STEP = dict.fromkeys(tables.STEP.names or (), 0)
_BLANK_STEP |= dict.fromkeys(("next", "wanted", "check", "barrier", "careful_barrier"), NONE)
_BLANK_STEP["place"] = NONE


class RuleStrings(NamedTuple):
    """What Python needs to fill in a rule's tags: its lists, and where its $$ and && are bound."""

    new: list[Tag | Term]
    old: list[Tag | Term]
    slots: dict[object, int]
    has_output: bool  # the variables that it changes are written to the stream


class Compiled(NamedTuple):
    arrays: dict[str, Any]  # the first fields of a Machine
    sets: SetCompiler
    literals: list[str]  # the tags that rules add, numbered as in `arrays`
    strings: dict[int, RuleStrings]  # by rule
    named_bits: dict[str, int]  # for SET:name
    spans_windows: bool  # a test can look into another window
    reorders_tests: bool  # the order of some rule's tests matters, and lasts from window to window
    only_removes: bool  # no rule changes or adds a reading
    uses_variables: bool
    keeps_written_order: bool  # see `Definition`


def compile_grammar(definition: Definition, errors: list[str] | None = None) -> Compiled:
    """The tables for a grammar. If `errors` is given, it takes the message for each bad rule."""
    return _Compiler(definition).compiled(errors)


class _Override(NamedTuple):
    """A position before T:name, which takes the place of that of the template's first step."""

    position: Position
    barrier: SetExpression | None
    careful_barrier: SetExpression | None


class _Compiler:
    def __init__(self, definition: Definition) -> None:
        self._definition, self._constants = definition, ConstantPool()
        self._sets = SetCompiler(definition, self._constants)
        self._literals: Vocabulary[str] = Vocabulary.of(_FIRST_TAGS)
        self._tests: list[int] = []
        self._steps: list[dict[str, int]] = []
        self._strings: dict[int, RuleStrings] = {}
        self._templates: dict[tuple[Any, ...], int] = {}
        self._shared: dict[tuple[Any, ...], int] = {}
        self._forgettable = ForgettableSets(self._constants)
        self._capturing = self._forgets = False  # of the rule at hand
        self._looks = ""  # the signs that its options give to all its tests

    def compiled(self, errors: list[str] | None) -> Compiled:
        definition, sets, named = self._definition, self._sets, self._definition.sets
        all_rules = definition.all_rules()
        lengths = accumulate(len(section) + 1 for section in definition.sections)
        self._constants.count_size(sum(lengths))  # each stage has the rules of those before it
        rule_records = _records(self._rules(all_rules, errors), tables.RULE)
        tested = [*definition.static_sets, *rules.DELIMITER_KEYWORDS]
        in_python = [tag.text for tag in chain(*sets.python_entries)]
        tested += [text.removeprefix("SET:") for text in in_python if text.startswith("SET:")]
        bits = {name: sets.bit(sets.operand(name)) for name in tested if name in named}
        steps = _records(self._steps, tables.STEP)
        uses_variables = any(text.startswith(rules.VARIABLES) for text in in_python)
        uses_variables |= any(rule.action.endswith("VARIABLE") for rule in all_rules)
        parentheses = [sets.bit(sets.operand((tag,))) for tag in chain(*definition.parentheses)]
        grammar = (
            *(bits.get(name, NONE) for name in rules.DELIMITER_KEYWORDS),
            *self._constants.add(parentheses),
            rules.ANY_SUB in steps["sub"] or rules.ANY_SUB in rule_records["sub"],
            any(tag.spans_line for tag in sets.atoms),
        )
        arrays = sets.tables() | {  # first, because it adds to the constants
            "grammar": np.array([grammar], tables.GRAMMAR),
            "steps": steps,
            "rules": rule_records,
            "constants": np.array(self._constants, np.int32),
            "test_order": np.array(self._tests, np.int32),
        }
        return Compiled(
            arrays,
            sets,
            list(self._literals),
            self._strings,
            bits,
            spans_windows=bool((steps["spans_left"] | steps["spans_right"]).any()),
            reorders_tests=bool(rule_records["reorders_tests"].any()),
            only_removes=all(rule.action in rules.REMOVING for rule in all_rules),
            uses_variables=uses_variables,
            keeps_written_order=definition.keeps_written_order,
        )

    def _rules(self, all_rules: list[Rule], errors: list[str] | None) -> list[dict[str, int]]:
        reached = [[[*self._walk(t)] for t in rule.tests + rule.merged] for rule in all_rules]
        records: list[dict[str, int]] = []
        anchors, inner = anchors_of(self._definition), sum(map(len, self._definition.rule_groups()))
        with suppress(GrammarError):  # which is met again below, with its rule
            self._forgettable.add(chain(*chain(*reached)), self._sets)
        for index, rule in enumerate(all_rules):
            try:
                record = self._rule(index, rule, reached[index])
                record["inner_start"], record["inner_end"] = (
                    inner,
                    (inner := inner + len(rule.rules)),
                )
                if rule.action == "JUMP":
                    record["jump_to"] = jump_target(self._tag_list(rule.tags)[0], anchors)
                records.append(record)
            except GrammarError as error:
                message = f"line {rule.line}: {error}\n    {str(rule)[:200]}"
                if errors is None or self._constants.is_too_large:
                    raise GrammarError(message) from None
                errors.append(message)
        return records

    def _rule(self, index: int, rule: Rule, reached: list[list[Step]]) -> dict[str, int]:
        sets, record = self._sets, fields_of_options(rule)
        sets.slots, self._templates = Vocabulary(), {}
        sets.compares_readings = self._forgets = False
        self._looks = "".join(_LOOKS.get(option, "") for option in rule.options)
        new, old, anchor = self._tag_lists(rule, record)
        target = sets.term(rule.target)
        terms = [[sets.term(s) for step in steps for s in step.sets()] for steps in reached]
        record["has_strings"] = not all(map(_is_literal, new + old))
        self._capturing = bool(record["has_strings"]) or rule.action.endswith("VARIABLE")
        self._capturing |= any(term.has_varstring for term in chain([target], *terms))
        record["wordform"] = self._wordform(rule.wordform) if rule.wordform else NONE
        record["target"], record["check"] = self._bit_and_check(target)
        record["places"] = 1 | sum(1 << place for place in _contexts_in(target))
        self._add_tests(record, rule, reached, terms)
        for name, tags in (("new", new), ("old", old), ("anchor", anchor)):
            if tags:
                texts = [tag.text for tag in tags if isinstance(tag, Tag) and _is_literal(tag)]
                bounds = self._constants.add([*self._literals.ids(texts)])
                record[f"{name}_start"], record[f"{name}_end"] = bounds
        if self._capturing or sets.slots:
            self._strings[index] = RuleStrings(new, old, sets.slots, "OUTPUT" in rule.options)
        record["bindings"] = len(sets.slots)
        return record

    def _tag_lists(self, rule: Rule, record: dict[str, int]) -> list[list[Tag | Term]]:
        """The tags that a rule adds, those that it takes out, and those that it adds beside."""
        if rule.action == "RESTORE" and rule.tags:
            if (restored := self._sets.term(rule.tags)).is_dynamic:
                raise GrammarError("RESTORE needs a set that depends on a reading's tags alone")
            record["restored"] = self._sets.bit(restored)
            return [[], [], []]
        if not rule.tags:
            return [[], [], []]
        is_hashed = rule.action in _ADD_IN_HASH_ORDER and not self._definition.keeps_written_order
        new = self._tag_list(rule.tags, is_hashed)
        old, anchor = self._tag_list(rule.old_tags), self._tag_list(rule.anchor)
        if not all(map(_is_literal, anchor)):
            raise GrammarError(f"only plain tags are supported after {rule.side}")
        if rule.action == "SPLITCOHORT":
            new = [t for t in new if not (isinstance(t, Tag) and _DEPENDENCY.fullmatch(t.text))]
        return [new, old, anchor]

    def _wordform(self, tag: Tag) -> int:
        """The bit for the tag before a rule. A "lemma" there matches nothing."""
        is_lemma = not (tag.is_regex or tag.text.startswith('"<'))
        return self._sets.bit(self._sets.term(SetExpression((tag,), (("-", (tag,)),) * is_lemma)))

    def _add_tests(
        self, record: dict[str, int], rule: Rule, reached: list[list[Step]], terms: list[list[Term]]
    ) -> None:
        """Put a rule's tests in order, and note when it need not be tried at all."""
        firsts = [self._test(test, NONE, None, 0) for test in rule.tests + rule.merged]
        signs = [{*chain(*(s.position.signs for s in steps if s.position))} for steps in reached]
        all_signs = set().union(*signs)
        binds = [any(map(self._is_dynamic, of_test)) for of_test in terms]
        ranks = [_SIMPLE if self._steps[first]["is_simple"] else _SHARED for first in firsts]
        for i in range(len(ranks)):
            ranks[i] = _EACH_READING if binds[i] or signs[i] & {"T", "t"} else ranks[i]
        keeps_order = bool(record["keeps_mark"] or record["notes_cohorts"]) or "A" in all_signs
        if keeps_order or (self._forgets and (rule.sub or record["check"] != NONE)):
            ranks = [_EACH_READING] * len(ranks)
        elif self._forgets:  # then just the tests that vislcg3 would run are run
            ranks = [max(*ranks, _SHARED)] * len(ranks)
        start = len(self._tests)
        self._tests += [firsts[i] for i in sorted(range(len(firsts)), key=ranks.__getitem__)]
        required = [record["wordform"], 0] if rule.wordform else []
        if rule.action != "IFF" and not self._forgets:  # IFF acts even if its tests fail
            required += chain(*(self._required_sets(self._steps[first]) for first in firsts))
        record["required_start"], record["required_end"] = self._constants.add(required)
        is_bound = any(binds) or record["check"] != NONE
        keeps_order |= is_bound or "KEEPORDER" in rule.options
        target = self._sets.term(rule.target)
        record.update(
            tests_start=start,
            simple_end=start + ranks.count(_SIMPLE),
            shared_end=len(self._tests) - ranks.count(_EACH_READING),
            tests_end=len(self._tests),
            reorders_tests=self._forgets and len(firsts) > 1 and not keeps_order,
            # vislcg3 lets tests that hold for one reading hold for the later ones too.
            reuses_result=(self._sets.compares_readings or bool(all_signs & {"T", "t"}))
            and not (self._sets.slots or self._capturing or record["check"] != NONE)
            and self._forgettable.is_plain(target),
            must_split=rule.action in rules.REMOVING
            and not (record["unsafe"] or record["unmaps_last"] or record["skips_mapped"])
            and not (rule.sub or record["check"] != NONE or self._sets.compares_readings)
            and ("A" in all_signs or not (self._forgets or all_signs & {"T", "t"})),
        )

    def _required_sets(self, step: dict[str, int]) -> Iterator[int]:
        """Each set that the window must have for a test to hold, and its offset from the target."""
        offset = 0
        while step["kind"] <= tables.DEEP_SCAN and not any(_MAY_HOLD_WITHOUT_SET(step)):
            offset = offset if step["place"] == NONE else tables.ANYWHERE
            is_fixed = step["kind"] == tables.FIXED and not (step["absolute"] or step["has_self"])
            is_fixed &= abs(offset + step["offset"]) < tables.ANYWHERE > offset
            offset = offset + step["offset"] if is_fixed else tables.ANYWHERE
            yield from () if step["is_not"] else (step["wanted"], offset)
            if step["next"] == NONE:
                break
            step = self._steps[step["next"]]

    def _tag_list(
        self, expression: SetExpression | None, is_hashed: bool = False
    ) -> list[Tag | Term]:
        tags: list[Tag | Term] = []
        for operand in (expression.first, *(o for _, o in expression.rest)) if expression else ():
            term = self._sets.operand(operand)
            if not (term.entries or is_unified(term)):
                raise GrammarError(f"{operand} is not a list of tags")
            self._constants.count_size(sum(map(len, term.entries)))
            named = self._definition.sets.get(operand)  # type: ignore[arg-type]
            if is_hashed and isinstance(named, TagList) and not named.is_inline:
                tags += tags_in_hash_order(term.entries)
            else:
                tags += [term] if is_unified(term) else chain(*term.entries)
        return tags

    def _walk(self, test: Test) -> Iterator[Step]:
        """Every step that a test can reach."""
        pending, seen = [test], set()
        while pending:
            self._constants.count_size(10 * len(pending[-1]))
            for step in pending.pop():
                yield step
                pending += step.choices
                if step.template and step.template not in seen:
                    seen.add(step.template)
                    pending.append(self._definition.templates[step.template])

    def _is_dynamic(self, term: Term) -> bool:
        return term.is_dynamic or (self._capturing and term.captures)

    def _bit_and_check(self, term: Term) -> tuple[int, int]:
        check = self._sets.check(term, self._capturing) if self._is_dynamic(term) else NONE
        return self._sets.bit(term), check

    def _test(self, test: Test, then: int, override: _Override | None, depth: int) -> int:
        """The first step of `test`, whose last is linked to `then`."""
        if depth > 2 * DEEPEST_NESTING:
            raise GrammarError(f"templates can be nested at most {2 * DEEPEST_NESTING} deep")
        for i in reversed(range(len(test))):
            step, override_here = test[i], None if i else override
            if step.is_not and step.wanted is None and i + 1 == len(test):
                # As in vislcg3, this NOT holds whatever is found. Before a LINK, it is ignored.
                tries = [self._step(step._replace(negates=False), then, override_here, depth)]
                index = self._add(kind=tables.ALTERNATIVES, negates=step.negates)
                then = self._link_choices(
                    index, [*tries, self._looking_step(rules.ALWAYS_TRUE, NONE, None)]
                )
            else:
                then = self._step(step, then, override_here, depth)
        return then

    def _step(self, step: Step, then: int, override: _Override | None, depth: int) -> int:
        if step.wanted is not None:
            return self._shared_step(step, then, override)
        negates = step.negates
        if step.choices:
            index = self._add(kind=tables.ALTERNATIVES, negates=negates)
            return self._link_choices(
                index, [self._test(t, then, override, depth + 1) for t in step.choices]
            )
        if step.position and not override:
            override = _Override(step.position, step.barrier, step.careful_barrier)
            if step.position.offset and not (step.position.scan or "@" in step.position.signs):
                then = self._add(kind=tables.TEMPLATE_EDGE, offset=step.position.offset, next=then)
        # A template that ends with itself becomes a loop.
        if (key := (step.template, then, override, negates)) not in self._templates:
            index = self._templates[key] = self._add(kind=tables.ALTERNATIVES, negates=negates)
            test = self._definition.templates[step.template]
            self._link_choices(index, [self._test(test, then, override, depth + 1)])
        return self._templates[key]

    def _link_choices(self, index: int, firsts: list[int]) -> int:
        start, end = self._constants.add(firsts)
        self._steps[index].update(choices_start=start, choices_end=end)
        return index

    def _shared_step(self, step: Step, then: int, override: _Override | None) -> int:
        """A step that looks for a set. Rules share it, unless it depends on which rule has it."""
        key = step, then, override, self._looks, self._capturing
        if (index := self._shared.get(key)) is None:
            checks, forgot, self._forgets = self._sets.check_count, self._forgets, False
            index = self._looking_step(step, then, override)
            if self._sets.check_count == checks and not self._forgets:
                self._shared[key] = index
            self._forgets |= forgot
        return index

    def _looking_step(self, step: Step, then: int, override: _Override | None) -> int:
        """Compile a step that looks for a set, with the position of any template that it starts."""
        assert step.position
        assert step.wanted
        wanted, position = self._sets.term(step.wanted), step.position
        if override:
            offset, scan, signs, _, start = override.position
            scan = scan or ("**" if offset and "@" not in signs else "")
            position = Position(offset, scan, signs, position.sub, start)
            step = step._replace(
                barrier=override.barrier or step.barrier,
                careful_barrier=override.careful_barrier or step.careful_barrier,
            )
        if "f" not in position.signs:
            return self._add_look(step, position, wanted, then, bool(override))
        # The sign f means: match the set, or else match it carefully without its numeric tags.
        index = self._add(kind=tables.ALTERNATIVES, negates=step.negates)
        step, plain = step._replace(negates=False), self._sets.without_numbers(wanted)
        careful = position._replace(signs=position.signs + "C")
        usual = self._add_look(step, position, wanted, then, False)
        return self._link_choices(index, [usual, self._add_look(step, careful, plain, then, False)])

    def _add_look(self, step: Step, at: Position, wanted: Term, then: int, is_first: bool) -> int:
        """Add a step and its barriers. It `is_first` if it starts a template with a position."""
        offset, scan, signs, sub, start = at
        signs += self._looks
        fields = {"kind": _SCANS[scan], "next": then, "offset": offset, "sub": sub}
        fields.update(is_not=step.is_not, negates=step.negates, starts_template=is_first)
        if signs:
            fields.update(_SIGNS[sign] for sign in _SIGNS if sign in signs)
            fields["sees"] = sum(_FATES[sign] for sign in _FATES if sign in signs)
        if start:
            fields["place"] = rules.PLACES.index(start)
        for name, is_careful in (("barrier", False), ("careful_barrier", True)):
            if scan and (barrier := getattr(step, name)):
                look = {"kind": tables.FIXED, "careful": is_careful, "is_not": step.is_not}
                look["sees"] = fields.get("sees", 0)
                fields[name] = self._add_with_set(self._sets.term(barrier), look)
        is_simple = then == NONE and not (scan or sub or start or signs.strip("C") or step.negates)
        fields["is_simple"] = is_simple and not (step.is_not and "C" in signs)
        return self._add_with_set(wanted, fields)

    def _add_with_set(self, wanted: Term, fields: dict[str, int]) -> int:
        """Add a step that looks for a set."""
        fields["wanted"], fields["check"] = self._bit_and_check(wanted)
        fields["uses_summary"] = not (
            fields.get("sub") or fields.get("scope") or fields.get("sees")
        )
        is_simple = bool(fields.get("is_simple")) and fields["check"] == NONE
        if wanted in self._forgettable and not (fields.get("sees") or fields.get("scope")):
            looks_for_any = fields["kind"] == tables.SCAN or not fields.get("careful")
            forgets = looks_for_any and not fields.get("sub")
            fields["may_forget"] = forgets or not fields["uses_summary"]
            self._forgets |= forgets
        return self._add(**fields | {"is_simple": is_simple})

    def _add(self, **fields: int) -> int:
        self._constants.count_size(0, 1)
        self._steps.append(_BLANK_STEP | fields)
        return len(self._steps) - 1


def _contexts_in(term: Term) -> set[int]:
    """The n of each _Cn_ in a target. Inside a WITH, the rule is tried on those cohorts too."""
    if not term.is_dynamic:
        return set()
    places = {rules.PLACES.index(t.text) for t in chain(*term.entries) if t.text in rules.PLACES}
    return places.union(*map(_contexts_in, term.parts)) & {*range(1, 10)}


def _is_literal(tag: Tag | Term) -> bool:
    return isinstance(tag, Tag) and not (tag.is_regex or tag.ignores_case or tag.is_varstring)


def _records(rows: list[dict[str, int]], dtype: np.dtype[Any]) -> Records:
    return np.array([tuple(row.values()) for row in rows], dtype)
