"""Starting a command that needs NLTK, without waiting for what it does not need."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

WHOLE_PROCESS = object()  # the context's `obj`, unless another program has called the command

# Where they are installed, NLTK imports these for parts that no command runs, and takes four times
# as long. It does without them if they are missing.
_NLTKS_EXTRAS = ("scipy", "sklearn")


class ModelCommand(click.Command):
    """A command that needs NLTK."""

    def invoke(self, ctx: click.Context) -> Any:
        if ctx.obj is WHOLE_PROCESS:
            gc.set_threshold(100_000)  # modules and sentences are many objects, and no garbage
            _import_nltk_alone()
        return super().invoke(ctx)


def _import_nltk_alone() -> None:
    hidden: dict[str, Any] = {name: None for name in _NLTKS_EXTRAS if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]
