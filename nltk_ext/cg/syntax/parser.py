"""CG-3 text to a `Definition`.

Where a word may stand decides what it is: a set may be named IF, and a tag LIST.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nltk_ext.cg.settings import DEFAULTS
from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.expressions import DEEPEST_NESTING, SEMICOLON, ExpressionParser, ParseState
from nltk_ext.cg.syntax.patterns import META
from nltk_ext.cg.syntax.rule_parser import HEADER, HEADERS, KEYWORD, RuleParser, end_statement
from nltk_ext.cg.syntax.rules import Definition, Rule, SetExpression, Tag, TagList
from nltk_ext.cg.syntax.scanner import Scanner, suggestion, token
from nltk_ext.core.errors import GrammarError

LONGEST_GRAMMAR = 20_000_000  # characters, with all that it includes
MOST_RULES = 100_000
MOST_ERRORS = 1000

# The last two bear only on dependencies.
_OPTIONS = """no-inline-sets no-inline-templates self-no-barrier ordered strict-wordforms
strict-baseforms strict-secondary strict-regex strict-icase
addcohort-attach safe-setparent""".split()
_DELIMITER_SETS = {keyword: name for name, keyword in rules.DELIMITER_KEYWORDS.items()}
_TAG_SETTINGS = ("LIST-TAGS", "STRICT-TAGS", "PREFERRED-TARGETS", "PARENTHESES", "REOPEN-MAPPINGS")
_ONLY_ADDED_TO = ("OPTIONS", "LIST-TAGS", "STRICT-TAGS", "CMDARGS", "CMDARGS-OVERRIDE")
_STATIC, _EQUALS, _PLUS_EQUALS = token(r"STATIC(?=\s)"), token("="), token(r"\+=")
_NEW_NAME, _VALUE = token(r'[^\s();"=][^\s();]*'), token(r"[^\s;]+")


def parse(
    text: str,
    name: str,
    read: Callable[[str], str],
    is_saved: bool = False,
    errors: list[str] | None = None,
) -> Definition:
    """What `text` says. Errors call it `name`, and `read` gives the text of an included path.

    :param is_saved: the grammar is a model's, and may have rules that earlier releases accepted.
    :param errors: if given, a statement with an error is left out, and its message is put here.
    """
    parser = _StatementParser(read, is_saved, errors)
    parser.read_file(Scanner(text, name))
    definition = parser.state.definition
    for template, (scanner, at) in parser.state.templates_used.items():
        if template not in definition.templates:
            hint = suggestion(template, definition.templates)
            parser.report(scanner.error(f"the template {template} is undefined{hint}", at))
            definition.templates[template] = (rules.ALWAYS_TRUE,)
    definition.is_ordered = "ordered" in parser.state.options
    if any(rule.action == "JUMP" for rule in definition.all_rules()):
        definition.last_anchors = parser.anchors
    else:  # the names of the sections then say nothing about the rules
        for group in definition.rule_groups():
            group[:] = [replace(rule, anchors=()) if rule.anchors else rule for rule in group]
    return definition


class _StatementParser:
    def __init__(self, read: Callable[[str], str], is_saved: bool, errors: list[str] | None):
        self.state = ParseState()
        self.anchors: list[str] = []  # those that wait for the next rule
        self._definition = self.state.definition
        self._rules: list[Rule] | None = self._definition.before_sections  # None in NULL-SECTION
        self._read, self._is_saved, self._errors = read, is_saved, errors
        self._files: list[Scanner] = []
        self._keeps_rules = True  # not under INCLUDE STATIC
        self._size = 0

    def report(self, error: GrammarError) -> None:
        """Raise an error, unless errors are being listed and the grammar is within its limits."""
        is_too_large = self._size > LONGEST_GRAMMAR or self.state.rule_count > MOST_RULES
        if self._errors is None or len(self._errors) >= MOST_ERRORS or is_too_large:
            raise error
        self._errors.append(str(error))

    def read_file(self, scanner: Scanner) -> None:
        self._size += len(scanner.text) + 1000
        if self._size > LONGEST_GRAMMAR:
            raise GrammarError(
                f"{scanner.name}: a grammar can have at most {LONGEST_GRAMMAR:,} characters"
            )
        self._files.append(scanner)
        expressions = ExpressionParser(scanner, self.state)
        rule_parser = RuleParser(scanner, expressions, self.state, self._is_saved)
        while (start := scanner.at) < len(scanner.text):
            try:
                if scanner.accept(SEMICOLON):
                    continue
                if header := scanner.accept(HEADER):
                    self._header(*header.rstrip(";").split())
                elif not (keyword := scanner.accept(KEYWORD).upper()):
                    self._add_rule(rule_parser, scanner)
                elif keyword == "END":
                    self._definition.has_end = True
                    break
                else:
                    self._statement(keyword, scanner, expressions)
            except GrammarError as error:
                self.report(error)
                scanner.skip_statement(start)
                rule_parser.recover()
        self._files.pop()
        rule_parser.check_closed()

    def _add_rule(self, rule_parser: RuleParser, scanner: Scanner) -> None:
        start, rule = scanner.at, rule_parser.rule()
        if self.state.rule_count > MOST_RULES:
            raise scanner.error(f"a grammar can have at most {MOST_RULES:,} rules", start)
        if rule and self._keeps_rules and self._rules is not None:
            self._rules.append(replace(rule, anchors=(*self.anchors,)) if self.anchors else rule)
            self.anchors = []

    def _header(self, keyword: str, *name: str) -> None:
        if self._keeps_rules:
            definition, kind = self._definition, HEADERS[keyword.upper()]
            definition.sections += [[]] * (kind == "section")
            once = {"before": definition.before_sections, "after": definition.after_sections}
            self._rules = definition.sections[-1] if kind == "section" else once.get(kind)
            self.anchors += name

    def _statement(self, keyword: str, scanner: Scanner, expressions: ExpressionParser) -> None:
        if keyword in ("LIST", "SET", "TEMPLATE"):
            name, at = scanner.expect(_NEW_NAME, "a name"), scanner.token_start
            if keyword == "LIST" and scanner.accept(_PLUS_EQUALS):
                self._extend(name, at, scanner, expressions.tag_list())
            else:
                self._define(keyword, name, at, scanner, expressions)
        elif keyword in _DELIMITER_SETS:
            self._define(
                "LIST", _DELIMITER_SETS[keyword], scanner.token_start, scanner, expressions
            )
        elif keyword == "INCLUDE":
            self._include(scanner)
        elif keyword == "ANCHOR":
            self.anchors.append(scanner.expect(_VALUE, "a name"))
        elif keyword != "SETS":
            is_added = keyword in _ONLY_ADDED_TO
            scanner.expect(*((_PLUS_EQUALS, "'+='") if is_added else (_EQUALS, "'='")))
            if keyword in _TAG_SETTINGS:
                self._tag_setting(keyword, scanner, expressions)
            else:
                self._setting(keyword, scanner)

    def _define(
        self, keyword: str, name: str, at: int, scanner: Scanner, expressions: ExpressionParser
    ) -> None:
        is_set = keyword != "TEMPLATE"
        known: dict[str, Any] = self._definition.sets if is_set else self._definition.templates
        key = self.state.renamed.get(name, name) if is_set else name
        try:
            scanner.expect(_EQUALS, "'='")
            value = self._value(keyword, name, scanner, expressions)
        except GrammarError:  # when errors are listed, each use of the name should not be one more
            known.setdefault(key, TagList(((rules.ANY,),)) if is_set else (rules.ALWAYS_TRUE,))
            raise
        if name in self.state.listed_tags:  # which the name no longer stands for
            self.state.steps.clear()
        is_itself = keyword == "SET" and value == SetExpression(key)
        if not (is_itself or _is_same(known.setdefault(key, value), value)):
            shown = rules.DELIMITER_KEYWORDS.get(name, name)
            raise scanner.error(f"{shown} is already defined, as something else", at)

    def _value(
        self, keyword: str, name: str, scanner: Scanner, expressions: ExpressionParser
    ) -> object:
        if keyword == "LIST":
            tags = expressions.tag_list()
            if name == rules.TEXT_DELIMITERS:
                return TagList(tuple((_for_texts(e[0], scanner),) for e in tags.entries))
            return tags
        if keyword == "TEMPLATE":
            test = expressions.test(in_rule=False)
            end_statement(scanner, "LINK or ';'")
            return test
        value = expressions.set()
        end_statement(scanner, "a set operator or ';'")
        # Real grammars repeat `LIST A = a` as `SET A = (a)`, which is no redefinition.
        is_list = isinstance(value.first, tuple) and not value.rest
        return TagList((value.first,), is_inline=True) if is_list else value  # type: ignore[arg-type]

    def _extend(self, name: str, at: int, scanner: Scanner, added: TagList) -> None:
        sets, old = self._definition.sets, self.state.renamed.get(name, name)
        if old not in sets:
            hint = suggestion(name, sets.keys() - {name})
            raise scanner.error(f"the set {name} is undefined, so += cannot add to it{hint}", at)
        more = tuple(("OR", entry) for entry in added.entries)
        sets[self.state.rename(name)] = SetExpression(old, more)

    def _tag_setting(self, keyword: str, scanner: Scanner, expressions: ExpressionParser) -> None:
        state, at = self.state, scanner.at
        strict_tags, state.strict_tags = state.strict_tags, set()  # these tags are not checked
        try:
            entries = expressions.tag_list().entries
        finally:
            state.strict_tags = strict_tags
        tags = [tag for entry in entries for tag in entry]
        state.steps.clear()
        if keyword == "PARENTHESES":
            if any(len(entry) != 2 for entry in entries):
                raise scanner.error('PARENTHESES needs pairs such as ("<(>" "<)>")', at)
            self._definition.parentheses += entries
        elif keyword == "REOPEN-MAPPINGS":
            self._definition.reopened += tags
        elif keyword != "PREFERRED-TARGETS":  # which has no effect in vislcg3 either
            state.listed_tags |= {tag.text: tag for tag in tags}
            state.strict_tags.update(tag.text for tag in tags if keyword == "STRICT-TAGS")

    def _setting(self, keyword: str, scanner: Scanner) -> None:
        definition, at, values = self._definition, scanner.at, [scanner.expect(_VALUE, "a value")]
        while value := scanner.accept(_VALUE):
            values.append(value)
        value, options = " ".join(values), {value.lower() for value in values}
        if keyword == "STATIC-SETS":
            definition.static_sets += values
        elif keyword == "UNDEF-SETS":
            for name in values:
                self.state.rename(name)
        elif keyword.startswith("CMDARGS"):
            scanner.convert(DEFAULTS.with_arguments, values, at)
            (definition.arguments if keyword == "CMDARGS" else definition.forced_arguments).extend(
                values
            )
        elif keyword == "MAPPING-PREFIX" and len(value) == 1:
            definition.mapping_prefix = value
        elif keyword == "SUBREADINGS" and value.upper() in ("LTR", "RTL"):
            definition.first_part_leads = value.upper() == "LTR"
        elif keyword == "OPTIONS" and options.issubset(_OPTIONS):
            self.state.options |= options
            self.state.steps.clear()
        else:
            raise scanner.error(f"{keyword} with the value {value[:60]} is not supported", at)
        scanner.expect(SEMICOLON, "';'")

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


def _for_texts(tag: Tag, scanner: Scanner) -> Tag:
    """A pattern of TEXT-DELIMITERS, as one for the text after a cohort."""
    if not (tag.is_regex and tag.text.startswith(("/", META))):
        raise scanner.error(f"TEXT-DELIMITERS needs patterns such as /<s>/r, and not {tag}")
    return tag._replace(text=META + tag.text.removeprefix(META))


def _is_same(one: Any, other: Any) -> bool:
    if one is not other and isinstance(one, TagList) and isinstance(other, TagList):
        return {*map(frozenset, one.entries)} == {*map(frozenset, other.entries)}
    return bool(one == other)
