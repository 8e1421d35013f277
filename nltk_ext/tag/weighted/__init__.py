"""The tagger of weighted constraints, and the perceptron that trains it."""
