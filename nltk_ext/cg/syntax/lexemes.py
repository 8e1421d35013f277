"""The insides of CG-3's words: tags with their flags, and positions. Also what is not supported."""

import re

from nltk_ext.cg.syntax.patterns import pattern_of
from nltk_ext.cg.syntax.rules import ANY_SUB, Position, Tag
from nltk_ext.core.errors import GrammarError

LONGEST_TAG = 10_000  # characters

_UNSUPPORTED_WORDS = {
    "the rule type": "DELIMIT PROTECT UNPROTECT RESTORE SPLITCOHORT MERGECOHORTS COPYCOHORT MOVE "
    "SWITCH JUMP EXECUTE EXTERNAL WITH MATCH SETVARIABLE REMVARIABLE SETPARENT SETCHILD "
    "SETRELATION SETRELATIONS ADDRELATION ADDRELATIONS REMRELATION REMRELATIONS",
    "the keyword": "ANCHOR PARENTHESES PREFERRED-TARGETS STRICT-TAGS LIST-TAGS TEXT-DELIMITERS "
    "REOPEN-MAPPINGS UNDEF-SETS ALL NONE",
    "the rule option": "NEAREST ALLOWLOOP ALLOWCROSS DELAYED IMMEDIATE LOOKDELETED LOOKDELAYED "
    "ENCL_INNER ENCL_OUTER ENCL_FINAL ENCL_ANY UNMAPLAST REVERSE REPEAT IGNORED LOOKIGNORED "
    "NOMAPPED WITHCHILD NOCHILD OUTPUT",
}
_KIND_OF_WORD = {word: kind for kind, words in _UNSUPPORTED_WORDS.items() for word in words.split()}
_SPECIAL_TAG = re.compile(r"_(TARGET|MARK|ATTACHTO|LEFT|RIGHT|ENCL|SAME_BASIC|C\d)_|L?VAR:.+")
_FLAGGED = re.compile(r'(".*"|<.*>|(?:META:)?/.*/)([rivl]+)', re.DOTALL)
_POSITION = re.compile(r"([^0-9/]*)([0-9]*)([^0-9/]*)(?:/(-?[0-9]{1,6}|\*))?")
_SIGNS = "@C<>XxAOoSNTtf"
_UNSUPPORTED_SIGNS = "pcslrLRbBDdIw?"
_FARTHEST_OFFSET = 10**6
_LONGEST_POSITION = 50  # characters


def refuse_if_unsupported(word: str) -> None:
    """Name the CG-3 feature that `word` begins, if it is one that the engine does not run."""
    if kind := _KIND_OF_WORD.get(word.partition(":")[0].upper()):
        raise GrammarError(f"{kind} {word.partition(':')[0]} is not supported")
    if _SPECIAL_TAG.fullmatch(word):
        raise GrammarError(f"the special set {word} is not supported")


def parse_tag(written: str) -> Tag:
    """The tag that is written so in a grammar."""
    if len(written) > LONGEST_TAG:
        raise GrammarError(f"a tag can have at most {LONGEST_TAG:,} characters")
    fails_fast = written.startswith("^") and len(written) > 1
    text = _unescaped(written[fails_fast:])
    if text.startswith("VSTR:"):
        return Tag(text.removeprefix("VSTR:"), is_varstring=True, fails_fast=fails_fast)
    return unescaped_tag(text)._replace(fails_fast=True) if fails_fast else unescaped_tag(text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL) if "\\" in text else text


def unescaped_tag(text: str) -> Tag:
    """The tag for a text with no escapes, such as a varstring that has been filled in."""
    if _SPECIAL_TAG.fullmatch(text):
        raise GrammarError(f"the variable or special tag {text} is not supported")
    if not (flagged := _FLAGGED.fullmatch(text)) or len(set(flagged[2])) < len(flagged[2]):
        if text.startswith("META:"):
            raise GrammarError(f"expected META:/pattern/r, but found {text}")
        return Tag(text)
    body, flags = flagged.groups()
    if "v" in flags:  # vislcg3 undoes the escapes of this form twice
        return Tag(_unescaped(body) + flags.replace("v", ""), is_varstring=True)
    tag = Tag(body, "r" in flags or "l" in flags, "i" in flags, spans_line="l" in flags)
    if tag.is_regex:
        pattern_of(tag)
    return tag


def parse_sub(written: str) -> int:
    """The number of a sub-reading."""
    if not re.fullmatch(r"-?[0-9]{1,6}|\*", written):
        raise GrammarError(f"expected a sub-reading such as 1, -1 or *, but found {written}")
    return ANY_SUB if written == "*" else int(written)


def parse_position(written: str) -> Position:
    """A position such as `*-1C`. Its signs may come in any order."""
    if len(written) > _LONGEST_POSITION:
        raise GrammarError(f"expected a position such as 1, -2C or *1, but found {written[:60]}")
    refuse_if_unsupported(written)
    parts = _POSITION.fullmatch(written)
    signs = parts[1] + parts[3] if parts else written
    others = set(signs) - set(_SIGNS + "W*-")
    if written.startswith("r:") or (parts and others and others <= set(_UNSUPPORTED_SIGNS)):
        sign = "r:" if written.startswith("r:") else min(others)
        raise GrammarError(f"the sign {sign} in the position {written} is not supported")
    if not parts or not written or others or signs.count("*") > 2 or signs.count("-") > 1:
        raise GrammarError(f"expected a position such as 1, -2C or *1, but found {written}")
    if (distance := int(parts[2] or 0)) > _FARTHEST_OFFSET:
        raise GrammarError(f"a position may be at most {_FARTHEST_OFFSET} words away")
    return Position(
        -distance if "-" in signs else distance,
        "*" * signs.count("*"),
        "".join(sign for sign in _SIGNS if sign in signs.replace("W", "<>")),
        parse_sub(parts[4] or "0"),
    )
