"""Reading one rule, from its wordform to its semicolon."""

from dataclasses import replace
from typing import Any

from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.expressions import (
    KEYWORDS,
    OPEN,
    QUOTED,
    SEMICOLON,
    ExpressionParser,
    ParseState,
)
from nltk_ext.cg.syntax.lexemes import parse_sub, refuse_if_unsupported
from nltk_ext.cg.syntax.patterns import is_lemma, is_wordform
from nltk_ext.cg.syntax.rules import Rule, SetExpression, Tag, Test
from nltk_ext.cg.syntax.scanner import Scanner, suggestion, token

DEEPEST_WITH = 20

HEADERS = {
    **dict.fromkeys(("BEFORE-SECTIONS", "MAPPINGS", "CORRECTIONS"), "before"),
    **dict.fromkeys(("SECTION", "CONSTRAINTS"), "section"),
    "AFTER-SECTIONS": "after",
    "NULL-SECTION": "null",
}
HEADER = token(rf"(?:{'|'.join(HEADERS)})(?:[ \t]+[^\s;#]+[ \t]*;|(?![^\s;#]))")
KEYWORD = token(
    r"(?:LIST|SET|TEMPLATE|INCLUDE|ANCHOR)(?=\s)|(?:SETS|END)(?![^\s;#])"
    r"|(?:(?:SOFT-|TEXT-)?DELIMITERS|MAPPING-PREFIX|SUBREADINGS|(?:STATIC|UNDEF)-SETS|OPTIONS"
    r"|(?:LIST|STRICT)-TAGS|PREFERRED-TARGETS|PARENTHESES|REOPEN-MAPPINGS|CMDARGS(?:-OVERRIDE)?"
    r")(?=[\s=+])"
)
_ACTION = token(rf"(?:{'|'.join(rules.ACTIONS)})(?=[\s:(])")
_WORDFORM, _RULE_NAME = token(QUOTED), token(r":[^\s(;]+")
_STRAY_WORDFORM = token(rf'(?>{QUOTED})(?=\s*[;"])')
_RULE_OPTION = token(
    r"(?:(?:UN)?SAFE|(?:KEEP|VARY)ORDER|REMEMBERX|RESETX|(?:NO)?ITERATE|REPEAT|UNMAPLAST|NOMAPPED"
    r"|(?:LOOK)?(?:DELAYED|IGNORED)|LOOKDELETED|IMMEDIATE|OUTPUT|ENCL_(?:INNER|OUTER|FINAL|ANY)"
    r"|SUB:[^\s(:]*(?::[^\s(]*)?)(?=[\s(])"
)
_TARGET, _EXCEPT, _SIDE, _WITH = (
    token(rf"(?:{word})(?=[\s(#])") for word in ("TARGET", "EXCEPT", "BEFORE|AFTER", "WITH")
)
_IF, _OPEN_BLOCK, _CLOSE_BLOCK = token(r"IF(?=[\s(;{#])"), token(r"\{"), token(r"\}")
_CHANGE_ONE_PART = ("MAP", "ADD", "REPLACE", "SUBSTITUTE", "COPY")  # of a reading
_WITH_LISTS = (*rules.WITH_TAGS, "SETVARIABLE", "REMVARIABLE", "JUMP")
_FIRST_TAGS = dict.fromkeys(("ADDCOHORT", "SPLITCOHORT", "MERGECOHORTS"), '"<wordform>"')
_FIRST_TAGS["APPEND"] = '"lemma"'


def end_statement(scanner: Scanner, wanted: str) -> None:
    """Take the ";" that ends a statement. It may be missing where another statement starts."""
    if not scanner.accept(SEMICOLON):
        starts = (_ACTION, KEYWORD, HEADER, _WORDFORM, _CLOSE_BLOCK)
        if not any(pattern.match(scanner.text, scanner.at) for pattern in starts):
            raise scanner.unexpected(wanted)
        # vislcg3 lets this pass too, and published grammars rely on that.
        scanner.warn("a ';' is missing before this", scanner.at)


class RuleParser:
    """Reads the rules of one file, and keeps track of the WITH blocks that are open."""

    def __init__(
        self, scanner: Scanner, expressions: ExpressionParser, state: ParseState, is_saved: bool
    ) -> None:
        self._scanner, self._expressions, self._state = scanner, expressions, state
        self._is_saved = is_saved
        self._blocks: list[tuple[Rule, list[Rule], int]] = []  # a WITH, its rules, and its start
        self._has_failed = False

    def rule(self) -> Rule | None:
        """Read a rule, or the edge of a WITH block. Returns a whole rule, if it is in no block."""
        scanner, start = self._scanner, self._scanner.at
        if scanner.next_is('"') and (stray := scanner.accept(_STRAY_WORDFORM)):
            scanner.warn(f"{stray} stands alone, so it limits no rule")
            return None
        if (self._blocks or self._has_failed) and scanner.accept(_CLOSE_BLOCK):
            if not self._blocks:  # its WITH had an error
                return None
            head, inner, _ = self._blocks.pop()
            rule = replace(head, rules=tuple(inner))
        elif (rule := self._rule()).action == "WITH":
            if len(self._blocks) == DEEPEST_WITH:
                raise scanner.error(f"WITH can be nested at most {DEEPEST_WITH} deep", start)
            self._blocks.append((rule, [], start))
            return None
        if not self._blocks:
            return rule
        self._blocks[-1][1].append(rule)
        return None

    def recover(self) -> None:
        """Note that a statement has been skipped, which may have opened a block."""
        self._has_failed = True

    def check_closed(self) -> None:
        """At the end of the file."""
        if self._blocks:
            raise self._scanner.error("the { of this WITH is never closed", self._blocks[-1][2])

    def _rule(self) -> Rule:
        scanner, expressions = self._scanner, self._expressions
        self._state.rule_count += 1
        has_wordform = scanner.next_is('"')
        wordform = self._wordform() if has_wordform else None
        if not (action := scanner.accept(_ACTION).upper()):
            word = scanner.next_word()
            scanner.convert(refuse_if_unsupported, word, scanner.at)
            hint = "" if word.upper() in KEYWORDS else suggestion(word.partition(":")[0], KEYWORDS)
            wanted = "a rule" if has_wordform else "a rule or LIST or SET or SECTION"
            raise scanner.unexpected(wanted, hint)
        fields: dict[str, Any] = {"line": scanner.line(), "number": self._state.rule_count}
        fields |= self._name_and_options(action)
        if action in _WITH_LISTS:
            fields |= self._tag_lists(action)
        elif action == "RESTORE":
            fields["tags"] = expressions.set()
        scanner.accept(_TARGET)
        target = expressions.set(in_rule=True)
        scanner.accept(_IF)
        tests = self._tests()
        if action == "MERGECOHORTS":
            scanner.expect(_WITH, "'(' or WITH")
            fields["merged"] = self._tests()
            if not fields["merged"]:
                raise scanner.unexpected("a test that finds a cohort to merge")
        if action == "WITH":
            scanner.expect(_OPEN_BLOCK, "'(' or '{'")
        else:
            end_statement(scanner, "'(' or ';'")
        return Rule(action, target, tests, wordform=wordform, comment=scanner.comment(), **fields)

    def _wordform(self) -> Tag | None:
        scanner = self._scanner
        tag = self._expressions.tag(written := scanner.expect(_WORDFORM, "a rule"))
        if tag.is_varstring:
            raise scanner.error("a varstring before a rule is not supported")
        if "\n" in scanner.text[scanner.token_start + len(written) : scanner.at]:
            scanner.warn(f"{written} is on a line of its own, so it limits no rule")
            return None  # as in vislcg3
        if not (tag.is_regex or tag.text.startswith('"<')):
            scanner.warn(f'{written} is no "<wordform>", so this rule never applies')
        return tag

    def _name_and_options(self, action: str) -> dict[str, Any]:
        scanner = self._scanner
        fields: dict[str, Any] = {"name": scanner.accept(_RULE_NAME)[1:], "options": ()}
        while option := scanner.accept(_RULE_OPTION):
            if option.upper().startswith("SUB:"):
                number, _, name = option[4:].partition(":")
                fields.update(sub=scanner.convert(parse_sub, number), name=name or fields["name"])
                if fields["sub"] == rules.ANY_SUB and action in _CHANGE_ONE_PART:
                    self._refuse_all_parts(action)
            elif option in self._state.definition.sets and self._is_saved:
                scanner.at = scanner.token_start  # earlier releases had fewer options
                break
            elif option.upper() not in fields["options"]:
                fields["options"] += (option.upper(),)
        return fields

    def _tests(self) -> tuple[Test, ...]:
        tests = []
        while self._scanner.accept(OPEN):
            tests.append(self._expressions.test(in_rule=True))
            self._expressions.close()
        return tuple(tests)

    def _refuse_all_parts(self, action: str) -> None:
        """vislcg3 refuses SUB:* on this rule. A model that was saved with one must still open."""
        if not self._is_saved:
            raise self._scanner.error(
                f"SUB:* is not supported for {action}, nor is it in vislcg3; write a rule for "
                "each part of the reading, with SUB:0, SUB:1 and so on"
            )
        self._scanner.warn(f"{action} SUB:* changes only the main reading")

    def _tag_lists(self, action: str) -> dict[str, Any]:
        scanner = self._scanner

        def tags() -> SetExpression:
            at, found = scanner.at, self._expressions.set()
            if any(operator != "OR" for operator, _ in found.rest):
                raise scanner.error(f"{action} needs a list of tags here, not + or -", at)
            return found

        has_two = action in ("SUBSTITUTE", "SETVARIABLE")
        fields: dict[str, Any] = {"old_tags": tags()} if has_two else {}
        at, fields["tags"] = scanner.at, tags()
        if action in _FIRST_TAGS and isinstance(first := fields["tags"].first, tuple):
            is_right = is_lemma if action == "APPEND" else is_wordform
            if not (is_right(first[0].text) or first[0].is_varstring):
                raise scanner.error(
                    f"the tags of {action} must start with a {_FIRST_TAGS[action]}", at
                )
        if action == "COPY" and scanner.accept(_EXCEPT):
            fields["old_tags"] = tags()
        if action == "ADDCOHORT":
            fields["side"] = scanner.expect(_SIDE, "BEFORE or AFTER").upper()
        elif action in ("ADD", "MAP", "COPY") and (side := scanner.accept(_SIDE).upper()):
            fields.update(side=side, anchor=tags())
        return fields
