"""The input's different tags and lines, numbered, with the atoms that each matches."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.tables import NONE, Records
from nltk_ext.cg.runtime.signatures import HASH_MASK
from nltk_ext.cg.syntax import patterns
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import Definition, Tag
from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary

TEXT_MARK = "\0"  # starts the "tag" that is a piece of text between cohorts
MOST_REMEMBERED = 1 << 18  # see `Symbols.is_full`; then a stream starts a new table

_LINE_MARK = "\0\0"  # starts a tag that stands for what a whole line matches; see `line_tag`
_SHORT_LINE = 64  # bytes
_SCOPES = {  # of the atoms that are tried on a text, by how it starts
    TEXT_MARK: ["texts"],
    _LINE_MARK: ["lines"],
    "": ["all"],
    '"': ["all", "marked"],
    '"<': ["all", "marked", "wordforms"],
    "<": ["all", "marked", "numbers"],
}


class GrowingArray:
    """An array with room at its end. Kernels in other threads may be reading an earlier one."""

    def __init__(self, dtype: Any) -> None:
        self.array, self.size = np.zeros(1024, dtype), 0

    def extend(self, values: Any) -> None:
        end = self.size + len(values)
        if end + 256 > len(self.array):
            self.array = np.resize(self.array, 2 * end + 256)
        self.array[self.size : end] = values
        self.size = end


class Symbols:
    """Hold `lock` while adding; `flush` then makes what was added known to the kernels."""

    def __init__(self, compiled: Compiled, definition: Definition) -> None:
        self.lock = threading.RLock()
        self.is_consistent = True  # not after an error or Ctrl-C part of the way through `flush`
        self.bytes_kept = 0  # of the pieces of a stream that a format remembers
        self.unfamiliar_lines = 0  # those that came in a sentence of mostly new lines
        self.texts: list[str] = []  # of each tag
        self.lines: list[tuple[int, int, tuple[str, ...]]] = []  # kind, indent and tags
        lines = self.lines
        self.joined_tags: Memo[int, str] = Memo(lambda line: " ".join(lines[line][2][1:]))
        self._prefix, self._keys = definition.mapping_prefix, compiled.sets.keys
        self._reopened = {tag.text for tag in definition.reopened}
        self._tag_ids: Vocabulary[str] = Vocabulary.of(compiled.literals)
        self._line_ids: dict[tuple[int, int, tuple[str, ...]], int] = {}
        self._tags, self._lines, self._pool = map(GrowingArray, (tables.TAG, tables.LINE, np.int32))
        self._stand_ins: dict[tuple[int, ...], str] = {}
        self._rules_read_text = bool(compiled.strings) or not compiled.only_removes
        self._rules_read_text |= bool(compiled.arrays["grammar"]["uses_lines"][0])
        self._atoms_of_lines: dict[str, list[int]] = {}
        self._exact: dict[str, int] = {}
        self._folded: dict[str, list[int]] = defaultdict(list)
        by_scope: dict[str, list[tuple[Tag, int]]] = defaultdict(list)
        self._patterns = Memo(partial(_patterns, by_scope))
        atoms, used = compiled.sets.atoms, compiled.sets.used_atoms
        for tag, atom in atoms.items():
            if tag.is_regex:
                by_scope[patterns.scope_of(tag)] += [(tag, atom)] * (atom in used)
            elif tag.ignores_case:
                self._folded[patterns.folded(tag)].append(atom)
            elif number_of(tag.text):
                by_scope["numbers"].append((tag, atom))
            else:
                self._exact[tag.text] = atom
        self._wildcards = [
            atoms[t] for t in (patterns.ANY_LEMMA, patterns.ANY_WORDFORM) if t in atoms
        ]
        self._hashes: list[int] = np.random.default_rng(0).integers(1, 2**62, len(atoms)).tolist()
        self.line(tables.BREAK, 0, ())

    def size(self) -> int:
        """About how much memory the table takes, counted in short lines."""
        return len(self.lines) + len(self.texts) + self.bytes_kept // _SHORT_LINE

    def is_full(self, most: int) -> bool:
        """Whether to start a new table. One whose lines seldom come again is not worth its room."""
        return self.size() > most or self.unfamiliar_lines > most // 8

    def line(self, kind: int, indent: int, tags: tuple[str, ...]) -> int:
        """The id of a line: a wordform and any static tags, a lemma and its tags, or a text."""
        key = kind, indent, tags
        if (known := self._line_ids.get(key)) is None:
            self.lines.append(key)  # first, so that Ctrl-C cannot leave an id with no line
            known = self._line_ids[key] = len(self.lines) - 1
        return known

    def stand_in(self, text: str) -> str:
        """For a wordform or lemma, the first one met that the rules cannot tell from it.

        Words that share their lines cost far less. Rules that copy or compare texts tell all apart.
        """
        if self._rules_read_text:
            return text
        return self._stand_ins.setdefault((patterns.is_wordform(text), *self._atoms(text)), text)

    def line_tag(self, line: str) -> int:
        """A tag whose atoms are those patterns with the flag l that match a line."""
        atoms = self._patterns[_LINE_MARK].matches(line)
        self._atoms_of_lines[text := f"{_LINE_MARK}{atoms}"] = atoms
        return self._tag_ids[text]

    def tag_ids(self, texts: Iterable[str]) -> list[int]:
        """The id of each tag."""
        return [*self._tag_ids.ids(texts)]

    def flush(self) -> tuple[Records, Records, tables.Int32s]:
        """The tags, lines and items of a Machine."""
        with self.lock:
            self.is_consistent = False
            if len(self.lines) > self._lines.size:
                self._add_lines(self.lines[self._lines.size :])
            if new_tags := self._tag_ids.since(len(self.texts)):
                self._add_tags(new_tags)
                self.texts += new_tags
            self.is_consistent = True
            return self._tags.array, self._lines.array, self._pool.array

    def mappings_last(self, tags: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
        """A reading's tags with its mapping tags at the end, once each; and how many those are."""
        if self._prefix not in "".join(tags):
            return tags, 0
        mappings = dict.fromkeys(tag for tag in tags if tag[:1] == self._prefix)
        return (*(tag for tag in tags if tag not in mappings), *mappings), len(mappings)

    def _add_lines(self, lines: list[tuple[int, int, tuple[str, ...]]]) -> None:
        texts: list[str] = []
        records, start = [], self._pool.size
        for kind, indent, tags in lines:
            tags, mappings = self.mappings_last(tags) if kind == tables.READING else (tags, 0)
            texts += tags
            records.append((kind, indent, start, start := start + len(tags), mappings))
        self._pool.extend(self.tag_ids(texts))
        self._lines.extend(np.array(records, tables.LINE))

    def _add_tags(self, texts: list[str]) -> None:
        matched = list(map(self._atoms, texts))
        if not self.texts:
            matched[tables.START_TAG] = [tables.START_TAG, *self._wildcards]  # as in vislcg3
            matched[tables.PLACEHOLDER_TAG] = self._wildcards
        items: list[int] = []
        records, start = [], self._pool.size
        for text, atoms in zip(texts, matched, strict=True):
            kind = tables.PLAIN
            if text[:1] == '"' == text[-1:] and len(text) > 1:
                kind = tables.WORDFORM if patterns.is_wordform(text) else tables.LEMMA
            elif text[:1] == self._prefix:
                kind = tables.MAPPING
            key, sides, value = ((self._keys and number_of(text)) or ("", 0, math.nan))[:3]
            tag_hash = sum(map(self._hashes.__getitem__, atoms)) & HASH_MASK
            items += atoms
            bounds, number = (
                (start, start := start + len(atoms)),
                (self._keys.get(key, NONE), sides),
            )
            records.append((tag_hash, value, kind, *bounds, *number, text in self._reopened))
        self._pool.extend(items)
        self._tags.extend(np.array(records, tables.TAG))

    def _atoms(self, text: str) -> list[int]:
        """The atoms that a text matches."""
        if text in self._atoms_of_lines:
            return self._atoms_of_lines[text]
        atoms = [self._exact[text]] if text in self._exact else []
        if self._folded:
            atoms += self._folded.get(text.casefold(), ())
        start = '"<' if text[:2] == '"<' else text[:1] if text[:1] in _SCOPES else ""
        if index := self._patterns[start]:
            atoms += index.matches(text[1:] if start == TEXT_MARK else text)
        return atoms


def _patterns(by_scope: dict[str, list[tuple[Tag, int]]], start: str) -> patterns.PatternIndex:
    """What is tried on the texts that start so."""
    return patterns.PatternIndex([pair for scope in _SCOPES[start] for pair in by_scope[scope]])


def shown_tags(tags: Iterable[str], shows_end: bool = False) -> tuple[str, list[str]]:
    """A reading's quoted lemma, or "" if it has none, and the other tags that are written out."""
    tags = list(tags)
    lemma = next(filter(patterns.is_lemma, tags), "")
    if not lemma and tags and patterns.is_wordform(tags[0]):  # the lemma is such as <b>
        lemma = tags[0]
    hidden = (lemma, ">>>") if shows_end else (lemma, ">>>", "<<<")
    return lemma, [tag for tag in tags if tag not in hidden]
