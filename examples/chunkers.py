"""Finding noun phrases by tagging: the chunkers of the NLTK book's chapter 7, and a better one.

Each word gets B-NP if it begins a noun phrase, I-NP if it continues one, and otherwise O. The data
is CoNLL-2000's. To fetch it, run: nltk-ext data conll2000
"""

from functools import partial

import nltk
from nltk.corpus import conll2000

from nltk_ext.classify import MaxentClassifier
from nltk_ext.evaluate import compare
from nltk_ext.tag import WeightedConstraintTagger

# A token is a word with its part of speech, and its tag is the chunk tag.
train, test = (
    [
        [((word, pos), tag if tag.endswith("-NP") else "O") for word, pos, tag in sentence]
        for sentence in conll2000.iob_sents(part)
    ]
    for part in ("train.txt", "test.txt")
)


class ByPartsOfSpeech(nltk.TaggerI):
    """One of NLTK's n-gram taggers, which is shown the parts of speech and not the words."""

    def __init__(self, kind):
        self.tagger = kind([[(pos, tag) for (_, pos), tag in sentence] for sentence in train])

    def tag(self, tokens):
        tagged = self.tagger.tag([pos for _, pos in tokens])
        return zip(tokens, [tag for _, tag in tagged], strict=True)


def word_and_neighbours(tokens, i, history):
    """The last and largest of the chapter's sets of features."""
    word, pos = tokens[i]
    before = tokens[i - 1][1] if i else "<s>"
    after = tokens[i + 1][1] if i + 1 < len(tokens) else "</s>"
    since_determiner = set()
    for _, earlier in reversed(tokens[:i]):
        if earlier == "DT":
            break
        since_determiner.add(earlier)
    return {
        "word": word,
        "pos": pos,
        "pos before": before,
        "pos after": after,
        "pair before": (before, pos),
        "pair after": (pos, after),
        "since the determiner": " ".join(sorted(since_determiner)),
    }


# The book asks for the outside program megam. Our classifier takes that name, and needs no program.
maxent = partial(MaxentClassifier.train, algorithm="megam", trace=0)
chunkers = {
    "unigram": ByPartsOfSpeech(nltk.UnigramTagger),
    "bigram": ByPartsOfSpeech(nltk.BigramTagger),
    "maximum entropy": nltk.ClassifierBasedTagger(word_and_neighbours, train, maxent),
    "weighted constraints": WeightedConstraintTagger.train(train),
}
table = compare(chunkers, test, metric="chunk_f1")
print(table)
# The book has F = 83.2, 84.5 and 89.8 for the first three. They decide one word at a time, so
# nothing keeps a phrase's tags consistent. The last one weighs whole sequences of tags. (The book's
# IOB accuracy is higher, as it is taken after a phrase that starts with I-NP is given its B-NP.)

# NLTK's trees come from the same tags.
tagged = chunkers["weighted constraints"].tag(nltk.untag(test[5]))
print(f"\n{nltk.chunk.conlltags2tree([(*token, tag) for token, tag in tagged])}")
