"""Small CoNLL-U files."""


def rows(*lines):
    """CoNLL-U from the first fields of its rows."""
    padded = (x if x[:1] in "#" else "\t".join([*x.split(), *"_" * 9][:10]) for x in lines)
    return "\n".join(padded) + "\n"


CONLLU = rows(
    *("# text = Don't go", "1-2 Don't", "1 Do do AUX VB", "2 n't not PART RB"),
    *("2.1 you you PRON PRP", "3 go go VERB _", "", "1 # # SYM NN"),
)
