"""The fields of a rule's record that follow from its type and its options alone."""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.syntax import rules
from nltk_ext.cg.syntax.rules import Definition, Rule, Tag
from nltk_ext.cg.syntax.scanner import suggestion
from nltk_ext.core.errors import GrammarError

_BLANK_RULE = dict.fromkeys(tables.RULE.names or (), 0)
# The field that each option sets.
_OPTIONS = {
    "UNSAFE": ("unsafe", True),
    "SAFE": ("is_safe", True),
    "ITERATE": ("iterates", True),
    "NOITERATE": ("iterates", False),
    "REPEAT": ("repeats", True),
    "REMEMBERX": ("keeps_mark", True),
    "NOMAPPED": ("skips_mapped", True),
    "UNMAPLAST": ("unmaps_last", True),
    "DELAYED": ("fate", tables.DELAYED),
    "IGNORED": ("fate", tables.IGNORED),
    "ENCL_INNER": ("enclosure", tables.ENCL_INNER),
    "ENCL_OUTER": ("enclosure", tables.ENCL_OUTER),
    "ENCL_FINAL": ("enclosure", tables.ENCL_FINAL),
}
_ON_A_WHOLE_COHORT = ("SPLITCOHORT", "MERGECOHORTS", *rules.STEERING)
_AFTER_ALL_RULES = 1 << 30


def fields_of_options(rule: Rule) -> dict[str, int]:
    """A record for the rule, in which all the other fields are 0."""
    action = rule.action
    record = _BLANK_RULE | {
        "action": rules.ACTIONS.index(action),
        "number": rule.number,
        "sub": rule.sub,
        "fate": tables.DELETED,
        "iterates": action in rules.REMOVING,
        "skips_mapped": action in ("MAP", "ADD", "REPLACE"),
        "is_before": rule.side == "BEFORE",
        "has_anchor": bool(rule.anchor),
        "acts_once": action in _ON_A_WHOLE_COHORT,
        "notes_cohorts": action in ("WITH", "MERGECOHORTS"),
        "first_merged": len(rule.tests) + 1,
    }
    record.update(_OPTIONS[option] for option in rule.options if option in _OPTIONS)
    record["iterates"] &= action != "REMCOHORT"  # as in vislcg3, even with ITERATE
    may_take_last = action != "SELECT" and (record["unsafe"] or record["unmaps_last"])
    record["needs_ambiguity"] = action in rules.REMOVING and not may_take_last
    return record


def made_unsafe(records: tables.Records) -> tables.Records:
    """The records as they would be if each rule that is not marked SAFE were marked UNSAFE."""
    records = records.copy()
    changed = np.isin(records["action"], (tables.REMOVE, tables.IFF)) & ~records["is_safe"]
    records["unsafe"] |= changed
    records["needs_ambiguity"] &= ~changed
    records["must_split"] &= ~changed
    return records


def anchors_of(definition: Definition) -> dict[str, int]:
    """The number of the rule at each name that a JUMP can use. Of equal names, the first counts."""
    last_first = sorted(definition.all_rules(), key=lambda rule: -rule.number)
    anchors = {rule.name: rule.number for rule in last_first if rule.name}
    anchors |= dict.fromkeys(definition.last_anchors, _AFTER_ALL_RULES)
    anchors |= {name: rule.number for rule in last_first for name in rule.anchors}
    return anchors | {"START": 0, "END": _AFTER_ALL_RULES}


def jump_target(anchor: object, anchors: dict[str, int]) -> int:
    """The number of the rule that a JUMP goes to."""
    if not isinstance(anchor, Tag) or anchor.is_varstring:
        raise GrammarError("JUMP needs the plain name of an anchor")
    if anchor.text not in anchors:
        hint = suggestion(anchor.text, anchors)
        raise GrammarError(f"no anchor, section or rule is named {anchor.text}{hint}")
    return anchors[anchor.text]
