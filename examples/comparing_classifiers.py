"""Naive Bayes, a decision tree and maximum entropy, on the same features and the same test data.

An exercise of the NLTK book's chapter 6. The task is the gender of names.
"""

from nltk.corpus import names

from nltk_ext.classify import DecisionTreeClassifier, MaxentClassifier, NaiveBayesClassifier
from nltk_ext.evaluate import calibration_curve, compare, learning_curve, split_data


def features(name):
    name = name.lower()
    return {"first": name[0], "last": name[-1], "last 2": name[-2:], "last 3": name[-3:]}


labeled = [
    (features(name), sex) for sex in ("male", "female") for name in names.words(f"{sex}.txt")
]
train, dev, _ = split_data(labeled, dev=2000, test=0)

models = {
    "Naive Bayes": NaiveBayesClassifier.train(train),
    "decision tree": DecisionTreeClassifier.train(train),
    "maximum entropy": MaxentClassifier.train(train, trace=0),
}
on_seen, on_new = compare(models, train), compare(models, dev)
print(f"On the training names\n{on_seen}\n\nOn new names\n{on_new}")
# The tree wins on what it has seen and loses on the rest. It splits on the last three letters, and
# then has nothing to say about an ending that is new. The others add up all four features.

errors = {n: calibration_curve(models[n], dev).error for n in ("Naive Bayes", "maximum entropy")}
print("\nCalibration error", *(f"{name}: {error:.3f}" for name, error in errors.items()), sep="\n")
# Three features repeat the last letter. Naive Bayes counts that evidence three times, while maximum
# entropy shares the weight among them.

print(f"\n{learning_curve(NaiveBayesClassifier, train, dev, [300, 1500, 5900])}")
