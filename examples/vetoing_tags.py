"""Forbidding sequences of tags, which the NLTK book's chapter 5 calls anti-n-grams.

Find the pairs of tags that a tagger often gives and the corpus next to never has, and veto them.
The book's exercise puts the vetoes in a backoff tagger, so that comes first. Then each veto becomes
a REMOVE rule, and the old tagger chooses among the readings that are left.
"""

from collections import Counter

import nltk
from nltk.corpus import brown

from nltk_ext.core.table import Table
from nltk_ext.evaluate import evaluate, paired_test, split_data
from nltk_ext.lexicon import Lexicon, brown_base_tag
from nltk_ext.tag import ConstraintTagger

news = brown.tagged_sents(categories="news")
train, dev, _ = split_data(([(w, brown_base_tag(t)) for w, t in s] for s in news), dev=0.2)
unigram = nltk.UnigramTagger(train, backoff=nltk.DefaultTagger("NN"))


def tag_pairs(tagged_sents):
    return Counter(pair for sent in tagged_sents for pair in nltk.bigrams(tag for _, tag in sent))


right = tag_pairs(train)
given = tag_pairs(unigram.tag_sents(map(nltk.untag, train)))
vetoed = [
    pair
    for pair, count in given.most_common()
    if count >= 5 * (right[pair] + 1) and all(tag.isalpha() for tag in pair)
]
rows = [(" ".join(pair), given[pair], right[pair]) for pair in vetoed]
print(Table(rows[:8], ("tags", "by the tagger", "in the corpus"), f"{len(vetoed)} pairs to veto"))


class AntiBigramTagger(nltk.BigramTagger):
    """Does not back off to a tag that would make a forbidden pair, if the word has had another."""

    def __init__(self, tagged_sents, anti_bigrams, backoff):
        super().__init__(tagged_sents, backoff=backoff)
        self.anti_bigrams = set(anti_bigrams)
        self.tags_of = nltk.ConditionalFreqDist(pair for sent in tagged_sents for pair in sent)

    def choose_tag(self, tokens, index, history):
        if (tag := super().choose_tag(tokens, index, history)) is not None or index == 0:
            return tag
        commonest_first = self.tags_of.get(tokens[index], ())
        return next((t for t in commonest_first if (history[-1], t) not in self.anti_bigrams), None)


with_vetoes, without = (
    evaluate(AntiBigramTagger(train, pairs, unigram), dev) for pairs in (vetoed, [])
)
in_backoff = paired_test(with_vetoes, without)
print(f"\nA bigram tagger with the vetoes against one without\n{in_backoff}")
# That gains little. The bigram tagger already avoids most such pairs, and a veto can only change
# the second word.

# Either tag may be the wrong one. C makes a rule wait until the neighbour's tag is certain.
rules = "".join(
    f"REMOVE ({second}) IF (-1C ({first})) ;\nREMOVE ({first}) IF (1C ({second})) ;\n"
    for first, second in vetoed
)
vetoing = ConstraintTagger(Lexicon.train(train, unknown=[]), "SECTION\n" + rules, backoff=unigram)

# The lexicon also looks words up in lower case, so a fair baseline has it too.
baseline = ConstraintTagger(vetoing.lexicon, "", backoff=unigram)
gain = paired_test(evaluate(vetoing, dev), evaluate(baseline, dev))
print(f"\nThe unigram tagger with the rules against without\n{gain}")
for name, tagger in (("without", baseline), ("with", vetoing)):
    left = tag_pairs(tagger.tag_sents(map(nltk.untag, dev)))
    print(f"Vetoed pairs in the output {name} the rules: {sum(left[pair] for pair in vetoed)}")
# Some stay: a rule never takes a word's last reading, and does not act while both words are unsure.
