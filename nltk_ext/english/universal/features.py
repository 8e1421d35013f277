"""The FEATS of a word, from its Penn tag, its universal tag and its neighbours."""

import re

from nltk_ext.english.context import (
    ADVERBS,
    BE,
    DO,
    FINITE,
    HAVE,
    IN_NOUN_PHRASE,
    NOUNS,
    VERBS,
    Context,
    word_set,
)
from nltk_ext.english.universal.upos import NEGATIONS

type Features = dict[str, str]


def _table(text: str) -> dict[str, Features]:
    """Lines of keys, a colon, and the features that each of those keys has."""
    table: dict[str, Features] = {}
    for line in text.strip().splitlines():
        keys, features = line.split(" : ")
        table |= {key: dict(pair.split("=") for pair in features.split()) for key in keys.split()}
    return table


_OF_TAG = _table("""
NN NNP : Number=Sing
NNS NNPS : Number=Plur
JJ : Degree=Pos
JJR RBR : Degree=Cmp
JJS RBS : Degree=Sup
MD : VerbForm=Fin
VBZ : Mood=Ind Number=Sing Person=3 Tense=Pres VerbForm=Fin
VBP : Mood=Ind Tense=Pres VerbForm=Fin
VBD : Mood=Ind Tense=Past VerbForm=Fin
VBN : Tense=Past VerbForm=Part
""")
_PERSONS = _table("""
i me my mine myself : Number=Sing Person=1
we us 's our ours ourselves : Number=Plur Person=1
you u ya your ur yours : Person=2
yourself : Number=Sing Person=2
yourselves : Number=Plur Person=2
he him his himself : Gender=Masc Number=Sing Person=3
she her hers herself : Gender=Fem Number=Sing Person=3
it its itself : Gender=Neut Number=Sing Person=3
they them 'em em their theirs themselves : Number=Plur Person=3
one : Number=Sing Person=3
""")
_DETERMINERS_AND_PRONOUNS = _table("""
the : Definite=Def PronType=Art
a an : Definite=Ind PronType=Art
this that : Number=Sing PronType=Dem
these those : Number=Plur PronType=Dem
some any another either such : PronType=Ind
all every each both : PronType=Tot
no neither none : PronType=Neg
someone somebody something anyone anybody anything : Number=Sing PronType=Ind
everyone everybody everything : Number=Sing PronType=Tot
nobody nothing noone no-one : Number=Sing PronType=Neg
""")
_ADVERBS = _table("""
now then here there : PronType=Dem
always everywhere : PronType=Tot
ever sometimes somewhere anywhere sometime anytime someplace : PronType=Ind
never nowhere : PronType=Neg
well far hard soon early late long close fast little high low badly : Degree=Pos
""")
_ANSWERS = _table("yes : Polarity=Pos\nno : Polarity=Neg")
_NOMINATIVE, _ACCUSATIVE = word_set("i we he she they"), word_set("me us 's him her them 'em em")
_ORDINAL = re.compile(r"first|second|third|(four|fif|six|seven|eigh|nin|ten)th|\d+(st|nd|rd|th)")


def features(context: Context, i: int, upos: str) -> str:
    """The features of word i as CoNLL-U writes them, in alphabetical order."""
    found = sorted(_features(context, i, upos).items(), key=lambda item: item[0].lower())
    return "|".join(f"{name}={value}" for name, value in found) or "_"


def _features(context: Context, i: int, upos: str) -> Features:
    word, tag = context.words[i], context.tags[i]
    of_tag = _OF_TAG.get(tag, {})
    match upos:
        case "VERB" | "AUX":
            return of_tag | _of_verb(context, i)
        case "PRON" | "DET" | "ADV" if tag.startswith("W"):
            is_relative = context.tags[context.before(i, (",", "IN", "("))] in NOUNS | {"DT"}
            kind = "Rel" if word == "that" or (is_relative and upos != "DET") else "Int"
            return {"PronType": kind} | ({"Poss": "Yes"} if tag == "WP$" else {})
        case "PRON" if tag.startswith("PRP"):
            return _of_personal_pronoun(context, i)
        case "PRON" | "DET":
            return _DETERMINERS_AND_PRONOUNS.get(word, {})
        case "ADJ" if _ORDINAL.fullmatch(word):
            form = "Word" if word.isalpha() else "Combi"
            return {"Degree": "Pos", "NumForm": form, "NumType": "Ord"}
        case "ADJ" if tag == "NNP":
            return _OF_TAG["JJ"]
        case "ADV":
            return of_tag or _ADVERBS.get(word, {})
        case "NUM":
            is_word, is_fraction = word.isalpha(), re.fullmatch(r"\d*\.\d+", word)
            kind = "Frac" if is_fraction else "Card"
            return {"NumForm": "Word" if is_word else "Digit", "NumType": kind}
        case "PART" if word in NEGATIONS:
            return {"Polarity": "Neg"}
        case "INTJ":
            return _ANSWERS.get(word, {})
        case "NOUN" | "PROPN" | "ADJ":
            return of_tag
    return {}


def _of_personal_pronoun(context: Context, i: int) -> Features:
    word = context.words[i]
    found = {"PronType": "Prs"} | _PERSONS.get(word, {})
    if context.tags[i] == "PRP$":
        return found | {"Case": "Gen", "Poss": "Yes"}
    if word.endswith(("self", "selves")):
        return found | {"Case": "Acc", "Reflex": "Yes"}
    if word in ("mine", "yours", "his", "hers", "ours", "theirs"):
        return found | {"Poss": "Yes"}
    if word in ("you", "it", "u", "ya"):  # these have one form for both cases
        previous = context.before(i)
        follows_head = context.tags[previous] in VERBS | {"IN", "TO"}
        is_auxiliary = context.tags[previous] == "MD" or context.words[previous] in BE | HAVE | DO
        is_question = is_auxiliary and context.is_inverted(previous)
        is_subject = context.tags[context.after(i)] in FINITE or is_question or not follows_head
        return found | {"Case": "Nom" if is_subject else "Acc"}
    if word in _NOMINATIVE | _ACCUSATIVE:
        return found | {"Case": "Nom" if word in _NOMINATIVE else "Acc"}
    return found


def _of_verb(context: Context, i: int) -> Features:
    tag, previous = context.tags[i], context.before(i)
    if tag in ("VBD", "VBP"):
        return _agreement(context, i)
    if tag == "VB":
        is_imperative = _is_imperative(context, i)
        return {"Mood": "Imp", "VerbForm": "Fin"} if is_imperative else {"VerbForm": "Inf"}
    if tag == "VBG":
        is_gerund = context.tags[previous] in ("IN", "TO", "DT", "PRP$", "")
        return {"VerbForm": "Ger"} if is_gerund else {"Tense": "Pres", "VerbForm": "Part"}
    if tag == "VBN":
        auxiliary = context.words[context.before(i, ADVERBS | {"PRP"})]
        is_perfect = auxiliary in HAVE or context.words[i] in BE | {"got"}
        return {} if is_perfect else {"Voice": "Pass"}
    return {}


def _is_imperative(context: Context, i: int) -> bool:
    """Whether a base form opens its clause, or is joined by "and" to one that does."""
    j = context.before(i)
    if context.words[j] == "please":
        return context.tags[j - 1] not in ("PRP", "MD")
    if context.tags[j] in ("CC", ","):
        earlier = context.tags[max(j - 20, 0) : j]
        return context.tags[j] == "," or not {"TO", "MD"} & set(earlier)
    return context.tags[j] in ("", ".", ":", "``", "(", "-LRB-", "UH", "SYM")


def _agreement(context: Context, i: int) -> Features:
    """The person and number of a finite verb, which are those of its likely subject."""
    word, tags = context.words[i], context.tags
    j = context.before(i, ADVERBS | {"WDT", "WP", ","})
    if word in BE | HAVE | {"do", "did"} and (tags[j] == "EX" or tags[j] not in IN_NOUN_PHRASE):
        j = context.after(i, ADVERBS | {"DT", "JJ", "PRP$"})
    elif tags[j] == "CC":  # "we came and left"
        j = next((k for k in range(j, max(j - 20, -1), -1) if context.words[k] in _NOMINATIVE), j)
    subject = _PERSONS.get(context.words[j], {}) if tags[j] == "PRP" else {}
    if word in ("am", "'m", "m"):
        subject = _PERSONS["i"]
    person = subject.get("Person", "3")
    if subject:
        return {"Number": subject.get("Number", "Sing"), "Person": person}
    is_plural = tags[i] == "VBP" or word == "were" or (word != "was" and tags[j] in ("NNS", "NNPS"))
    return {"Number": "Plur" if is_plural else "Sing", "Person": person}
