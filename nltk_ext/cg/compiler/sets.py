"""A grammar's sets as tables.

What depends on the reading alone becomes a node, and is worked out once for each kind of reading.
The rest, such as $$ and varstrings, becomes checks that run each time.
"""

from collections.abc import Callable
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import ANY_OF, BOTH, EXCEPT, NO, NONE, YES, Records
from nltk_ext.cg.syntax import patterns, rules
from nltk_ext.cg.syntax.expressions import DEEPEST_NESTING, split_unified
from nltk_ext.cg.syntax.hash_order import in_hash_order
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import Definition, Entry, Operand, SetExpression, Tag, TagList
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.vocabulary import Vocabulary

FIRST_ATOMS = (rules.ANY, rules.WINDOW_START, rules.WINDOW_END)

_LARGEST_GRAMMAR, _TAGS_PER_PART = 10_000_000, 25
_DEEPEST_SET = 200
_MOST_SUBSETS = 62
_MOST_BINDINGS = 1000
_COHORT_TAGS = {*rules.PLACES, rules.SAME_BASIC}
# Kinds of term, after the nodes' operators. The last two are a list and a set inside a $$ set.
_SAME_ENTRY, _SAME_SETS, _LIST, _INNER_LIST, _INNER_SET = range(3, 8)
_OPERATORS = {
    _SAME_ENTRY: tables.SAME_ENTRY,
    _SAME_SETS: tables.SAME_SETS,
    _INNER_LIST: tables.INNER_ENTRY,
}


class Term(NamedTuple):
    """A set. If it `is_dynamic` with more than the reading, `node` is all that it can match."""

    kind: int
    node: int
    parts: tuple[Term, ...] = ()
    entries: tuple[Entry, ...] = ()  # if it is a list, or a union of lists
    is_dynamic: bool = False
    captures: bool = False
    has_varstring: bool = False
    depth: int = 0
    copy: str = ""  # &&1:A is bound apart from &&A

    @property
    def binds_a_tag(self) -> bool:
        """Whether this is a set such as (".*"r), on which $$ asks for the very same tag again."""
        wildcards = patterns.ANY_LEMMA, patterns.ANY_WORDFORM, patterns.ANY_SECONDARY
        return any(self.entries == ((tag,),) for tag in wildcards)


class ConstantPool(list[int]):
    """The pool of `Machine.numbers`, and a count of the grammar's size when it is written out.

    A short grammar can use a set or a template in the next one twice, and so on without end.
    """

    _size = 0

    @property
    def is_too_large(self) -> bool:
        return self._size > _LARGEST_GRAMMAR

    def count_size(self, tags: int, parts: int = 0) -> None:
        self._size += tags + _TAGS_PER_PART * parts
        if self._size > _LARGEST_GRAMMAR:
            raise GrammarError(
                f"with its sets, templates and sections written out, a grammar can have at most "
                f"{_LARGEST_GRAMMAR:,} tags, where a set or a step counts for {_TAGS_PER_PART}"
            )

    def add(self, values: list[int]) -> tuple[int, int]:
        self.count_size(len(values))
        self.extend(values)
        return len(self) - len(values), len(self)


class SetCompiler:
    """Compiles sets as rules ask for them, each once."""

    def __init__(self, definition: Definition, constants: ConstantPool) -> None:
        self.atoms: Vocabulary[Tag] = Vocabulary.of(FIRST_ATOMS)
        self.used_atoms: set[int] = set()  # those of the sets that rules need; see `tables`
        self.bits: Vocabulary[int] = Vocabulary()
        self.keys: Vocabulary[str] = Vocabulary()  # of the numeric tags with MIN or MAX
        self.python_entries: Vocabulary[Entry] = Vocabulary()  # those that Python matches
        self.slots: Vocabulary[object] = Vocabulary()  # the bindings of the rule at hand
        self.compares_readings = False  # a set of the rule at hand has _SAME_BASIC_
        self._definition, self._constants = definition, constants
        self._nodes: Vocabulary[tuple[int, object]] = Vocabulary()
        self._checks: list[tuple[float, ...]] = []
        self._terms: dict[object, Term] = {}
        for name, members in definition.sets.items():
            is_list = isinstance(members, TagList)
            self._terms[name] = self._list(members.entries) if is_list else self.term(members)  # type: ignore[union-attr, arg-type]

    def term(self, expression: SetExpression) -> Term:
        """The set that `expression` stands for."""
        if not expression.rest:
            return self.operand(expression.first)
        if not (term := self._terms.get(expression)):
            term = self._terms[expression] = self._expression(expression, self.operand)
        return term

    def operand(self, operand: Operand) -> Term:
        """A named set, or tags in parentheses."""
        if operand not in self._terms:
            is_name = isinstance(operand, str)
            self._terms[operand] = self._unified(operand) if is_name else self._list((operand,))  # type: ignore[arg-type]
        return self._terms[operand]

    def _expression(self, expression: SetExpression, term_of: Callable[[Operand], Term]) -> Term:
        links = [("OR", term_of(expression.first))]
        for operator, operand in expression.rest:
            if operator in "\\∆∩":
                joiner, left = links.pop()
                links.append((joiner, self._list_operation(operator, left, self.operand(operand))))
            else:
                links.append((operator, term_of(operand)))
        choices: list[Term] = []
        blockers: list[Term] = []  # what follows a ^ stops the later choices too
        for operator, term in links:
            if operator == "OR":
                for blocker in blockers:
                    term = self._combined(EXCEPT, (term, blocker))
                choices.append(term)
            else:
                choices[-1] = self._combined(
                    BOTH if operator == "+" else EXCEPT, (choices[-1], term)
                )
                blockers += [term] * (operator == "^")
        return choices[0] if len(choices) == 1 else self._combined(ANY_OF, tuple(choices))

    def _combined(self, kind: int, parts: tuple[Term, ...]) -> Term:
        if kind == EXCEPT and parts[1].is_dynamic:
            node = parts[0].node
        else:
            node = self._nodes[kind, tuple(part.node for part in parts)]
        self._constants.count_size(sum(len(part.entries) for part in parts), 1)
        is_union = kind == ANY_OF and all(part.entries for part in parts)
        entries = tuple(dict.fromkeys(chain(*(part.entries for part in parts)))) if is_union else ()
        is_dynamic, captures, has_varstring = map(
            any, zip(*(part[4:7] for part in parts), strict=True)
        )
        depth = 1 + max(part.depth for part in parts) if is_dynamic or captures else 0
        _check_depth(depth)
        return Term(kind, node, parts, entries, is_dynamic, captures, has_varstring, depth)

    def _list_operation(self, operator: str, left: Term, right: Term) -> Term:
        if not (left.entries and right.entries):
            raise GrammarError(f"the operator {operator} needs lists of tags on both sides")
        self._constants.count_size(5 * (len(left.entries) + len(right.entries)))
        ours, theirs = ({frozenset(entry): entry for entry in t.entries} for t in (left, right))
        kept = {"\\": ours.keys() - theirs, "∆": ours.keys() ^ theirs, "∩": ours.keys() & theirs}
        return self._list(tuple(e for key, e in (ours | theirs).items() if key in kept[operator]))

    def _list(self, entries: tuple[Entry, ...]) -> Term:
        tags = [*chain(*entries)]
        self._constants.count_size(len(tags), 1)
        if any(tag.fails_fast for tag in tags):
            # Among other tags in parentheses, vislcg3 lets a ^tag make the entry match nothing.
            usual = tuple(entry for entry in entries if not any(tag.fails_fast for tag in entry))
            fatal = tuple(
                (e[0]._replace(fails_fast=False),) for e in entries if e[0].fails_fast and not e[1:]
            )
            return self._combined(EXCEPT, (self._list(usual), self._list(fatal)))
        captures, is_dynamic = any(map(patterns.has_groups, tags)), any(map(_is_dynamic, tags))
        fixed = (
            [[tag for tag in entry if not _is_dynamic(tag)] for entry in entries]
            if is_dynamic
            else entries
        )
        atoms = frozenset(frozenset(self.atoms.ids(entry or [rules.ANY])) for entry in fixed)
        has_varstring = is_dynamic and any(tag.is_varstring for tag in tags)
        return Term(
            _LIST, self._nodes[_LIST, atoms], (), entries, is_dynamic, captures, has_varstring
        )

    def _unified(self, name: str) -> Term:
        sign, plain = split_unified(name)
        term = self._terms[plain]
        if term.is_dynamic:
            raise GrammarError(f"{name} is not supported: {plain} has $$, && or a varstring itself")
        if sign == "$$":
            if not term.entries:
                return self._inner(plain)
            is_hashed = not self._definition.keeps_written_order
            spelt = {frozenset(entry): entry for entry in term.entries}
            order = in_hash_order(term.entries) if is_hashed else term.entries
            entries = tuple(spelt[frozenset(entry)] for entry in order)
            return Term(_SAME_ENTRY, term.node, (), entries, is_dynamic=True)
        subsets = tuple(map(self.operand, self._subsets(plain)))
        if len(subsets) > _MOST_SUBSETS:
            raise GrammarError(f"&& can choose among at most {_MOST_SUBSETS} sets, unlike {name}")
        node = self._nodes[ANY_OF, tuple(subset.node for subset in subsets)]
        return Term(_SAME_SETS, node, subsets, is_dynamic=True, copy=name[: -len(plain)])

    def _subsets(self, operand: Operand) -> list[Operand]:
        """The operands of a SET. A union of single entries has none: vislcg3 makes it a list."""
        members = self._definition.sets[operand] if isinstance(operand, str) else None
        if not isinstance(members, SetExpression):
            return []
        operators, operands = zip(("OR", members.first), *members.rest, strict=True)
        is_list = set(operators) == {"OR"} and all(
            len(self.operand(o).entries) == 1 for o in operands
        )
        return [] if is_list else list(operands)

    def _inner(self, operand: Operand, depth: int = 0) -> Term:
        """A part of a $$ set. Each list keeps to its first entry, and shares it within its SET."""
        term, operands = self.operand(operand), self._subsets(operand)
        members = self._definition.sets[operand] if operands else None  # type: ignore[index]
        if not isinstance(members, SetExpression) or any(op in "\\∆∩" for op, _ in members.rest):
            return (
                Term(_INNER_LIST, term.node, (), term.entries, is_dynamic=True)
                if term.entries
                else term
            )
        if depth > DEEPEST_NESTING:
            raise GrammarError(f"a $$ set can nest at most {DEEPEST_NESTING} deep")
        if (key := (_INNER_SET, operand)) not in self._terms:
            parts = {part: self._inner(part, depth + 1) for part in operands}
            whole = self._expression(members, parts.__getitem__)
            lists = [part for part in parts.values() if part.kind == _INNER_LIST]
            self._terms[key] = Term(
                _INNER_SET, whole.node, (whole, *lists), is_dynamic=True, depth=whole.depth
            )
        return self._terms[key]

    def unified_in_varstring(self, name: str) -> Term:
        """The set of a {$$name} or {&&name}."""
        if split_unified(name)[1] not in self._definition.sets:
            raise GrammarError(f"the set of {{{name}}} in a varstring is undefined")
        if (term := self.operand(name)).kind == _INNER_SET:
            raise GrammarError(f"{{{name}}} in a varstring needs lists, joined only by OR")
        return term

    def without_numbers(self, term: Term, depth: int = 0) -> Term:
        """For the sign f: the set with its numeric tags left out."""
        _check_depth(depth)
        if term.kind == _LIST:
            entries = (tuple(t for t in entry if not number_of(t.text)) for entry in term.entries)
            return self._list(tuple(entry or (rules.ANY,) for entry in entries))
        if term.kind not in (ANY_OF, BOTH, EXCEPT):
            return term
        return self._combined(
            term.kind, (*[self.without_numbers(p, depth + 1) for p in term.parts],)
        )

    @property
    def check_count(self) -> int:
        return len(self._checks)

    def bit(self, term: Term) -> int:
        """The bit for `term`, or if it varies, for all that it can match."""
        return self.bits[term.node]

    def check(self, term: Term, capturing: bool, yes: int = YES, no: int = NO) -> int:
        """The first of the checks that decide `term`, and then go on to `yes` or to `no`."""
        if not (term.is_dynamic or (capturing and term.captures)):
            return self._add(tables.IN_SET, NONE, self.bit(term), 0, yes, no)
        if term.kind == ANY_OF:
            for part in reversed(term.parts):
                no = self.check(part, capturing, yes, no)
            return no
        if term.kind in (BOTH, EXCEPT):
            ends = (yes, no) if term.kind == BOTH else (no, yes)
            return self.check(
                term.parts[0], capturing, self.check(term.parts[1], capturing, *ends), no
            )
        if term.kind == _LIST:
            return self._list_check(term, capturing, yes, no)
        if term.kind == _INNER_SET:
            slots = self._constants.add([*map(self.slot, term.parts[1:])])
            shares = (self._add(tables.SHARE, NONE, *slots, end, end) for end in (yes, no))
            return self.check(term.parts[0], capturing, *shares)
        slot = self.slot(term)
        if term.kind == _SAME_ENTRY and term.binds_a_tag:
            return self._add(tables.SAME_TAG, slot, self.atoms[term.entries[0][0]], 0, yes, no)
        parts = term.parts if term.kind == _SAME_SETS else [self._list((e,)) for e in term.entries]
        return self._add(
            _OPERATORS[term.kind], slot, *self._constants.add([*map(self.bit, parts)]), yes, no
        )

    def slot(self, term: Term) -> int:
        """Where the rule at hand keeps what a $$ or && set was bound to."""
        if (slot := self.slots[term.kind, term.node, term.copy]) == _MOST_BINDINGS:
            raise GrammarError(f"a rule can bind at most {_MOST_BINDINGS:,} lists with $$ and &&")
        return slot

    def _list_check(self, term: Term, capturing: bool, yes: int, no: int) -> int:
        """Try the entries in turn. A run of entries that one bit can decide is tried as one."""

        def needs_checks(entry: Entry) -> bool:
            return any(_is_dynamic(t) or (capturing and patterns.has_groups(t)) for t in entry)

        for has_checks, run in groupby(reversed(term.entries), needs_checks):
            for entries in [(entry,) for entry in run] if has_checks else [tuple(run)]:
                then = self._entry_check(entries[0], capturing, yes, no) if has_checks else yes
                no = self._add(tables.IN_SET, NONE, self.bit(self._list(entries)), 0, then, no)
        return no

    def _entry_check(self, entry: Entry, capturing: bool, yes: int, no: int) -> int:
        """The checks for those tags of an entry that its bit leaves open. Python's come last."""
        if strings := tuple(
            tag for tag in entry if _needs_python(tag) or (capturing and patterns.has_groups(tag))
        ):
            index, is_one = self.python_entries[strings], len(strings) == 1
            yes = self._add(
                tables.IN_PYTHON, NONE, index, is_one and strings[0].is_varstring, yes, no
            )
        for tag in entry:
            if _needs_a_variable(tag):
                yes = self._add(tables.HAS_VARIABLES, NONE, 0, 0, yes, no)
            elif tag.text in rules.PLACES:
                yes = self._add(tables.AT_PLACE, NONE, rules.PLACES.index(tag.text), 0, yes, no)
            elif tag.text == rules.SAME_BASIC:
                self.compares_readings = True
                yes = self._add(tables.SAME_BASIC, NONE, 0, 0, yes, no)
            elif _is_extreme(tag) and (number := number_of(tag.text)):
                key, is_max = self.keys[number.key], number.extreme == "MAX"
                check = tables.EXTREME, key, number.sides, is_max, yes, no
                yes = self._add(*check, scale=number.scale, shift=number.shift)
        return yes

    def _add(self, *check: int, scale: float = 1, shift: float = 0) -> int:
        self._constants.count_size(0, 1)
        self._checks.append((scale, shift, *check))
        return len(self._checks) - 1

    def tables(self) -> dict[str, Records]:
        """The atoms, entries, nodes and checks, without the nodes that no rule needs."""
        needed, keys = set(self.bits), list(self._nodes)
        parents: dict[int, list[int]] = {}
        for node in reversed(range(len(keys))):
            kind, parts = keys[node]
            if node in needed and isinstance(parts, tuple):
                needed.update(parts)
                for part in parts if kind == ANY_OF else parts[:1]:
                    parents.setdefault(part, []).append(node)
        new = {node: i for i, node in enumerate(sorted(needed))}
        nodes, entries = [], []
        for node, i in new.items():
            kind, parts = keys[node]
            if isinstance(parts, frozenset):
                self.used_atoms.update(*parts)
                entries += [(max(atoms), i, *self._constants.add([*atoms])) for atoms in parts]
            children = [new[part] for part in parts] if kind in (BOTH, EXCEPT) else [NONE, NONE]  # type: ignore[attr-defined]
            above = self._constants.add([new[parent] for parent in parents.get(node, ())])
            nodes.append(
                (ANY_OF if kind == _LIST else kind, *children, self.bits.get(node, NONE), *above)
            )
        entries.sort()
        bounds = np.searchsorted([entry[0] for entry in entries], np.arange(len(self.atoms) + 1))
        return {
            "atoms": np.array([*pairwise(bounds)], tables.ATOM),
            "entries": np.array([entry[1:] for entry in entries], tables.ENTRY),
            "nodes": np.array(nodes, tables.NODE),
            "checks": np.array(self._checks, tables.CHECK),
        }


def is_unified(term: Term) -> bool:
    """Whether `term` is one $$ or && set."""
    return term.kind in (_SAME_ENTRY, _SAME_SETS)


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST_SET:
        raise GrammarError(
            f"sets with $$, &&, groups or the sign f nest at most {_DEEPEST_SET} deep"
        )


def _is_extreme(tag: Tag) -> bool:
    number = "M" in tag.text and not (tag.is_regex or tag.is_varstring) and number_of(tag.text)
    return bool(number and number.extreme)


def _needs_python(tag: Tag) -> bool:
    return tag.is_varstring or tag.text.startswith(("SET:", *rules.VARIABLES))


def _needs_a_variable(tag: Tag) -> bool:
    """Whether a tag cannot match while no variable has been set, which is the usual case."""
    if not tag.text.startswith("VAR:"):
        return False
    name = tag.text.partition("=")[0]
    return rules.PREFIX_VARIABLE not in name and name[4:5] not in '/"<$%{'


def _is_dynamic(tag: Tag) -> bool:
    return _needs_python(tag) or tag.text in _COHORT_TAGS or _is_extreme(tag)
