"""The `nltk-ext` command: argument handling and printing. Each command imports what it runs."""

import errno
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import Any

import click

from nltk_ext import DataFileWarning, NltkExtError, __version__
from nltk_ext.cli.cg import cg
from nltk_ext.cli.classify import classify
from nltk_ext.cli.data import data
from nltk_ext.cli.demo import demo
from nltk_ext.cli.evaluate import evaluate
from nltk_ext.cli.language_models import generate, score
from nltk_ext.cli.mix_and_prune import mix, prune
from nltk_ext.cli.outputs import warn
from nltk_ext.cli.signals import end_on_signals
from nltk_ext.cli.startup import WHOLE_PROCESS
from nltk_ext.cli.tag import tag
from nltk_ext.cli.train import train
from nltk_ext.core.files.opening import protecting_inputs


class _Mistake(click.ClickException):
    exit_code = 2


@contextmanager
def _one_line_messages() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataFileWarning)
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            yield
    except BrokenPipeError, click.exceptions.NoArgsIsHelpError:
        raise  # click ends quietly, or shows the help
    except click.UsageError as error:
        raise _Mistake(" ".join(error.format_message().split())) from error
    except NltkExtError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            raise BrokenPipeError(errno.EPIPE, "") from error  # Windows's word for a closed pipe
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        raise click.ClickException(message or str(error)) from error
    except MemoryError as error:
        raise click.ClickException("there is not enough memory for this job") from error


def expanded(argument: str) -> list[str]:
    """The files that an argument such as ~/*.txt stands for. Windows' shells leave that to us.

    click would do it, but would also replace $$ and %OS% in a sentence.
    """
    if argument.startswith(("~/", "~\\")):
        argument = str(Path(argument).expanduser())
    return sorted(glob(argument, recursive=True)) or [argument]  # noqa: PTH207


class _Commands(click.Group):
    def __call__(self, *args: Any, **options: Any) -> Any:
        end_on_signals()
        if sys.platform == "win32" and not args:
            options.setdefault("args", [*expanded(argument) for argument in sys.argv[1:]])
        return self.main(*args, obj=WHOLE_PROCESS, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_messages():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_messages(), protecting_inputs(sys.stdout):
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[cg, classify, data, demo, evaluate, generate, mix, prune, score, tag, train],
)
@click.version_option(__version__, prog_name="nltk-ext")
def main() -> None:
    """Smoothing, Naive Bayes and constraint tagging for NLTK.

    Example: nltk-ext demo
    """
