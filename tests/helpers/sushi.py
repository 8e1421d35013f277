"""The lecture's counts."""

from nltk import FreqDist

SUSHI = FreqDist({"tuna": 10, "unagi": 3, "salmon": 2, "shrimp": 1, "octopus": 1, "yellowtail": 1})
