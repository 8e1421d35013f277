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
    Context,
    Expressions,
)
from nltk_ext.cg.syntax.lexemes import parse_sub, refuse_if_unsupported
from nltk_ext.cg.syntax.patterns import is_lemma, is_wordform
from nltk_ext.cg.syntax.rules import Definition, Rule, SetExpression, TagList
from nltk_ext.cg.syntax.source import Source, suggestion, token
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
    reader = _Reader(read, is_saved)
    reader.read_file(Source(text, name))
    definition = reader.context.definition
    for template, (source, at) in reader.context.templates_used.items():
        if template not in definition.templates:
            hint = suggestion(template, definition.templates)
            raise source.error(f"the template {template} is undefined{hint}", at)
    return definition


class _Reader:
    def __init__(self, read: Callable[[str], str], is_saved: bool) -> None:
        self.context = Context()
        self._definition = self.context.definition
        self._rules = self._definition.before_sections
        self._read, self._is_saved = read, is_saved
        self._files: list[Source] = []
        self._keeps_rules = True  # not under INCLUDE STATIC
        self._size = self._rule_count = 0

    def read_file(self, source: Source) -> None:
        self._size += len(source.text) + 1000
        if self._size > LONGEST_GRAMMAR:
            raise GrammarError(
                f"{source.name}: a grammar can have at most {LONGEST_GRAMMAR:,} characters"
            )
        self._files.append(source)
        parts = Expressions(source, self.context)
        while source.at < len(source.text):
            if source.take(SEMICOLON):
                continue
            if header := source.take(_HEADER):
                self._header(_HEADERS[header.split()[0].upper()])
            elif keyword := source.take(_KEYWORD).upper():
                if keyword == "END":
                    self._definition.has_end = True
                    break
                self._statement(keyword, source, parts)
            else:
                rule = self._rule(source, parts)
                self._rules += [rule] * self._keeps_rules
        self._files.pop()

    def _header(self, kind: str) -> None:
        if self._keeps_rules:
            definition = self._definition
            once = {"before": definition.before_sections, "after": definition.after_sections}
            self._rules = once.get(kind, [])
            definition.sections += [self._rules] * (kind == "section")

    def _statement(self, keyword: str, source: Source, parts: Expressions) -> None:
        if keyword in ("LIST", "SET", "TEMPLATE"):
            name, at = source.need(_NEW_NAME, "a name"), source.taken_at
            if source.sees("+="):
                raise source.error("the operator += is not supported", source.at)
            source.need(_EQUALS, "'='")
            self._define(keyword, name, at, source, parts)
        elif keyword.endswith("DELIMITERS"):
            at = source.taken_at
            source.need(_EQUALS, "'='")
            name = rules.DELIMITERS if keyword == "DELIMITERS" else rules.SOFT_DELIMITERS
            self._define("LIST", name, at, source, parts)
        elif keyword == "INCLUDE":
            self._include(source)
        elif keyword != "SETS":
            source.need(*((_PLUS_EQUALS, "'+='") if keyword == "OPTIONS" else (_EQUALS, "'='")))
            self._setting(keyword, source.need(_VALUE, "a value"), source)
            while keyword in ("OPTIONS", "STATIC-SETS") and (value := source.take(_VALUE)):
                self._setting(keyword, value, source)
            source.need(SEMICOLON, "';'")

    def _define(self, keyword: str, name: str, at: int, source: Source, parts: Expressions) -> None:
        known: dict[str, Any] = self._definition.sets
        if keyword == "LIST":
            value: Any = parts.tag_list()
        elif keyword == "SET":
            value = parts.set()
            if isinstance(value.first, tuple) and not value.rest:
                # Real grammars repeat `LIST A = a` as `SET A = (a)`, which is no redefinition.
                value = TagList((value.first,))
            self._end_statement(source, "a set operator or ';'")
        else:
            known, value = self._definition.templates, parts.test(in_rule=False)
            self._end_statement(source, "LINK or ';'")
        if not _is_same(known.setdefault(name, value), value):
            shown = rules.DELIMITER_KEYWORDS.get(name, name)
            raise source.error(f"{shown} is already defined, as something else", at)

    def _end_statement(self, source: Source, wanted: str) -> None:
        if not source.take(SEMICOLON):
            starts = (_ACTION, _KEYWORD, _HEADER, _WORDFORM)
            if not any(pattern.match(source.text, source.at) for pattern in starts):
                raise source.unexpected(wanted)
            # vislcg3 lets this pass too, and published grammars rely on that.
            source.warn("a ';' is missing before this", source.at)

    def _setting(self, keyword: str, value: str, source: Source) -> None:
        if keyword == "STATIC-SETS":
            self._definition.static_sets.append(value)
        elif keyword == "MAPPING-PREFIX" and len(value) == 1:
            self._definition.mapping_prefix = value
        elif keyword == "SUBREADINGS" and value.upper() in ("LTR", "RTL"):
            self._definition.first_part_leads = value.upper() == "LTR"
        elif keyword == "OPTIONS" and value.lower() in _OPTIONS:
            self.context.options.add(value.lower())
        else:
            raise source.error(f"{keyword} with the value {value} is not supported")

    def _include(self, source: Source) -> None:
        is_static = bool(source.take(_STATIC))
        path = os.path.join(os.path.dirname(source.name), source.need(_VALUE, "a file's name"))  # noqa: PTH118, PTH120
        path = os.path.normpath(path)
        names = [os.path.normpath(file.name) for file in self._files]
        if len(names) > DEEPEST_NESTING:
            raise source.error(f"INCLUDE can be nested at most {DEEPEST_NESTING} deep")
        if path in names:
            raise source.error(f"INCLUDE goes round in a circle: {' → '.join([*names, path])}")
        included = Source(source.read(self._read, path), path)
        source.need(SEMICOLON, "';'")
        kept_rules, self._keeps_rules = self._keeps_rules, self._keeps_rules and not is_static
        self.read_file(included)
        self._keeps_rules = kept_rules

    def _rule(self, source: Source, parts: Expressions) -> Rule:
        fields: dict[str, Any] = {}
        self._rule_count += 1
        if self._rule_count > MOST_RULES:
            raise source.error(f"a grammar can have at most {MOST_RULES:,} rules", source.at)
        if written := source.take(_WORDFORM):
            tag = fields["wordform"] = parts.tag(written)
            if tag.is_varstring:
                raise source.error("a varstring before a rule is not supported")
            if "\n" in source.text[source.taken_at + len(written) : source.at]:
                del fields["wordform"]  # as in vislcg3
                source.warn(f"{written} is on a line of its own, so it limits no rule")
            elif not (tag.is_regex or tag.text.startswith('"<')):
                source.warn(f'{written} is no "<wordform>", so this rule never applies')
        if not (action := source.take(_ACTION).upper()):
            word = source.next_word()
            source.read(refuse_if_unsupported, word, source.at)
            hint = "" if word.upper() in KEYWORDS else suggestion(word.partition(":")[0], KEYWORDS)
            raise source.unexpected(
                "a rule" if written else "a rule or LIST or SET or SECTION", hint
            )
        fields.update(line=source.line(), name=source.take(_RULE_NAME)[1:], options=())
        while option := source.take(_RULE_OPTION):
            if option.upper().startswith("SUB:"):
                number, _, name = option[4:].partition(":")
                fields.update(sub=source.read(parse_sub, number), name=name or fields["name"])
                if fields["sub"] == rules.ANY_SUB and action in _CHANGE_ONE_PART:
                    self._refuse_all_parts(action, source)
            elif option.upper() not in fields["options"]:
                fields["options"] += (option.upper(),)
        if action in rules.WITH_TAGS:
            fields.update(self._tag_lists(action, source, parts))
        source.take(_TARGET)
        target, tests = parts.set(in_rule=True), []
        source.take(_IF)
        while source.take(OPEN):
            tests.append(parts.test(in_rule=True))
            parts.close()
        self._end_statement(source, "'(' or ';'")
        return Rule(action, target, tuple(tests), comment=source.comment(), **fields)

    def _refuse_all_parts(self, action: str, source: Source) -> None:
        """vislcg3 refuses SUB:* on this rule. A model that was saved with one must still open."""
        if not self._is_saved:
            raise source.error(
                f"SUB:* is not supported for {action}, nor is it in vislcg3; write a rule for "
                "each part of the reading, with SUB:0, SUB:1 and so on"
            )
        source.warn(f"{action} SUB:* changes only the main reading")

    def _tag_lists(self, action: str, source: Source, parts: Expressions) -> dict[str, Any]:
        def tags() -> SetExpression:
            at, found = source.at, parts.set()
            if any(operator != "OR" for operator, _ in found.rest):
                raise source.error(f"{action} needs a list of tags here, not + or -", at)
            return found

        fields: dict[str, Any] = {"old_tags": tags()} if action == "SUBSTITUTE" else {}
        at, fields["tags"] = source.at, tags()
        first = fields["tags"].first
        starts = {"APPEND": (is_lemma, '"lemma"'), "ADDCOHORT": (is_wordform, '"<wordform>"')}
        if action in starts and isinstance(first, tuple) and not starts[action][0](first[0].text):
            raise source.error(f"the tags of {action} must start with a {starts[action][1]}", at)
        if action == "COPY" and source.take(_EXCEPT):
            fields["old_tags"] = tags()
        if action == "ADDCOHORT":
            fields["side"] = source.need(_SIDE, "BEFORE or AFTER").upper()
        elif action in ("ADD", "MAP", "COPY") and (side := source.take(_SIDE).upper()):
            fields.update(side=side, anchor=tags())
        return fields


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, TagList) and isinstance(other, TagList):
        return {*map(frozenset, one.entries)} == {*map(frozenset, other.entries)}
    return bool(one == other)
