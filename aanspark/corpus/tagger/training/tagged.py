"""Read tagged files as labelled text.

A study needs only the words of such files. A tagger must also learn how they were written: their
spacing, and contractions such as *del*, which a treebank has as *di* and *il*. CoNLL-U records
both, so it has a reader of its own here.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from aanspark.corpus import lines
from aanspark.corpus.reading import read
from aanspark.corpus.source import Source
from aanspark.corpus.tagger.training.labelled import Label, Labelled, LabelledSentence

MOST_TOKENS = 5_000_000
_GLUED_LEFT = re.compile(r"[.,;:!?…)\]}%”]+|['’-]\w{1,6}|\w['’]\w")
_GLUED_RIGHT = re.compile(r"[(\[{¿¡„]|\w+['’]")

_TABS, _NUMBER = re.compile(r"\t+"), re.compile(r"[0-9]+(?:-[0-9]+)?")


def read_tagged(sources: list[Source]) -> Labelled:
    """Read up to `MOST_TOKENS` tokens, taking an even share from the start of each file.

    The smallest files are read first, so that what they do not use goes to the larger ones.
    """

    def sentences() -> Iterator[LabelledSentence]:
        tokens_left, documents = MOST_TOKENS, 0
        for number, source in enumerate(sorted(sources, key=lambda source: source.file.size)):
            reserved_tokens, document = tokens_left - tokens_left // (len(sources) - number), 0
            for text, words, document in (
                _conllu(source) if _is_plain_conllu(source) else _tokens(source)
            ):
                yield LabelledSentence(text, words, documents + document)
                if (tokens_left := tokens_left - len(words)) <= reserved_tokens:
                    break
            documents += document + 1

    return Labelled.of(sentences())


def _is_plain_conllu(source: Source) -> bool:
    """Return whether a file is CoNLL-U with the ten usual columns, and no lines to be skipped."""
    layout = source.layout
    assert layout is not None
    is_usual = (layout.width, layout.word, layout.lemma, layout.quoted) == (9, 0, 1, False)
    return source.format == "conllu" and is_usual and not source.reading.skip_malformed


def _conllu(source: Source) -> Iterator[LabelledSentence]:
    """Yield the sentences of a CoNLL-U file, spaced as they were written."""
    assert source.layout is not None
    tokens = 0
    # The usual reader goes first, because it reports any malformed line.
    for batch in read(source):
        if (tokens := tokens + len(batch.sentences.tokens)) > MOST_TOKENS:
            break
    has_universal, word_class = source.layout.tag == 2, cache(source.layout.tagset.word_class)

    @cache
    def label(lemma: str, universal: str, tag: str, features: str) -> Label:
        is_odd = lemma == "_" or "Typo=Yes" in features or "Abbr=Yes" in features
        class_number = word_class(universal if has_universal else tag)
        tag = universal if tag == "_" else tag
        return Label(
            "" if is_odd else lemma, class_number, universal if has_universal else "", tag, features
        )

    blocks = (lines.as_utf8(block.data, source).decode() for block in lines.blocks(source))
    document = 0
    for sentence in conllu_sentences(line for block in blocks for line in block.split("\n")[:-1]):
        document += sentence.opens_document
        # A contraction has the label of its first word.
        words = {
            word.start: (word.start, word.end, label(*word[1:5]))
            for word in reversed(sentence.words)
        }
        yield LabelledSentence(sentence.text, [*reversed(words.values())], document)


def _tokens(source: Source) -> Iterator[LabelledSentence]:
    """Yield the sentences of a file that does not record its spaces, with the usual spacing."""
    assert source.layout is not None
    is_universal, opened = source.layout.tagset.name == "universal", 0
    for batch in read(source):
        sentences = batch.sentences
        forms, lemmas, tags, classes = (column.to_pylist() for column in sentences.types.columns)
        labels = [
            Label(
                lemma,
                word_class,
                tag if is_universal and source.layout.tagset.knows(tag) else "",
                tag,
            )
            for lemma, word_class, tag in zip(lemmas, classes, tags, strict=True)
        ]
        glued = [(_GLUED_LEFT.fullmatch(form), _GLUED_RIGHT.fullmatch(form)) for form in forms]
        documents = opened + np.searchsorted(batch.documents.starts, range(len(sentences)), "right")
        opened += len(batch.documents.starts)
        for (first, last), document in zip(pairwise(sentences.offsets), documents, strict=True):
            text, words, spaced = bytearray(), [], False
            for row in sentences.tokens[first:last].tolist():
                glued_left, glued_right = glued[row]
                if spaced and not glued_left:
                    text += b" "
                start, spaced = len(text), not glued_right
                text += forms[row].encode()
                words.append((start, len(text), labels[row]))
            yield LabelledSentence(bytes(text), words, int(document))


class ConlluWord(NamedTuple):
    """One row of a CoNLL-U file, with its place in the sentence's text."""

    form: str
    lemma: str
    universal: str
    tag: str
    features: str
    start: int
    """The byte offset in the sentence's text. The words of a contraction share their span."""
    end: int
    head: int
    """The number of the word that it depends on, from 1; 0 if there is none."""
    relation: str


class ConlluSentence(NamedTuple):
    """A sentence of a CoNLL-U file, with its text as it was written."""

    text: bytes
    words: list[ConlluWord]
    opens_document: bool


def conllu_sentences(lines: Iterable[str]) -> Iterator[ConlluSentence]:
    """Yield the sentences of a CoNLL-U file, even one that lacks the blank lines between them."""
    rows: list[list[str]] = []
    opens = True
    for line in chain(lines, [""]):
        fields = _TABS.split(line.strip("\ufeff \t\r\n"))
        is_new = fields[0].startswith("#") and fields[0].lstrip("# ").startswith("newdoc")
        is_first = fields[0].partition("-")[0] == "1"
        if rows and (is_new or not line.strip() or (is_first and "-" not in rows[-1][0])):
            yield _sentence(rows, opens)
            rows, opens = [], False
        opens |= is_new
        if len(fields) == 10 and _NUMBER.fullmatch(fields[0]) and fields[1].strip():
            rows.append(fields)


def _sentence(rows: list[list[str]], opens: bool) -> ConlluSentence:
    """Rebuild a sentence's text from its rows.

    A row numbered like `1-2` is a contraction, and the next rows are its words. If they spell it
    out, as *It* and *'s* do, each gets its own span. Otherwise they share the contraction's.
    """
    text, words, index = bytearray(), [], 0
    while index < len(rows):
        token = rows[index]
        first, _, last = token[0].partition("-")
        count = int(last) - int(first) + 1 if last else 0
        word_rows = rows[index + 1 : index + 1 + count] or [token]
        index += 1 + max(count, 0)
        start, end = len(text), len(text) + len(token[1].encode())
        is_spelt_out = count and "".join(row[1] for row in word_rows) == token[1]
        for _, form, lemma, universal, tag, features, head, arc, _, _ in word_rows:
            end = start + len(form.encode()) if is_spelt_out else end
            number = int(head) if head.isdigit() else 0
            words.append(ConlluWord(form, lemma, universal, tag, features, start, end, number, arc))
            start = end if is_spelt_out else start
        text += token[1].encode()
        if "SpaceAfter=No" not in token[9]:
            text += b" "
    return ConlluSentence(bytes(text).rstrip(), words, opens)
