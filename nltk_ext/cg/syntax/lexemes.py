"""The insides of CG-3's words: tags with their flags, and positions. Also what is not supported."""

import re
from functools import lru_cache

from nltk_ext.cg.syntax.patterns import translation_of
from nltk_ext.cg.syntax.rules import ANY_SUB, START_SIGNS, VARIABLES, Position, Tag
from nltk_ext.core.errors import GrammarError

LONGEST_TAG = 10_000  # characters

# Nearly all of these are for parsing, and not for tagging.
_UNSUPPORTED_WORDS = {
    "the rule type": "COPYCOHORT MOVE SWITCH EXECUTE EXTERNAL MATCH SETPARENT SETCHILD REMPARENT "
    "SWITCHPARENT SETRELATION SETRELATIONS ADDRELATION ADDRELATIONS REMRELATION REMRELATIONS",
    "the rule option": "NEAREST ALLOWLOOP ALLOWCROSS REVERSE WITHCHILD NOCHILD NOPARENT DETACH "
    "CAPTURE_UNIF",
}
_KIND_OF_WORD = {word: kind for kind, words in _UNSUPPORTED_WORDS.items() for word in words.split()}
_FLAGGED = re.compile(r'(".*"|<.*>|(?:META:)?/.*/)([rivl]+)', re.DOTALL)
_POSITION = re.compile(r"([^0-9/]*)([0-9]*)([^0-9/]*)(?:/(-?[0-9]{1,6}|\*))?")
_START = re.compile("|".join(START_SIGNS.values()))
_PLACE_OF_SIGN = {sign: place for place, sign in START_SIGNS.items()}
SIGNS = "@C<>XxAOoSNTtfDdIw"
_UNSUPPORTED_SIGNS = "pcslrbB?"
_FARTHEST_OFFSET = 10**6
_LONGEST_POSITION = 50  # characters


def refuse_if_unsupported(word: str) -> None:
    """Name the CG-3 feature that `word` begins, if it is one that the engine does not run."""
    if kind := _KIND_OF_WORD.get(word.partition(":")[0].upper()):
        raise GrammarError(f"{kind} {word.partition(':')[0]} is not supported")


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
    if text.startswith(VARIABLES):
        variable_parts(text)  # to check its patterns
    if not (flagged := _FLAGGED.fullmatch(text)) or len(set(flagged[2])) < len(flagged[2]):
        if text.startswith("META:"):
            raise GrammarError(f"expected META:/pattern/r, but found {text}")
        return Tag(text)
    body, flags = flagged.groups()
    if "v" in flags:  # vislcg3 undoes the escapes of this form twice
        return Tag(_unescaped(body) + flags.replace("v", ""), is_varstring=True)
    tag = Tag(body, "r" in flags or "l" in flags, "i" in flags, spans_line="l" in flags)
    if tag.is_regex:
        translation_of(tag)
    return tag


@lru_cache(maxsize=4096)
def variable_parts(text: str) -> tuple[Tag, Tag | None]:
    """The name in a tag such as VAR:name=value, and the value if it has one."""
    name, equals, value = text.partition(":")[2].partition("=")
    if name.startswith(VARIABLES) or value.startswith(VARIABLES):
        raise GrammarError(f"a variable cannot stand inside another, as in {text[:60]}")
    return unescaped_tag(name), unescaped_tag(value) if equals else None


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
    start = _START.search(written)
    parts = _POSITION.fullmatch(written.replace(start[0], "", 1) if start else written)
    signs = parts[1] + parts[3] if parts else written
    others = set(signs) - set(SIGNS + "W*-")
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
        "".join(sign for sign in SIGNS if sign in signs.replace("W", "<>")),
        parse_sub(parts[4] or "0"),
        _PLACE_OF_SIGN[start[0]] if start else "",
    )
