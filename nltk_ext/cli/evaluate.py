"""`nltk-ext evaluate`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.classify import document_maker
from nltk_ext.cli.inputs import TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import (
    CLASSIFIER,
    ENGLISH_TAGSETS,
    LANGUAGE_MODEL,
    METHODS,
    TAGGER,
    english,
    given,
    kind_of,
    load_model,
    trainer,
)
from nltk_ext.cli.outputs import check_output, output_option, suffix_of, warn, writing
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.cli.train import classifier_options, order_option, tagger_options
from nltk_ext.core.files import replacing

_PICTURES = (".png", ".svg", ".pdf")
_METRICS = ["accuracy", "macro_precision", "macro_recall", "macro_f1"]


@click.command(cls=ModelCommand)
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
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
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
@classifier_options
@tagger_options
@order_option
@reading_options(*TABLE, "label_column", "group_column", "tagset", "split", "lower", "part")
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

    DATA is as for `nltk-ext train`.

    Example: nltk-ext evaluate movie_reviews --method multinomial --method bernoulli
    """
    if bool(paths or english_tagset) == bool(methods):
        raise click.UsageError("give either -m with a model to test, or --method to cross-validate")
    if plot and plot.suffix.lower() not in _PICTURES:
        raise click.UsageError(f"the name for --plot must end in {', '.join(_PICTURES)}")
    for path in (output, plot):
        check_output(path, [*data, *paths])
    if plot and output and plot.resolve() == output.resolve():
        raise click.UsageError("--plot and -o name the same file")
    inputs = Inputs(data, options)
    if methods:
        results = _cross_validated(methods, inputs, by_document, seed, options)
    elif unused := given(options):
        raise click.UsageError(f"--{min(unused).replace('_', '-')} goes with --method, not with -m")
    else:
        models = {path: load_model(path) for path in paths}
        if english_tagset:
            models["the English tagger"] = english(english_tagset)
        results = _tested(models, inputs, by_document)
    from nltk_ext.evaluate import compare

    result, *others = results.values()
    if others:
        result = compare(results, metric=metric, seed=seed, same_items=True)
    as_json = to == "json" or (not to and suffix_of(output) == ".json")
    shown = _json(result.as_dict()) if as_json else str(result)
    if metric and not others:
        shown = _with_metric(result, metric, seed, as_json)
    with writing(output, as_json) as write:
        if plot:
            _draw(getattr(result, "report", result), plot)
        write([shown])


def _with_metric(result: Any, metric: str, seed: int, as_json: bool) -> str:
    report = getattr(result, "report", result)
    score, interval = report.score(metric), report.interval(metric, seed=seed)
    if as_json:
        return _json({**result.as_dict(), metric: score, f"{metric}_interval": interval})
    return f"{result}\n\n{metric} {score:.4f}, 95% interval {interval}"


def _items(kinds: set[Any], inputs: Inputs, by_document: bool) -> tuple[list[Any], Any]:
    """The data, as the one kind of model needs it, and each item's group if it has one."""
    if len(kinds) > 1:
        raise click.UsageError(f"a {' and a '.join(sorted(kinds))} cannot be compared")
    (kind,) = kinds
    if kind != LANGUAGE_MODEL and (unused := inputs.how.keys() & {"lower", "split"}):
        raise click.UsageError(f"--{min(unused)} is for language models, not for a {kind}")
    if by_document and kind == CLASSIFIER:
        raise click.UsageError("each text is a document already; to join some, give --group-column")
    readers = {CLASSIFIER: "labeled", TAGGER: "tagged_sents"}
    items = inputs.read(readers[kind]) if kind in readers else inputs.sents()
    if not (pairs := [(item, inputs.group()) for item in with_progress(items, "items")]):
        raise click.ClickException("the input has nothing to test on")
    listed, groups = map(list, zip(*pairs, strict=True))
    if not by_document and "group_column" not in inputs.how:
        return listed, None
    if len(set(groups)) == 1:
        raise click.ClickException("all the input is one document or group")
    return listed, groups


def _tested(models: dict[str, Any], inputs: Inputs, by_document: bool) -> dict[str, Any]:
    from nltk_ext.evaluate import evaluate

    if (kinds := set(map(kind_of, models.values()))) == {LANGUAGE_MODEL}:
        inputs.prepare_for(models)
    (items, groups), reports = _items(kinds, inputs, by_document), {}
    for name, model in models.items():
        own = items
        if kind_of(model) == CLASSIFIER:  # a file's labels are strings, and a model's need not be
            prepare, labels = document_maker(model, name), {str(x): x for x in model.labels()}
            own = [(prepare(text), labels.get(label, label)) for text, label in items]
        reports[name] = evaluate(model, own, groups=groups)
        if kind_of(model) != LANGUAGE_MODEL:
            _warn_of_other_labels(name, reports[name])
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
    from nltk_ext.evaluate import cross_validate

    folding = given({name: options.pop(name) for name in ("folds", "test")})
    if "test" in folding and folding["test"].is_integer():
        folding["test"] = int(folding["test"])
    is_final = options.pop("final")
    if is_final and folding.get("test") == 0:
        raise click.UsageError("--final needs a --test above 0")
    trainers = {name: trainer(name, options) for name in methods}
    items, folding["groups"] = _items({METHODS[n].kind for n in methods}, inputs, by_document)
    if METHODS[methods[0]].kind == CLASSIFIER and not folding["groups"]:
        _warn_of_copies(items)
    results = {n: cross_validate(own, items, seed=seed, **folding) for n, own in trainers.items()}
    return {name: own.final_report() for name, own in results.items()} if is_final else results


def _warn_of_copies(labeled: list[Any]) -> None:
    if (copies := len(labeled) - len(set(labeled))) > len(labeled) / 20:
        warn(
            f"{copies:,} of the {len(labeled):,} documents repeat an earlier one, so a fold is "
            "tested on texts that training had, and the score may be too high"
        )


def _json(figures: Any) -> str:
    """Strict JSON, which has null for what is not finite."""
    finite = json.loads(json.dumps(figures), parse_constant=lambda _: None)
    return json.dumps(finite, ensure_ascii=False, indent=2)


def _draw(result: Any, path: Path) -> None:
    from nltk_ext.core.extras import import_extra

    if not hasattr(result, "plot"):
        raise click.UsageError("one language model has no plot; give several to compare")
    import_extra("matplotlib", "plot", "--plot").use("agg")
    with replacing(path) as file:
        result.plot().figure.savefig(file, format=path.suffix[1:].lower(), bbox_inches="tight")
