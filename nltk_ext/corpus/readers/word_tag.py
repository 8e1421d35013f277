"""Text in which each token is word/TAG, or word_TAG."""

import re
from collections.abc import Iterable, Iterator

from nltk_ext.core.files.text_file import Line, TextFile, listed
from nltk_ext.corpus.readers.items import NO_TAG, ListedSentence, paragraphs

# A space would end a token and a slash would start its tag, so these two signs stand in for them.
SPACE, SLASH = "\N{OPEN BOX}", "\N{DIVISION SLASH}"

_INNER_SPACE = re.compile(f"(?<=.){SPACE}(?=.)")
_LOOK_AHEAD = 1000  # lines


def written_word(word: str) -> str:
    """A word as it stands before the slash."""
    return SPACE.join(word.split())


def written_tag(tag: object) -> str:
    """A tag as it stands after the slash."""
    return NO_TAG if tag is None else written_word(str(tag)).replace("/", SLASH) or NO_TAG


def word_tag_sents(file: TextFile, joiner: str) -> Iterator[ListedSentence]:
    """A sentence for each line, or for each run of lines that have one token each."""
    for lines in paragraphs(file) if _is_vertical(file) else zip(file):
        sent = word_tag_sent(file, lines, joiner)
        if sent.words:
            yield sent


def word_tag_sent(file: TextFile, lines: Iterable[Line], joiner: str = "/") -> ListedSentence:
    """The sentence in these lines. A tag is what follows the last `joiner`."""
    words, tags = [], []
    for number, line in lines:
        has_signs = SPACE in line or SLASH in line
        for token in line.split():
            word, _, tag = token.rpartition(joiner)
            if not (word and tag):
                raise file.error(number, f"expected word{joiner}TAG, not {listed([token])}")
            if has_signs:
                word, tag = _INNER_SPACE.sub(" ", word), _INNER_SPACE.sub(" ", tag)
                tag = tag.replace(SLASH, "/")
            words.append(word)
            tags.append(None if tag == NO_TAG else tag)
    return ListedSentence(words, tags)


def _is_vertical(file: TextFile) -> bool:
    """Whether each of the first lines has one token, and empty lines part runs of those."""
    sizes = [len(line.split(maxsplit=1)) for _, line in file.look_ahead(_LOOK_AHEAD, least=1)]
    if 2 not in sizes:  # only then must a pipe be waited for
        lines = file.look_ahead(_LOOK_AHEAD, least=_LOOK_AHEAD)
        sizes = [len(line.split(maxsplit=1)) for _, line in lines]
    pattern = "".join(map(str, sizes)).strip("0")
    return "2" not in pattern and "11" in pattern and "0" in pattern
