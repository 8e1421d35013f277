"""The Brill tagger: NLTK's tags, chains, explanations, defaults and model files."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest
from nltk.tag import brill
from nltk.tag.brill import Pos, Word
from nltk.tbl import Rule, Template
from nltk.tbl.rule import TagRule

import nltk_ext
from nltk_ext import InvalidTypeError, InvalidValueError, ModelFileError, UnsavableError
from nltk_ext.core.model_file import codec, container
from nltk_ext.tag import BrillTagger, BrillTaggerTrainer, ConstraintTagger
from nltk_ext.tag.brill import rulebook
from tests.helpers import brill_cases as cases

KNOWN = {"to": "TO", "the": "DT", "race": "NN", "horses": "NNS"}
RULES = [
    Rule("000", "NN", "VB", [(Pos([-1]), "TO")]),
    Rule("001", "VB", "VBP", [(Word([1, 2]), "horses")]),
]


def racing(backoff=None):
    return BrillTagger(nltk.UnigramTagger(model=KNOWN), RULES, backoff=backoff)


def tags(tagger, sentence):
    return [tag for _, tag in tagger.tag(sentence.split())]


class EverySecond(TagRule):
    def applies(self, tokens, index):
        return tokens[index][1] == self.original_tag and index % 2


@pytest.fixture(scope="module")
def trained(brown):
    return BrillTagger.train(brown.train[:3000])


@pytest.mark.parametrize(
    "features", [(Word, Pos), (Word, Pos, cases.Ending, cases.PreviousTag, cases.Letters)]
)
def test_tags_and_scores_are_nltks(features):
    changes = 0
    for seed in range(40):
        initial, rules, text = cases.random_rules(seed, features)
        ours, theirs = BrillTagger(initial, rules), nltk.BrillTagger(initial, rules)
        sentences = [[], *map(nltk.untag, text), ["unseen"]]
        expected = [
            [(word, tag) for word, (_, tag) in zip(words, theirs.tag(words), strict=True)]
            for words in sentences
        ]
        assert ours.tag_sents(iter(sentences)) == list(map(ours.tag, sentences)) == expected
        tagged, stats = ours.batch_tag_incremental(sentences[1:-1], text)
        assert tagged == expected[1:-1]
        assert stats == theirs.batch_tag_incremental(sentences[1:-1], text)[1]
        changes += sum(row.mends + row.breaks + row.other for row in ours.report(text))
    assert changes > 1000


def test_a_rule_sees_neither_its_own_changes_nor_another_sentence():
    tagger = BrillTagger(nltk.DefaultTagger("A"), [Rule("0", "A", "B", [(Pos([-1]), "A")])])
    assert tagger.tag_sents([["x", "y", "z"], ["x"]]) == [
        [("x", "A"), ("y", "B"), ("z", "B")],
        [("x", "A")],
    ]


def test_a_users_own_kind_of_rule():
    rules = [EverySecond("NN", "TO"), *RULES]
    assert tags(BrillTagger(nltk.DefaultTagger("NN"), rules), "a b c") == ["NN", "TO", "VB"]


def test_an_initial_tagger_that_looks_at_context_is_never_asked_by_word():
    class ByPlace(nltk.DefaultTagger):
        def choose_tag(self, tokens, index, history):
            return index

    patched = nltk.DefaultTagger("X")
    patched.choose_tag = lambda tokens, index, history: index
    for initial in (ByPlace("X"), patched, nltk.UnigramTagger(model=KNOWN, backoff=ByPlace("X"))):
        assert tags(BrillTagger(initial, []), "a a a") == [0, 1, 2]


def test_any_tagger_can_be_the_initial_one():
    text = [[("to", "TO"), ("race", "NN")], [("the", "DT"), ("race", "NN")]]
    tnt, perceptron = nltk.TnT(), nltk.PerceptronTagger(load=False)
    tnt.train(text)
    perceptron.train(text * 20)
    hmm = nltk.HiddenMarkovModelTagger.train(text * 9)
    for initial in (tnt, perceptron, hmm, racing(), ConstraintTagger(KNOWN, "REMOVE (X) ;")):
        tagged = BrillTagger(initial, RULES).tag_sents([["to", "race"], [], ["the", "race"]])
        assert tagged == [[("to", "TO"), ("race", "VB")], [], text[1]]


def test_a_subclass_that_overrides_only_tag_is_heard():
    class Shouting(BrillTagger):
        def tag(self, tokens):
            return [(word, word.upper()) for word in tokens]

    tagger = BrillTagger(Shouting(nltk.DefaultTagger("X"), []), [])
    assert tagger.tag_sents([["a"], ["b"]]) == [[("a", "A")], [("b", "B")]]


def test_head_middle_and_tail_of_a_chain():
    default, sentence = nltk.DefaultTagger("X"), "to race the zebras"
    assert tags(racing(), sentence) == ["TO", "VB", "DT", None]
    assert tags(racing(default), sentence) == ["TO", "VB", "DT", "X"]
    assert tags(nltk.RegexpTagger([("to", "T")], racing(default)), sentence) == [
        "T",
        "VB",
        "DT",
        "X",
    ]
    assert tags(nltk.RegexpTagger([("z", "Z")], racing()), sentence) == ["TO", "VB", "DT", "Z"]


def test_the_backoff_sees_the_corrected_history():
    bigrams = nltk.BigramTagger(model={(("VB",), "zebras"): "NNS"})
    assert tags(racing(bigrams), "to race zebras") == ["TO", "VB", "NNS"]


def test_as_the_backoff_in_training_and_as_the_unk_of_tnt():
    text = [[("to", "TO"), ("race", "VB"), ("the", "ART")]]
    assert nltk.UnigramTagger(text, backoff=racing()).size() == 1
    tnt = nltk.TnT(unk=racing(), Trained=True)
    tnt.train(text)
    assert tags(tnt, "to race horses")[2] == "NNS"


def test_a_long_sentence_is_decoded_once():
    class Counting(nltk.UnigramTagger):
        calls = 0

        def tag(self, tokens):
            self.calls += 1
            return super().tag(tokens)

    initial, sentence = Counting(model=KNOWN), "to race the race " * 12_500
    expected = ["TO", "VB", "DT", "NN"] * 12_500
    assert tags(nltk.RegexpTagger([], BrillTagger(initial, RULES)), sentence) == expected
    assert initial.calls == 1
    assert tags(racing(), sentence) == expected
    text = [list(zip(sentence.split(), expected, strict=True))]
    assert BrillTagger.train(text).accuracy(text) == 1


def test_threads_share_a_tagger_and_leave_it_as_it_was(brown, trained, monkeypatch):
    sentences = list(map(nltk.untag, brown.dev[:400]))
    expected, before = trained.tag_sents(sentences), codec.encode(trained)[0]
    monkeypatch.setattr(rulebook, "_REMEMBERED_WORDS", 50)
    tagger = pickle.loads(pickle.dumps(trained))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, sentences)) == expected
        assert list(pool.map(nltk.RegexpTagger([], tagger).tag, sentences)) == expected
    assert codec.encode(tagger)[0] == before


def test_the_defaults_beat_their_lexicon_and_nltks_chain(brown, trained):
    text, dev = brown.train[:3000], brown.dev[:375]
    unigrams = nltk.UnigramTagger(text, backoff=nltk.DefaultTagger("NOUN"))
    lexicon_alone = BrillTagger.train(text, max_rules=0).accuracy(dev)
    assert trained.accuracy(dev) > lexicon_alone + 0.01
    assert trained.accuracy(dev) > nltk.BigramTagger(text, backoff=unigrams).accuracy(dev) + 0.02


def test_unknown_words_are_guessed_or_passed_on(brown, trained):
    assert tags(trained, "Zorbman glimmished 1987") == ["NOUN", "VERB", "NUM"]
    passing = BrillTagger.train(brown.train[:200], backoff=nltk.DefaultTagger("?"))
    assert tags(passing, "the zorbs") == ["DET", "?"]
    assert trained.tag([]) == passing.tag([]) == []


def test_train_skips_empty_sentences_and_untagged_words():
    text = [[("to", "TO"), ("race", "VB")], [("the", "DT"), ("race", "NN")]] * 3
    expected = BrillTagger.train(text)
    for gaps in ([[]], [[("race", None)]] * 9):
        tagger = BrillTagger.train(gaps + text)
        assert tagger.rules() == expected.rules() != ()
        assert tagger.train_stats() == expected.train_stats()


def test_explain_lists_the_steps_of_each_word():
    tagger, words = racing(nltk.DefaultTagger("X")), ["to", "race", "<b>", "horses"]
    assert tagger.explain(words) == [
        (0, "to", "TO", None, "initial tagger"),
        (1, "race", "NN", None, "initial tagger"),
        (1, "race", "VB", 1, RULES[0]),
        (1, "race", "VBP", 2, RULES[1]),
        (2, "<b>", None, None, "initial tagger"),
        (2, "<b>", "X", None, "backoff"),
        (3, "horses", "NNS", None, "initial tagger"),
    ]
    assert tagger.explain(words, -3) == tagger.explain(words)[1:4]
    assert "VB->VBP if Word:horses@[1,2]" in str(tagger.explain(words, 1))
    assert "&lt;b&gt;" in tagger.explain(words)._repr_html_()
    assert tagger.explain([]) == []


def test_a_report_on_other_text():
    text = [[("to", "TO"), ("race", tag)] for tag in ("VB", "VB", "NN", "JJ")]
    report = racing().report(text)
    assert report == [(1, RULES[0], 1, 2, 1, 1, "race", "race"), (2, RULES[1], 0, 0, 0, 0, "", "")]
    assert report.title == "8 words; errors: 3 before the rules, 2 after"


def test_template_statistics_are_nltks_and_outlive_its_list(brown, capsys, monkeypatch):
    def printed(tagger, *arguments):
        tagger.print_template_statistics(*arguments)
        return capsys.readouterr().out

    monkeypatch.setattr(Template, "ALLTEMPLATES", [])
    initial = nltk.DefaultTagger("NOUN")
    ours = BrillTaggerTrainer(initial, brill.brill24()).train(brown.train[:200], 40)
    theirs = nltk.BrillTagger(initial, ours.rules(), ours.train_stats())
    assert printed(ours) == printed(theirs)
    expected = printed(theirs, None, False)
    assert printed(ours, None, False) == expected
    Template._cleartemplates()
    assert printed(ours) == expected


def test_template_statistics_on_other_text(capsys):
    figures = {
        "tokencount": 9,
        "initialerrors": 5,
        "initialacc": 0,
        "finalerrors": 1,
        "finalacc": 0,
    }
    tagger = BrillTagger(nltk.DefaultTagger("NN"), RULES, {**figures, "rulescores": [3, 1]})
    tagger.print_template_statistics({**figures, "rulescores": [-1, 5]}, printunused=False)
    assert capsys.readouterr().out.splitlines()[5:7] == [
        "001 |    5   1.250 |     1   0.250 |   1   0.500 | Template(Word([1, 2]))",
        "000 |   -1  -0.250 |     3   0.750 |   1   0.500 | Template(Pos([-1]))",
    ]
    tagger.print_template_statistics({**figures, "rulescores": [0, 0]})
    assert "001 |    0   0.000 |" in capsys.readouterr().out


def test_saved_and_pickled_taggers_are_the_same(brown, trained, tmp_path):
    regexps = nltk.RegexpTagger([(".*s$", "NOUN")])
    initial = nltk.UnigramTagger(brown.train[:50], backoff=regexps)
    chained = BrillTagger.train(brown.train[50:150], initial_tagger=initial, backoff=racing())
    odd = BrillTagger(*cases.random_rules(7)[:2])
    sentences, path = [*map(nltk.untag, brown.dev[:50]), cases.WORDS], tmp_path / "brill.model"
    for tagger in (trained, chained, odd, racing(), BrillTagger.train([[("a", "X")]])):
        expected = tagger.tag_sents(sentences)
        tagger.save(path)
        for again in (nltk_ext.load(path), pickle.loads(pickle.dumps(tagger))):
            assert type(again) is BrillTagger
            assert again.tag_sents(sentences) == expected
            assert again.rules() == tagger.rules()
            assert again.train_stats() == tagger.train_stats()
            assert tagger.train_stats() is None or again.report() == tagger.report()


def test_a_model_file_refuses_users_code_by_name_and_pickle_takes_it(tmp_path):
    default = nltk.DefaultTagger("NN")
    nltks = nltk.BrillTagger(nltk.RegexpTagger([("a", "NN")]), RULES)
    for tagger, name in [
        (BrillTagger(default, [Rule("0", "NN", "NNS", [(cases.Ending([0]), "s")])]), "Ending"),
        (BrillTagger(default, [EverySecond("NN", "VB")]), "EverySecond"),
        (BrillTagger(cases.LowerCaseTagger(), RULES), "initial_tagger.*LowerCaseTagger"),
        (BrillTagger(nltks, RULES), "initial_tagger.*BrillTagger"),
    ]:
        with pytest.raises(UnsavableError, match=f"{name}.*use pickle"):
            tagger.save(tmp_path / "m")
        assert tags(pickle.loads(pickle.dumps(tagger)), "a as") == tags(tagger, "a as")
    with pytest.raises(UnsavableError, match="backoff"):
        racing(default).encode_json_obj()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("rules", [["0", "A", "B", [["eval", [0], "x"]]]]),
        ("rules", [["0", "A", "B", [["Word", ["far"], "x"]]]]),
        ("rules", [["0", {"list": []}, "B", []]]),
        ("rules", []),
        ("effects", [[-1, 0, 0, [], []]]),
        ("training_stats", {"dict": [["rulescores"], [{"list": [4]}]]}),
        ("initial_tagger", "NN"),
    ],
)
def test_a_model_file_with_bad_content_is_refused(tmp_path, field, value):
    trainer = BrillTaggerTrainer(nltk.DefaultTagger("NN"), [Template(Word([0]))])
    document, arrays = codec.encode(trainer.train([[("to", "TO")] * 4]))
    models = json.loads(document)
    models[-1][1][field] = value
    container.write(tmp_path / "m", json.dumps(models).encode(), arrays)
    with pytest.raises(ModelFileError, match="not a valid model"):
        nltk_ext.load(tmp_path / "m")


def test_bad_input_is_named():
    class Dropping(nltk.TaggerI):
        def tag(self, tokens):
            return [(tokens[0], "X")]

    default, text = nltk.DefaultTagger("X"), [[("a", "X")]]
    listing = nltk.UnigramTagger(model={"a": ["X"]})
    in_context = nltk.BigramTagger(text, backoff=listing, cutoff=9)
    no_totals = BrillTagger(default, [], {"rulescores": []})
    for error, cause, call in [
        (InvalidTypeError, "list of words", lambda: racing().tag("to race")),
        (InvalidTypeError, "list of words", lambda: racing().tag([["a"]])),
        (InvalidTypeError, "Rule objects", lambda: BrillTagger(default, RULES[0])),
        (InvalidTypeError, "Rule objects", lambda: BrillTagger(default, ["NN->VB"])),
        (
            InvalidTypeError,
            "conditions",
            lambda: BrillTagger(default, [Rule("0", 1, 2, [Pos([1])])]),
        ),
        (InvalidTypeError, "hashable", lambda: BrillTagger(default, [Rule([], 1, 2, [])])),
        (InvalidTypeError, "hashable", lambda: BrillTagger(nltk.DefaultTagger([]), []).tag(["a"])),
        (InvalidTypeError, "hashable", lambda: BrillTagger(listing, []).tag(["a"])),
        (InvalidTypeError, "hashable", lambda: BrillTagger(in_context, []).tag(["a"])),
        (InvalidValueError, "totals", no_totals.print_template_statistics),
        (InvalidTypeError, "training_stats", lambda: BrillTagger(default, [], default)),
        (InvalidTypeError, "backoff", lambda: BrillTagger.train(None, backoff=Dropping())),
        (InvalidTypeError, "index", lambda: racing().explain(["a"], "a")),
        (InvalidValueError, "no index 1", lambda: racing().explain(["a"], 1)),
        (InvalidValueError, "each word once", lambda: BrillTagger(Dropping(), []).tag(["a", "b"])),
        (InvalidValueError, "needs tagged sentences", racing().report),
        (InvalidValueError, "a score for each rule", racing().print_template_statistics),
        (InvalidValueError, "same lengths", lambda: racing().batch_tag_incremental([[]], text)),
    ]:
        with pytest.raises(error, match=cause):
            call()
