"""ICU's regular expressions, in which CG-3 grammars are written, as those of the `regex` module.

The two look alike, but differ in their escapes, in their sets, and in what ignoring case means.
So nothing is passed on unread: each part is translated, or else refused.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

lazy import regex  # many grammars have no regular expression

from nltk_ext.core.errors import GrammarError

_LETTERS = re.compile(r"[^\\\[(){|*+?.^$\s#]+")
_REPEAT = re.compile(r"(?:[*+?]|\{([0-9]+)(?:,([0-9]*))?\})[?+]?")
_GROUP = re.compile(r"\?(?:[:=!>]|<[=!]|<([A-Za-z][A-Za-z0-9]*)>)")
_FLAGS = re.compile(r"\?([imsx]*)(?:-([imsx]*))?([:)])")
_COMMENT, _REST_OF_LINE = re.compile(r"\?#[^)]*\)"), re.compile(".*")
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"\\(?:([1-9][0-9]*)|k<([A-Za-z][A-Za-z0-9]*)>)")
_PROPERTY = re.compile(r"\\([pP])\{([^{}]*)\}|\[:(\^?)([^\]\[:]+):\]")
_CHARACTER = re.compile(
    r"\\(?:x\{(?P<hex>[0-9a-fA-F]{1,7})\}|(?P<code>x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})"
    r"|0(?P<octal>[0-3][0-7]{2}|[0-7]{1,2})|c(?P<control>.)|N\{(?P<name>[^{}]*)\}"
    r"|(?P<plain>[^xuU0cNpPk]))",
    re.DOTALL,
)
_CLASS, _ANCHOR = re.compile(r"\\([dDsSwWhHvV])"), re.compile(r"\\([AbBGRXzZ])")
_SET_OPERATOR, _SHORT_SET_OPERATOR = re.compile("--|&&"), re.compile(r"[-&](?=\[)")
_RANGE = re.compile(r"-(?![-\]\[]|\\[dDsSwWhHvVpP])")

_CONTROLS = dict(zip("aefnrt", "\a\x1b\f\n\r\t", strict=True))
_LINE_ENDS = r"\n-\r\x85\u2028\u2029"
_CLASSES = {"d": r"\d", "s": r"\p{White_Space}", "w": r"\w", "h": r"\t\p{Zs}", "v": _LINE_ENDS}
_ANCHORS = {"z": r"\Z", "Z": r"(?=\n?\Z)", "R": rf"(?>\r\n|[{_LINE_ENDS}])"}
# The names that mean something else to `regex`, or nothing.
_PROPERTIES = {
    "digit": r"\p{Nd}",
    "punct": r"\p{P}",
    "alnum": r"\p{Alphabetic}\p{Nd}",
    "xdigit": r"\p{Nd}\p{Hex_Digit}",
    "all": r"\p{Any}",
}
# When it ignores case, `regex` takes all four for one letter, and ICU only the first two.
_TURKISH = {"i": "[iI]", "I": "[iI]", "ı": "ı", "İ": "İ|[iI]\u0307"}  # noqa: RUF001
_LAST_CASED = 0x1E943
_DEEPEST = 100


class Translation(NamedTuple):
    """A pattern for `regex`, its number of groups, and some letters that every match contains."""

    source: str
    groups: int
    required: str


def translate(pattern: str, ignores_case: bool) -> Translation:
    """Raises GrammarError, with the reason alone, for what ICU refuses or `regex` cannot do."""
    return _Translator(pattern, ignores_case).translation()


class _Translator:
    def __init__(self, pattern: str, ignores_case: bool) -> None:
        self._pattern, self._at = pattern, 0
        self._flags = [{"i"} if ignores_case else set[str]()]  # of each open group
        self._groups: list[str | None] = []  # their names
        self._references: list[str] = []
        self._runs, self._has_choice = [""], False  # of letters outside any group

    def translation(self) -> Translation:
        parts, can_repeat = ["(?i)"] * ("i" in self._flags[0]), False
        while self._at < len(self._pattern):
            if repeat := self._take(_REPEAT):
                if not can_repeat or (repeat[2] and float(repeat[2]) < float(repeat[1])):
                    raise GrammarError(f"the repeat {repeat[0]} cannot stand there")
                self._runs[-1:] = self._runs[-1][:-1], ""
                parts.append(repeat[0])
                can_repeat = False
            elif part := self._part():
                parts.append(part)
                can_repeat = part != "|" and (part[0] != "(" or part[-1] == ")")
        if len(self._flags) > 1:
            raise GrammarError("a ( is never closed")
        for name in self._references:
            if name not in self._groups and not (name.isdigit() and int(name) <= len(self._groups)):
                raise GrammarError(f"there is no group {name}")
        required = "" if self._has_choice else max(self._runs, key=len)
        return Translation("".join(parts), len(self._groups), required)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._pattern, self._at):
            self._at = match.end()
        return match

    def _skip(self, text: str) -> bool:
        is_next = self._pattern.startswith(text, self._at)
        self._at += len(text) * is_next
        return is_next

    def _part(self) -> str:
        """Anything but a repeat. It is "" for a comment."""
        if letters := self._take(_LETTERS):
            return self._literal(letters[0])
        sign = self._pattern[self._at]
        if "x" in self._flags[-1] and (sign.isspace() or sign == "#"):
            self._at += 1
            if sign == "#":
                self._take(_REST_OF_LINE)
            return ""
        if quoted := self._take(_QUOTED):
            return self._literal(quoted[1])
        if sign == "{":
            raise GrammarError("a { starts no repeat such as {2,5}")
        if not (part := self._structure(sign)):
            return "" if part == "" else self._literal(self._character())
        self._runs.append("")
        return part

    def _structure(self, sign: str) -> str | None:
        """A set, an anchor, a reference or the edge of a group. None if a letter comes next."""
        if sign in "|.^$()":
            self._at += 1
            self._has_choice |= sign == "|" and len(self._flags) == 1
            return self._open() if sign == "(" else self._close() if sign == ")" else sign
        if anchor := self._take(_ANCHOR):
            return _ANCHORS.get(anchor[1], anchor[0])
        if reference := self._take(_REFERENCE):
            name = reference[1] or reference[2]
            while reference[1] and name[1:] and float(name) > len(self._groups):
                name, self._at = name[:-1], self._at - 1  # \12 is \1 and 2, if there is no group 12
            self._references.append(name)
            return rf"\g<{name}>"
        if members := self._class(0):
            return f"(?-i:{members})" if "i" in self._flags[-1] else members
        return None

    def _literal(self, letters: str) -> str:
        if len(self._flags) == 1:
            self._runs[-1] += letters
        if "i" not in self._flags[-1]:
            return re.escape(letters)
        return "".join(f"(?-i:{_TURKISH[c]})" if c in _TURKISH else re.escape(c) for c in letters)

    def _open(self) -> str:
        flags = self._flags[-1]
        if len(self._flags) > _DEEPEST:
            raise GrammarError(f"groups can be nested at most {_DEEPEST} deep")
        if self._take(_COMMENT):
            return ""
        if group := self._take(_GROUP):
            self._flags.append(flags)
            self._groups += [group[1]] * bool(group[1])
            return f"({group[0]}"
        if change := self._take(_FLAGS):
            on, off, end = change.groups("")
            self._flags[-1:] = [flags] * (end == ":") + [flags.union(on).difference(off)]
            self._has_choice = True  # the letters that follow may not be matched as they stand
            on, off = on.replace("x", ""), off.replace("x", "")
            return f"(?{on}{'-' * bool(off)}{off}{end}" if on or off or end == ":" else ""
        if self._pattern.startswith("?", self._at):
            kind = self._pattern[self._at - 1 : self._at + 2]
            if re.match(r"\(\?[R0-9&P+]", kind):
                raise GrammarError("it calls itself, which is not supported")
            raise GrammarError(f"a group that starts with {kind} is not supported")
        self._flags.append(flags)
        self._groups.append(None)
        return "("

    def _close(self) -> str:
        if len(self._flags) == 1:
            raise GrammarError("a ) closes nothing")
        self._flags.pop()
        return ")"

    def _character(self) -> str:
        """One character, which may be written as an escape."""
        if not self._pattern.startswith("\\", self._at):
            if self._at == len(self._pattern):
                raise GrammarError("a [ is never closed")
            self._at += 1
            return self._pattern[self._at - 1]
        if not (escape := self._take(_CHARACTER)):
            raise GrammarError(f"the escape {self._pattern[self._at : self._at + 2]} is incomplete")
        if escape["plain"]:
            return _CONTROLS.get(escape["plain"], escape["plain"])
        if escape["control"]:
            return chr(ord(escape["control"]) & 31)
        try:
            if escape["name"] is not None:
                return unicodedata.lookup(escape["name"])
            if escape["octal"]:
                return chr(int(escape["octal"], 8))
            return chr(int(escape["hex"] or escape["code"][1:], 16))
        except KeyError, ValueError, OverflowError:
            raise GrammarError(f"{escape[0]} is no character") from None

    def _class(self, depth: int) -> str:
        """A set such as \\w, \\p{Lu}, [:upper:] or [a-z], in brackets; "" if none comes next."""
        if letter := self._take(_CLASS):
            return f"[{'^' * letter[1].isupper()}{_CLASSES[letter[1].lower()]}]"
        if named := self._take(_PROPERTY):
            members = self._with_cases(_property(named[2] or named[4] or ""))
            return f"[{'^' * (named[1] == 'P' or bool(named[3]))}{members}]"
        if not self._skip("["):
            return ""
        if depth > _DEEPEST:
            raise GrammarError(f"sets can be nested at most {_DEEPEST} deep")
        is_negated, members = self._skip("^"), self._union(depth, is_first=True)
        while operator := self._take(_SET_OPERATOR):  # they bind from the left
            members = f"[{members}]{operator[0]}[{self._union(depth, is_first=False)}]"
        self._at += 1
        # `regex` mistakes some negated sets that hold other negated ones, so none is written.
        return rf"[\p{{Any}}--[{members}]]" if is_negated else f"[{members}]"

    def _union(self, depth: int, is_first: bool) -> str:
        """The members of a set, up to its end or to an operator."""
        members = ""
        while (is_first and not members) or not self._pattern.startswith(
            ("]", "--", "&&"), self._at
        ):
            if inner := self._class(depth + 1):
                members += inner
                while operator := self._take(_SHORT_SET_OPERATOR):
                    members = f"[[{members}]{2 * operator[0]}{self._class(depth + 1)}]"
            elif quoted := self._take(_QUOTED):
                members += self._with_cases(_in_a_set(quoted[1]))
            elif "x" in self._flags[-1] and self._pattern[self._at : self._at + 1].isspace():
                self._at += 1
            else:
                first = last = self._character()
                if self._take(_RANGE) and (last := self._character()) < first:
                    raise GrammarError(f"the range {first}-{last} runs backwards")
                members += self._with_cases("-".join(map(_in_a_set, sorted({first, last}))))
        if not members:
            raise GrammarError("an operator in a set needs members on both sides")
        return members

    def _with_cases(self, members: str) -> str:
        return members + _other_cases(members) if "i" in self._flags[-1] and members else members


def _in_a_set(letters: str) -> str:
    return "".join(c if c.isalnum() else rf"\U{ord(c):08x}" for c in letters)


@lru_cache(maxsize=256)
def _property(name: str) -> str:
    """The members of a Unicode property or a POSIX class."""
    members = _PROPERTIES.get(name.lower().removeprefix("is"), rf"\p{{{name}}}")
    try:
        regex.compile(f"[{members}]", regex.V1)
        if not re.fullmatch(r"[\w =&.-]+", name):  # or `regex` would read it as letters
            raise regex.error(name)
    except regex.error:
        raise GrammarError(f"the property {name} is unknown") from None
    return members


@lru_cache(maxsize=4096)
def _other_cases(members: str) -> str:
    """The letters that are not among a set's members, but differ from one only in case."""
    cased, variants = _case_variants()
    inside = members if len(members) == 1 else regex.findall(f"(?V1)[{members}]", cased)
    return _in_a_set("".join(sorted({*"".join(variants.get(c, "") for c in inside)} - {*inside})))


@cache
def _case_variants() -> tuple[str, dict[str, str]]:
    """All the letters that have a case, and for each the letters that fold as it does."""
    cased = regex.findall(r"\p{Cased}", "".join(map(chr, range(_LAST_CASED + 1))))
    by_fold: dict[str, str] = defaultdict(str)
    for letter in cased:
        by_fold[letter.casefold()] += letter
    return "".join(cased), {letter: by_fold[letter.casefold()] for letter in cased}
