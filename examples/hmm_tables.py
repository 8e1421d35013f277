"""The two hidden Markov models of Jurafsky and Martin's textbook, from their printed tables.

Each table that this prints can be checked with a calculator.
"""

import random

from nltk_ext.tag import HMMTagger

TAGS = "NNP MD VB JJ NN RB DT".split()
ROWS = {  # P(the column's tag | the row's tag)
    "<s>": (0.2767, 0.0006, 0.0031, 0.0453, 0.0449, 0.0510, 0.2026),
    "NNP": (0.3777, 0.0110, 0.0009, 0.0084, 0.0584, 0.0090, 0.0025),
    "MD": (0.0008, 0.0002, 0.7968, 0.0005, 0.0008, 0.1698, 0.0041),
    "VB": (0.0322, 0.0005, 0.0050, 0.0837, 0.0615, 0.0514, 0.2231),
    "JJ": (0.0366, 0.0004, 0.0001, 0.0733, 0.4509, 0.0036, 0.0036),
    "NN": (0.0096, 0.0176, 0.0014, 0.0086, 0.1216, 0.0177, 0.0068),
    "RB": (0.0068, 0.0102, 0.1011, 0.1012, 0.0120, 0.0728, 0.0479),
    "DT": (0.1147, 0.0021, 0.0002, 0.2157, 0.4744, 0.0102, 0.0017),
}
transitions = {tag: dict(zip(TAGS, row, strict=True)) for tag, row in ROWS.items()}
start = transitions.pop("<s>")
emissions = {  # only the words of the sentence, so no row adds up to 1
    "NNP": {"Janet": 0.000032, "the": 0.000048},
    "MD": {"will": 0.308431},
    "VB": {"will": 0.000028, "back": 0.000672, "bill": 0.000028},
    "JJ": {"back": 0.000340},
    "NN": {"will": 0.000200, "back": 0.000223, "bill": 0.002337},
    "RB": {"back": 0.010446},
    "DT": {"the": 0.506099},
}
janet = HMMTagger.fromtables(start, transitions, emissions)
words = "Janet will back the bill".split()
print(janet.trellis(words))  # .plot() draws it
print(janet.tag(words))
# At "back" the adverb has the highest δ. The verb wins only at the next word, because a determiner
# is much likelier after a verb. A tagger that decided word by word would go wrong here.

# The weather is hidden, and all that we see is how many ice creams someone ate each day.
weather = HMMTagger.fromtables(
    start={"hot": 0.8, "cold": 0.2},
    transitions={"hot": {"hot": 0.6, "cold": 0.4}, "cold": {"hot": 0.5, "cold": 0.5}},
    emissions={"hot": {1: 0.2, 2: 0.4, 3: 0.4}, "cold": {1: 0.5, 2: 0.4, 3: 0.1}},
)
eaten = [3, 1, 3]
print(f"\nForward\n{weather.forward(eaten)}\n\nBackward\n{weather.backward(eaten)}")
print("\nP(hot | all three days):", *(f"{day['hot']:.4f}" for day in weather.posteriors(eaten)))
# Each of these is α × β / P(words), from the two tables.

# Baum-Welch learns from the ice creams alone. In these summers the weather lasts much longer than
# the model above supposes: it stays as it was on nine days out of ten.
rng, summers = random.Random(0), []
for _ in range(100):
    is_hot, summer = rng.random() < 0.8, []
    for _ in range(90):
        summer += rng.choices([1, 2, 3], [0.1, 0.2, 0.7] if is_hot else [0.7, 0.2, 0.1])
        is_hot = is_hot if rng.random() < 0.9 else not is_hot
    summers.append(summer)
learned = HMMTagger.train_unsupervised(summers, weather, iterations=100)
first, *_, last = learned.log_likelihoods
print(f"\nBaum-Welch raised log₂ P(summers) from {first:.0f} to {last:.0f}")
for state, row in learned.tables().transitions.items():
    print(f"P({state} | {state}) = {row[state]:.3f}")
