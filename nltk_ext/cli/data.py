"""`nltk-ext data`."""

from pathlib import Path

import click

from nltk_ext.cli.startup import ModelCommand
lazy from nltk_ext.corpus import DEFAULT_CORPORA, install_corpora, is_installed


def report(line: str) -> None:
    """Tell of progress, apart from the results."""
    click.echo(line, err=True)


@click.command(cls=ModelCommand)
@click.argument("names", nargs=-1)
@click.option(
    "--source",
    metavar="[auto|nltk|conda-forge]",
    help="NLTK's downloader, conda-forge through micromamba or conda, or the first that works. "
    "[default: $NLTK_EXT_DATA_SOURCE, or auto]",
)
@click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The nltk_data folder to install into. [default: $NLTK_DATA, or NLTK's own]",
)
@click.option(
    "--index-url",
    metavar="URL",
    help="A mirror of NLTK's index. [default: $NLTK_EXT_DATA_INDEX, or NLTK's own]",
)
def data(
    names: tuple[str, ...], source: str | None, directory: Path | None, index_url: str | None
) -> None:
    """Put corpora where NLTK finds them.

    Without NAMES: brown, names, movie_reviews, senseval, treebank and universal_tagset.

    Example: nltk-ext data --source conda-forge treebank
    """
    names = names or DEFAULT_CORPORA
    installed = install_corpora(
        names, source=source, directory=directory, index_url=index_url, report=report
    )
    for name in names:
        click.echo(f"{name}: {'installed' if name in installed else 'already installed'}")
    if directory and not all(map(is_installed, names)):
        report(f"NLTK does not look in {directory}: add it to the NLTK_DATA environment variable")
