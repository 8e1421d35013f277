"""`nltk-ext demo`."""

import click

from nltk_ext.cli.data import report
from nltk_ext.cli.startup import ModelCommand
lazy from nltk_ext.corpus import install_corpora
lazy from nltk_ext.evaluate.demo import results


@click.command(cls=ModelCommand)
def demo() -> None:
    """Train and test each kind of model on Brown, names and movie_reviews.

    Missing corpora are installed first, as by `nltk-ext data`.

    Example: nltk-ext demo
    """
    install_corpora(report=report)

    for result in results():
        click.echo(f"{result}\n")
