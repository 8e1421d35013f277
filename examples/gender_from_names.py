"""Gender from first names, by the lecture's method: choose on the dev-test part, and test once.

It starts with the three feature sets of the NLTK book's chapter 6, and goes on to that chapter's
exercise: build the best classifier you can, and see whether its dev-test score holds.
"""

import random
from string import ascii_lowercase

from nltk.corpus import names

from nltk_ext.classify import BernoulliNBClassifier, NaiveBayesClassifier
from nltk_ext.evaluate import compare, evaluate

labeled = [(name, sex) for sex in ("male", "female") for name in names.words(f"{sex}.txt")]
random.Random(12345).shuffle(labeled)  # the book's order


def last_letter(name):
    return {"last letter": name[-1]}


def every_letter(name):
    """The lecture's 54 features."""
    name = name.lower()
    counts = {f"count({letter})": name.count(letter) for letter in ascii_lowercase}
    present = {f"has({letter})": letter in name for letter in ascii_lowercase}
    return {"first letter": name[0], "last letter": name[-1], **counts, **present}


def endings(name):
    return {f"last {n}": name[-n:].lower() for n in (1, 2, 3)}


def both_ends(name):
    return endings(name) | {f"first {n}": name[:n].lower() for n in (1, 2, 3)}


def report(model, features, train, test):
    """Train with these features, and evaluate."""
    classifier = model.train((features(name), sex) for name, sex in train)
    return evaluate(classifier, [(features(name), sex) for name, sex in test])


print("The book's figures")
for features, train, test in [
    (last_letter, labeled[500:], labeled[:500]),
    (every_letter, labeled[500:], labeled[:500]),
    (last_letter, labeled[1500:], labeled[500:1500]),
]:
    found = report(NaiveBayesClassifier, features, train, test)
    print(f"{features.__name__}, tested on {len(test)}: {found.accuracy} ({found.interval()})")
# The book reads the step from 0.77 to 0.768 as overfitting. It is one name, and far inside the
# intervals.

print("\nChoosing on the dev-test names")
test, dev, train = labeled[:500], labeled[500:1000], labeled[1000:]
choices = {
    f"{model.__name__}, {features.__name__}": (model, features)
    for model in (NaiveBayesClassifier, BernoulliNBClassifier)
    for features in (last_letter, every_letter, endings, both_ends)
}
reports = {name: report(*choice, train, dev) for name, choice in choices.items()}
table = compare(reports, same_items=True)
print(table)

print(f"\nThe winner, {table.best}, on the test names")
final = report(*choices[table.best], train, test)
print(final)
# The best of eight tries was partly lucky, so one expects a little less on the test names. Yet this
# is four points more: on 500 names, chance moves a score further than such luck does.
