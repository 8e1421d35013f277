"""Finding the best sequence of tags, for the HMM and the weighted tagger."""
