"""Carry a source's labels over to our own tokens, which keep hyphenated words whole."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Longs, distinct_forms
from aanspark.corpus.tagger.model import Tags
from aanspark.corpus.tagger.rules import Rules
from aanspark.corpus.tagger.tokens import BLANK, BREAK, padded, tokenize
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.training.tags import Namer
from aanspark.language.schema.raw_text import Compound, Correction


class Examples(NamedTuple):
    forms: Forms
    gaps: Bytes
    offsets: Longs
    tags: Bytes
    """0 where the source gives no usable tag."""
    labels: Longs
    """The source's label that has each token's lemma, or -1."""
    starts: Longs


def compound_tag(
    rules: Sequence[Compound], prefix: str, tags: list[str], before: str, after: str
) -> str:
    """The tag of a hyphenated word, from those of its parts and its neighbours."""
    given = tags[0], tags[-1], before, after
    for rule in rules:
        wanted = rule.first, rule.last, rule.before, rule.after
        if all(map(re.fullmatch, wanted, given)) and prefix in (rule.prefixes or (prefix,)):
            return {"first": tags[0], "last": tags[-1]}.get(rule.tag, rule.tag)
    return tags[-1]


def examples(
    source: Labelled, rules: Rules, tagset: Tags, namer: Namer, compounds: Sequence[Compound]
) -> Examples:
    numbers = {tag: number for number, tag in enumerate(tagset.names)}
    own = np.array([numbers[namer(label)] for label in source.labels], np.uint8)[source.ids]
    data = padded(source.text)
    tokens = tokenize(data, rules, sentence_per_line=True)
    firsts = np.searchsorted(source.starts, tokens.starts, "right") - 1
    lasts = np.searchsorted(source.starts, tokens.ends, "left") - 1
    tags = own[firsts] * (source.starts[firsts] == tokens.starts)
    labels = np.where((tags > 0) & (source.ends[firsts] <= tokens.ends), source.ids[firsts], -1)
    own = np.append(own, 0)
    for token in np.flatnonzero(lasts > firsts):
        first, last = firsts[token], lasts[token]
        parts = source.text[tokens.starts[token] : tokens.ends[token]].decode().lower().split("-")
        if len(parts) > 1:
            before, *inner, after = (tagset.names[own[at]] for at in range(first - 1, last + 2))
            inner = inner if parts[0] else inner[-1:]  # A clitic has its own word's tag.
            tags[token] = numbers.get(compound_tag(compounds, parts[0], inner, before, after), 0)
        if not "".join(parts[:2]).replace("'", "").replace("’", "").isalpha() or len(parts) > 1:
            labels[token] = -1
    offsets = np.append(np.flatnonzero(tokens.gaps == BREAK), len(tags))
    return Examples(distinct_forms(data, tokens), tokens.gaps, offsets, tags, labels, tokens.starts)


def corrected(labelled: Examples, rule: Correction, words: set[str], tagset: Tags) -> Examples:
    """Mend a common slip of spaCy's, on `words` that can be only one part of speech."""
    if not {rule.tag, rule.to, *rule.before} <= {*tagset.names}:
        return labelled
    pairs = zip(labelled.forms.keys.strings(), labelled.forms.written.strings(), strict=True)
    is_listed = np.array([key in words and form.islower() for key, form in pairs])
    wrong = is_listed[labelled.forms.ids] & tagset.among([rule.tag])[labelled.tags]
    # Only there is the reading safe. Elsewhere the list may just lack the other word.
    wrong[:-1] &= tagset.among([*rule.before])[labelled.tags[1:]]
    right = np.uint8(tagset.names.index(rule.to))
    return labelled._replace(tags=np.where(wrong, right, labelled.tags))


def some(source: Examples, every: int, first: int = 0) -> Examples:
    """Every n-th sentence."""
    lengths = np.diff(source.offsets)
    return _kept(source, np.repeat(np.arange(len(lengths)) % every == first, lengths))


def unpunctuated(source: Examples, together: int) -> Examples:
    """Without punctuation, and so many sentences as one: their ends are then often missed."""
    marks = np.array([not any(map(str.isalnum, form)) for form in source.forms.keys.strings()])
    is_word = ~marks[source.forms.ids]
    bare = _kept(source, is_word)
    gaps = np.where(np.roll(is_word, 1)[is_word], np.minimum(bare.gaps, BLANK), np.uint8(BLANK))
    return bare._replace(gaps=gaps, offsets=np.append(bare.offsets[:-1:together], len(gaps)))


def _kept(source: Examples, tokens: NDArray[np.bool_]) -> Examples:
    offsets = np.unique(np.append(0, np.cumsum(tokens))[source.offsets])
    forms = source.forms._replace(ids=source.forms.ids[tokens])
    rest = source.tags[tokens], source.labels[tokens], source.starts[tokens]
    return Examples(forms, source.gaps[tokens], offsets, *rest)
