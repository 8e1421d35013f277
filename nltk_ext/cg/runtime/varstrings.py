"""What the kernels leave to Python: groups in regular expressions, and the varstrings they fill."""

import re
import threading
from collections.abc import Collection, Iterator
from typing import Any

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.sets import Term
from nltk_ext.cg.compiler.tables import NONE, Machine
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.cg.runtime.variables import Variables
from nltk_ext.cg.syntax import patterns
from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, unescaped_tag, variable_parts
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import ANY, VARIABLES, WINDOW_END, Tag
from nltk_ext.core.errors import GrammarError

_VARIABLE = re.compile(r"\$([1-9])|\{((?:\$\$|&&)[^{}]+)\}")
_CASE = re.compile(r"%[UuLl]")
_WORK_OF_A_SEARCH = 20


class StringMatcher:
    """Answers the questions of one run at a time."""

    machine: Machine
    symbols: Symbols
    variables: Variables
    interrupted: threading.Event | None

    def __init__(self, compiled: Compiled) -> None:
        self._compiled, self._entries = compiled, list(compiled.sets.python_entries)
        self._captures: list[str] = []

    def __call__(self, request: int) -> int:
        if request == tables.CHECK_INTERRUPT:
            if self.interrupted and self.interrupted.is_set():
                raise KeyboardInterrupt
            return True
        state = self.machine.state[0]
        if request == tables.START_WINDOW:
            self.variables.start_window(self.machine, self.symbols)
            state["has_variables"] = self.variables.has_any()
            return True
        self._load_reading(state["request_reading"], state["request_position"])
        if request == tables.MATCH_LINE:
            with self.symbols.lock:
                state["line_tag"] = self.symbols.line_tag(self._line())
            return self._check_room(0)
        del self._captures[state["captures"] :]  # the kernel forgets those of a failed match
        if request == tables.FILL_IN_TAGS:
            return self._fill_in_tags()
        if request == tables.CHANGE_VARIABLE:
            return self._change_variable()
        holds = all(self._find(self._filled(tag)) is not None for tag in self._entries[request])
        state["captures"] = len(self._captures) if holds else state["captures"]
        state["work_left"] -= len(self._entries[request]) * len(self._tags) * _WORK_OF_A_SEARCH
        return holds

    def _load_reading(self, reading: int, position: int) -> None:
        m = self.machine
        self._reading, self._position = m.readings[reading], position
        self._cohort = m.cohorts[m.positions[position]["cohort"]]
        word, *self._text_after = self._texts(self._cohort["form_start"], self._cohort["form_end"])
        self._tags = [word, *self._texts(self._reading["start"], self._reading["end"])]

    def _line(self) -> str:
        """What a pattern with the flag l looks at: the wordform, the lemma and the tags."""
        return " ".join(self._tags)

    def _texts(self, start: int, end: int) -> list[str]:
        return [self.symbols.texts[tag] for tag in self.machine.pool[start:end].tolist()]

    def _find(self, tag: Tag) -> str | None:
        """The text of the reading that `tag` matches, or None. Its groups are captured."""
        if tag == ANY or (tag == WINDOW_END and self._cohort["is_last"]):
            return tag.text
        if tag.text.startswith("SET:"):
            return tag.text if self._is_in(tag.text.removeprefix("SET:")) else None
        if tag.text.startswith(VARIABLES):
            return self._find_variable(tag.text)
        if tag.text.startswith(patterns.META):
            return self._search(tag, [text.removeprefix(TEXT_MARK) for text in self._text_after])
        if tag.spans_line:
            return self._search(tag, [self._line()])
        if not tag.is_regex:
            return self._search(self._with_extreme(tag), self._tags)
        return self._search(tag, sorted(self._tags, key=patterns.capture_order))

    def _search(self, tag: Tag, texts: Collection[str]) -> str | None:
        """The first of these texts that `tag` matches."""
        search = patterns.searcher(tag, max(map(len, texts), default=0))
        for text in texts:
            if match := search(text):
                self._captures += match.groups("") if tag.is_regex else ()
                return text
        return None

    def _find_variable(self, text: str) -> str | None:
        name, value = variable_parts(text)
        values = self.variables.values
        if text.startswith("LVAR:"):
            values = self.variables.local(self.machine, self.symbols, self._position)
        found = self._search(name, values)
        return found if found is None or value is None else self._search(value, [values[found]])

    def _change_variable(self) -> bool:
        """SETVARIABLE, whose old tag is the name, or REMVARIABLE, whose new tags are names."""
        state, variables = self.machine.state[0], self.variables
        lists = self._compiled.strings[int(state["rule"])]
        before = dict(variables.values)
        if names := self._tag_texts(lists.old, finds=False):
            value, *_ = *self._tag_texts(lists.new, finds=False), ANY.text
            variables.change(names[0], value, lists.has_output)
        for item in () if lists.old else lists.new:
            for tag in map(Tag, self._bound(item)) if isinstance(item, Term) else [item]:
                if (name := self._search(self._filled(tag), variables.values)) is not None:
                    variables.change(name, None, lists.has_output)
        state["has_variables"] = variables.has_any()
        return variables.values != before

    def _is_in(self, name: str) -> bool:
        if (bit := self._compiled.named_bits.get(name)) is None:
            raise GrammarError(f"SET:{name} names a set that is not among the STATIC-SETS")
        return bool(
            int(self.machine.signatures[self._reading["signature"], bit >> 6]) >> bit % 64 & 1
        )

    def _with_extreme(self, tag: Tag) -> Tag:
        """A tag such as <W=MAX>, with the cohort's highest W in place of MAX."""
        if not ((wanted := number_of(tag.text)) and wanted.extreme):
            return tag
        start, m = self._cohort["start"], self.machine
        readings = m.readings[m.pool[start : start + self._cohort["count"]]]
        numbers = (number_of(t) for r in readings for t in self._texts(r["start"], r["end"]))
        if not (values := [n.value for n in numbers if n and n.key == wanted.key]):
            return tag
        value = wanted.scale * (max if wanted.extreme == "MAX" else min)(values) + wanted.shift
        return Tag(f"{tag.text.rpartition(wanted.extreme)[0]}{value:.17f}>")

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
        self._check_room(len(ids))
        start, end = state["pool_used"], state["pool_used"] + len(ids)
        m.pool[start:end], state["pool_used"] = ids, end
        reading, middle = m.readings[state["active"]], start + len(old)
        reading["old_start"], reading["old_end"] = start, middle
        reading["new_start"], reading["new_end"] = middle, end
        return True

    def _check_room(self, size: int) -> bool:
        """Have the run start again if new tags have moved its arrays, or the pool is too full."""
        m, (tags, _, items) = self.machine, self.symbols.flush()
        have_moved = tags is not m.tags or items is not m.input_pool
        if have_moved or m.state[0]["pool_used"] + size > len(m.pool):
            raise tables.ArrayFullError("pool")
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
