"""Read CoNLL-U as raw text with labelled byte spans."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Word(NamedTuple):
    form: str
    lemma: str
    universal: str
    tag: str
    start: int
    """The byte offset in the sentence's text."""
    end: int
    misspelt: bool
    head: int
    """The number of the word that it depends on, from 1; 0 if there is none."""
    relation: str


class Sentence(NamedTuple):
    text: bytes
    words: list[Word]
    opens_paragraph: bool


def read_treebank(path: Path) -> Iterator[Sentence]:
    text = bytearray()
    words: list[Word] = []
    opens_paragraph, range_end, range_spaced = True, 0, True
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.startswith("#"):
                opens_paragraph |= line.startswith(("# newpar", "# newdoc"))
            elif line.strip():
                number, form, lemma, universal, tag, features, head, arc, _, other = line.split(
                    "\t"
                )
                spaced = "SpaceAfter=No" not in other
                if "-" in number:
                    range_end, range_spaced = int(number.split("-")[1]), spaced
                elif "." not in number:
                    if int(number) <= range_end:
                        spaced = range_spaced and int(number) == range_end
                    start = len(text)
                    text += form.encode()
                    misspelt = "Typo=Yes" in features or "Abbr=Yes" in features
                    place = start, len(text), misspelt, int(head) if head.isdigit() else 0
                    words.append(Word(form, lemma, universal, tag, *place, arc))
                    text += b" " * spaced
            elif words:
                yield Sentence(bytes(text).rstrip(), words, opens_paragraph)
                text, words, opens_paragraph, range_end = bytearray(), [], False, 0
