"""CG-3 text to a `Definition`.

Where a word may stand decides what it is: a set may be named IF, and a tag LIST.
"""

import os
from collections.abc import Callable
from typing import Any

from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.expressions import (
    DEEPEST_NESTING,
    KEYWORDS,
    OPEN,
    QUOTED,
    SEMICOLON,
    ExpressionParser,
    ParseState,
)
from nltk_ext.cg.syntax.lexemes import parse_sub, refuse_if_unsupported
from nltk_ext.cg.syntax.patterns import is_lemma, is_wordform
from nltk_ext.cg.syntax.rules import Definition, Rule, SetExpression, TagList
from nltk_ext.cg.syntax.scanner import Scanner, suggestion, token
from nltk_ext.core.errors import GrammarError

LONGEST_GRAMMAR = 20_000_000  # characters, with all that it includes
MOST_RULES = 100_000

_HEADERS = {
    **dict.fromkeys(("BEFORE-SECTIONS", "MAPPINGS", "CORRECTIONS"), "before"),
    **dict.fromkeys(("SECTION", "CONSTRAINTS"), "section"),
    "AFTER-SECTIONS": "after",
    "NULL-SECTION": "null",
}
_OPTIONS = ("no-inline-sets", "no-inline-templates", "self-no-barrier")
_HEADER = token(rf"(?:{'|'.join(_HEADERS)})(?:[ \t]+[^\s;#]+[ \t]*;|(?![^\s;#]))")
_KEYWORD = token(
    r"(?:LIST|SET|TEMPLATE|INCLUDE)(?=\s)|(?:SETS|END)(?![^\s;#])"
    r"|(?:(?:SOFT-)?DELIMITERS|MAPPING-PREFIX|SUBREADINGS|STATIC-SETS|OPTIONS)(?=[\s=+])"
)
_ACTION = token(rf"(?:{'|'.join(rules.ACTIONS)})(?=[\s:(])")
_WORDFORM, _RULE_NAME = token(QUOTED), token(r":[^\s(;]+")
_RULE_OPTION = token(
    r"(?:(?:UN)?SAFE|(?:KEEP|VARY)ORDER|REMEMBERX|RESETX|(?:NO)?ITERATE"
    r"|SUB:[^\s(:]*(?::[^\s(]*)?)(?=[\s(])"
)
_TARGET, _EXCEPT, _SIDE, _STATIC = (
    token(rf"(?:{word})(?=[\s(])") for word in ("TARGET", "EXCEPT", "BEFORE|AFTER", "STATIC")
)
_IF, _EQUALS, _PLUS_EQUALS = token(r"IF(?=[\s(;])"), token("="), token(r"\+=")
_NEW_NAME, _VALUE = token(r'[^\s();"=][^\s();]*'), token(r"[^\s;]+")
_CHANGE_ONE_PART = ("MAP", "ADD", "REPLACE", "SUBSTITUTE", "COPY")  # of a reading


def parse(text: str, name: str, read: Callable[[str], str], is_saved: bool = False) -> Definition:
    """What `text` says. Errors call it `name`, and `read` gives the text of an included path.

    A grammar that `is_saved` in a model may have rules that only earlier releases accepted.
    """
    parser = _StatementParser(read, is_saved)
    parser.read_file(Scanner(text, name))
    definition = parser.state.definition
    for template, (scanner, at) in parser.state.templates_used.items():
        if template not in definition.templates:
            hint = suggestion(template, definition.templates)
            raise scanner.error(f"the template {template} is undefined{hint}", at)
    return definition


class _StatementParser:
    def __init__(self, read: Callable[[str], str], is_saved: bool) -> None:
        self.state = ParseState()
        self._definition = self.state.definition
        self._rules = self._definition.before_sections
        self._read, self._is_saved = read, is_saved
        self._files: list[Scanner] = []
        self._keeps_rules = True  # not under INCLUDE STATIC
        self._size = self._rule_count = 0

    def read_file(self, scanner: Scanner) -> None:
        self._size += len(scanner.text) + 1000
        if self._size > LONGEST_GRAMMAR:
            raise GrammarError(
                f"{scanner.name}: a grammar can have at most {LONGEST_GRAMMAR:,} characters"
            )
        self._files.append(scanner)
        expressions = ExpressionParser(scanner, self.state)
        while scanner.at < len(scanner.text):
            if scanner.accept(SEMICOLON):
                continue
            if header := scanner.accept(_HEADER):
                self._header(_HEADERS[header.split()[0].upper()])
            elif keyword := scanner.accept(_KEYWORD).upper():
                if keyword == "END":
                    self._definition.has_end = True
                    break
                self._statement(keyword, scanner, expressions)
            else:
                rule = self._rule(scanner, expressions)
                self._rules += [rule] * self._keeps_rules
        self._files.pop()

    def _header(self, kind: str) -> None:
        if self._keeps_rules:
            definition = self._definition
            once = {"before": definition.before_sections, "after": definition.after_sections}
            self._rules = once.get(kind, [])
            definition.sections += [self._rules] * (kind == "section")

    def _statement(self, keyword: str, scanner: Scanner, expressions: ExpressionParser) -> None:
        if keyword in ("LIST", "SET", "TEMPLATE"):
            name, at = scanner.expect(_NEW_NAME, "a name"), scanner.token_start
            if scanner.next_is("+="):
                raise scanner.error("the operator += is not supported", scanner.at)
            scanner.expect(_EQUALS, "'='")
            self._define(keyword, name, at, scanner, expressions)
        elif keyword.endswith("DELIMITERS"):
            at = scanner.token_start
            scanner.expect(_EQUALS, "'='")
            name = rules.DELIMITERS if keyword == "DELIMITERS" else rules.SOFT_DELIMITERS
            self._define("LIST", name, at, scanner, expressions)
        elif keyword == "INCLUDE":
            self._include(scanner)
        elif keyword != "SETS":
            scanner.expect(*((_PLUS_EQUALS, "'+='") if keyword == "OPTIONS" else (_EQUALS, "'='")))
            self._setting(keyword, scanner.expect(_VALUE, "a value"), scanner)
            while keyword in ("OPTIONS", "STATIC-SETS") and (value := scanner.accept(_VALUE)):
                self._setting(keyword, value, scanner)
            scanner.expect(SEMICOLON, "';'")

    def _define(
        self, keyword: str, name: str, at: int, scanner: Scanner, expressions: ExpressionParser
    ) -> None:
        known: dict[str, Any] = self._definition.sets
        if keyword == "LIST":
            value: Any = expressions.tag_list()
        elif keyword == "SET":
            value = expressions.set()
            if isinstance(value.first, tuple) and not value.rest:
                # Real grammars repeat `LIST A = a` as `SET A = (a)`, which is no redefinition.
                value = TagList((value.first,))
            self._end_statement(scanner, "a set operator or ';'")
        else:
            known, value = self._definition.templates, expressions.test(in_rule=False)
            self._end_statement(scanner, "LINK or ';'")
        if not _is_same(known.setdefault(name, value), value):
            shown = rules.DELIMITER_KEYWORDS.get(name, name)
            raise scanner.error(f"{shown} is already defined, as something else", at)

    def _end_statement(self, scanner: Scanner, wanted: str) -> None:
        if not scanner.accept(SEMICOLON):
            starts = (_ACTION, _KEYWORD, _HEADER, _WORDFORM)
            if not any(pattern.match(scanner.text, scanner.at) for pattern in starts):
                raise scanner.unexpected(wanted)
            # vislcg3 lets this pass too, and published grammars rely on that.
            scanner.warn("a ';' is missing before this", scanner.at)

    def _setting(self, keyword: str, value: str, scanner: Scanner) -> None:
        if keyword == "STATIC-SETS":
            self._definition.static_sets.append(value)
        elif keyword == "MAPPING-PREFIX" and len(value) == 1:
            self._definition.mapping_prefix = value
        elif keyword == "SUBREADINGS" and value.upper() in ("LTR", "RTL"):
            self._definition.first_part_leads = value.upper() == "LTR"
        elif keyword == "OPTIONS" and value.lower() in _OPTIONS:
            self.state.options.add(value.lower())
        else:
            raise scanner.error(f"{keyword} with the value {value} is not supported")

    def _include(self, scanner: Scanner) -> None:
        is_static = bool(scanner.accept(_STATIC))
        path = os.path.join(os.path.dirname(scanner.name), scanner.expect(_VALUE, "a file's name"))  # noqa: PTH118, PTH120
        path = os.path.normpath(path)
        names = [os.path.normpath(file.name) for file in self._files]
        if len(names) > DEEPEST_NESTING:
            raise scanner.error(f"INCLUDE can be nested at most {DEEPEST_NESTING} deep")
        if path in names:
            raise scanner.error(f"INCLUDE goes round in a circle: {' → '.join([*names, path])}")
        included = Scanner(scanner.convert(self._read, path), path)
        scanner.expect(SEMICOLON, "';'")
        kept_rules, self._keeps_rules = self._keeps_rules, self._keeps_rules and not is_static
        self.read_file(included)
        self._keeps_rules = kept_rules

    def _rule(self, scanner: Scanner, expressions: ExpressionParser) -> Rule:
        fields: dict[str, Any] = {}
        self._rule_count += 1
        if self._rule_count > MOST_RULES:
            raise scanner.error(f"a grammar can have at most {MOST_RULES:,} rules", scanner.at)
        if written := scanner.accept(_WORDFORM):
            tag = fields["wordform"] = expressions.tag(written)
            if tag.is_varstring:
                raise scanner.error("a varstring before a rule is not supported")
            if "\n" in scanner.text[scanner.token_start + len(written) : scanner.at]:
                del fields["wordform"]  # as in vislcg3
                scanner.warn(f"{written} is on a line of its own, so it limits no rule")
            elif not (tag.is_regex or tag.text.startswith('"<')):
                scanner.warn(f'{written} is no "<wordform>", so this rule never applies')
        if not (action := scanner.accept(_ACTION).upper()):
            word = scanner.next_word()
            scanner.convert(refuse_if_unsupported, word, scanner.at)
            hint = "" if word.upper() in KEYWORDS else suggestion(word.partition(":")[0], KEYWORDS)
            raise scanner.unexpected(
                "a rule" if written else "a rule or LIST or SET or SECTION", hint
            )
        fields.update(line=scanner.line(), name=scanner.accept(_RULE_NAME)[1:], options=())
        while option := scanner.accept(_RULE_OPTION):
            if option.upper().startswith("SUB:"):
                number, _, name = option[4:].partition(":")
                fields.update(sub=scanner.convert(parse_sub, number), name=name or fields["name"])
                if fields["sub"] == rules.ANY_SUB and action in _CHANGE_ONE_PART:
                    self._refuse_all_parts(action, scanner)
            elif option.upper() not in fields["options"]:
                fields["options"] += (option.upper(),)
        if action in rules.WITH_TAGS:
            fields.update(self._tag_lists(action, scanner, expressions))
        scanner.accept(_TARGET)
        target, tests = expressions.set(in_rule=True), []
        scanner.accept(_IF)
        while scanner.accept(OPEN):
            tests.append(expressions.test(in_rule=True))
            expressions.close()
        self._end_statement(scanner, "'(' or ';'")
        return Rule(action, target, tuple(tests), comment=scanner.comment(), **fields)

    def _refuse_all_parts(self, action: str, scanner: Scanner) -> None:
        """vislcg3 refuses SUB:* on this rule. A model that was saved with one must still open."""
        if not self._is_saved:
            raise scanner.error(
                f"SUB:* is not supported for {action}, nor is it in vislcg3; write a rule for "
                "each part of the reading, with SUB:0, SUB:1 and so on"
            )
        scanner.warn(f"{action} SUB:* changes only the main reading")

    def _tag_lists(
        self, action: str, scanner: Scanner, expressions: ExpressionParser
    ) -> dict[str, Any]:
        def tags() -> SetExpression:
            at, found = scanner.at, expressions.set()
            if any(operator != "OR" for operator, _ in found.rest):
                raise scanner.error(f"{action} needs a list of tags here, not + or -", at)
            return found

        fields: dict[str, Any] = {"old_tags": tags()} if action == "SUBSTITUTE" else {}
        at, fields["tags"] = scanner.at, tags()
        first = fields["tags"].first
        starts = {"APPEND": (is_lemma, '"lemma"'), "ADDCOHORT": (is_wordform, '"<wordform>"')}
        if action in starts and isinstance(first, tuple) and not starts[action][0](first[0].text):
            raise scanner.error(f"the tags of {action} must start with a {starts[action][1]}", at)
        if action == "COPY" and scanner.accept(_EXCEPT):
            fields["old_tags"] = tags()
        if action == "ADDCOHORT":
            fields["side"] = scanner.expect(_SIDE, "BEFORE or AFTER").upper()
        elif action in ("ADD", "MAP", "COPY") and (side := scanner.accept(_SIDE).upper()):
            fields.update(side=side, anchor=tags())
        return fields


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, TagList) and isinstance(other, TagList):
        return {*map(frozenset, one.entries)} == {*map(frozenset, other.entries)}
    return bool(one == other)
