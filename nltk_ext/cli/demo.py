"""`nltk-ext demo`."""

import click

from nltk_ext.cli.data import report
from nltk_ext.cli.startup import ModelCommand


@click.command(cls=ModelCommand)
def demo() -> None:
    """Train and test each kind of model on Brown, names and movie_reviews.

    Missing corpora are installed first, as by `nltk-ext data`.

    Example: nltk-ext demo
    """
    from nltk_ext.corpus import install_corpora

    install_corpora(report=report)
    from nltk_ext.evaluate.demo import results

    for result in results():
        click.echo(f"{result}\n")
