"""What grammar writers see: the trace, and the report on each rule."""

import pytest

from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.cg import Cohort, Grammar, Reading


def cohorts_of(text):
    """Words such as can:N/V."""
    pairs = (word.split(":") for word in text.split())
    return [Cohort(word, [Reading(word, tag) for tag in tags.split("/")]) for word, tags in pairs]


def test_the_trace_tells_which_rule_removed_which_reading_and_why():
    grammar = Grammar("SECTION\nSELECT:late (a) IF (*1C (x) LINK 1 (z)) (-1 (>>>)) ;\nREMOVE (y) ;")
    cohorts = cohorts_of("one:a/b two:c three:x/y four:z")
    trace = grammar.apply(cohorts, trace=True)
    assert trace == grammar.apply(cohorts) == cohorts_of("one:a two:c three:x four:z")
    steps = [(e.position, e.reading.tags, e.rule.label, {*e.witnesses}) for e in trace.removals]
    assert steps == [(2, ("y",), "REMOVE:3", set()), (0, ("b",), "SELECT:2:late", {-1, 2, 3})]
    assert str(trace).split("\n")[2] == ';\t"one" b SELECT:2:late (>>>, +2 three, +3 four)'


def test_what_a_test_did_not_find_is_no_witness():
    grammar = Grammar("REMOVE (a) IF (NOT 1 (x) LINK 1 (z)) (NEGATE 1 (c) LINK 1 (x)) ;")
    (removal,) = grammar.apply(cohorts_of("one:a/b two:c three:z"), trace=True).removals
    assert removal.witnesses == (2,)


def test_the_trace_shows_changes_and_cohorts_that_come_and_go():
    grammar = Grammar(
        'MAP (@x) (a) (1 (b)) ;\nADDCOHORT ("<n>" "n" c) AFTER (a) ;\nREMCOHORT (b) ;'
    )
    trace = grammar.apply(cohorts_of("one:a two:b"), trace=True)
    assert str(trace).split("\n") == [
        '"<one>"',
        '\t"one" a @x MAP:1 (+1 two) ADDCOHORT-AFTER:2',
        '"<n>"',
        '\t"n" c ADDCOHORT-AFTER:2',
        ';"<two>"',
        ';\t"two" b REMCOHORT:3',
    ]


def test_users_text_stays_text_in_a_notebook():
    grammar, cohorts = Grammar("REMOVE:<i> (<y>) IF (1 (z)) ;"), cohorts_of("<b>:x/<y> <u>:z")
    for shown in (grammar.apply(cohorts, trace=True), grammar.report([cohorts], [["<y>", "z"]])):
        page = shown._repr_html_()
        assert all(f"&lt;{x}&gt;" in page and f"<{x}>" not in page for x in "ibuy")


RULES = "REMOVE:verb (V) IF (-1 (D)) ;\nREMOVE:idle (X) ;\nSELECT:noun (N) IF (-1 (P)) ;"
SENTENCES = ["the:D can:N/V", "that:D can:N/V/A", "we:P can:N/V/A", "we:P fish:N/V"]


@pytest.mark.parametrize("form", [str, Reading, Cohort])
def test_the_report_counts_firings_and_mistakes(form):
    gold = [cohorts_of(s) for s in ("the:D can:N", "that:D can:V", "we:P can:V", "we:P fish:V")]
    as_form = {str: lambda c: c.readings[0].tags[0], Reading: lambda c: c.readings[0]}.get(form)
    gold = [list(map(as_form, own)) for own in gold] if as_form else gold
    report = Grammar(RULES).report(map(cohorts_of, SENTENCES), gold)
    assert list(report) == [
        ("SELECT:3:noun", 2, 3, 2, "we [can V] | we [fish V]"),
        ("REMOVE:1:verb", 2, 2, 1, "that [can V]"),
    ]
    assert [rule.name for rule in report.never_fired] == ["idle"]
    assert "2 of 3 rules fired; never: REMOVE:2:idle" in str(report)


@pytest.mark.parametrize(
    ("gold", "error", "message"),
    [
        ([], InvalidValueError, "1 sentences, but 0"),
        ([["D"]], InvalidValueError, "2 cohorts, but 1"),
        ([[1, 2]], InvalidTypeError, "gold must hold"),
    ],
)
def test_gold_that_does_not_fit_is_refused(gold, error, message):
    with pytest.raises(error, match=message):
        Grammar(RULES).report([cohorts_of(SENTENCES[0])], gold)
