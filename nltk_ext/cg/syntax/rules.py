"""A grammar as plain data. Each part prints as CG-3."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

DELIMITERS = "_S_DELIMITERS_"  # the set names by which CG-3 rules know the delimiters
SOFT_DELIMITERS = "_S_SOFT_DELIMITERS_"
TEXT_DELIMITERS = "_S_TEXT_DELIMITERS_"
DELIMITER_KEYWORDS = {DELIMITERS: "DELIMITERS", SOFT_DELIMITERS: "SOFT-DELIMITERS"}
DELIMITER_KEYWORDS[TEXT_DELIMITERS] = "TEXT-DELIMITERS"
ANY_SUB = 1 << 30  # for a sub-reading's number: all the parts of a reading together

REMOVING = ("SELECT", "REMOVE", "IFF")
EDITING = ("MAP", "ADD", "REPLACE", "SUBSTITUTE", "APPEND", "COPY")
WITH_TAGS = (*EDITING, "ADDCOHORT", "SPLITCOHORT", "MERGECOHORTS")
_WITHOUT_TAGS = ("REMCOHORT", "UNMAP", "PROTECT", "UNPROTECT", "RESTORE")
STEERING = ("SETVARIABLE", "REMVARIABLE", "DELIMIT", "JUMP", "WITH")  # these change no reading
ACTIONS = (*REMOVING, *WITH_TAGS, *_WITHOUT_TAGS, *STEERING)
# The tags that stand for a cohort and not for a reading. _C1_ is what WITH's first test found.
PLACES = ("_TARGET_", *(f"_C{number}_" for number in range(1, 10)))
PLACES += ("_LEFT_", "_RIGHT_", "_MARK_", "_ATTACHTO_", "_ENCL_")
SAME_BASIC = "_SAME_BASIC_"
VARIABLES = ("VAR:", "LVAR:")
PREFIX_VARIABLE = "_MPREFIX"  # which always holds the mapping prefix


class Tag(NamedTuple):
    """A tag, "lemma", "<wordform>", /pattern/ or META:/pattern/, with its marks but no escapes.

    The text of a varstring is a tag as it would be written, flags included, once it is filled in.
    """

    text: str
    is_regex: bool = False
    ignores_case: bool = False
    is_varstring: bool = False
    spans_line: bool = False  # the regular expression is for all of a reading's tags together
    fails_fast: bool = False

    def __str__(self) -> str:
        is_quoted = self.text.startswith('"') and not self.is_varstring
        end = self.text.rfind('"') if is_quoted else 0
        text = '"' + re.sub(r'[\\"\n]', r"\\\g<0>", self.text[1:end]) + '"' if end else ""
        text += re.sub(r'[\\\s"();#]', r"\\\g<0>", self.text[end and end + 1 :])
        flags = "l" if self.spans_line else "r" * self.is_regex
        return (
            "^" * self.fails_fast
            + "VSTR:" * self.is_varstring
            + text
            + flags
            + "i" * self.ignores_case
        )


ANY = Tag("*")
WINDOW_START = Tag(">>>")
WINDOW_END = Tag("<<<")
type Entry = tuple[Tag, ...]


@dataclass(frozen=True)
class TagList:
    """The readings that have all the tags of any one entry."""

    entries: tuple[Entry, ...]
    is_inline: bool = False  # it was written as SET A = (a b)

    def __str__(self) -> str:
        return " ".join(str(tags[0]) if len(tags) == 1 else _group(tags) for tags in self.entries)


type Operand = str | Entry  # a set's name, perhaps after $$ or &&; or tags in parentheses


class SetExpression(NamedTuple):
    """Sets joined by the operators OR, +, -, ^, \\, ∆ and ∩. OR binds least tightly."""

    first: Operand
    rest: tuple[tuple[str, Operand], ...] = ()

    def __str__(self) -> str:
        return _operand(self.first) + "".join(f" {op} {_operand(x)}" for op, x in self.rest)


START_SIGNS = {"_LEFT_": "L", "_RIGHT_": "R", "_TARGET_": "jT", "_ATTACHTO_": "jA", "_MARK_": "jM"}
START_SIGNS |= {f"_C{number}_": f"jC{number}" for number in range(1, 10)}


class Position(NamedTuple):
    """Where a step looks, such as `*-1C/1`."""

    offset: int
    scan: str = ""  # "", "*" or "**"
    signs: str = ""  # those of `lexemes.SIGNS`, in that order. W is both < and >.
    sub: int = 0
    start: str = ""  # one of the PLACES, if the step counts from there

    def __str__(self) -> str:
        sub = f"/{sub_text(self.sub)}" if self.sub else ""
        start = START_SIGNS.get(self.start, "")
        offset = self.offset or "0" * (not start)
        return f"{self.scan}{offset}{self.signs.replace('<>', 'W')}{start}{sub}"


class Step(NamedTuple):
    """One link of a contextual test, such as `NOT *-1C Verb BARRIER Comma`.

    It looks for a set, or tries some `choices` in turn, or stands for a named `template`.
    """

    position: Position | None = None
    wanted: SetExpression | None = None
    choices: tuple[tuple[Step, ...], ...] = ()
    template: str = ""
    is_not: bool = False  # NOT: this step must find nothing
    negates: bool = False  # NEGATE: this step and those linked after it must fail as a whole
    barrier: SetExpression | None = None
    careful_barrier: SetExpression | None = None

    def sets(self) -> list[SetExpression]:
        """The sets that this step itself names."""
        return [own for own in (self.wanted, self.barrier, self.careful_barrier) if own]

    def __str__(self) -> str:
        return _words(
            "NEGATE" * self.negates,
            "NOT" * self.is_not,
            self.position,
            self.wanted,
            " OR ".join(f"({written_test(choice)})" for choice in self.choices),
            self.template and f"T:{self.template}",
            self.careful_barrier and f"CBARRIER {self.careful_barrier}",
            self.barrier and f"BARRIER {self.barrier}",
        )


type Test = tuple[Step, ...]
ALWAYS_TRUE = Step(Position(0), SetExpression((ANY,)))


@dataclass(frozen=True)
class Rule:
    """What to do with the readings in `target`, where all the tests hold.

    :ivar tags: what the rule adds. Also the readings for RESTORE, the anchor for JUMP, the value
        for SETVARIABLE and the names for REMVARIABLE.
    :ivar old_tags: what SUBSTITUTE takes out, what COPY leaves out, or the name for SETVARIABLE.
    :ivar side: BEFORE or AFTER, for a new cohort or for the `anchor` among the tags.
    :ivar merged: the tests that find the other cohorts for MERGECOHORTS.
    :ivar rules: those inside a WITH.
    :ivar anchors: the names by which a JUMP can come here, besides the rule's own.
    :ivar number: its place among all the rules as they are written.
    """

    action: str
    target: SetExpression
    tests: tuple[Test, ...] = ()
    name: str = ""
    wordform: Tag | None = None
    options: tuple[str, ...] = ()
    sub: int = 0
    tags: SetExpression | None = None
    old_tags: SetExpression | None = None
    side: str = ""
    anchor: SetExpression | None = None
    merged: tuple[Test, ...] = ()
    rules: tuple[Rule, ...] = ()
    anchors: tuple[str, ...] = ()
    number: int = field(default=0, compare=False)
    line: int = field(default=0, compare=False)
    comment: str = field(default="", compare=False)  # on the line of its ";", from the "#" on

    @property
    def label(self) -> str:
        """The action, the line and any name, as in vislcg3's trace."""
        action = f"ADDCOHORT-{self.side}" if self.action == "ADDCOHORT" else self.action
        return f"{action}:{self.line}" + (f":{self.name}" if self.name else "")

    def __str__(self) -> str:
        is_substitute = self.action in ("SUBSTITUTE", "SETVARIABLE")
        return _words(
            *(f"ANCHOR {name} ;" for name in self.anchors),
            self.wordform,
            self.action + (f":{self.name}" if self.name else ""),
            *self.options,
            self.sub and f"SUB:{sub_text(self.sub)}",
            is_substitute and self.old_tags,
            self.tags,
            not is_substitute and self.old_tags and f"EXCEPT {self.old_tags}",
            self.side,
            self.anchor,
            self.tags and "TARGET",
            self.target,
            self.tests and "IF",
            *(f"({written_test(test)})" for test in self.tests),
            self.merged and "WITH",
            *(f"({written_test(test)})" for test in self.merged),
            self.action == "WITH" and "".join(("{\n", *(f"  {r}\n" for r in self.rules), "}")),
            ";",
            self.comment and f" {self.comment}",
        )


@dataclass
class Definition:
    """All that a grammar says. A set uses only the sets before it."""

    sets: dict[str, TagList | SetExpression] = field(default_factory=dict)
    templates: dict[str, Test] = field(default_factory=dict)
    before_sections: list[Rule] = field(default_factory=list)
    sections: list[list[Rule]] = field(default_factory=list)
    after_sections: list[Rule] = field(default_factory=list)
    mapping_prefix: str = "@"
    first_part_leads: bool = False  # SUBREADINGS = LTR
    static_sets: list[str] = field(default_factory=list)  # those that a varstring may name
    parentheses: list[Entry] = field(default_factory=list)  # each a left tag and a right one
    reopened: list[Tag] = field(default_factory=list)  # REOPEN-MAPPINGS
    arguments: list[str] = field(default_factory=list)  # CMDARGS
    forced_arguments: list[str] = field(default_factory=list)  # CMDARGS-OVERRIDE
    last_anchors: list[str] = field(default_factory=list)  # those that no rule follows
    is_ordered: bool = False  # readings with the same tags in another order are not merged
    keeps_written_order: bool = False  # of a LIST's tags, as releases did before `hash_order`
    has_end: bool = field(default=False, compare=False)  # the keyword, after which nothing is read

    def rule_groups(self) -> list[list[Rule]]:
        """The rules before the sections, those of each section, and those after."""
        return [self.before_sections, *self.sections, self.after_sections]

    def all_rules(self) -> list[Rule]:
        """The rules of those groups, and then those inside each WITH.

        Elsewhere a rule is known by its index here.
        """
        rules = [rule for group in self.rule_groups() for rule in group]
        for rule in rules:
            rules += rule.rules
        return rules

    def __str__(self) -> str:
        lines = [f"MAPPING-PREFIX = {self.mapping_prefix} ;"] * (self.mapping_prefix != "@")
        lines += ["SUBREADINGS = LTR ;"] * self.first_part_leads
        settings: dict[str, Sequence[object]] = {
            "STATIC-SETS =": self.static_sets,
            "PARENTHESES =": [*map(_group, self.parentheses)],
            "REOPEN-MAPPINGS =": self.reopened,
            "CMDARGS +=": self.arguments,
            "CMDARGS-OVERRIDE +=": self.forced_arguments,
            "OPTIONS +=": ["ordered"] * self.is_ordered,
        }
        lines += [_words(start, *values, ";") for start, values in settings.items() if values]
        for name, members in self.sets.items():
            keyword = f"LIST {name}" if isinstance(members, TagList) else f"SET {name}"
            if isinstance(members, TagList) and members.is_inline:
                keyword, members = f"SET {name}", SetExpression(members.entries[0])
            lines.append(f"{DELIMITER_KEYWORDS.get(name, keyword)} = {members} ;")
        lines += [
            f"TEMPLATE {name} = {written_test(test)} ;" for name, test in self.templates.items()
        ]
        headers = ["BEFORE-SECTIONS", *["SECTION"] * len(self.sections), "AFTER-SECTIONS"]
        for header, rules in zip(headers, self.rule_groups(), strict=True):
            if rules or header == "SECTION":
                lines += ["", header, *map(str, rules)]
        lines += [f"ANCHOR {name} ;" for name in self.last_anchors]
        return "\n".join(lines).lstrip("\n") + "\n"


def written_test(test: Test) -> str:
    """A test as it is written between parentheses."""
    return " LINK ".join(map(str, test))


def sub_text(sub: int) -> str:
    """A sub-reading's number as it is written."""
    return "*" if sub == ANY_SUB else str(sub)


def _words(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)


def _group(tags: Entry) -> str:
    return f"({' '.join(map(str, tags))})"


def _operand(operand: Operand) -> str:
    return operand if isinstance(operand, str) else _group(operand)
