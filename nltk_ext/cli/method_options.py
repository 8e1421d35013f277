"""Giving each --method of `nltk-ext evaluate` the options that follow it."""

from collections import Counter, defaultdict
from itertools import product
from typing import Any

import click

from nltk_ext.cli.startup import ModelCommand

_GIVEN = "nltk_ext.options_in_order"


class MethodsCommand(ModelCommand):
    """A command that remembers the order of its options, which click itself forgets."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_GIVEN] = [parameter.name for parameter in parameters]
        return super().parse_args(ctx, args)


def variants(
    methods: tuple[str, ...], options: dict[str, tuple[Any, ...]]
) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each method with each combination of its options, under a name that tells them apart.

    An option that is given once is for every method. One that is given several times is, each
    time, for the --method before it.
    """
    shared = {name: [*values] for name, values in options.items() if len(values) == 1}
    per_method: list[dict[str, list[Any]]] = [defaultdict(list) for _ in methods]
    repeated = {name: iter(values) for name, values in options.items() if len(values) > 1}
    current = 0 if len(methods) == 1 else None
    count = 0
    for name in click.get_current_context().meta[_GIVEN]:
        if name == "methods":
            current, count = count, count + 1
        elif name in repeated:
            if current is None:
                flag = _flag(name, True)
                raise click.UsageError(
                    f"{flag} is given several times, so each must follow its --method"
                )
            per_method[current][name].append(next(repeated[name]))
    found = {}
    for method, choices in zip(methods, per_method, strict=True):
        for values in product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            name = " ".join([method, *map(_flag, chosen, values)])
            found[name] = method, {**{key: value for key, (value,) in shared.items()}, **chosen}
    uses = Counter(method for method, _ in found.values())
    return {name if uses[pair[0]] > 1 else pair[0]: pair for name, pair in found.items()}


def _flag(name: str, value: Any) -> str:
    value = "-".join(map(str, value)) if isinstance(value, tuple) else value
    shown = "" if value is True else f" {value:g}" if isinstance(value, float) else f" {value}"
    return f"--{name.replace('_', '-')}{shown}"
