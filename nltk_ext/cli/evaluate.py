"""`nltk-ext evaluate`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.inputs import LABELS, TABLE, Inputs, reading_options
from nltk_ext.cli.method_options import MethodsCommand, variants
from nltk_ext.cli.models import (
    CLASSIFIER,
    ENGLISH_TAGSETS,
    LANGUAGE_MODEL,
    METHODS,
    MORPHOLOGICAL,
    TAGGER,
    check_options,
    english,
    given,
    is_multi_label,
    kind_of,
    load_model,
    trainer,
)
from nltk_ext.cli.outputs import file_to_write, output_option, warn, writing
from nltk_ext.cli.train import repeatable_options
from nltk_ext.core.files import format_suffix, open_output
from nltk_ext.core.preparation import WHOLE_READINGS
lazy from nltk_ext.cli.evaluation_data import prepared, read_for_testing, read_for_training
lazy from nltk_ext.core.extras import import_extra
lazy from nltk_ext.evaluate import compare, cross_validate
lazy from nltk_ext.evaluate import evaluate as evaluate_model
lazy from nltk_ext.evaluate.copies import count_copies

_PICTURES = (".png", ".svg", ".pdf")
_METRICS = ["accuracy", "macro_precision", "macro_recall", "macro_f1", "micro_f1"]


@click.command(cls=MethodsCommand)
@click.argument("data", nargs=-1)
@click.option(
    "-m", "--model", "paths", metavar="FILE", multiple=True, help="Test this model. Repeatable."
)
@click.option(
    "--english",
    "english_tagset",
    type=click.Choice(ENGLISH_TAGSETS),
    help="Test the bundled English tagger with these tags, alone or beside -m.",
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(list(METHODS), case_sensitive=False),
    metavar="NAME",
    multiple=True,
    help="Cross-validate this method of `nltk-ext train`. Repeatable.",
)
@output_option
@click.option(
    "--to",
    type=click.Choice(["text", "json"]),
    help="Tables, or their figures. [default: text, or json for -o NAME.json]",
)
@file_to_write(
    "--plot",
    help="Also draw the confusion matrix or the comparison, as .png, .svg or .pdf.",
)
@click.option("--metric", type=click.Choice(_METRICS), help="Rank by this, or give its interval.")
@click.option("--folds", type=click.IntRange(2), help="With --method: how many. [default: 10]")
@click.option(
    "--test",
    type=click.FloatRange(0),
    help="With --method: the share or number to set aside first. [default: 0.1]",
)
@click.option("--final", is_flag=True, help="With --method: report on the part that was set aside.")
@click.option("--seed", default=0, type=click.IntRange(0), help="For the folds and the tests.")
@click.option(
    "--by-document",
    is_flag=True,
    help="Keep the sentences of each file, or of each newdoc of CoNLL-U, together.",
)
@repeatable_options
@reading_options(*TABLE, *LABELS, "group_column", "tagset", "tag_column", "split", "lower", "part")
def evaluate(
    data: tuple[str, ...],
    paths: tuple[str, ...],
    english_tagset: str | None,
    methods: tuple[str, ...],
    output: Path | None,
    to: str | None,
    plot: Path | None,
    metric: str | None,
    seed: int,
    by_document: bool,
    **options: Any,
) -> None:
    """Test models on DATA, or cross-validate methods on it. Several are ranked, with p-values.

    DATA is as for `nltk-ext train`. An option of training that is given once is for every method.
    Given several times, each is for the --method before it, and several for one are compared.

    Example: nltk-ext evaluate movie_reviews --method multinomial --method bernoulli
    """
    if bool(paths or english_tagset) == bool(methods):
        raise click.UsageError("give either -m with a model to test, or --method to cross-validate")
    if plot and format_suffix(plot) not in _PICTURES:
        raise click.UsageError(f"the name for --plot must end in {', '.join(_PICTURES)}")
    inputs = Inputs(data, options)
    if methods:
        results = _cross_validated(methods, inputs, by_document, seed, options)
    elif unused := [name for name, value in given(options).items() if value != ()]:
        raise click.UsageError(f"--{min(unused).replace('_', '-')} goes with --method, not with -m")
    else:
        models = {path: load_model(path, None, inputs.encoding) for path in paths}
        if english_tagset:
            models["the English tagger"] = english(english_tagset)
        results = _tested(models, inputs, by_document)

    result, *others = results.values()
    if others:
        result = compare(results, metric=metric, seed=seed, same_items=True)
    as_json = to == "json" or (not to and format_suffix(output) == ".json")
    shown = _json(result.as_dict()) if as_json else str(result)
    if metric and not others:
        shown = _with_metric(result, metric, seed, as_json)
    with writing(output) as sink:
        if plot:
            _draw(getattr(result, "report", result), plot)
        (sink.write_lines if as_json else sink.write_text)([shown])


def _with_metric(result: Any, metric: str, seed: int, as_json: bool) -> str:
    report = getattr(result, "report", result)
    score, interval = report.score(metric), report.interval(metric, seed=seed)
    if as_json:
        return _json({**result.as_dict(), metric: score, f"{metric}_interval": interval})
    return f"{result}\n\n{metric} {score:.4f}, 95% interval {interval}"


def _one_kind(kinds: set[Any], inputs: Inputs, by_document: bool) -> str:
    if len(kinds) > 1:
        raise click.UsageError(f"a {' and a '.join(sorted(kinds))} cannot be compared")
    (kind,) = kinds
    if kind == TAGGER and (inputs.lower or inputs.split):
        option = "--lower" if inputs.lower else "--split"
        raise click.UsageError(f"{option} is for language models, not for a {kind}")
    if by_document and kind == CLASSIFIER:
        raise click.UsageError("each text is a document already; to join some, give --group-column")
    return str(kind)


def _tested(models: dict[str, Any], inputs: Inputs, by_document: bool) -> dict[str, Any]:
    kind = _one_kind(set(map(kind_of, models.values())), inputs, by_document)
    (items, groups, training), reports = read_for_testing(kind, models, inputs, by_document), {}
    for name, model in models.items():
        test = prepared(items, name, model, inputs)
        report = reports[name] = evaluate_model(model, test, groups=groups)
        if training and kind == CLASSIFIER:
            report.copies = count_copies(training, items), len(items)
        elif training:
            report.copies = count_copies(prepared(training, name, model, inputs), test), len(test)
        if kind != LANGUAGE_MODEL and not (kind == CLASSIFIER and is_multi_label(model)):
            _warn_of_other_labels(name, report)
    return reports


def _warn_of_other_labels(name: str, report: Any) -> None:
    """A model with one tagset and data with another give a figure that means nothing."""
    gold = {None, *report.gold}
    foreign = Counter(label for label in report.predicted if label not in gold)
    share = foreign.total() / len(report.predicted)
    if share > (0.1 if len(report.predicted) >= 100 else 0.5):  # little data lacks some by chance
        examples = ", ".join(repr(label) for label, _ in foreign.most_common(3))
        warn(
            f"{share:.0%} of the answers of {name}, such as {examples}, are nowhere in the data; "
            "do the two have the same labels or --tagset?"
        )


def _cross_validated(
    methods: tuple[str, ...], inputs: Inputs, by_document: bool, seed: int, options: dict[str, Any]
) -> dict[str, Any]:
    folding = given({name: options.pop(name) for name in ("folds", "test")})
    if "test" in folding and folding["test"].is_integer():
        folding["test"] = int(folding["test"])
    is_final = options.pop("final")
    if is_final and folding.get("test") == 0:
        raise click.UsageError("--final needs a --test above 0")
    chosen = variants(methods, options)
    for variant in chosen.values():
        check_options(*variant)
    kind = _one_kind({METHODS[name].kind for name in methods}, inputs, by_document)
    if set(methods) == {MORPHOLOGICAL}:  # beside other methods, it learns the one column they do
        inputs.how["learned_column"] = WHOLE_READINGS
    items, groups, _ = read_for_training(kind, inputs, by_document)
    has_sets = kind == CLASSIFIER and isinstance(items[0][1], frozenset)
    trainers = {name: trainer(*variant, has_sets) for name, variant in chosen.items()}
    results = {
        name: cross_validate(train, items, groups=groups, seed=seed, **folding)
        for name, train in trainers.items()
    }
    return {name: result.final_report() if is_final else result for name, result in results.items()}


def _json(figures: Any) -> str:
    """Strict JSON, which has null for what is not finite."""
    finite = json.loads(json.dumps(figures), parse_constant=lambda _: None)
    return json.dumps(finite, ensure_ascii=False, indent=2)


def _draw(result: Any, path: Path) -> None:
    if not hasattr(result, "plot"):
        what = "one language model" if hasattr(result, "perplexity") else "one multi-label model"
        raise click.UsageError(f"{what} has no plot; give several to compare")
    import_extra("matplotlib", "plot", "--plot").use("agg")
    with open_output(path) as file:
        result.plot().figure.savefig(file, format=format_suffix(path)[1:], bbox_inches="tight")
