"""A tagger that looks at the tag before a word, and never at the word.

An exercise of the NLTK book's chapter 5: build one, put it just before the default tagger in a
chain of trigram, bigram and unigram taggers, and measure what it adds.
"""

import nltk
from nltk.corpus import brown

from nltk_ext.evaluate import compare, evaluate, paired_test, split_data


class PreviousTagTagger(nltk.NgramTagger):
    """NLTK's n-gram tagger, with the word left out of the context."""

    def context(self, tokens, index, history):
        return tuple(history[max(index - self._n + 1, 0) : index])


news = brown.tagged_sents(categories="news")
train, dev, _ = split_data(news, dev=0.2, test=0.4)  # a part, to be quick
default = nltk.DefaultTagger("NN")


def in_context(unigram):
    return nltk.TrigramTagger(train, backoff=nltk.BigramTagger(train, backoff=unigram))


def chain(end):
    return in_context(nltk.UnigramTagger(train, backoff=end))


taggers = {
    "previous tag alone": PreviousTagTagger(2, train, backoff=default),
    "n-grams, default": chain(default),
    "n-grams, previous tag": chain(PreviousTagTagger(2, train, backoff=default)),
}
table = compare(taggers, dev, known=train)
print(table)

# Alone it is useless, since each guess rests on the last one. At the end of a chain it beats the
# default tagger on unknown words, and yet the chain gets worse. NLTK's taggers forget what their
# backoff got right in training, where the previous tag was always the right one.
#
# So let the unigram tagger keep all its words. And since an unknown word is never an article, learn
# what follows each tag from the words that were seen once.
tags_of = nltk.ConditionalFreqDist(pair for sentence in train for pair in sentence)
after = nltk.ConditionalFreqDist(
    ((before,), tag)
    for sentence in train
    for (_, before), (word, tag) in nltk.bigrams(sentence)
    if tags_of[word].N() == 1
)
of_rare_words = PreviousTagTagger(2, model={t: after[t].max() for t in after}, backoff=default)
unigram = nltk.UnigramTagger(model={w: tags_of[w].max() for w in tags_of}, backoff=of_rare_words)
mended = evaluate(in_context(unigram), dev)
print("\nThe mended chain against the one that ends in the default tagger")
print(paired_test(mended, table.results["n-grams, default"]))
