"""Choosing a word's lemma by its Penn tag, its neighbours, and how common each stem is."""

from functools import lru_cache

from nltk_ext.cg import Reading
from nltk_ext.english import guesser
from nltk_ext.english.context import STARTS_NOUN_PHRASE, Context, word_set
from nltk_ext.english.lexicon import EnglishLexicon
from nltk_ext.english.tagsets import penn_tag

# The stems' counts come from older, edited text. Today these forms more often have another lemma.
_LIKELIER = {"bases": "base", "chillies": "chilli", "deeper": "deep", "annexes": "annex"}
# These plurals have a meaning that their singulars lack, and so are lemmas themselves.
_ONLY_PLURAL = word_set(
    """regards troops earnings savings belongings surroundings outskirts premises clothes jeans
    pants panties trousers pajamas sunglasses scissors statistics economics ethics politics
    trivia media"""
)
# After "'s", these participles are nearly always perfect, and those nearly always passive.
_PERFECT = word_set(
    "been got gotten had become come gone grown happened tried decided managed started begun"
)
_PASSIVE = word_set(
    """called named considered supposed based born married tired interested involved concerned
    located known allowed expected required meant used done finished stuck dressed convinced
    worried scared excited pleased surprised engaged divorced retired bound determined set"""
)
_NAMES_ITS_SUBJECT = word_set("called named considered titled spelled spelt pronounced deemed")
_MOST_REMEMBERED = 1 << 16  # words with their tags


class Lemmatizer:
    """Gives lemmas in lower case, as the lexicon has them."""

    def __init__(self, lexicon: EnglishLexicon) -> None:
        self.lexicon = lexicon
        self._likeliest = lru_cache(_MOST_REMEMBERED)(self._likeliest_lemma)

    def lemma(self, context: Context, i: int) -> str:
        """The lemma of word i."""
        word, lemma = context.words[i], self._likeliest(context.forms[i], context.tags[i])
        if word.endswith("'s") and lemma in ("be", "have"):
            return "have" if self._is_perfect(context, i) else "be"
        if word.endswith("'d") and lemma in ("would", "have"):
            return self._would_or_had(context, i) or lemma
        return lemma

    def readings(self, form: str, tag: str) -> list[Reading]:
        """The lexicon's readings of the word that have this Penn tag, likeliest first."""
        return [reading for reading in self.lexicon.lookup(form) if penn_tag(reading) == tag]

    def _likeliest_lemma(self, form: str, tag: str) -> str:
        word = form.lower()
        if tag == "NNS" and word in _ONLY_PLURAL:
            return word
        lemmas = [reading.lemma for reading in self.readings(form, tag)]
        if not lemmas:
            return self._unforeseen(form, tag)
        if _LIKELIER.get(word) in lemmas:
            return _LIKELIER[word]
        if tag.startswith("VB") and len(set(lemmas)) > 1 and word.endswith(("ed", "ing")):
            return max(lemmas, key=self._frequency_as_verb_or_noun)
        return lemmas[0]

    def _frequency_as_verb_or_noun(self, lemma: str) -> float:
        """Nouns keep becoming verbs, so the noun "route" speaks for route+ing against rout+ing."""
        stems = self.lexicon.analyser.morphology.stems(lemma)
        return sum(stem.frequency for stem in stems if stem.pos in ("V", "N"))

    def _unforeseen(self, form: str, tag: str) -> str:
        """The lemma for a tag that the lexicon does not offer for the word."""
        word = form.lower()
        readings = [*self.lexicon.lookup(form)]
        readings += [Reading(lemma, tags) for lemma, tags, _ in guesser.by_ending(word)]
        if tag in ("NNS", "NNPS", "VBZ"):
            alike = word_set("NNS NNPS VBZ")
        else:
            alike = word_set("VBD VBN") if tag in ("VBD", "VBN") else frozenset([tag])
        return next((reading.lemma for reading in readings if penn_tag(reading) in alike), word)

    def _is_perfect(self, context: Context, i: int) -> bool:
        """Whether "'s" is "has", as in "he's lost it", and not "is", as in "it's made of wood"."""
        j = context.next_verb(i)
        if context.tags[j] not in ("VBN", "VBD"):
            j = context.after(i)
        word = context.words[j]
        participles = self.readings(word, "VBN") if word else []
        is_verb = context.tags[j] in ("VBN", "VBD")
        is_verb |= context.words[j - 1] in ("already", "just", "never", "ever")
        if not participles or word in _NAMES_ITS_SUBJECT:
            return False
        following = context.tags[j + 1 + (context.tags[j + 1] == "RP")]
        if not is_verb:  # "it's frozen food" has an adjective, whatever follows
            return context.tags[j] == "JJ" and following in ("DT", "PRP", "PRP$")
        is_transitive = any(tag.startswith("SVO") for tag in participles[0].tags)
        if word in _PERFECT or not is_transitive or following in STARTS_NOUN_PHRASE:
            return True
        # With no object, a person is more often the doer, and a thing the one that is acted on.
        host = context.words[i].removesuffix("'s") or context.words[i - 1]
        is_passive = word in _PASSIVE or context.words[context.after(j)] == "by"
        return host in ("he", "she", "who") and not is_passive

    def _would_or_had(self, context: Context, i: int) -> str | None:
        """What "'d" stands for, if the form of the next verb tells."""
        if context.words[i + 1] in ("better", "best"):
            return "have"
        verb = context.words[context.next_verb(i)]
        is_base, is_participle = (bool(verb and self.readings(verb, tag)) for tag in ("VB", "VBN"))
        if is_base == is_participle:
            return None
        return "would" if is_base else "have"
