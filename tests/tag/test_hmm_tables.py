"""HMMs from given tables, their working, and Baum-Welch."""

import math
import pickle
import random
from collections import Counter, defaultdict
from itertools import pairwise, product

import nltk
import pytest
from matplotlib.figure import Figure

import nltk_ext
from nltk_ext import NltkExtError, lm
from nltk_ext.evaluate import evaluate
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger, HMMTagger
from tests.helpers.interpreter import python
from tests.helpers.tagged_text import FISH, tagged, tags
from tests.helpers.textbook_hmms import ICE_CREAM, JANET


def random_tables(seed, has_end):
    rng = random.Random(seed)

    def row(keys, zeros=0):
        weights = {key: rng.random() for key in rng.sample(keys, len(keys) - zeros)}
        return {key: weight / sum(weights.values()) for key, weight in weights.items()}

    transitions = {tag: row([*"XYZ", *["end"] * has_end]) for tag in "XYZ"}
    end = {tag: transitions[tag].pop("end") for tag in "XYZ"} if has_end else None
    emissions = {tag: row([*"abcd"], zeros) for tag, zeros in zip("XYZ", (0, 1, 2), strict=True)}
    return row([*"XYZ"]), transitions, emissions, end


def random_text(seed):
    rng = random.Random(seed)
    return [rng.choices("abcd", k=rng.randint(1, 5)) for _ in range(12)]


def joint_probabilities(tables, words):
    """P(tags, words) for every possible sequence of tags, from the textbook's product."""
    start, transitions, emissions, end = tables
    found = {
        path: start[path[0]]
        * math.prod(transitions[a][b] for a, b in pairwise(path))
        * math.prod(emissions[tag].get(word, 0) for word, tag in zip(words, path, strict=True))
        * (end[path[-1]] if end else 1)
        for path in product(emissions, repeat=len(words))
    }
    return {path: p for path, p in found.items() if p}


def value_of(terms):
    return sum(math.prod(map(float, term.split("×"))) for term in terms.split(" + "))


def test_janet_will_back_the_bill():
    hmm, words = HMMTagger.fromtables(*JANET), "Janet will back the bill".split()
    assert [tag for _, tag in hmm.tag(words)] == ["NNP", "MD", "VB", "DT", "NN"]
    deltas = {(row.word, row.state): row.delta for row in hmm.trellis(words)}
    assert deltas["Janet", "NNP"] == pytest.approx(0.2767 * 0.000032)
    assert deltas["will", "MD"] == pytest.approx(0.2767 * 0.000032 * 0.0110 * 0.308431)
    assert deltas["back", "RB"] > deltas["back", "VB"]  # a greedy tagger would go wrong here


def test_the_ice_cream_model():
    hmm = HMMTagger.fromtables(*ICE_CREAM)
    assert [row.alpha for row in hmm.forward([3, 1])] == pytest.approx([0.32, 0.02, 0.0404, 0.069])
    assert [row.delta for row in hmm.trellis([3, 1])] == pytest.approx([0.32, 0.02, 0.0384, 0.064])
    assert hmm.forward([3, 1])[2].terms == "0.32×0.6 + 0.02×0.5"
    assert 2 ** hmm.log_probability([3, 1, 3]) == pytest.approx(0.028562)
    assert hmm.transitions.score("C", ["H"]) == 0.4
    assert tuple(hmm.tables()) == (*ICE_CREAM, None)


@pytest.mark.parametrize("has_end", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_every_answer_agrees_with_trying_all_paths(seed, has_end):
    tables = random_tables(seed, has_end)
    hmm, text = HMMTagger.fromtables(*tables), random_text(seed)
    assert hmm.tag_sents([*text, []]) == [*map(hmm.tag, text), []]
    for words in text:
        joint = joint_probabilities(tables, words)
        best, total = max(joint, key=joint.get), sum(joint.values())
        assert joint[tuple(tag for _, tag in hmm.tag(words))] == pytest.approx(joint[best])
        assert 2 ** hmm.log_probability(words) == pytest.approx(total)
        assert [r.delta for r in hmm.trellis(words) if r.on_best_path][-1] == pytest.approx(
            joint[best]
        )
        ranked = {tuple(path): p * total for path, p in hmm.best_sequences(words, 1000)}
        assert ranked == pytest.approx(joint)
        for i, posterior in enumerate(hmm.posteriors(words)):
            sums = {t: sum(p for own, p in joint.items() if own[i] == t) / total for t in posterior}
            assert posterior == pytest.approx(sums)


@pytest.mark.parametrize(
    "make",
    [
        lambda: HMMTagger.fromtables(*random_tables(0, has_end=False)),
        lambda: HMMTagger.fromtables(*random_tables(1, has_end=True)),
        lambda: HMMTagger.train(
            [[(w, random.Random(str(s)).choice("XYZ" + w)) for w in s] for s in random_text(1)]
        ),
        lambda: HMMTagger.train(
            [[(w, "XY"[i % 2]) for i, w in enumerate(s)] for s in random_text(2)], 2
        ),
    ],
)
def test_each_printed_figure_follows_from_those_beside_it(make):
    hmm, words = make(), list("abdca")
    total, posteriors = 2 ** hmm.log_probability(words), defaultdict(Counter)
    assert total > 0
    for ahead, back in zip(hmm.forward(words), hmm.backward(words), strict=True):
        assert ahead[:3] == back[:3]
        assert value_of(ahead.terms) * ahead.emission == pytest.approx(ahead.alpha, rel=1e-4)
        assert value_of(back.terms) == pytest.approx(back.beta, rel=1e-4)
        posteriors[ahead.position][ahead.state.split()[-1]] += ahead.alpha * back.beta / total
    for i, posterior in enumerate(hmm.posteriors(words)):
        assert posterior == pytest.approx(dict(posteriors[i]))
    assert hmm.forward(words).title == hmm.backward(words).title
    deltas = {(row.position, row.state): row.delta for row in hmm.trellis(words)}
    for row in hmm.trellis(words):
        before = deltas[row.position - 1, row.previous] if row.position else 1
        assert before * row.transition * row.emission == pytest.approx(row.delta)


def test_a_long_sequence_does_not_underflow():
    hmm = HMMTagger.fromtables({"A": 1}, {"A": {"A": 1}}, {"A": {"x": 0.25}})
    assert hmm.log_probability("x ".split() * 5000) == pytest.approx(-10_000)
    # The only path that can end in "y" is soon 10³⁰⁰ times less likely than the other.
    stay = {"A": {"A": 1}, "B": {"B": 1}}
    hmm = HMMTagger.fromtables(
        {"A": 0.5, "B": 0.5}, stay, {"A": {"x": 1}, "B": {"x": 0.5, "y": 0.5}}
    )
    assert hmm.log_probability(["x"] * 1999 + ["y"]) == pytest.approx(-2001)


def test_what_the_tables_rule_out_has_probability_zero_but_is_tagged():
    hmm = HMMTagger.fromtables(*JANET)
    assert tags(hmm, "Janet will blick The bill") == ["NNP", "MD", "VB", "DT", "NN"]
    assert hmm.log_probability(["Janet", "blick"]) == -math.inf
    assert {row.delta for row in hmm.trellis(["blick"])} == {0}
    stuck = HMMTagger.fromtables({"A": 1}, {}, {"A": {"a": 1}})
    assert (tags(stuck, "a a"), stuck.log_probability(["a", "a"])) == (["A", "A"], -math.inf)
    assert stuck.posteriors(["a"] * 9) == [pytest.approx({"A": 1})] * 9
    assert (stuck.log_probability([]), stuck.forward([]), stuck.backward([])) == (0, [], [])
    assert HMMTagger.fromtables(*random_tables(0, has_end=True)).log_probability([]) == -math.inf


def test_a_table_model_stands_in_chains_and_resolves():
    hmm = HMMTagger.fromtables(*JANET, backoff=nltk.DefaultTagger("?"))
    assert tags(hmm, "Janet will blick") == ["NNP", "MD", "?"]
    hmm = HMMTagger.fromtables(*JANET)
    assert hmm.choose_among([["will", "back"]], [("MD",), ("RB", "DT")]) == ["MD", "RB"]
    lexicon = Lexicon({"will": ["NN", "MD"], "back": ["JJ", "VB"]})
    assert tags(ConstraintTagger(lexicon, "", hmm), "will back") == ["MD", "VB"]
    assert [hmm.tag(["will", "back"]) for _ in range(60)][-1] == hmm.tag(["will", "back"])


def test_the_plot_shows_each_delta_and_back_pointer():
    ax = HMMTagger.fromtables(*ICE_CREAM).trellis([3, 1]).plot(Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["1", "0.32", "0.02", "0.0384", "0.064"]
    assert [list(line.get_ydata()) for line in ax.lines if line.get_lw() > 1] == [[0, 1], [1, 2]]


def test_a_trained_model_gives_its_tables():
    trained = HMMTagger.train(FISH, 2, smoothing=lm.MLE, smooth_rare=False)
    again = HMMTagger.fromtables(*trained.tables())
    assert again.tables().emissions["N"] == {"fish": 3 / 4, "sleep": 1 / 4}
    words = ["fish", "sleep", "fish"]
    assert again.log_probability(words) == pytest.approx(trained.log_probability(words))


def test_the_constructor_uses_counts_and_refuses_probabilities():
    model = lm.Laplace.train([["N"], ["V"]], 2)
    hmm = HMMTagger({"a": {"N": 1, "V": 3}, "b": {"N": 4}}, model, smooth_rare=False)
    assert hmm.tables().emissions == {"N": {"a": 0.2, "b": 0.8}, "V": {"a": 1}}
    with pytest.raises(NltkExtError, match="fromtables"):
        HMMTagger({"a": {"N": 0.2, "V": 0.8}}, model)


def nltks_model(tables):
    start, transitions, emissions, _ = tables
    rows = (
        nltk.DictionaryConditionalProbDist(
            {t: nltk.DictionaryProbDist(r) for t, r in table.items()}
        )
        for table in (transitions, emissions)
    )
    return nltk.HiddenMarkovModelTagger([*"abcd"], [*"XYZ"], *rows, nltk.DictionaryProbDist(start))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NLTK's float32 overflows on log 0
@pytest.mark.parametrize("update", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_baum_welch_gives_nltks_numbers(seed, update, capsys):
    tables, text = random_tables(seed, has_end=False), random_text(seed)
    untagged = [[(word, None) for word in words] for words in text]
    theirs = nltk.HiddenMarkovModelTrainer().train_unsupervised(
        untagged, update, model=nltks_model(tables), max_iterations=4
    )
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    for sents, initial in (text, HMMTagger.fromtables(*tables)), (untagged, nltks_model(tables)):
        ours = HMMTagger.train_unsupervised(iter(sents), initial, 4, update_emissions=update)
        assert ours.log_likelihoods == pytest.approx(printed, rel=1e-5)
        start, transitions, emissions, end = ours.tables()
        assert (start, end) == (pytest.approx(tables[0]), None)
        for tag in "XYZ":
            for row, dist in (
                (transitions[tag], theirs._transitions[tag]),
                (emissions[tag], theirs._outputs[tag]),
            ):
                assert row == pytest.approx({key: dist.prob(key) for key in row}, abs=1e-5)
                assert sum(row.values()) == pytest.approx(1)


def test_one_iteration_counts_every_path_by_its_posterior():
    tables, text = random_tables(3, has_end=True), random_text(3)
    counts = defaultdict(Counter)
    for words in text:
        joint = joint_probabilities(tables, words)
        for path, p in joint.items():
            for before, after in pairwise(["<s>", *path, "</s>"]):
                counts[before][after] += p / sum(joint.values())
    hmm = HMMTagger.train_unsupervised(text, HMMTagger.fromtables(*tables), 1, update_start=True)
    for before, row in counts.items():
        for after, count in row.items():
            assert hmm.transitions.score(after, [before]) == pytest.approx(count / row.total())


def test_the_likelihood_rises_until_the_tolerance_stops_it():
    initial = HMMTagger.fromtables(*random_tables(0, has_end=True))
    text = random_text(0) * 700  # several batches
    history = HMMTagger.train_unsupervised(text, initial, 500, tolerance=50).log_likelihoods
    gains = [after - before for before, after in pairwise(history)]
    assert 0 < gains[-1] < 50 <= min(gains[:-1])
    assert history[0] == pytest.approx(700 * sum(map(initial.log_probability, random_text(0))))


def test_from_a_lexicon_the_plain_words_teach_the_ambiguous(tmp_path):
    lexicon = {"a": "D", "we": "P", "dog": "N", "run": "V", "can": ["V", "N"], "cat": "N"}
    text = [line.split() for line in ["a dog", "we run", "a can", "we can"]]
    hmm = HMMTagger.train_unsupervised(text, lexicon)
    hmm.save(tmp_path / "m")
    for each in (hmm, nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(hmm))):
        assert [tags(each, s) for s in ("a can", "we can", "a cat")] == [
            ["D", "N"],
            ["P", "V"],
            ["D", "N"],
        ]
        assert each.log_probability(["a", "cat"]) == hmm.log_probability(["a", "cat"]) > -math.inf
        assert each.log_likelihoods == hmm.log_likelihoods


def test_tagged_sentences_go_on_counting():
    few = tagged("a/D dog/N", "we/P run/V")
    hmm = HMMTagger.train_unsupervised([["a", "dog"]] * 3, few, 5)
    assert hmm.tables().emissions["V"]["run"] > 0.8  # though the untagged text lacks it
    assert hmm.transitions.score("V", ["P"]) > 0.75


def test_on_real_text_a_lexicon_alone_makes_a_tagger(penn):
    lexicon, raw = Lexicon.train(penn.train), list(map(nltk.untag, penn.train))
    listed = {word: sorted(r.tags for r in lexicon.lookup(word)) for word in lexicon}
    before, after = (HMMTagger.train_unsupervised(raw, listed, n) for n in (0, 10))
    assert evaluate(after, penn.dev).accuracy > evaluate(before, penn.dev).accuracy + 0.02


def test_untagged_text_improves_on_a_few_tagged_sentences(penn):
    few, raw = penn.train[:20], list(map(nltk.untag, penn.train[20:]))
    before = HMMTagger.train(few).accuracy(penn.dev)
    assert HMMTagger.train_unsupervised(raw, few).accuracy(penn.dev) > before + 0.01


def test_the_kernels_also_run_as_plain_python():
    initial = f"HMMTagger.fromtables(*{ICE_CREAM})"
    call = f"HMMTagger.train_unsupervised([[3, 1, 3]], {initial}, 2).posteriors([3, 1])"
    found = eval(python(f"from nltk_ext import HMMTagger; print({call})", NUMBA_DISABLE_JIT="1"))
    assert found == [pytest.approx(posterior) for posterior in eval(call)]


START, A, B = ICE_CREAM


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (({"H": 0.8, "C": 0.4}, A, B), "start add up to 1.2"),
        (({}, A, B), "start gives no tag"),
        ((START, {"H": {"hot": 1}}, B), r"transitions\['H'\] has the tag 'hot'"),
        ((START, A, {"H": {1: 20}, "C": {}}), "at most 1"),
        ((START, A, {"H": {1: -0.1}, "C": {}}), "must not be negative"),
        ((START, A, {"H": {1: math.nan}, "C": {}}), "finite"),
        ((START, A, {"H": {}, "C": {}}), "gives no word"),
        ((START, A, {"one": {"H": 0.2}}), r"\{tag: \{word: P\}\}"),
        ((START, [[0.6, 0.4]], B), "dict of rows"),
        ((START, A, {0: {1: 1}}), "tag must be a string"),
        ((START, A, B, {"W": 0.1}), "end has the tag 'W'"),
    ],
)
def test_bad_tables_are_named(tables, message):
    with pytest.raises(NltkExtError, match=message):
        HMMTagger.fromtables(*tables)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[]], {"a": "A"}), "no words"),
        ((["a a"], {"a": "A"}), "list of words"),
        (([["a"]], None), "initial must be"),
        (([["a"]], {"a": "A"}, -1), "iterations"),
        ((FISH, {"fish": "N"}), "must be a string"),
        (
            ([["a"], ["a", "a"]], HMMTagger.fromtables({"A": 1}, {}, {"A": {"a": 1}})),
            "probability 0",
        ),
    ],
)
def test_bad_training_is_named(arguments, message):
    with pytest.raises(NltkExtError, match=message):
        HMMTagger.train_unsupervised(*arguments)
