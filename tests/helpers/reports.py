"""Tagged text to make reports on."""

import nltk


def tagged(*lines):
    return [[nltk.str2tuple(token) for token in line.split()] for line in lines]


TRAIN = tagged("we/P can/V fish/V", "a/D can/N rusts/V", "the/D fish/N can/V swim/V")
TEST = tagged("the/D can/N rusts/V", "", "We/P can/V dive/V", "we/P swim/V")
SENTS = [line.split() for line in ("a b c", "a c", "b b a c", "c")]
NEW = [["a", "b", "z"], [], ["c", "c"]]
