"""English beyond edited prose, and the forms of function words."""

import pytest

from nltk_ext import pos_tag
from nltk_ext.english import EnglishLexicon

LEXICON = EnglishLexicon()

SENTENCES = """
That 's right/JJ .
Right/UH , I know .
So , that/DT sounds great .
Well/UH that 's fine
oh no/UH
I kind/RB of/RB like/VBP it .
It is a kind/NN of/IN fish .
He bought a house , painted/VBD it , and left .
The firm/NN plans to sell .
Revenue/NN rose 24 %
They won a leveraged buy-out/NN .
HE BOUGHT A/DT HOUSE , PAINTED/VBD IT , AND LEFT .
heyy/UH ppl/NNS hahahah/UH
we were talkin/VBG about nothin/NN
It wont/MD work/VB .
She would've/MD gone .
I don/VBP \u2019/'' t/RB care/VB .
Don/VB \u2019/'' t/RB go/VB .
She won/MD \u2019 t like/VB it , but they won/VBD .
They \u2019 re/VBP sure that it \u2019 s/VBZ John \u2019 s/POS car .
We met Don/NNP in New Haven/NNP .
"""


@pytest.mark.parametrize("sentence", SENTENCES.strip().splitlines())
def test_the_marked_words_get_their_tags(sentence):
    parts = [token.partition("/") for token in sentence.split()]
    tagged = pos_tag([word for word, _, _ in parts])
    for (word, _, wanted), (_, tag) in zip(parts, tagged, strict=True):
        assert tag == (wanted or tag), word


@pytest.mark.parametrize(
    ("lemma", "tags", "forms"),
    [
        ("like", "V PAST", "liked"),
        ("please", "PCP1", "pleasing"),
        ("home", "N PL", "homes"),
        ("half", "N PL", "halves"),
        ("good", "ADJ", "good better best"),
        ("far", "CMP", "farther"),
        ("he", "N PL", ""),
        ("control", "PCP1", "controlling"),
        ("equip", "V PAST", "equipped"),
        ("benefit", "PCP2", "benefited benefitted"),
        ("stomach", "N PL", "stomachs"),
        ("potato", "N PL", "potatoes"),
        ("cry", "N PL", "cries"),
        ("self", "N PL", "selves"),
        ("mother-in-law", "N PL", "mothers-in-law"),
        ("man", "N GEN PL", "men's"),
    ],
)
def test_just_these_forms_are_generated_and_each_is_analysed(lemma, tags, forms):
    assert LEXICON.generate(lemma, tags) == forms.split()
    for form in forms.split():
        readings = LEXICON.lookup(form)
        assert any(r.lemma == lemma and set(tags.split()) <= set(r.tags) for r in readings)


def test_a_users_stem_may_be_a_function_word_or_have_other_signs():
    lexicon = EnglishLexicon({"home": "V SVO", "co-op": "V SVO", "mp9": "N"})
    assert '"home" V INF SVO' in map(str, lexicon.lookup("home"))
    assert str(lexicon.lookup("co-opped")[0]) == '"co-op" V PAST VFIN SVO'
    assert str(lexicon.lookup("mp9s")[0]) == '"mp9" N NOM PL'


def test_marks_that_do_not_show_are_ignored():
    assert LEXICON.lookup("\ufeffThe") == LEXICON.lookup("The")
    assert LEXICON.lookup("walked\u200b") == LEXICON.lookup("walked")
