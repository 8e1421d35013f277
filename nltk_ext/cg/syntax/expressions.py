"""Reading the parts of statements: tags, sets and contextual tests."""

import re
from dataclasses import dataclass, field

from nltk_ext.cg.syntax.lexemes import parse_position, parse_tag, refuse_if_unsupported
from nltk_ext.cg.syntax.rules import (
    ACTIONS,
    ANY,
    Definition,
    Entry,
    Operand,
    Position,
    SetExpression,
    Step,
    Tag,
    TagList,
    Test,
)
from nltk_ext.cg.syntax.source import Source, suggestion, token

DEEPEST_NESTING = 50
KEYWORDS = (*ACTIONS, "LIST", "SET", "SECTION", "DELIMITERS", "TEMPLATE", "LINK", "BARRIER")

OPEN, CLOSE, SEMICOLON = map(token, (r"\(", r"\)", ";"))
_REST = r"[^\s);\\]*(?:\\.[^\s);\\]*)*"
QUOTED = rf'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"{_REST}'
_TAG = token(rf'\^?{QUOTED}|(?:\\.|[^\s();"\\]){_REST}')
_NAME = token(r'[^\s();"][^\s();]*')
_NAME_IN_BRACKETS = token(r'[^\s();",\]][^\s();,\]]*')
_OPERATOR = token(r"(?:OR|[|+^\\∆∩-])(?=[\s(])")
_NO_SET_FOLLOWS = token(r"[(\[]|(?:[^\s(]+\s+)?T:")
_NEGATE, _NOT, _LINK = (token(f"{word}(?![a-z])") for word in ("NEGATE", "NOT", "LINK"))
_OR, _BARRIER = token(r"OR(?=[\s(])"), token(r"C?BARRIER(?=[\s(])")
_TEMPLATE = token(r"(?-i:T):[^\s();]+")
_WORD = token(r"[^\s();]+")
_BRACKET, _COMMA, _END_BRACKET = map(token, (r"\[", ",", r"\]"))
_UNIFIED = re.compile(r"(\$\$|&&)(?:[0-9]+:)?(.+)")


def split_unified(name: str) -> tuple[str, str]:
    """The $$ or && of a set's name, or else "", and the name of the set itself."""
    parts = _UNIFIED.fullmatch(name) if name[0] in "$&" else None
    return (parts[1], parts[2]) if parts else ("", name)


@dataclass
class Context:
    """What a grammar and the files that it includes have said so far."""

    definition: Definition = field(default_factory=Definition)
    options: set[str] = field(default_factory=set)
    tags: dict[str, Tag] = field(default_factory=dict)
    groups: dict[Entry, Entry] = field(default_factory=dict)
    positions: dict[str, Position] = field(default_factory=dict)
    templates_used: dict[str, tuple[Source, int]] = field(default_factory=dict)


class Expressions:
    """Each method reads one thing at the source's cursor."""

    def __init__(self, source: Source, context: Context) -> None:
        self._source, self._context = source, context

    def tag(self, written: str) -> Tag:
        """The tag that was just taken."""
        if written not in (known := self._context.tags):
            known[written] = self._source.read(parse_tag, written)
        return known[written]

    def _group(self) -> Entry:
        """The tags after an opening parenthesis."""
        source = self._source
        tags = [self.tag(source.need(_TAG, "a tag"))]
        while not source.take(CLOSE):
            tags.append(self.tag(source.need(_TAG, "a tag or ')'")))
        return tuple(tags)

    def tag_list(self) -> TagList:
        """Entries, and the semicolon after them."""
        source = self._source
        entries: list[Entry] = []
        while not (entries and source.take(SEMICOLON)):
            if source.take(OPEN):
                entries.append(self._group())
                continue
            written = source.need(_TAG, "a tag or '(' or ';'" if entries else "a tag or '('")
            if written in KEYWORDS and source.text[source.taken_at - 1] == "\n":
                # Legal, and vislcg3 reads it as a tag too.
                doubt = f"{written} is read as a tag of the list above; is a ';' missing?"
                source.warn(doubt)
            entries.append((self.tag(written),))
        return TagList(tuple(entries))

    def set(self, in_rule: bool = False, name: "re.Pattern[str]" = _NAME) -> SetExpression:
        """Sets joined by operators."""
        first, rest = self._operand(in_rule, name), []
        while operator := self._source.take(_OPERATOR):
            rest.append(
                ("OR" if operator == "|" else operator.upper(), self._operand(in_rule, name))
            )
        return SetExpression(first, tuple(rest))

    def _operand(self, in_rule: bool, pattern: "re.Pattern[str]") -> Operand:
        source, sets = self._source, self._context.definition.sets
        if source.take(OPEN):
            start, tags = source.taken_at, self._group()
            if in_rule and "no-inline-sets" in self._context.options and tags != (ANY,):
                raise source.error("the option no-inline-sets forbids this", start)
            if len(tags) > 2:  # as in vislcg3, the first spelling gives the order of added tags
                return self._context.groups.setdefault((*sorted(tags[:-1]), tags[-1]), tags)
            return tags
        name = source.need(pattern, "a set or '('")
        if name not in sets and (plain := split_unified(name)[1]) not in sets:
            source.read(refuse_if_unsupported, name)
            hint = suggestion(plain, sets) or f"; for the tag, write ({plain})"
            raise source.error(f"the set {plain} is undefined at this point{hint}")
        return name

    def test(self, in_rule: bool, depth: int = 0) -> Test:
        """Linked steps."""
        if depth > DEEPEST_NESTING:
            raise self._source.error(f"tests can be nested at most {DEEPEST_NESTING} deep")
        steps = [self._step(in_rule, depth)]
        while self._source.take(_LINK):
            steps.append(self._step(in_rule, depth))
        return tuple(steps)

    def close(self) -> None:
        """The parenthesis that ends a test."""
        if not self._source.take(CLOSE):
            hint = suggestion(self._source.next_word(), ("LINK", "BARRIER", "CBARRIER"))
            raise self._source.unexpected("a set operator or LINK or ')'", hint)

    def _step(self, in_rule: bool, depth: int) -> Step:
        source = self._source
        negates, is_not = bool(source.take(_NEGATE)), bool(source.take(_NOT))
        if is_not and _NO_SET_FOLLOWS.match(source.text, source.at):
            source.warn("NOT negates no template and no test in parentheses; write NEGATE")
        if source.sees("(") or source.sees("["):
            if in_rule and "no-inline-templates" in self._context.options:
                raise source.error("the option no-inline-templates forbids this", source.at)
            return Step(choices=self._choices(in_rule, depth), is_not=is_not, negates=negates)
        position = None if source.sees("T:") else self._position()
        if template := source.take(_TEMPLATE)[2:]:
            self._context.templates_used.setdefault(template, (source, source.taken_at))
        wanted = None if template else self.set(in_rule)
        barriers: dict[str, SetExpression] = {}
        while keyword := source.take(_BARRIER).upper():
            if keyword in barriers:
                raise source.error(f"this test already has a {keyword}")
            if position is None:
                raise source.error(f"a template can have a {keyword} only after a position")
            barriers[keyword] = self.set(in_rule)
        barrier, careful = barriers.get("BARRIER"), barriers.get("CBARRIER")
        return Step(position, wanted, (), template, is_not, negates, barrier, careful)

    def _position(self) -> Position:
        written, known = self._source.need(_WORD, "a position"), self._context.positions
        if written not in known:
            known[written] = self._source.read(parse_position, written)
        position = known[written]
        if "S" in position.signs and "self-no-barrier" in self._context.options:
            signs = position.signs
            return position._replace(
                signs=signs.replace("SN", "S") if "N" in signs else signs.replace("S", "SN")
            )
        return position

    def _choices(self, in_rule: bool, depth: int) -> tuple[Test, ...]:
        source = self._source
        if source.take(_BRACKET):  # [a, b] is 1 a LINK 1 b
            sets = [self.set(in_rule, _NAME_IN_BRACKETS)]
            while not source.take(_END_BRACKET):
                source.need(_COMMA, "',' or ']'")
                sets.append(self.set(in_rule, _NAME_IN_BRACKETS))
            return (tuple(Step(Position(1), wanted) for wanted in sets),)
        choices: list[Test] = []
        while not choices or source.take(_OR):
            source.need(OPEN, "'('")
            choices.append(self.test(in_rule, depth + 1))
            self.close()
        return tuple(choices)
