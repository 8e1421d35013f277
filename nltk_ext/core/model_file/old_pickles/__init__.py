"""Reading the pickles of the first release, which hold each model's private attributes."""
