"""Which rule did what to which reading, and which cohorts satisfied its tests."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE
from nltk_ext.cg.formats.objects import CohortCodec, grouped
from nltk_ext.cg.runtime.engine import Output
from nltk_ext.cg.syntax.rules import REMOVING, Rule
from nltk_ext.core.table import Table


class Event(NamedTuple):
    """`rule` acted on a reading of the input's cohort at `position`, or of one added after it.

    :ivar reading: as it was in the end.
    :ivar witnesses: the positions of the cohorts that satisfied the rule's tests. −1 is >>>.
    :ivar time: the same for all the events of one application of a rule, and rising.
    """

    position: int
    reading: Reading
    rule: Rule
    witnesses: tuple[int, ...]
    removes: bool
    time: int


class _Line(NamedTuple):
    word: str
    reading: Reading | None  # None for the cohort's own line
    events: list[Event]
    is_removed: bool


class Trace(list[Cohort]):
    """The cohorts that survive a grammar, with the `events` that led there, in their order.

    It prints as a CG-3 stream in which ";" marks each removed reading. Each rule that removed or
    changed a reading follows it, with the words that satisfied its tests.
    """

    def __init__(
        self, before: Sequence[Cohort], rules: Sequence[Rule], codec: CohortCodec, output: Output
    ) -> None:
        super().__init__(codec.cohorts(output))
        self._words = [cohort.word for cohort in before]
        self._lines: list[_Line] = []
        self.survivors: list[tuple[int, Reading]] = []  # each with its cohort's position
        events: list[Event] = []
        position, word = -1, ""
        for rows in grouped(output.rows.tolist()):
            kind, _, _, origin, *_, is_removed = rows[0]
            if kind == tables.COHORT:
                position = position if origin == NONE else codec.index_of(origin)
                word = codec.word(output, rows[0])
                self._lines.append(_Line(word, None, [], is_removed))
            elif kind == tables.READING:
                reading, own = codec.reading(output, rows), []
                trace_records = sorted(
                    (record for row in rows for record in output.trace_records(row[6])),
                    key=lambda n: n.time,
                )
                for record in trace_records:
                    witnesses = tuple(map(codec.index_of, record.witnesses))
                    removes = is_removed and record is trace_records[-1]
                    own.append(
                        Event(
                            position, reading, rules[record.rule], witnesses, removes, record.time
                        )
                    )
                events += own
                self.survivors += [(position, reading)] * (not is_removed)
                shown = [
                    event for event in own if event.removes or event.rule.action not in REMOVING
                ]
                self._lines.append(_Line(word, reading, shown, is_removed))
        self.events = sorted(events, key=lambda event: event.time)

    @property
    def removals(self) -> list[Event]:
        """The events in which a reading was removed."""
        return [event for event in self.events if event.removes]

    def table(self) -> Table[tuple[str, str, str, str]]:
        """A row for each reading, and one more for each further rule that acted on it."""
        rows = []
        for word, reading, events, _ in self._lines:
            text = " + ".join(map(str.lstrip, str(reading).split("\n")))
            rows += [(word, text, "", "")] * (reading is not None and not events)
            for event in events:
                did = "removed" if event.removes else "changed"
                rows.append(
                    (
                        word,
                        text,
                        f"{did} by line {event.rule.line}: {event.rule}",
                        self._seen(event),
                    )
                )
        return Table(rows, ("word", "reading", "rule", "because of"))

    def _seen(self, event: Event) -> str:
        words = (self._words[i] if i >= 0 else ">>>" for i in event.witnesses)
        places = (f"{i - event.position:+} " if i >= 0 else "" for i in event.witnesses)
        return ", ".join(dict.fromkeys(map(str.__add__, places, words)))

    def __repr__(self) -> str:
        lines = []
        for word, reading, events, is_removed in self._lines:
            first, *others = (str(Cohort(word)) if reading is None else f"\t{reading}").split("\n")
            labels = (
                f" {e.rule.label}" + f" ({self._seen(e)})" * bool(e.witnesses) for e in events
            )
            lines += [";" * is_removed + line for line in (first + "".join(labels), *others)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
