"""A sentence with its Penn tags, and the questions that lemmas and universal tags ask of it.

Nothing here knows how the tags were chosen, so they may come from any tagger or from a treebank.
"""

from collections.abc import Container, Sequence

from nltk_ext.english.analyser import plain


def word_set(text: str) -> frozenset[str]:
    """The words or tags in a text that has spaces between them."""
    return frozenset(text.split())


NOUNS = word_set("NN NNS NNP NNPS")
NAMES = word_set("NNP NNPS")
ADVERBS = word_set("RB RBR RBS")
FINITE = word_set("VBD VBP VBZ MD")
VERBS = FINITE | word_set("VB VBG VBN")
STARTS_NOUN_PHRASE = NOUNS | word_set("DT PDT PRP PRP$ CD $")
IN_NOUN_PHRASE = STARTS_NOUN_PHRASE | word_set("JJ JJR JJS POS EX")
WH_WORDS = word_set("WP WP$ WDT WRB")
BE = word_set(
    """be am is are was were been being 'm 're 's m r s re ai im art
    isn't aren't wasn't weren't ain't isnt arent wasnt werent aint isn aren wasn weren"""
)
HAVE = word_set(
    "have has had having 've ve 'd haven't hasn't hadn't havent hasnt hadnt hasn hadn hath hast"
)
DO = word_set("do does did don't doesn't didn't dont doesnt didnt doesn didn doth dost")
GET = word_set("get gets got gotten getting")
SUBJECT_PRONOUNS = word_set("i you he she it we they u")
REACH = 12  # words; no search goes further, so the time stays linear in a sentence's length


class Context:
    """The words in lower case, and their tags. Beyond the sentence, both are empty strings."""

    def __init__(self, forms: Sequence[str], tags: Sequence[str]) -> None:
        self.forms = forms
        # The padding at the end also serves negative indices, which count from there.
        padding = [""] * (2 * REACH)
        self.words = [plain(form).lower() for form in forms] + padding
        self.tags = [*tags, *padding]

    def after(self, i: int, skipping: Container[str] = ADVERBS) -> int:
        """The place of the first word after word i whose tag is not to be skipped."""
        j = i + 1
        while self.tags[j] in skipping and j < i + REACH:
            j += 1
        return j

    def before(self, i: int, skipping: Container[str] = ADVERBS) -> int:
        """The place of the last word before word i whose tag is not to be skipped."""
        j = i - 1
        while self.tags[j] in skipping and j > i - REACH:
            j -= 1
        return j

    def is_inverted(self, i: int) -> bool:
        """Whether verb i stands where a question has its auxiliary, before the subject."""
        j = self.before(i)
        if self.tags[j] in WH_WORDS or self.tags[j] in ("", ".", "``", ":", "UH"):
            return True
        if self.tags[j] in (",", "CC"):
            return self.words[self.after(i)] in SUBJECT_PRONOUNS
        return self.tags[self.before(i, IN_NOUN_PHRASE | ADVERBS)] in ("WDT", "WRB") and (
            self.tags[j] != "PRP" and self.words[self.after(i)] in SUBJECT_PRONOUNS
        )

    def next_verb(self, i: int) -> int:
        """The place of the verb that word i would have if it were an auxiliary."""
        skipped = IN_NOUN_PHRASE | ADVERBS if self.is_inverted(i) else ADVERBS
        j = self.after(i, skipped)
        return self.after(j) if self.words[j] in ("all", "both", "each", '"', "``") else j

    def clause_follows(self, i: int) -> bool:
        """Whether a subject and its finite verb come after word i."""
        j = self.after(i, IN_NOUN_PHRASE | ADVERBS)
        if self.words[j] == "of":
            j = self.after(j, IN_NOUN_PHRASE | ADVERBS)
        # In "after lunch we left", the verb has a subject of its own.
        has_new_subject = any(self.tags[k] in ("PRP", "EX") for k in range(self.after(i) + 1, j))
        return j > i + 1 and self.tags[j] in FINITE and not has_new_subject
