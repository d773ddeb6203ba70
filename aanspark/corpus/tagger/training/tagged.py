"""Tagged files as labelled text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from aanspark.corpus import lines
from aanspark.corpus.reading import read
from aanspark.corpus.source import Source
from aanspark.corpus.tagger.training.conllu import conllu_sentences
from aanspark.corpus.tagger.training.labelled import Label, Labelled, Sentence

MOST_TOKENS = 5_000_000
_GLUED_LEFT = re.compile(r"[.,;:!?…)\]}%”]+|['’-]\w{1,6}|\w['’]\w")
_GLUED_RIGHT = re.compile(r"[(\[{¿¡„]|\w+['’]")


def read_tagged(sources: list[Source]) -> Labelled:
    """All of them or, if that is too much, an even share from the start of each."""

    def sentences() -> Iterator[Sentence]:
        left, documents = MOST_TOKENS, 0
        for number, source in enumerate(sorted(sources, key=lambda source: source.file.size)):
            rest, last = left - left // (len(sources) - number), 0
            for text, words, last in _conllu(source) if _is_whole(source) else _tokens(source):
                yield Sentence(text, words, documents + last)
                if (left := left - len(words)) <= rest:
                    break
            documents += last + 1

    return Labelled.of(sentences())


def _is_whole(source: Source) -> bool:
    """Whether it is CoNLL-U with the ten usual columns."""
    layout = source.layout
    assert layout is not None
    is_usual = (layout.width, layout.word, layout.lemma, layout.quoted) == (9, 0, 1, False)
    return source.format == "conllu" and is_usual and not source.reading.skip_malformed


def _conllu(source: Source) -> Iterator[Sentence]:
    assert source.layout is not None
    tokens = 0
    for batch in read(source):  # It names any malformed line.
        if (tokens := tokens + len(batch.sentences.tokens)) > MOST_TOKENS:
            break
    has_universal, word_class = source.layout.tag == 2, cache(source.layout.tagset.word_class)

    @cache
    def label(lemma: str, universal: str, tag: str, features: str) -> Label:
        is_odd = lemma == "_" or "Typo=Yes" in features or "Abbr=Yes" in features
        own = word_class(universal if has_universal else tag)
        tag = universal if tag == "_" else tag
        return Label("" if is_odd else lemma, own, universal * has_universal, tag, features)

    blocks = (lines.as_utf8(block.data, source).decode() for block in lines.blocks(source))
    document = 0
    for found in conllu_sentences(line for block in blocks for line in block.split("\n")[:-1]):
        document += found.opens_document
        # A contraction has the label of its first word.
        words = {w.start: (w.start, w.end, label(*w[1:5])) for w in reversed(found.words)}
        yield Sentence(found.text, [*reversed(words.values())], document)


def _tokens(source: Source) -> Iterator[Sentence]:
    """Such files do not say where the spaces were, so the usual ones are put in."""
    assert source.layout is not None
    is_universal, opened = source.layout.tagset.name == "universal", 0
    for batch in read(source):
        found = batch.sentences
        forms, lemmas, tags, classes = (column.to_pylist() for column in found.types.columns)
        labels = [
            Label(lemma, own, tag if is_universal and source.layout.tagset.knows(tag) else "", tag)
            for lemma, own, tag in zip(lemmas, classes, tags, strict=True)
        ]
        glued = [(_GLUED_LEFT.fullmatch(form), _GLUED_RIGHT.fullmatch(form)) for form in forms]
        documents = opened + np.searchsorted(batch.documents.starts, range(len(found)), "right")
        opened += len(batch.documents.starts)
        for (first, last), document in zip(pairwise(found.offsets), documents, strict=True):
            text, words, spaced = bytearray(), [], False
            for row in found.tokens[first:last].tolist():
                text += b" " * (spaced and not glued[row][0])
                start, spaced = len(text), not glued[row][1]
                text += forms[row].encode()
                words.append((start, len(text), labels[row]))
            yield Sentence(bytes(text), words, int(document))
