"""UDPipe 1's tagger and lemmatizer, with their defaults, on words that are already split."""

import tempfile
from pathlib import Path

from ufal import udpipe


class UDPipe:
    """Trained on sentences of (word, lemma, UPOS, XPOS, FEATS)."""

    def __init__(self, sents):
        training, error = udpipe.Sentences(), udpipe.ProcessingError()
        for rows in sents:
            sentence = udpipe.Sentence()
            for form, *fields in rows:
                word = sentence.addWord(form)
                word.lemma, word.upostag = fields[:2]
                word.xpostag, word.feats = ("" if field == "_" else field for field in fields[2:])
            training.append(sentence)
        options = udpipe.Trainer.NONE, udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
        trained = udpipe.Trainer.train(
            "morphodita_parsito", training, udpipe.Sentences(), *options, error
        )
        if error.occurred():
            raise RuntimeError(error.message)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(trained)
            self._model = udpipe.Model.load(str(path))

    def tag(self, sents):
        """Each word's lemma, UPOS, XPOS and FEATS."""
        tagged = []
        for words in sents:
            sentence = udpipe.Sentence()
            for word in words:
                sentence.addWord(word)
            self._model.tag(sentence, self._model.DEFAULT)
            found = list(sentence.words)[1:]  # the first is the root
            tagged.append([(w.lemma, w.upostag, w.xpostag, w.feats) for w in found])
        return tagged
