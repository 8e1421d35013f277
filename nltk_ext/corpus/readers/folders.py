"""A folder of files, or a folder with one for each label."""

from collections.abc import Hashable, Iterator
from pathlib import Path

from nltk_ext.core.errors import DataFileError
from nltk_ext.core.files.text_file import TextFile, listed, warn
from nltk_ext.corpus.readers.data_file import DataFile, ReadingOptions
from nltk_ext.corpus.readers.items import Document, ListedSentence, Passage, RawSentence
from nltk_ext.corpus.readers.labels import LabelSpellings
from nltk_ext.corpus.readers.tokenizers import Tokenizer

_LEFT_BY_SYSTEMS = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}


class Folder:
    """Reads as a `DataFile` does. Each file is one text, or has its sentences read in turn."""

    is_normalized = True
    has_own_words = False
    tag_field: str | None = None
    group: Hashable = None
    path: Path | None = None

    def __init__(self, folder: Path, options: ReadingOptions) -> None:
        self._folder, self.options = folder, options

    def paths(self) -> list[Path]:
        """The files at any depth, in order of name, without the hidden ones."""
        return list(_files_in(self._folder))

    def labeled(self, spellings: LabelSpellings) -> Iterator[tuple[str, Hashable]]:
        """Each file's text, with the name of the subfolder that it is in."""
        entries = _entries(self._folder)
        loose = [path.name for path in entries if not path.is_dir()]
        if len(loose) == len(entries):
            cause = "expected a folder for each label in it, but there is none"
            raise DataFileError(f"{self._folder}: {cause}")
        if loose:
            warn(str(self._folder), f"not read, for want of a label's folder: {listed(loose)}")
        for subfolder in filter(Path.is_dir, entries):
            if not (paths := list(_files_in(subfolder))):
                warn(str(subfolder), "there is no file for this label")
            name = subfolder.name
            label = spellings.of(name, str(subfolder))
            label = frozenset([label]) if self.options.multi_label else label
            yield from ((self._whole(path), label) for path in paths)

    def documents(self, with_columns: bool = False) -> Iterator[Document]:
        for path in self.paths():
            yield Document(self._whole(path), {"file": str(path)}, str(path))

    def passages(self, tokenizer: Tokenizer) -> Iterator[Passage]:
        for file in self._files():
            name = {"file": str(file.path)}
            for passage in file.passages(tokenizer):
                self._note(file)
                yield Passage(passage.sents, name | (passage.columns or {}), passage.row)

    def raw_sentences(self, tokenizer: Tokenizer) -> Iterator[RawSentence]:
        return (sent for passage in self.passages(tokenizer) for sent in passage.sents)

    def tagged_sents(self) -> Iterator[ListedSentence]:
        for file in self._files():
            for sent in file.tagged_sents():
                self._note(file)
                yield sent

    def _files(self) -> Iterator[DataFile]:
        return (DataFile(path, self.options) for path in self.paths())

    def _note(self, file: DataFile) -> None:
        self.group, self.path = file.group, file.path
        self.has_own_words, self.tag_field = file.has_own_words, file.tag_field

    def _whole(self, path: Path) -> str:
        self.path = path
        return TextFile(path, self.options.encoding).whole("each file of a folder is one text")


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        raise DataFileError(f"{folder}: it is a link to a folder that it is in")
    for path in _entries(folder):
        if path.is_dir():
            yield from _files_in(path, (*above, real))
        else:
            yield path


def _entries(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.lower() not in _LEFT_BY_SYSTEMS
    )
