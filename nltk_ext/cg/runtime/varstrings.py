"""What the kernels leave to Python: groups in regular expressions, and the varstrings they fill."""

import re
import threading
from collections.abc import Iterator
from typing import Any

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.sets import Term
from nltk_ext.cg.compiler.tables import NONE, Machine
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.cg.syntax import patterns
from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, unescaped_tag
from nltk_ext.cg.syntax.rules import ANY, WINDOW_END, Entry, Tag
from nltk_ext.core.errors import GrammarError

_VARIABLE = re.compile(r"\$([1-9])|\{((?:\$\$|&&)[^{}]+)\}")
_CASE = re.compile(r"%[UuLl]")
_WORK_OF_A_SEARCH = 20


class StringMatcher:
    """Answers the questions of one run at a time."""

    machine: Machine
    symbols: Symbols
    interrupted: threading.Event | None

    def __init__(self, compiled: Compiled) -> None:
        self._compiled, self._lists = compiled, list(compiled.sets.python_lists)
        self._captures: list[str] = []

    def __call__(self, request: int) -> int:
        if request == tables.CHECK_INTERRUPT:
            if self.interrupted and self.interrupted.is_set():
                raise KeyboardInterrupt
            return True
        state = self.machine.state[0]
        del self._captures[state["captures"] :]  # the kernel forgets those of a failed match
        self._load_reading(state["request_reading"], state["request_position"])
        if request == tables.FILL_IN_TAGS:
            return self._fill_in_tags()
        holds = any(map(self._entry_matches, self._lists[request]))
        state["captures"] = len(self._captures)
        state["work_left"] -= len(self._lists[request]) * len(self._tags) * _WORK_OF_A_SEARCH
        return holds

    def _load_reading(self, reading: int, position: int) -> None:
        m, texts = self.machine, self.symbols.texts
        self._reading, self._cohort = (
            m.readings[reading],
            m.cohorts[m.positions[position]["cohort"]],
        )
        word, *self._text_after = self._texts(self._cohort["form_start"], self._cohort["form_end"])
        # A pattern that fits both the lemma and the wordform takes the lemma.
        self._tags = [*self._texts(self._reading["start"], self._reading["end"]), word]
        self._tags += [texts[tables.END_TAG]] * bool(self._cohort["is_last"])

    def _texts(self, start: int, end: int) -> list[str]:
        return [self.symbols.texts[tag] for tag in self.machine.pool[start:end].tolist()]

    def _entry_matches(self, entry: Entry) -> bool:
        before = len(self._captures)
        if all(self._find(self._filled(tag)) is not None for tag in entry):
            return True
        del self._captures[before:]
        return False

    def _find(self, tag: Tag) -> str | None:
        """The first text of the reading that `tag` matches. Its groups are captured."""
        texts = self._tags
        if tag in (ANY, WINDOW_END) and (tag == ANY or tag.text in texts):
            return tag.text
        if tag.text.startswith("SET:"):
            return tag.text if self._is_in(tag.text.removeprefix("SET:")) else None
        if tag.text.startswith(patterns.META):
            texts = [text.removeprefix(TEXT_MARK) for text in self._text_after]
        elif tag.spans_line:
            texts = [" ".join(texts[: self._reading["end"] - self._reading["start"]])]
        elif tag.text.endswith(("MIN>", "MAX>")) and (tag := self._with_extreme(tag)) == ANY:
            return None
        search = patterns.searcher(tag, max(map(len, texts), default=0))
        for text in texts:
            if match := search(text):
                self._captures += match.groups("") if tag.is_regex else ()
                return text
        return None

    def _is_in(self, name: str) -> bool:
        if (bit := self._compiled.named_bits.get(name)) is None:
            raise GrammarError(f"SET:{name} names a set that is not among the STATIC-SETS")
        return bool(
            int(self.machine.signatures[self._reading["signature"], bit >> 6]) >> bit % 64 & 1
        )

    def _with_extreme(self, tag: Tag) -> Tag:
        """<W=MAX> with the cohort's highest W in place of MAX, or ANY if it has none."""
        if not (wanted := patterns.number_of(tag.text)):
            return tag
        start, m = self._cohort["start"], self.machine
        readings = m.readings[m.pool[start : start + self._cohort["count"]]]
        numbers = (
            patterns.number_of(t) for r in readings for t in self._texts(r["start"], r["end"])
        )
        if not (values := [n.value for n in numbers if n and n.key == wanted.key]):
            return ANY
        return Tag(f"{tag.text[:-4]}{(max if tag.text.endswith('MAX>') else min)(values):.17f}>")

    def _filled(self, tag: Tag) -> Tag:
        if not tag.is_varstring:
            return tag
        text = _VARIABLE.sub(self._variable, tag.text)
        if len(text) > LONGEST_TAG:
            raise GrammarError(f"a varstring has grown to over {LONGEST_TAG:,} characters")
        for sign in reversed(list(_CASE.finditer(text))):
            rest, length = text[sign.end() :], None if sign[0][1].isupper() else 1
            changed = rest[:length].upper() if sign[0] in ("%U", "%u") else rest[:length].lower()
            text = text[: sign.start()] + changed + rest[len(rest[:length]) :]
        return unescaped_tag(text)

    def _variable(self, match: re.Match[str]) -> str:
        if match[1]:
            number = int(match[1])
            return self._captures[number - 1] if number <= len(self._captures) else match[0]
        return "_".join(self._bound(self._compiled.sets.unified_in_varstring(match[2])))

    def _bound(self, term: Term) -> Iterator[str]:
        """The tags that a $$ or && set has been bound to."""
        slots = self._compiled.strings[int(self.machine.state[0]["rule"])].slots
        slot = slots.get((term.kind, term.node, term.copy))
        if slot is None or (binding := int(self.machine.bindings[slot])) == NONE:
            return
        if term.binds_a_tag:
            yield self.symbols.texts[binding]
        elif term.entries:
            yield from (tag.text for tag in term.entries[binding])
        for i, subset in enumerate(term.parts):
            if binding >> i & 1:
                yield from (tag.text for entry in subset.entries for tag in entry)

    def _fill_in_tags(self) -> bool:
        m = self.machine
        state: Any = m.state[0]
        lists = self._compiled.strings[int(state["rule"])]
        old, new = self._tag_texts(lists.old, finds=True), self._tag_texts(lists.new, finds=False)
        with self.symbols.lock:
            ids = self.symbols.tag_ids(old + new)
            tags, _, items = self.symbols.flush()
        start, end = state["pool_used"], state["pool_used"] + len(ids)
        if end > len(m.pool) or tags is not m.tags or items is not m.input_pool:
            raise tables.ArrayFullError("pool")
        m.pool[start:end], state["pool_used"] = ids, end
        reading, middle = m.readings[state["active"]], start + len(old)
        reading["old_start"], reading["old_end"] = start, middle
        reading["new_start"], reading["new_end"] = middle, end
        return True

    def _tag_texts(self, items: list[Tag | Term], finds: bool) -> list[str]:
        texts: list[str] = []
        for item in items:
            if isinstance(item, Term):
                texts += self._bound(item)
                continue
            tag = self._filled(item)
            text = self._find(tag) if finds and (tag.is_regex or tag.ignores_case) else tag.text
            texts += filter(None, [text])
        return texts
