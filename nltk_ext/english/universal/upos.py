"""The universal part of speech of a word, from its Penn tag and its neighbours.

Most Penn tags have one universal tag. The rules here are for the others: Universal Dependencies
tells auxiliaries from verbs, conjunctions from prepositions, and pronouns from determiners.
"""

import re

from nltk_ext.english.context import (
    ADVERBS,
    BE,
    DO,
    FINITE,
    GET,
    HAVE,
    IN_NOUN_PHRASE,
    NAMES,
    NOUNS,
    SUBJECT_PRONOUNS,
    VERBS,
    WH_WORDS,
    Context,
    word_set,
)
from nltk_ext.english.lexicon import EnglishLexicon

_PENN_TAGS = {  # any other Penn tag is punctuation
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD LS",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ WDT EX",
    "PROPN": "NNP NNPS",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW",
}
_USUAL = {penn: upos for upos, penns in _PENN_TAGS.items() for penn in penns.split()}

NEGATIONS = word_set("not n't nt")
INDEFINITE_PRONOUNS = word_set(
    """someone somebody something anyone anybody anything everyone everybody everything nobody
    nothing none noone no-one"""
)
DEMONSTRATIVES = word_set("this that these those")
_CONJUNCTIONS = word_set(
    """that if whether although though unless while whilst whereas because so once lest
    cuz coz cos b/c tho"""
)
_PREPOSITIONS_OR_CONJUNCTIONS = word_set("as after before since until till til like than except")
_TAKE_INFINITIVE = word_set(
    """want wants wanted have has had need needs needed able like love try tried trying supposed
    meant ought how order not"""
)
_MODIFIED = NOUNS | word_set("JJ JJR JJS CD VBG VBN $ ``")
_ADDRESS = re.compile(r"\w://|^www\.|\w@\w|\.(com|org|net|edu|gov)\b")


def usual_upos(word: str, tag: str) -> str:
    """The universal tag that a word in lower case has with this Penn tag in most contexts."""
    if tag in VERBS and word in BE:
        return "AUX"
    if tag == "RB" and word in NEGATIONS:
        return "PART"
    if tag == "NN" and word in INDEFINITE_PRONOUNS:
        return "PRON"
    if tag == "IN" and word in _CONJUNCTIONS:
        return "SCONJ"
    if word == "%":
        return "SYM"
    if word in ("etc", "etc."):
        return "NOUN"
    if tag == "SYM" and not word.strip("*<>"):
        return "PUNCT"
    return "PROPN" if tag == "NN" and _ADDRESS.search(word) else _USUAL.get(tag, "PUNCT")


def upos(context: Context, i: int, tag: str, lexicon: EnglishLexicon) -> str:
    """The universal tag of word i, if its Penn tag is `tag`."""
    word, following = context.words[i], context.tags[i + 1]
    usual = usual_upos(word, tag)
    if tag in VERBS and tag != "MD":
        return "AUX" if _is_auxiliary(context, i) else "VERB"
    if word == "to" and tag in ("TO", "IN"):
        return _to(context, i, lexicon)
    if tag == "IN":
        if word == "that" and following in FINITE:
            return "PRON"  # with no subject after it, it is the subject
        if word in ("so", "though") and (following in (".", ",") or context.tags[i - 1] == ""):
            return "SCONJ" if word == "though" and following not in (".", ",") else "ADV"
        return "SCONJ" if _opens_clause(context, i) else "ADP"
    if tag == "DT" and word in DEMONSTRATIVES:
        return "DET" if context.tags[context.after(i)] in _MODIFIED else "PRON"
    if tag == "DT" and word in ("both", "either", "neither") and _is_paired(context, i):
        return "CCONJ"
    if tag == "WDT" and word != "that":
        is_relative = word == "which" and context.tags[context.before(i, (",", "IN", "("))] in NOUNS
        return "DET" if following in NOUNS | {"JJ"} and not is_relative else "PRON"
    if tag == ":" and word in ("-", "\u2013") and context.tags[i - 1] == following == "CD":
        return "SYM"  # it is read as "to"
    if tag == "NNP" and following in NAMES and _is_adjective(word, lexicon):
        return "ADJ"  # "New York", "Islamic State"
    return usual


def _is_auxiliary(context: Context, i: int) -> bool:
    word, tags = context.words[i], context.tags
    if word in BE:  # a copula is an auxiliary, but the verb of "there is" is not
        subject = context.before(i, ADVERBS | VERBS | {"TO"})
        exists = tags[subject] == "EX" or tags[i + 1] == "EX"
        return not exists or tags[context.after(i)] in ("VBN", "VBG")
    if word in HAVE:
        is_elliptic = context.words[i + 1] in NEGATIONS or word in ("'ve", "'d")
        return tags[context.next_verb(i)] in ("VBN", "VBD") or is_elliptic
    if word in DO:
        is_negated = context.words[i + 1] in NEGATIONS or word.endswith(("n't", "nt"))
        is_question = context.words[i + 1] in SUBJECT_PRONOUNS - {"it"}
        has_verb = tags[context.next_verb(i)] in ("VB", "VBP")
        return is_negated or has_verb or is_question
    return word in GET and tags[i + 1] == "VBN"  # "got fired"


def _to(context: Context, i: int, lexicon: EnglishLexicon) -> str:
    j = context.after(i, ADVERBS | {"``"})
    following, previous = context.tags[j], context.words[i - 1]
    if following in ("VB", "VBP"):
        return "PART"
    if previous in _TAKE_INFINITIVE:
        is_stranded = following in ("", ".", ",", ":", ")", "CC")  # "I'd love to."
        if is_stranded or any("INF" in own.tags for own in lexicon.lookup(context.words[j])):
            return "PART"
    return "SCONJ" if _takes_gerund(context, i) else "ADP"


def _takes_gerund(context: Context, i: int) -> bool:
    j = context.after(i)
    # In "a weekend of escalating violence", the participle only describes the noun.
    is_modifier = context.tags[i - 1] in NOUNS and context.tags[j + 1] in NOUNS
    return context.tags[j] == "VBG" and not is_modifier


def _opens_clause(context: Context, i: int) -> bool:
    """Whether a word tagged IN introduces a clause, be it only "for helping"."""
    word, next_word, following = context.words[i], context.words[i + 1], context.tags[i + 1]
    if word in _CONJUNCTIONS:
        return next_word != "of"
    if word == "like" and context.tags[i - 1] in NOUNS:  # "a test like this is hard"
        return False
    if _takes_gerund(context, i) or next_word in ("if", "though", "whether"):
        return True
    if word in _PREPOSITIONS_OR_CONJUNCTIONS:
        is_comparison = context.words[i - 1] in ("such", "well")
        has_clause = context.clause_follows(i) or following in FINITE | {"VBN"}
        return (has_clause or next_word in ("possible", "i", "we", "they")) and not is_comparison
    if word == "for":  # "for you to see"
        j = context.after(i, IN_NOUN_PHRASE)
        return j > i + 1 and context.words[j] == "to" and context.tags[j + 1] == "VB"
    return following in WH_WORDS and next_word in ("how", "why", "where", "when")


def _is_paired(context: Context, i: int) -> bool:
    """Whether "both" or "either" leads up to an "and" or an "or"."""
    j = context.after(i, IN_NOUN_PHRASE)
    return context.tags[j] == "CC" and j > i + 1 and context.tags[i + 1] != "NNS"


def _is_adjective(word: str, lexicon: EnglishLexicon) -> bool:
    """Whether the word is an adjective in lower case, or a participle that can be one."""
    classes = [reading.tags[0] for reading in lexicon.lookup(word)] if word in lexicon else []
    return "ADJ" in classes and (classes[0] == "ADJ" or "PCP2" in classes)
