"""The work on strings, done once for each distinct token of a tagged file."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import replaced, rows_holding
from aanspark.corpus.formats.arcs import Written
from aanspark.corpus.tagsets import Tagset
from aanspark.language.normalising import normalise_all
from aanspark.language.sentences import ARC, OTHER, TYPE_SCHEMA, UNRELATED, Sentences

PLACEHOLDERS = ("<unknown>", "<UNKNOWN>", "@card@", "@ord@", "__UNDEF__", "_", "")
SPACE_TAGS = ("SPACE", "_SP")
WORD_HEADINGS = {"word", "form", "token", "wordform", "text", "orth"}
LEMMA_HEADINGS = {"lemma", "lempos", "lem", "hw"}
TAG_HEADINGS = {"pos", "tag", "postag", "pos_tag", "upos", "xpos", "c5", "wclass"}

# What a distinct token does to its sentence.
ORDINARY, FINAL, NO_TOKEN, MALFORMED = range(4)


@dataclass(frozen=True)
class Lexicon:
    types: pa.Table
    roles: NDArray[np.int8]
    foreign: NDArray[np.bool_]
    """Whether its tag lies outside the tagset."""
    possessives: NDArray[np.int64]
    """The rows that hold a noun and its 's."""
    arcs: Written | None = None


def is_header(fields: list[str]) -> bool:
    """`POS` is a tag and `word` a word, but no token has two of the three kinds of heading."""
    names = "\t".join(fields).lower().replace(" ", "").rstrip("\r").split("\t")
    if TAG_HEADINGS.isdisjoint(names):
        return False
    return not (WORD_HEADINGS | LEMMA_HEADINGS).isdisjoint(names)


def _lemmas(forms: pa.Array, lemmas: pa.Array) -> pa.Array:
    rows = rows_holding(lemmas, lambda data: data == ord("|"))
    pairs = zip(forms.take(rows).to_pylist(), lemmas.take(rows).to_pylist(), strict=True)
    firsts = [lemma if "|" in form else lemma.strip("|").partition("|")[0] for form, lemma in pairs]
    lemmas = replaced(lemmas, rows, pa.array(firsts, pa.string()))
    rows = np.flatnonzero(_numpy(pc.is_in(lemmas, pa.array(PLACEHOLDERS))))
    return normalise_all(replaced(lemmas, rows, forms.take(rows)))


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
    for row in np.flatnonzero(np.array([n.lower() in TAG_HEADINGS for n in names], bool)[codes]):
        if is_header([forms[row].as_py(), lemmas[row].as_py(), names[codes[row]]]):
            roles[row] = NO_TOKEN
    roles[(_numpy(pc.binary_length(forms)) == 0) | (_numpy(pc.binary_length(tags)) == 0)] = (
        MALFORMED
    )
    if spaces := [code for code, name in enumerate(names) if name in SPACE_TAGS]:
        roles[np.isin(codes, spaces)] = NO_TOKEN
    owners = [code for code, name in enumerate(names) if name.upper() in tagset.possessives]
    possessives = np.flatnonzero(np.isin(codes, owners) if owners else [])
    if fine_tags is not None:
        tags = pc.if_else(pc.is_in(fine_tags, pa.array(["_", ""])), tags, fine_tags)
    columns = [forms, _lemmas(forms, lemmas), tags, pa.array(classes)]
    return Lexicon(pa.Table.from_arrays(columns, schema=TYPE_SCHEMA), roles, foreign, possessives)


def with_endings_apart(sentences: Sentences, possessives: NDArray[np.int64]) -> Sentences:
    """*man's* as the two tokens that other tagsets make of it, so that it ends its phrase."""
    if not len(possessives):
        return sentences
    types, count = sentences.types, len(sentences.types)
    nouns, ending = types.take(possessives), "(.)['’][sS]?$"
    written = pc.extract_regex(nouns["form"].combine_chunks(), ".(?P<ending>['’][sS]?)$")
    written = written.flatten()[0].fill_null("'s")
    for at, name in enumerate(("form", "lemma")):
        bare = pc.replace_substring_regex(nouns[name], ending, r"\1")
        nouns = nouns.set_column(at, TYPE_SCHEMA.field(name), bare)
    columns = [written, ["'s"] * len(nouns), ["POS"] * len(nouns), [OTHER] * len(nouns)]
    endings = pa.table(columns, schema=TYPE_SCHEMA)
    numbers = np.arange(count, dtype=np.int32)
    numbers[possessives] = count + np.arange(len(nouns))
    tokens = numbers[sentences.tokens]
    places = np.flatnonzero(tokens >= count)
    tokens = np.insert(tokens, places + 1, tokens[places] + len(nouns))
    offsets = sentences.offsets + np.searchsorted(places, sentences.offsets)
    types = pa.concat_tables([types, nouns, endings]).combine_chunks()
    arcs = None if sentences.arcs is None else _arcs_around(sentences.arcs, places)
    return Sentences(types, tokens, offsets, sentences.lines, arcs=arcs)


def _arcs_around(arcs: NDArray[np.void], places: NDArray[np.int64]) -> NDArray[np.void]:
    """With a token put in after each of these places. It depends on the one before it."""
    arcs, own = arcs.copy(), np.arange(len(arcs))
    arcs["head"] += np.searchsorted(places, own + arcs["head"]) - np.searchsorted(places, own)
    return np.insert(arcs, places + 1, np.array((-1, UNRELATED), ARC))


def decoded(keys: pa.Array, encoding: str) -> pa.Array:
    """The bytes were checked as they were read."""
    strings = keys.cast(pa.binary()).view(pa.string())
    if encoding == "utf-8":
        return strings
    rows = rows_holding(keys, lambda data: data > 127)
    slow = [key.decode(encoding) for key in keys.take(rows).to_pylist()]
    return replaced(strings, rows, pa.array(slow, pa.string()))
