"""Making `forms.tsv`, from the stems, the function words and the lemmas that the grammar names."""

from collections.abc import Container, Iterable

from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.english import EnglishLexicon, english_grammar
from nltk_ext.english.analyser import Analyser
from nltk_ext.english.compiled import named_lemmas, pattern_of


def build() -> bytes:
    """The file's content."""
    lexicon = EnglishLexicon()
    forms = [form for form in lexicon.forms() if form.isalpha() and form.islower()]
    return compiled_text(forms, lexicon.analyser, named_lemmas(english_grammar())).encode()


def compiled_text(forms: Iterable[str], analyser: Analyser, named: Container[str]) -> str:
    """The text that `CompiledForms` reads, for these forms."""
    patterns = Vocabulary[str]()

    def number(word: str) -> int:
        pattern = pattern_of(word, analyser, named)
        return patterns["\t".join("|".join(map(str, reading)) for reading in pattern)]

    lines = [f"{form}\t{number(form)} {number(form.capitalize())}" for form in sorted(forms)]
    return "\n".join([*patterns, "", *lines, ""])
