"""Which sense of "interest" is meant? The NLTK book's chapter 6 exercise on the senseval corpus."""

from nltk.corpus import senseval

from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier
from nltk_ext.evaluate import compare, cross_validate, split_data

instances = [(instance, instance.senses[0]) for instance in senseval.instances("interest.pos")]

# Some of the corpus's files are sorted by sense, so the book's "first tenth" can hold one sense
# only. A stratified split gives each part its share of every sense.
hard = [instance.senses[0] for instance in senseval.instances("hard.pos")[:433]]
print(f'Senses in the first tenth of "hard": {len(set(hard))}')
parts = split_data(instances, dev=0)
print(f'Senses in our test part of "interest": {len({sense for _, sense in parts.test})}\n')


def words_and_tags(instance):
    """A few tokens of the corpus have no tag."""
    return [token if isinstance(token, tuple) else (token, "") for token in instance.context]


def topic(instance):
    """The bag of words: what the passage is about."""
    return [word.lower() for word, _ in words_and_tags(instance)]


def collocations(instance):
    """The words and tags up to two places away, each with its place."""
    return [
        f"{i - instance.position:+}:{part}"
        for i, token in enumerate(words_and_tags(instance))
        if abs(i - instance.position) <= 2
        for part in token
    ]


def both(instance):
    return topic(instance) + collocations(instance)


results = {
    f"{name}, {features.__name__}": cross_validate(
        model, [(features(instance), sense) for instance, sense in instances]
    )
    for name, model in (
        ("Bernoulli", BernoulliNBClassifier),
        ("multinomial", MultinomialNBClassifier),
    )
    for features in (topic, collocations, both)
}
table = compare(results, same_items=True)
print(table)

# One sense has half of the instances. Unlike accuracy, the macro mean shows how the rare ones fare.
print(f"\nThe final test of {table.best}\n{results[table.best].final_report()}")
