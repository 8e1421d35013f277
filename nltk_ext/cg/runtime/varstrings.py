"""What the kernels leave to Python: groups in regular expressions, and the varstrings they fill."""

import re
import threading
from collections.abc import Collection, Iterator
from typing import Any

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.sets import Term
from nltk_ext.cg.compiler.tables import NONE, Machine, Records
from nltk_ext.cg.runtime.storage import readings_of
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.cg.runtime.variables import Variables
from nltk_ext.cg.syntax import patterns
from nltk_ext.cg.syntax.hash_order import tag_hash
from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, unescaped_tag, variable_parts
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import ANY, VARIABLES, WINDOW_END, Entry, Tag
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.vocabulary import Vocabulary

_VARIABLE = re.compile(r"\$([1-9])|\{((?:\$\$|&&)[^{}]+)\}")
_CASE = re.compile(r"%[UuLl]")
_WORK_OF_A_SEARCH = 20
_MOST_CAPTURES = 9  # that a varstring can name


class StringMatcher:
    """Answers the requests of one run at a time."""

    machine: Machine
    symbols: Symbols
    variables: Variables
    interrupted: threading.Event | None

    def __init__(self, compiled: Compiled, state: Any) -> None:
        """`state` is the machine's, with fields that Python reads quickly."""
        self._compiled, self._entries = compiled, list(compiled.sets.python_entries)
        self._state = state
        self.forget_captures()

    def forget_captures(self) -> None:
        """Start their ids again. The kernel's answers, which hold them, must be dropped too."""
        self.capture_lists: list[tuple[str, ...]] = [()]
        self._capture_ids: Vocabulary[tuple[str, ...]] = Vocabulary.of(self.capture_lists)

    def __call__(self, request: int) -> int:
        """For a request that has an answer, this returns whether the answer may be kept."""
        state = self._state
        if request == tables.CHECK_INTERRUPT:
            if self.interrupted and self.interrupted.is_set():
                raise KeyboardInterrupt
            return True
        if request == tables.START_WINDOW:
            self.variables.start_window()
            return True
        if request != tables.FILL_IN_ENTRY:
            self._load_reading(state["request_reading"], state["request_position"])
        if request == tables.MATCH_LINE:
            with self.symbols.lock:
                state["answer"] = self.symbols.line_tag(self._line())
            return self._check_room(0)
        self._captures, self._is_lasting = self.capture_lists[state["captures"]], True
        if request == tables.FILL_IN_TAGS:
            return self._fill_in_tags()
        if request == tables.CHANGE_VARIABLE:
            return self._change_variable()
        answer = self._match if request == tables.MATCH_ENTRY else self._plain_tag
        state["answer"] = answer(self._entries[state["request_entry"]])
        return self._is_lasting

    def _match(self, entry: Entry) -> int:
        """The id of all that has been captured once the reading matches an entry, or else NONE."""
        self._state["work_left"] -= len(entry) * len(self._tags) * _WORK_OF_A_SEARCH
        if any(self._find(self._filled(tag)) is None for tag in entry):
            return NONE
        number = self._capture_ids[self._captures[:_MOST_CAPTURES]]
        self.capture_lists += self._capture_ids.since(len(self.capture_lists))
        return number

    def _plain_tag(self, entry: Entry) -> int:
        """The id of a varstring once it is filled in, or NONE if it takes more than comparing."""
        tag = self._filled(entry[0])
        is_special = tag in (ANY, WINDOW_END) or tag.text.startswith(("SET:", *VARIABLES))
        if is_special or tag != Tag(tag.text) or number_of(tag.text):
            return NONE
        with self.symbols.lock:
            return self.symbols.tag_ids([tag.text])[0]

    def _load_reading(self, reading: int, position: int) -> None:
        m = self.machine
        self._reading, self._position = reading, position
        self._cohort = cohort = m.positions["cohort"][position]
        word, *self._text_after = self._texts(m.cohorts, cohort, "form_")
        self._tags = [word, *self._texts(m.readings, reading)]

    def _line(self) -> str:
        """What a pattern with the flag l looks at: the wordform, the lemma and the tags."""
        return " ".join(self._tags)

    def _texts(self, records: Records, index: int, prefix: str = "") -> list[str]:
        """The texts of the tags in a record's slice of the pool."""
        start, end = records[f"{prefix}start"][index], records[f"{prefix}end"][index]
        return [*map(self.symbols.texts.__getitem__, self.machine.pool[start:end].tolist())]

    def _find(self, tag: Tag) -> str | None:
        """The text of the reading that `tag` matches, or None. Its groups are captured."""
        if tag == ANY or (tag == WINDOW_END and self.machine.cohorts["is_last"][self._cohort]):
            return tag.text
        if tag.text.startswith("SET:"):
            return tag.text if self._is_in(tag.text.removeprefix("SET:")) else None
        if tag.text.startswith(VARIABLES):
            return self._find_variable(tag.text)
        if tag.text.startswith(patterns.META):
            self._is_lasting = False
            return self._search(tag, [text.removeprefix(TEXT_MARK) for text in self._text_after])
        if tag.spans_line:
            return self._search(tag, [self._line()])
        if not tag.is_regex:
            return self._search(self._with_extreme(tag), self._tags)
        if self._compiled.keeps_written_order:  # in which the wordform comes last
            return self._search(tag, self._tags[1:] + self._tags[:1])
        return self._search(tag, sorted(self._tags, key=tag_hash))

    def _search(self, tag: Tag, texts: Collection[str]) -> str | None:
        """The first of these texts that `tag` matches."""
        search = patterns.searcher(tag, max(map(len, texts), default=0))
        for text in texts:
            if match := search(text):
                self._captures += match.groups("") if tag.is_regex else ()
                return text
        return None

    def _find_variable(self, text: str) -> str | None:
        (name, value), self._is_lasting = variable_parts(text), False
        values = self.variables.values
        if text.startswith("LVAR:"):
            values = self.variables.local(self._position)
        found = self._search(name, values)
        return found if found is None or value is None else self._search(value, [values[found]])

    def _change_variable(self) -> bool:
        """SETVARIABLE, whose old tag is the name, or REMVARIABLE, whose new tags are names."""
        state, variables = self._state, self.variables
        lists = self._compiled.strings[int(state["rule"])]
        before = dict(variables.values)
        if names := self._tag_texts(lists.old, finds=False):
            value, *_ = *self._tag_texts(lists.new, finds=False), ANY.text
            variables.change(names[0], value, lists.has_output)
        for item in () if lists.old else lists.new:
            for tag in map(Tag, self._bound(item)) if isinstance(item, Term) else [item]:
                if (name := self._search(self._filled(tag), variables.values)) is not None:
                    variables.change(name, None, lists.has_output)
        return variables.values != before

    def _is_in(self, name: str) -> bool:
        if (bit := self._compiled.named_bits.get(name)) is None:
            raise GrammarError(f"SET:{name} names a set that is not among the STATIC-SETS")
        signature, self._is_lasting = self.machine.readings["signature"][self._reading], False
        return bool(int(self.machine.signatures[signature, bit >> 6]) >> bit % 64 & 1)

    def _with_extreme(self, tag: Tag) -> Tag:
        """A tag such as <W=MAX>, with the cohort's highest W in place of MAX."""
        if not ((wanted := number_of(tag.text)) and wanted.extreme):
            return tag
        m, self._is_lasting = self.machine, False
        readings = m.pool[readings_of(m.cohorts[self._cohort])]
        numbers = (number_of(t) for reading in readings for t in self._texts(m.readings, reading))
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
        slots = self._compiled.strings[int(self._state["rule"])].slots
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
        m, state = self.machine, self._state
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
        if have_moved or self._state["pool_used"] + size > len(m.pool):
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
