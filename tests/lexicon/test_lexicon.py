import pytest

from nltk_ext import NltkExtError
from nltk_ext.cg import Reading
from nltk_ext.lexicon import Lexicon


def tags(lexicon, word):
    return [" ".join(reading.tags) for reading in lexicon.lookup(word)]


@pytest.mark.parametrize(
    "entry", [Reading("have", "V PAST"), '"have" V PAST', [("have", ("V", "PAST"))]]
)
def test_each_way_to_give_a_lemma(entry):
    assert Lexicon({"had": entry}).lookup("had") == (Reading("have", ("V", "PAST")),)


def test_without_a_lemma_it_is_the_word():
    lexicon = Lexicon({"run": ["V INF", ("N", "SG"), "INF V"], "set": {"V", "ADJ", "N"}})
    assert lexicon.lookup("run") == (Reading("run", "V INF"), Reading("run", "N SG"))
    assert tags(lexicon, "set") == ["ADJ", "N", "V"]


def test_training_puts_the_commonest_tag_first():
    sentences = [[("saw", "N"), ("saw", "V")], [], [["saw", "V"], ("Saw", "NAME"), ("eh", None)]]
    lexicon = Lexicon.train(iter(sentences))
    assert [tags(lexicon, word) for word in ("saw", "SAW", "Saw")] == [["V", "N"]] * 2 + [["NAME"]]
    assert (list(lexicon), "SAW" in lexicon, "eh" in lexicon) == (["saw", "Saw"], True, False)


def test_unknown_words_can_get_fixed_readings():
    lexicon = Lexicon({"the": "DET"}, unknown=["N", "V"])
    assert lexicon.lookup("blick") == (Reading("blick", "N"), Reading("blick", "V"))


def test_the_guesser_on_brown(brown):
    lexicon = Lexicon.train(brown.train)
    words = {"blorpishly": "ADV", "snarfed": "VERB", "Zorblax": "NOUN", "98,765": "NUM"}
    assert {word: tags(lexicon, word)[0] for word in words} == words
    assert all(lexicon.lookup(word) for word in ("", " ", "☃", "x" * 10_000))
    guesses = [(tags(lexicon, w), tag) for sent in brown.dev for w, tag in sent if w not in lexicon]
    assert sum(tag in offered for offered, tag in guesses) > 0.98 * len(guesses)
    assert sum(len(offered) for offered, _ in guesses) < 3 * len(guesses)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Lexicon({}), "empty"),
        (lambda: Lexicon({"a": []}), "'a' has no readings"),
        (lambda: Lexicon({"a": [3]}), "must be strings"),
        (lambda: Lexicon({"a": {"N": 0.5}}), "no place for the probabilities"),
        (lambda: Lexicon({"had": [("have", "V PAST")]}), r"Reading\(lemma, tags\)"),
        (lambda: Lexicon([[("a", "DET")]]), "use Lexicon.train"),
        (lambda: Lexicon({"a": "N"}).lookup(None), "must be a string"),
        (lambda: Lexicon.train([]), "no tagged words"),
        (lambda: Lexicon.train([("to", "TO"), ("be", "VB")]), "expected tagged sentences"),
        (lambda: Lexicon.train([["to", "be"]]), "expected tagged sentences"),
        (lambda: Lexicon.train([[("a", "DT", "B-NP")]]), "expected tagged sentences"),
        (lambda: Lexicon.train([[("a", ["DT"])]]), "expected tagged sentences"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()
