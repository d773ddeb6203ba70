"""CoNLL-U as the text that it was made from.

A study needs only the words. A tagger must also learn how they were written: their spacing, and
contractions such as *del*, which a treebank has as *di* and *il*.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

_TABS, _NUMBER = re.compile(r"\t+"), re.compile(r"[0-9]+(?:-[0-9]+)?")


class Word(NamedTuple):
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


class Sentence(NamedTuple):
    text: bytes
    words: list[Word]
    opens_document: bool


def conllu_sentences(lines: Iterable[str]) -> Iterator[Sentence]:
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


def _sentence(rows: list[list[str]], opens: bool) -> Sentence:
    text, words, at = bytearray(), [], 0
    while at < len(rows):
        token, first = rows[at], rows[at][0].partition("-")
        count = int(first[2]) - int(first[0]) + 1 if first[2] else 0
        own = rows[at + 1 : at + 1 + count] or [token]
        at += 1 + max(count, 0)
        start, end = len(text), len(text) + len(token[1].encode())
        is_spelt_out = count and "".join(row[1] for row in own) == token[1]
        for _, form, lemma, universal, tag, features, head, arc, _, _ in own:
            end = start + len(form.encode()) if is_spelt_out else end
            number = int(head) if head.isdigit() else 0
            words.append(Word(form, lemma, universal, tag, features, start, end, number, arc))
            start = end if is_spelt_out else start
        text += token[1].encode() + b" " * ("SpaceAfter=No" not in token[9])
    return Sentence(bytes(text).rstrip(), words, opens)
