"""What the rules did: to a corpus, to a sentence, and template by template."""

from collections import Counter
from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from operator import ne
from typing import Any, NamedTuple

from nltk.tbl.rule import Rule, TagRule
from nltk.tbl.template import Template

from nltk_ext.core.table import Table
from nltk_ext.lexicon.tagged import Gold
from nltk_ext.lexicon.tokens import as_text
from nltk_ext.tag.brill.matching import conditions_of
from nltk_ext.tag.brill.rulebook import RuleLog

type Stats = dict[str, Any]

_EXAMPLES = 3


class Effect(NamedTuple):
    """One rule's changes to a text whose right tags are known."""

    mends: int  # from a wrong tag to the right one
    breaks: int  # from the right tag to a wrong one
    other: int  # from one wrong tag to another
    mended: tuple[str, ...]  # the words that it mended most often
    broken: tuple[str, ...]  # the words that it broke most often

    @property
    def score(self) -> int:
        return self.mends - self.breaks


class RuleRow(NamedTuple):
    """A row of `BrillTagger.report`: a rule and its `Effect`."""

    number: int
    rule: TagRule
    score: int
    mends: int
    breaks: int
    other: int
    mended: str
    broken: str


class Step(NamedTuple):
    """A row of `BrillTagger.explain`: a tag that a word got, and what gave it that tag."""

    position: int
    word: str
    tag: Any
    number: int | None
    cause: TagRule | str


def effect_of(rule: TagRule, changed: list[int], gold: Gold) -> Effect:
    """The effect of a rule that retagged the tokens at these positions."""
    mended = [gold.words[at] for at in changed if gold.tags[at] == rule.replacement_tag]
    broken = [gold.words[at] for at in changed if gold.tags[at] == rule.original_tag]
    other = len(changed) - len(mended) - len(broken)
    return Effect(len(mended), len(broken), other, _commonest(mended), _commonest(broken))


def effects_of(rules: Sequence[TagRule], log: RuleLog, gold: Gold) -> list[Effect]:
    """The effect of each rule, after those before it."""
    return [effect_of(r, changed, gold) for r, changed in zip(rules, log.changes, strict=True)]


def _commonest(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word, _ in Counter(words).most_common(_EXAMPLES))


def stats_of(gold: Gold, initial: list[Any], scores: list[int]) -> Stats:
    """The figures that NLTK keeps about a run of the rules, under its names."""
    words, errors = len(gold.tags), int(sum(map(ne, initial, gold.tags)))
    return {
        "tokencount": words,
        "sequencecount": len(gold.offsets) - 1,
        "rulescores": scores,
        "initialerrors": errors,
        "initialacc": 1 - errors / words,
        "finalerrors": errors - sum(scores),
        "finalacc": 1 - (errors - sum(scores)) / words,
    }


def are_complete(stats: Any, rule_count: int) -> bool:
    """Whether `stats` has every figure that the reports print, and a score for each rule."""
    scores = stats.get("rulescores") if isinstance(stats, dict) else None
    if not isinstance(scores, list | tuple):
        return False
    counts = [*scores, *map(stats.get, ("tokencount", "initialerrors", "finalerrors"))]
    return (
        len(scores) == rule_count
        and all(isinstance(count, Integral) for count in counts)
        and all(isinstance(stats.get(name), Real) for name in ("initialacc", "finalacc"))
    )


def rule_table(rules: Sequence[TagRule], effects: Sequence[Effect], stats: Stats) -> Table[RuleRow]:
    """A row for each rule."""
    rows = [
        RuleRow(number, rule, e.score, *e[:3], as_text(e.mended), as_text(e.broken))
        for number, (rule, e) in enumerate(zip(rules, effects, strict=True), 1)
    ]
    title = "{tokencount} words; errors: {initialerrors} before the rules, {finalerrors} after"
    return Table(rows, RuleRow._fields, title.format_map(stats))


def steps_of(
    words: list[str], rules: Sequence[TagRule], log: RuleLog, settled: list[Any]
) -> list[list[Step]]:
    """For each word, the tags that it had in turn. `settled` has the backoff's answers too."""
    steps = [[Step(i, words[i], tag, None, "initial tagger")] for i, tag in enumerate(log.initial)]
    for number, (rule, changed) in enumerate(zip(rules, log.changes, strict=True), 1):
        for at in changed:
            steps[at].append(Step(at, words[at], rule.replacement_tag, number, rule))
    for at, tag in enumerate(settled):
        if log.final[at] is None and tag is not None:
            steps[at].append(Step(at, words[at], tag, None, "backoff"))
    return steps


def template_lines(
    rules: Sequence[Any], train: Stats, test: Stats | None, with_unused: bool
) -> Iterator[str]:
    """The lines of NLTK's table of template statistics.

    NLTK looks a template up in its list of all that this process has made. Those of a loaded tagger
    are not in that list, so here each template is described from the rules that it made.
    """
    names = {rule.templateid: _template_name(rule) for rule in rules}
    uses = Counter(rule.templateid for rule in rules)
    sizes = f"{len(uses)} templates, {len(rules)} rules)"
    trained = _scores_by_template(rules, train)
    tested = None if test is None else _scores_by_template(rules, test)
    if test is None:
        yield f"TEMPLATE STATISTICS (TRAIN)  {sizes}"
        yield _summary("TRAIN", train)
        heading = "#ID | Score (train) |  #Rules     | Template"
    else:
        yield f"TEMPLATE STATISTICS (TEST AND TRAIN) ({sizes}"
        yield from (_summary("TEST", test) + " ", _summary("TRAIN", train) + " ")
        heading = "#ID | Score (test) | Score (train) |  #Rules     | Template"
    yield from (heading, "-" * len(heading))
    ranking = trained if tested is None else tested
    for key in sorted(uses, key=lambda key: (ranking[key], repr(key)), reverse=True):
        scores = _share(trained, key, 6)
        if tested is not None:
            scores = f"{_share(tested, key, 5)} |{scores}"
        yield f"{key} |{scores} |{_share(uses, key, 4)} | {names[key]}"
    yield ""
    made = {f"{number:03d}": template for number, template in enumerate(Template.ALLTEMPLATES)}
    if with_unused and all(_made_by(made.get(key), name) for key, name in names.items()):
        unused = [f"{key} {template}" for key, template in made.items() if key not in uses]
        yield from (f"UNUSED TEMPLATES ({len(unused)})", *unused)
    yield ""


def _template_name(rule: Any) -> str:
    if not isinstance(rule, Rule):
        return type(rule).__name__
    return f"Template({','.join(str(feature) for feature, _ in conditions_of(rule))})"


def _made_by(template: Template | None, name: str) -> bool:
    return str(template).endswith(name.removeprefix("Template"))


def _scores_by_template(rules: Sequence[Any], stats: Stats) -> Counter[str]:
    scores: Counter[str] = Counter()
    for rule, score in zip(rules, stats["rulescores"], strict=True):
        scores[rule.templateid] += score
    return scores


def _summary(name: str, stats: Stats) -> str:
    before = f"{stats['initialerrors']:5d} {stats['initialacc']:.4f}"
    after = f"{stats['finalerrors']:5d} {stats['finalacc']:.4f}"
    return f"{name:5} ({stats['tokencount']:7d} tokens) initial {before} final: {after}"


def _share(counts: Counter[str], key: str, width: int) -> str:
    total = counts.total()
    return f"{counts[key]:{width}d}  {counts[key] / total if total else 0:6.3f}"
