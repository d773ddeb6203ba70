"""The work on strings, done once for each distinct token of a tagged file."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.sentences import OTHER, TYPE_SCHEMA
from aanspark.corpus.source import Layout
from aanspark.corpus.tagsets import Tagset

PLACEHOLDERS = ("<unknown>", "<UNKNOWN>", "@card@", "@ord@", "_", "")
_WORD_HEADINGS = {"word", "form", "token", "wordform", "text", "orth"}
_LEMMA_HEADINGS = {"lemma", "lempos", "lem", "hw"}
_TAG_HEADINGS = {"pos", "tag", "postag", "pos_tag", "upos", "xpos", "c5", "wclass"}

# What a distinct token does to its sentence.
ORDINARY, FINAL, NO_TOKEN, MALFORMED = range(4)


@dataclass(frozen=True)
class Lexicon:
    types: pa.Table
    roles: NDArray[np.int8]
    foreign: NDArray[np.bool_]
    """Whether its tag lies outside the tagset."""


def is_header(fields: list[str]) -> bool:
    """`POS` is a tag and `word` a word, but no token has two of the three kinds of heading."""
    names = {field.strip().lower() for field in fields}
    return bool(names & _TAG_HEADINGS and names & (_WORD_HEADINGS | _LEMMA_HEADINGS))


def lower(strings: pa.Array) -> pa.Array:
    """As `str.lower`, from which Arrow's differs on a final sigma and a dotted capital I."""
    lowered = pc.ascii_lower(strings)
    rest = pc.invert(pc.string_is_ascii(strings))
    if not rest.true_count:
        return lowered
    slow = [text.lower() for text in strings.filter(rest).to_pylist()]
    return pc.replace_with_mask(lowered, rest, pa.array(slow, strings.type))


def _lemmas(forms: pa.Array, lemmas: pa.Array) -> pa.Array:
    choices = pc.greater(pc.find_substring(lemmas, "|"), 0)
    if choices.true_count:
        pairs = zip(*(strings.filter(choices).to_pylist() for strings in (forms, lemmas)))  # noqa: B905
        firsts = [lemma if "|" in form else lemma.partition("|")[0] for form, lemma in pairs]
        lemmas = pc.replace_with_mask(lemmas, choices, pa.array(firsts, lemmas.type))
    return lower(pc.if_else(pc.is_in(lemmas, pa.array(PLACEHOLDERS)), forms, lemmas))


def _numpy(array: pa.Array) -> NDArray:
    return array.to_numpy(zero_copy_only=False)


def make_lexicon(
    forms: pa.Array,
    lemmas: pa.Array,
    tags: pa.Array,
    tagset: Tagset,
    fine_tags: pa.Array | None = None,
) -> Lexicon:
    """Tokens without a form or a tag are malformed."""
    encoded = tags.dictionary_encode()
    names, codes = encoded.dictionary.to_pylist(), _numpy(encoded.indices)
    classes = np.array([tagset.word_class(name) for name in names], np.int8)[codes]
    foreign = np.array([not tagset.knows(name) for name in names], bool)[codes]
    final = np.array([name.upper() in ("SENT", ".") for name in names], bool)[codes]
    if not tagset.marks_sentence_ends:
        final = (classes == OTHER) & _numpy(pc.is_in(forms, pa.array([".", "!", "?"])))
    roles = np.where(final, FINAL, ORDINARY).astype(np.int8)
    for row in np.flatnonzero(np.array([n.lower() in _TAG_HEADINGS for n in names], bool)[codes]):
        if is_header([forms[row].as_py(), lemmas[row].as_py(), names[codes[row]]]):
            roles[row] = NO_TOKEN
    roles[(_numpy(pc.binary_length(forms)) == 0) | (_numpy(pc.binary_length(tags)) == 0)] = (
        MALFORMED
    )
    if fine_tags is not None:
        tags = pc.if_else(pc.is_in(fine_tags, pa.array(["_", ""])), tags, fine_tags)
    columns = [forms, _lemmas(forms, lemmas), tags, pa.array(classes)]
    return Lexicon(pa.Table.from_arrays(columns, schema=TYPE_SCHEMA), roles, foreign)


def decoded(keys: pa.Array, encoding: str) -> pa.Array:
    """The bytes were checked as they were read."""
    keys = keys.cast(pa.binary())
    strings = keys.view(pa.string())
    rest = pc.invert(pc.string_is_ascii(strings))
    if encoding == "utf-8" or not rest.true_count:
        return strings
    slow = [key.decode(encoding) for key in keys.filter(rest).to_pylist()]
    return pc.replace_with_mask(strings, rest, pa.array(slow, pa.string()))


class _Fields:
    """The columns of distinct lines. Empty fields count only in a line of the usual width."""

    def __init__(self, lines: pa.Array, layout: Layout) -> None:
        rows = pc.split_pattern(lines, "\t")
        bounds = _numpy(rows.offsets)
        self.layout = layout
        self.values = pa.concat_arrays([rows.values, pa.array([""])])
        self.starts, self.ends = bounds[:-1], bounds[1:]
        filled = _numpy(pc.binary_length(self.values)) > 0
        self.gapped = np.unique(np.searchsorted(bounds, np.flatnonzero(~filled[:-1]), "right") - 1)
        starts, ends = self.starts[self.gapped], self.ends[self.gapped]
        in_place = ends - starts == layout.width
        for column in (layout.word, layout.tag):
            in_place &= filled[np.minimum(starts + column, len(filled) - 1)]
        self.gapped = self.gapped[~in_place]
        self.filled = np.append(np.flatnonzero(filled), len(filled) - 1)

    def column(self, number: int) -> pa.Array:
        places = self.starts + number
        ranks = np.searchsorted(self.filled, self.starts[self.gapped]) + number
        places[self.gapped] = self.filled[np.minimum(ranks, len(self.filled) - 1)]
        values = self.values.take(np.where(places < self.ends, places, len(self.values) - 1))
        trimmed = pc.ascii_trim(values, " ")
        if self.layout.quoted:
            inner = pc.replace_substring(pc.utf8_slice_codeunits(trimmed, 1, -1), '""', '"')
            trimmed = pc.if_else(pc.match_substring_regex(trimmed, '^".+"$'), inner, trimmed)
        if number == self.layout.word and trimmed.nbytes != values.nbytes:
            # Some taggers make a token of white space.
            return pc.if_else(pc.equal(trimmed, ""), values, trimmed)
        return trimmed


def lexicon_of_lines(keys: pa.Array, layout: Layout, encoding: str) -> Lexicon:
    fields = _Fields(pc.ascii_rtrim(decoded(keys, encoding), "\r"), layout)
    forms = fields.column(layout.word)
    lemmas = forms if layout.lemma is None else fields.column(layout.lemma)
    if layout.lempos:
        stems = pc.utf8_slice_codeunits(lemmas, 0, -2)
        suffixed = pc.equal(pc.utf8_slice_codeunits(lemmas, -2, -1), "-")
        lemmas = pc.if_else(suffixed, stems, lemmas)
    fine_tags = None if layout.fine_tag is None else fields.column(layout.fine_tag)
    return make_lexicon(forms, lemmas, fields.column(layout.tag), layout.tagset, fine_tags)
