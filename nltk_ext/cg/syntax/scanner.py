"""A cursor in a grammar's text, and errors that point at their place."""

import io
import re
import warnings
from collections.abc import Callable, Iterable
from difflib import get_close_matches

from nltk_ext.core.errors import GrammarError

# Spaces and comments. A group that is repeated for each comment would take memory for each.
_GAP = r"\s*(?:#[\s\S]*?(?:\n[^\S\n]*(?=[^#\s])|\Z))?"
_SKIP = re.compile(_GAP)
_COMMENT = re.compile(r";[ \t]*(#[^\n]*)")
_MOST_WARNINGS = 100  # of a file
_LONGEST_NAME = 60  # that is shown, or compared with others
_NEXT_WORD = re.compile(r"[^\s();]+|\S")


def token(pattern: str) -> re.Pattern[str]:
    """A pattern for `Scanner.accept`, which ignores case and also takes the gap that follows."""
    # Case is ignored only in ASCII, or the keyword LIST could be spelt with a Turkish İ.
    pattern = re.sub(r"(?<!\\)[A-Z]{2,}", r"(?a:\g<0>)", pattern)
    return re.compile(f"({pattern}){_GAP}", re.IGNORECASE)


_ANY_TOKEN = token(r'"(?:[^"\\\n]|\\.)*+"|(?:\\.|[^\s;"])++|\S')


class Scanner:
    """`at` is always at the start of a token, or at the end."""

    def __init__(self, text: str, name: str) -> None:
        self.text = io.StringIO(text.removeprefix("\ufeff"), newline=None).read()  # any line ends
        self.name = name
        self.at = _SKIP.match(self.text).end()  # type: ignore[union-attr]
        self.token_start = 0  # where the last token started
        self._counted_to, self._line, self._warnings = 0, 1, 0

    def accept(self, pattern: re.Pattern[str]) -> str:
        """The next token if it matches, and otherwise ""."""
        if not (match := pattern.match(self.text, self.at)):
            return ""
        self.token_start, self.at = self.at, match.end()
        return match[1]

    def expect(self, pattern: re.Pattern[str], wanted: str) -> str:
        """The next token, which must match."""
        if not (found := self.accept(pattern)):
            raise self.unexpected(wanted)
        return found

    def skip_statement(self, start: int) -> None:
        """Move on to the next statement, after an error in the one that began at `start`."""
        if self.at == start or self.text[self.token_start] != ";":
            while self.at < len(self.text) and self.accept(_ANY_TOKEN) != ";":
                pass

    def next_is(self, text: str) -> bool:
        """Whether `text` comes next."""
        return self.text.startswith(text, self.at)

    def next_word(self) -> str:
        """What comes next, up to a gap or a parenthesis; "" at the end."""
        match = _NEXT_WORD.match(self.text, self.at)
        return match[0] if match else ""

    def line(self) -> int:
        """The line of the last token."""
        self._line += self.text.count("\n", self._counted_to, self.token_start)
        self._counted_to = self.token_start
        return self._line

    def comment(self) -> str:
        """The comment that follows the last token on its line, if that token is a ";"."""
        match = _COMMENT.match(self.text, self.token_start)
        return match[1].rstrip() if match else ""

    def convert[Word, Value](
        self, parse: Callable[[Word], Value], word: Word, at: int | None = None
    ) -> Value:
        """`parse(word)`, with the place of the last token, or `at`, added to any error."""
        try:
            return parse(word)
        except GrammarError as error:
            raise self.error(str(error), at) from None

    def unexpected(self, wanted: str, hint: str = "") -> GrammarError:
        """The error for what comes next."""
        if not (word := self.next_word()):
            return self.error(
                f"expected {wanted}, but found the end of the grammar", len(self.text.rstrip())
            )
        if word.startswith('"') and '"' not in self.text[self.at + 1 :].partition("\n")[0]:
            return self.error("this quote is never closed", self.at)
        return self.error(f"expected {wanted}, but found {word[:_LONGEST_NAME]}{hint}", self.at)

    def warn(self, message: str, at: int | None = None) -> None:
        """Point out what vislcg3 accepts, but the writer can hardly have meant."""
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            message += " (no more warnings follow)" * (self._warnings == _MOST_WARNINGS)
            warnings.warn(str(self.error(message, at)), SyntaxWarning, stacklevel=1)

    def error(self, message: str, at: int | None = None) -> GrammarError:
        """An error at the last token, or at `at`."""
        at = self.token_start if at is None else at
        start = self.text.rfind("\n", 0, at) + 1
        lead = self.text[start:at][-60:]
        line = lead + self.text[at : at + 60].partition("\n")[0].rstrip()
        number = self.text.count("\n", 0, at) + 1
        pointer = re.sub(r"[^\t]", " ", lead) + "^"
        place = f"{self.name}, line {number}, column {at - start + 1}"
        return GrammarError(f"{place}: {message}\n    {line}\n    {pointer}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message that names the nearest of `known`, if one is near."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word[:_LONGEST_NAME].casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""
