"""Small tagged texts."""

import nltk


def tagged(*lines):
    return [[nltk.str2tuple(token) for token in line.split()] for line in lines]


def tags(tagger, text):
    return [tag for _, tag in tagger.tag(text.split())]


FISH = tagged("fish/N sleep/V", "fish/N fish/V fish/N", "sleep/N sleep/V", "fish/V")
