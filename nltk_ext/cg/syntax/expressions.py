"""Reading the parts of statements: tags, sets and contextual tests."""

import re
from dataclasses import dataclass, field

from nltk_ext.cg.syntax.lexemes import parse_position, parse_tag, refuse_if_unsupported
from nltk_ext.cg.syntax.patterns import is_lemma, is_wordform
from nltk_ext.cg.syntax.rules import (
    ACTIONS,
    ANY,
    PLACES,
    SAME_BASIC,
    VARIABLES,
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
from nltk_ext.cg.syntax.scanner import Scanner, suggestion, token

DEEPEST_NESTING = 50
KEYWORDS = (*ACTIONS, "LIST", "SET", "SECTION", "DELIMITERS", "TEMPLATE", "LINK", "BARRIER")

OPEN, CLOSE, SEMICOLON = map(token, (r"\(", r"\)", ";"))
_REST = r"[^\s);\\]*(?:\\.[^\s);\\]*)*"
QUOTED = rf'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"{_REST}'
_TAG_TEXT = rf'\^?{QUOTED}|(?:\\.|[^\s();"\\]){_REST}'
_TAG = token(_TAG_TEXT)
# Outside parentheses, a ")" does not end a tag.
_LISTED_TAG = token(_TAG_TEXT.replace(r"\s);", r"\s;").replace(r"\s();", r"\s(;"))
_NAME = token(r'[^\s();"][^\s();]*')
_QUANTIFIER = token(r"(?:ALL|NONE)(?=\s)")
_NAME_IN_BRACKETS = token(r'[^\s();",\]][^\s();,\]]*')
_OPERATOR = token(r"(?:OR|[|+^\\∆∩-])(?=[\s(#])")
_NO_SET_FOLLOWS = token(r"[(\[]|(?:[^\s(]+\s+)?T:")
_NEGATE, _NOT, _LINK = (token(f"{word}(?![a-z])") for word in ("NEGATE", "NOT", "LINK"))
_OR, _BARRIER = token(r"OR(?=[\s(#])"), token(r"C?BARRIER(?=[\s(#])")
_TEMPLATE = token(r"(?-i:T):[^\s();]+")
_WORD = token(r"[^\s();]+")
_BRACKET, _COMMA, _END_BRACKET = map(token, (r"\[", ",", r"\]"))
_ALWAYS_ALLOWED = ("*", ">>>", "<<<", SAME_BASIC, *PLACES)  # even under STRICT-TAGS
_WILDCARDS = ('".*"', '"<.*>"', "<.*>")
# About as much as one step. It need not be exact, since it only finds those that were read before.
_STEP_TEXT = token(r'(?:[^\s()#"]++|\((?:[^()"#]++|"[^"]*+")*+\)|\s++(?!LINK\s))++(?=\)|\s+LINK\s)')
_UNIFIED = re.compile(r"(\$\$|&&)(?:[0-9]+:)?(.+)")


def split_unified(name: str) -> tuple[str, str]:
    """The $$ or && of a set's name, or else "", and the name of the set itself."""
    parts = _UNIFIED.fullmatch(name) if name[0] in "$&" else None
    return (parts[1], parts[2]) if parts else ("", name)


@dataclass
class ParseState:
    """What a grammar and the files that it includes have said so far.

    :ivar renamed: the name in `definition` of each set that LIST += or UNDEF-SETS has changed.
        The rules above the change keep the set as it was, so each version needs a name.
    :ivar listed_tags: those of LIST-TAGS and STRICT-TAGS, each of which is also a set.
    :ivar steps: those of the rules so far, by their text. A large grammar repeats most of them.
    """

    definition: Definition = field(default_factory=Definition)
    options: set[str] = field(default_factory=set)
    tags: dict[str, Tag] = field(default_factory=dict)
    groups: dict[Entry, Entry] = field(default_factory=dict)
    positions: dict[str, Position] = field(default_factory=dict)
    templates_used: dict[str, tuple[Scanner, int]] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    listed_tags: dict[str, Tag] = field(default_factory=dict)
    strict_tags: set[str] = field(default_factory=set)
    steps: dict[str, Step] = field(default_factory=dict)
    rule_count: int = 0

    def rename(self, name: str) -> str:
        """Start a new version of a set. Returns the name that it is to be defined by."""
        self.steps.clear()
        self.renamed[name] = f"{name}'{len(self.definition.sets)}"
        return self.renamed[name]

    def allows(self, tag: Tag) -> bool:
        """Whether STRICT-TAGS lets a tag be used. Some kinds need an option to be checked."""
        text = tag.text
        if text in self.strict_tags or text in _ALWAYS_ALLOWED:
            return True
        kinds = (
            (tag.is_varstring or text.startswith((*VARIABLES, "SET:")), ""),
            (tag.is_regex, "strict-regex"),
            (tag.ignores_case, "strict-icase"),
            (is_wordform(text), "strict-wordforms"),
            (is_lemma(text), "strict-baseforms"),
            (text[0] + text[-1] == "<>", "strict-secondary"),
        )
        return next((option not in self.options for is_it, option in kinds if is_it), False)


class ExpressionParser:
    """Each method reads one thing at the source's cursor."""

    def __init__(self, scanner: Scanner, state: ParseState) -> None:
        self._scanner, self._state = scanner, state

    def tag(self, written: str) -> Tag:
        """The tag that was just taken."""
        if written not in (known := self._state.tags):
            known[written] = self._scanner.convert(parse_tag, written)
            if written in _WILDCARDS and f"{written}r" in known:
                self._scanner.warn(f"as in vislcg3, this means the {written}r that came before")
                known[written] = known[f"{written}r"]
        if self._state.strict_tags and not self._state.allows(known[written]):
            hint = suggestion(written, self._state.strict_tags)
            raise self._scanner.error(f"the tag {written} is not among the STRICT-TAGS{hint}")
        return known[written]

    def _group(self) -> Entry:
        """The tags after an opening parenthesis."""
        scanner = self._scanner
        tags = [self.tag(scanner.expect(_TAG, "a tag"))]
        while not scanner.accept(CLOSE):
            tags.append(self.tag(scanner.expect(_TAG, "a tag or ')'")))
        return tuple(tags)

    def tag_list(self) -> TagList:
        """Entries, and the semicolon after them."""
        scanner = self._scanner
        entries: list[Entry] = []
        while not (entries and scanner.accept(SEMICOLON)):
            if scanner.accept(OPEN):
                entries.append(self._group())
                continue
            written = scanner.expect(
                _LISTED_TAG, "a tag or '(' or ';'" if entries else "a tag or '('"
            )
            if written in KEYWORDS and scanner.text[scanner.token_start - 1] == "\n":
                # Legal, and vislcg3 reads it as a tag too.
                message = f"{written} is read as a tag of the list above; is a ';' missing?"
                scanner.warn(message)
            entries.append((self.tag(written),))
        return TagList(tuple(entries))

    def set(self, in_rule: bool = False, name: re.Pattern[str] = _NAME) -> SetExpression:
        """Sets joined by operators."""
        first, rest = self._operand(in_rule, name), []
        while operator := self._scanner.accept(_OPERATOR):
            rest.append(
                ("OR" if operator == "|" else operator.upper(), self._operand(in_rule, name))
            )
        return SetExpression(first, tuple(rest))

    def _operand(self, in_rule: bool, pattern: re.Pattern[str]) -> Operand:
        scanner, sets = self._scanner, self._state.definition.sets
        if scanner.accept(OPEN):
            start, tags = scanner.token_start, self._group()
            if in_rule and "no-inline-sets" in self._state.options and tags != (ANY,):
                raise scanner.error("the option no-inline-sets forbids this", start)
            if len(tags) > 2:  # as in vislcg3, the first spelling gives the order of added tags
                return self._state.groups.setdefault((*sorted(tags[:-1]), tags[-1]), tags)
            return tags
        name = scanner.expect(pattern, "a set or '('")
        return name if name in sets and name not in self._state.renamed else self._other_set(name)

    def _other_set(self, name: str) -> Operand:
        """A set that has $$ or &&, that has been changed, or that needs no definition."""
        state, sets, plain = self._state, self._state.definition.sets, split_unified(name)[1]
        if (current := state.renamed.get(plain, plain)) in sets:
            return name.removesuffix(plain) + current
        if name in PLACES or name == SAME_BASIC:
            return (Tag(name),)
        if name == "_PAREN_":
            sets[name] = TagList(((Tag("_LEFT_"),), (Tag("_RIGHT_"),)))
            return name
        if tag := state.listed_tags.get(plain):
            if plain == name:
                return (tag,)
            sets[current] = TagList(((tag,),))
            return name.removesuffix(plain) + current
        self._scanner.convert(refuse_if_unsupported, name)
        hint = suggestion(plain, sets.keys() - {plain}) or f"; for the tag, write ({plain})"
        raise self._scanner.error(f"the set {plain} is undefined at this point{hint}")

    def test(self, in_rule: bool, depth: int = 0) -> Test:
        """Linked steps."""
        if depth > DEEPEST_NESTING:
            raise self._scanner.error(f"tests can be nested at most {DEEPEST_NESTING} deep")
        steps: list[Step] = []
        while not steps or self._scanner.accept(_LINK):
            steps.append(self._known_step(depth) if in_rule else self._step(in_rule, depth))
        return tuple(steps)

    def _known_step(self, depth: int) -> Step:
        scanner, known = self._scanner, self._state.steps
        written = _STEP_TEXT.match(scanner.text, scanner.at)
        if written and (step := known.get(written[1])):
            scanner.at = written.end()
            return step
        step = self._step(True, depth)
        if written and scanner.at == written.end() and step.wanted:
            known[written[1]] = step
        return step

    def close(self) -> None:
        """The parenthesis that ends a test."""
        if not self._scanner.accept(CLOSE):
            hint = suggestion(self._scanner.next_word(), ("LINK", "BARRIER", "CBARRIER"))
            raise self._scanner.unexpected("a set operator or LINK or ')'", hint)

    def _step(self, in_rule: bool, depth: int) -> Step:
        scanner = self._scanner
        negates = is_not = False
        if scanner.text[scanner.at : scanner.at + 1] in "NnAa":
            negates = bool(scanner.accept(_NEGATE))
            # Without dependencies a step finds one cohort, so ALL adds nothing, and NONE is NOT.
            is_not = scanner.accept(_QUANTIFIER).upper() == "NONE" or bool(scanner.accept(_NOT))
        if is_not and _NO_SET_FOLLOWS.match(scanner.text, scanner.at):
            scanner.warn("NOT negates no template and no test in parentheses; write NEGATE")
        if scanner.next_is("(") or scanner.next_is("["):
            if in_rule and "no-inline-templates" in self._state.options:
                raise scanner.error("the option no-inline-templates forbids this", scanner.at)
            return Step(choices=self._choices(in_rule, depth), is_not=is_not, negates=negates)
        position = None if scanner.next_is("T:") else self._position()
        if template := scanner.accept(_TEMPLATE)[2:]:
            self._state.templates_used.setdefault(template, (scanner, scanner.token_start))
        wanted = None if template else self.set(in_rule)
        barriers: dict[str, SetExpression] = {}
        while keyword := scanner.accept(_BARRIER).upper():
            if keyword in barriers:
                raise scanner.error(f"this test already has a {keyword}")
            if position is None:
                raise scanner.error(f"a template can have a {keyword} only after a position")
            barriers[keyword] = self.set(in_rule)
        barrier, careful = barriers.get("BARRIER"), barriers.get("CBARRIER")
        return Step(position, wanted, (), template, is_not, negates, barrier, careful)

    def _position(self) -> Position:
        written, known = self._scanner.expect(_WORD, "a position"), self._state.positions
        if written not in known:
            known[written] = self._scanner.convert(parse_position, written)
        position = known[written]
        if "S" in position.signs and "self-no-barrier" in self._state.options:
            signs = position.signs
            return position._replace(
                signs=signs.replace("SN", "S") if "N" in signs else signs.replace("S", "SN")
            )
        return position

    def _choices(self, in_rule: bool, depth: int) -> tuple[Test, ...]:
        scanner = self._scanner
        if scanner.accept(_BRACKET):  # [a, b] is 1 a LINK 1 b
            sets = [self.set(in_rule, _NAME_IN_BRACKETS)]
            while not scanner.accept(_END_BRACKET):
                scanner.expect(_COMMA, "',' or ']'")
                sets.append(self.set(in_rule, _NAME_IN_BRACKETS))
            return (tuple(Step(Position(1), wanted) for wanted in sets),)
        choices: list[Test] = []
        while not choices or scanner.accept(_OR):
            scanner.expect(OPEN, "'('")
            choices.append(self.test(in_rule, depth + 1))
            self.close()
        return tuple(choices)
