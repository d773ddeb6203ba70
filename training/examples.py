"""Carry a treebank's tags over to our own tokens, which keep hyphenated words whole."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Longs, distinct_forms
from aanspark.corpus.tagger.model import TAGS
from aanspark.corpus.tagger.rules import Rules
from aanspark.corpus.tagger.tokens import BLANK, BREAK, padded, tokenize
from training.treebank import Sentence

_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
_RENAMED = {"HYPH": ":", "NFP": "SYM", "ADD": "NNP", "#": "$"}
ADJECTIVE_BIT = 1
"""In `morphology.dictionary_bits`."""
_NOMINAL = ("NN", "JJ")


class Examples(NamedTuple):
    forms: Forms
    gaps: Bytes
    offsets: Longs
    tags: Bytes
    """0 where the treebank gives no usable tag."""


def compound_tag(is_prefixed: bool, tags: list[str], before: str, after: str) -> str:
    """The tag of a hyphenated word, from those of its parts and its neighbours.

    As in the original Penn Treebank, a compound that modifies a noun is an adjective.
    """
    last, modifies = tags[-1], after.startswith(_NOMINAL)
    if last.startswith("NNP") or (tags[0].startswith("NNP") and last in ("CD", "NN")):
        return last if last.startswith("NNP") else "NNP"
    if last.startswith("JJ"):
        return "JJ"
    if is_prefixed or last == "FW" or tags[0] == last == "CD":
        return last
    if last.startswith("V"):
        verbal = before in ("TO", "MD", "PRP") or last == "VBZ"
        return last if verbal else "JJ" if modifies or last in ("VBN", "VBD", "VBG") else "NN"
    if last == "NNS" or (last in ("RB", "CD") and not modifies):
        return last
    if modifies:
        return "JJ"
    return "NNS" if tags[0] == "NNS" else "NN" if last == "NN" or before in ("DT", "JJ") else "JJ"


def examples(sentences: Iterable[Sentence], rules: Rules, prefixes: tuple[str, ...]) -> Examples:
    text = bytearray()
    starts: list[int] = []
    names: list[str] = []
    for sentence in sentences:
        starts += [len(text) + word.start for word in sentence.words]
        names += [_RENAMED.get(word.tag, word.tag) for word in sentence.words]
        text += sentence.text + b"\n"
    data = padded(bytes(text))
    tokens = tokenize(data, rules, sentence_per_line=True)
    firsts = np.searchsorted(starts, tokens.starts, "right") - 1
    lasts = np.searchsorted(starts, tokens.ends, "left") - 1
    tags = np.array([_NUMBERS.get(name, 0) for name in names], np.uint8)[firsts]
    tags[np.array(starts)[firsts] != tokens.starts] = 0
    names.append("")
    for token in np.flatnonzero(lasts > firsts):
        first, last = firsts[token], lasts[token]
        parts = text[tokens.starts[token] : tokens.ends[token]].decode().lower().split("-")
        if len(parts) > 1:
            around = names[first - 1], names[last + 1]
            tag = compound_tag(parts[0] in prefixes, names[first : last + 1], *around)
            tags[token] = _NUMBERS.get(tag, 0)
    offsets = np.append(np.flatnonzero(tokens.gaps == BREAK), len(tags))
    return Examples(distinct_forms(data, tokens), tokens.gaps, offsets, tags)


def corrected(labelled: Examples, dictionary: dict[str, int]) -> Examples:
    """Mend spaCy's commonest slip: the noun tag on a word that can only be an adjective."""
    keys = labelled.forms.keys.strings()
    only_adjective = np.array(
        [
            dictionary.get(key) == ADJECTIVE_BIT and form.islower()
            for key, form in zip(keys, labelled.forms.written.strings(), strict=True)
        ]
    )
    wrong = only_adjective[labelled.forms.ids] & (labelled.tags == _NUMBERS["NN"])
    # Before a noun the reading is safe. Elsewhere WordNet may just lack the noun.
    wrong[:-1] &= np.isin(labelled.tags[1:], [_NUMBERS["NN"], _NUMBERS["NNS"], _NUMBERS["JJ"]])
    return labelled._replace(tags=np.where(wrong, np.uint8(_NUMBERS["JJ"]), labelled.tags))


def some(source: Examples, every: int, first: int = 0) -> Examples:
    """Every n-th sentence."""
    lengths = np.diff(source.offsets)
    return _kept(source, np.repeat(np.arange(len(lengths)) % every == first, lengths))


def unpunctuated(source: Examples, together: int) -> Examples:
    """Without punctuation, and so many sentences as one: their ends are then often missed."""
    marks = np.array([not any(map(str.isalnum, form)) for form in source.forms.keys.strings()])
    bare = _kept(source, ~marks[source.forms.ids])
    clitics = np.array(["'" in form[:2] for form in source.forms.keys.strings()])[bare.forms.ids]
    gaps = np.where(clitics, bare.gaps, np.uint8(BLANK))
    return bare._replace(gaps=gaps, offsets=np.append(bare.offsets[:-1:together], len(gaps)))


def _kept(source: Examples, tokens: NDArray[np.bool_]) -> Examples:
    offsets = np.unique(np.append(0, np.cumsum(tokens))[source.offsets])
    forms = source.forms._replace(ids=source.forms.ids[tokens])
    return Examples(forms, source.gaps[tokens], offsets, source.tags[tokens])
