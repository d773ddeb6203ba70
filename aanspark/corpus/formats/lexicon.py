"""Parse the distinct tokens of a batch of tagged text into forms, lemmas, tags and word classes.

All work on strings is done here, once for each distinct token and not for each occurrence.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, flags, replaced, rows_holding
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import copy_bytes, lowest_bit, places_of
from aanspark.base.kernels.strings import padded_spans
from aanspark.corpus.formats.arcs import Written, written
from aanspark.corpus.formats.marks import unescaped
from aanspark.corpus.source import Layout
from aanspark.corpus.tagsets import Tagset
from aanspark.language.normalising import normalise_all
from aanspark.language.sentences import ARC, OTHER, TYPE_SCHEMA, UNRELATED, Sentences

# What taggers and exports write when they have no lemma, in lower case. The words and the marks
# among them may also be real lemmas.
_PLACEHOLDERS = {"", "_", "@card@", "@ord@", "__undef__", "-pron-", "no_lemma", "#n/a", "<na>"}
_PLACEHOLDERS |= {
    f"{left}{name}{right}"
    for name in ("unknown", "unk", "none", "nolem")
    for left, right in ("<>", "[]", "()", "--", "__")
}
_PLACEHOLDER_WORDS = {"unknown", "unk", "none", "null", "nil", "nan", "n/a", "undefined"}
_PLACEHOLDER_MARKS = {"-", "--", "---", "?", "??", "???", "*"}
_ANY_PLACEHOLDER = sorted({*_PLACEHOLDERS, *_PLACEHOLDER_WORDS, *_PLACEHOLDER_MARKS, "na"})
SPACE_TAGS = ("SPACE", "_SP")
WORD_HEADINGS = {"word", "form", "token", "wordform", "text", "orth"}
LEMMA_HEADINGS = {"lemma", "lempos", "lem", "hw"}
TAG_HEADINGS = {"pos", "tag", "postag", "pos_tag", "upos", "xpos", "c5", "wclass"}

# The role of a distinct token: it is part of the sentence, ends it, is skipped or spoils it.
ORDINARY, FINAL, NO_TOKEN, MALFORMED = range(4)

Spans = NDArray[np.int32]

_TAB, _RETURN, _SPACE = b"\t\r "
_MAX_FIELDS = 1000
_EMPTY_SPACE = r"^(\d+\t)?[ \t]*\t(SPACE|_SP)(\s|$)"


@dataclass(frozen=True)
class BatchLexicon:
    """The distinct tokens of a batch. `types`, `roles` and `foreign` have a row for each."""

    types: pa.Table
    roles: NDArray[np.int8]
    foreign: NDArray[np.bool_]
    """Whether the token's tag is unknown to the tagset."""
    possessives: NDArray[np.int64]
    """The rows of the tokens that are a noun together with its 's."""
    arcs: Written | None = None


def is_header(fields: list[str]) -> bool:
    """Return whether these fields are column headings rather than a token.

    `POS` is a tag and `word` is a word, so a header needs both a tag's heading and another one.
    """
    names = "\t".join(fields).lower().replace(" ", "").rstrip("\r").split("\t")
    if TAG_HEADINGS.isdisjoint(names):
        return False
    return not (WORD_HEADINGS | LEMMA_HEADINGS).isdisjoint(names)


def is_placeholder(form: str, lemma: str) -> bool:
    """Return whether a lemma only says that the tagger had none, so that the form must stand in.

    >>> is_placeholder("Router", "unknown"), is_placeholder("unknowns", "unknown")
    (True, False)
    """
    lowered = lemma.lower()
    if lowered in _PLACEHOLDER_WORDS or lemma == "NA":
        ending = form.lower().removeprefix(lowered)
        return len(ending) == len(form) or len(ending) > (0 if lemma == "NA" else 2)
    if lowered in _PLACEHOLDER_MARKS:
        return any(map(str.isalnum, form))
    return lowered in _PLACEHOLDERS


def _lemmas(forms: pa.Array, lemmas: pa.Array) -> pa.Array:
    """Normalise the lemmas, taking the first of `a|b` and replacing placeholders by the form."""
    rows = rows_holding(lemmas, lambda data: data == ord("|"))
    pairs = zip(forms.take(rows).to_pylist(), lemmas.take(rows).to_pylist(), strict=True)
    firsts = [lemma if "|" in form else lemma.strip("|").partition("|")[0] for form, lemma in pairs]
    lemmas = replaced(lemmas, rows, pa.array(firsts, pa.string()))
    rows = np.flatnonzero(_numpy(pc.is_in(pc.ascii_lower(lemmas), pa.array(_ANY_PLACEHOLDER))))
    # Only a placeholder that could be a real lemma needs a look at its form.
    is_missing = flags(pc.is_in(pc.ascii_lower(lemmas.take(rows)), pa.array(_PLACEHOLDERS)))
    doubtful = rows[~is_missing]
    is_missing[~is_missing] = list(
        map(is_placeholder, forms.take(doubtful).to_pylist(), lemmas.take(doubtful).to_pylist())
    )
    rows = rows[is_missing]
    return normalise_all(replaced(lemmas, rows, forms.take(rows)))


def _numpy(array: pa.Array) -> NDArray:
    return array.to_numpy(zero_copy_only=False)


def make_lexicon(
    forms: pa.Array,
    lemmas: pa.Array,
    tags: pa.Array,
    tagset: Tagset,
    fine_tags: pa.Array | None = None,
) -> BatchLexicon:
    """Give each distinct token its word class and role. One with no form or no tag is malformed.

    `fine_tags` are stored in place of `tags` where they are filled, but do not decide the word
    class.
    """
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
    possessive_codes = [
        code for code, name in enumerate(names) if name.upper() in tagset.possessives
    ]
    possessives = np.flatnonzero(np.isin(codes, possessive_codes) if possessive_codes else [])
    if fine_tags is not None:
        tags = pc.if_else(pc.is_in(fine_tags, pa.array(["_", ""])), tags, fine_tags)
    columns = [forms, _lemmas(forms, lemmas), tags, pa.array(classes)]
    return BatchLexicon(
        pa.Table.from_arrays(columns, schema=TYPE_SCHEMA), roles, foreign, possessives
    )


def with_endings_apart(sentences: Sentences, possessives: NDArray[np.int64]) -> Sentences:
    """Split each token such as *man's* in two, as other tagsets do, so that it ends its phrase.

    `possessives` are the rows of such tokens in `sentences.types`.
    """
    if not len(possessives):
        return sentences
    types, count = sentences.types, len(sentences.types)
    nouns, ending = types.take(possessives), "(.)['’][sS]?$"
    ending_forms = pc.extract_regex(nouns["form"].combine_chunks(), ".(?P<ending>['’][sS]?)$")
    ending_forms = ending_forms.flatten()[0].fill_null("'s")
    for column, name in enumerate(("form", "lemma")):
        bare = pc.replace_substring_regex(nouns[name], ending, r"\1")
        nouns = nouns.set_column(column, TYPE_SCHEMA.field(name), bare)
    columns = [ending_forms, ["'s"] * len(nouns), ["POS"] * len(nouns), [OTHER] * len(nouns)]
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
    """Adjust the arcs for a new token after each of `places`, which depends on the one before
    it."""
    arcs, indices = arcs.copy(), np.arange(len(arcs))
    arcs["head"] += np.searchsorted(places, indices + arcs["head"]) - np.searchsorted(
        places, indices
    )
    return np.insert(arcs, places + 1, np.array((-1, UNRELATED), ARC))


def decoded(keys: pa.Array, encoding: str) -> pa.Array:
    """Convert byte strings to text, without validating them: they were checked as they were
    read."""
    strings = keys.cast(pa.binary()).view(pa.string())
    if encoding == "utf-8":
        return strings
    rows = rows_holding(keys, lambda data: data > 127)
    non_ascii = [key.decode(encoding) for key in keys.take(rows).to_pylist()]
    return replaced(strings, rows, pa.array(non_ascii, pa.string()))


@kernel
def _split(
    data: Bytes, bounds: Spans, columns: int, width: int, word: int, tag: int
) -> tuple[Spans, Spans, Spans]:
    """Split lines at their tabs. Line i is `data[bounds[i]:bounds[i + 1]]`.

    Return the starts and the ends of the first `columns` fields, both indexed by [column, line],
    and each line's number of fields.

    An empty field counts if the line has the usual `width`, and its `word` and `tag` columns are
    filled. Otherwise it comes from a doubled tab, and the line is split again without it.
    """
    starts = np.zeros((columns, len(bounds) - 1), np.int32)
    ends = np.zeros((columns, len(bounds) - 1), np.int32)
    counts = np.empty(len(bounds) - 1, np.int32)
    for line in range(len(bounds) - 1):
        end = bounds[line + 1]
        while end > bounds[line] and data[end - 1] == _RETURN:
            end -= 1
        keep_empty = True
        for _ in range(2):
            start, count, has_empty = np.int64(bounds[line]), 0, False
            while start <= end and count < _MAX_FIELDS:
                stop = start
                while stop < end and data[stop] != _TAB:
                    stop += lowest_bit(places_of(data, stop, _TAB))
                stop = min(stop, end)
                has_empty |= stop == start
                if keep_empty or stop > start:
                    if count < columns:
                        starts[count, line], ends[count, line] = start, stop
                    count += 1
                start = stop + 1
            for column in range(count, columns):
                starts[column, line] = ends[column, line] = 0
            filled = ends[word, line] > starts[word, line] and ends[tag, line] > starts[tag, line]
            if not has_empty or (count == width and filled):
                break
            keep_empty = False
        counts[line] = count
    return starts, ends, counts


@kernel
def _gather(data: Bytes, starts: Spans, ends: Spans, keep_blank: bool) -> tuple[Spans, Bytes]:
    """Copy fields into the offsets and bytes of an Arrow string array, stripped of spaces.

    With `keep_blank`, a field that has only spaces keeps them.
    """
    offsets = np.zeros(len(starts) + 1, np.int32)
    values = np.empty(len(data), np.uint8)
    size = 0
    for i in range(len(starts)):
        start, end = np.int64(starts[i]), np.int64(ends[i])
        while start < end and data[start] == _SPACE:
            start += 1
        while start < end and data[end - 1] == _SPACE:
            end -= 1
        if start == end and keep_blank:  # Some taggers make a token of white space.
            start, end = np.int64(starts[i]), np.int64(ends[i])
        for done in range(0, end - start, 64):
            copy_bytes(data, start + done, values, size + done)
        size += int(end - start)
        offsets[i + 1] = size
    return offsets, values[:size]


def _unquoted(values: pa.Array) -> pa.Array:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(values, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(values, '^".*"$'), inner, values)


def _unescaped(values: pa.Array) -> pa.Array:
    rows = rows_holding(values, lambda data: data == ord("&"))
    plain = [unescaped(value) for value in values.take(rows).to_pylist()]
    return replaced(values, rows, pa.array(plain, pa.string()))


def lexicon_of_lines(keys: pa.Array, layout: Layout, encoding: str) -> BatchLexicon:
    """Parse a batch's distinct token lines, `keys`, whose columns `layout` describes."""
    data, line_starts, line_ends = padded_spans(decoded(keys, encoding))
    bounds = np.append(line_starts, line_ends[-1]).astype(np.int32)
    used = layout.columns_used
    starts, ends, counts = _split(data, bounds, used, layout.width, layout.word, layout.tag)

    def column(number: int) -> pa.Array:
        buffers = _gather(data, starts[number], ends[number], number == layout.word)
        values = pa.StringArray.from_buffers(len(keys), *map(pa.py_buffer, buffers))
        return _unquoted(values) if layout.quoted else values

    forms = column(layout.word)
    lemmas = forms if layout.lemma is None else column(layout.lemma)
    if layout.lempos:
        suffixed = pc.equal(pc.utf8_slice_codeunits(lemmas, -2, -1), "-")
        lemmas = pc.if_else(suffixed, pc.utf8_slice_codeunits(lemmas, 0, -2), lemmas)
    if layout.escaped:
        forms, lemmas = _unescaped(forms), _unescaped(lemmas)
    fine_tags = None if layout.fine_tag is None else column(layout.fine_tag)
    lexicon = make_lexicon(forms, lemmas, column(layout.tag), layout.tagset, fine_tags)
    if layout.tagset.inventory:
        # A field too many or too few, and no tag where it belongs: the columns have shifted.
        shifted = lexicon.foreign & (counts != layout.width) & (counts != used)
        lexicon.roles[shifted & (lexicon.roles != NO_TOKEN)] = MALFORMED
    # A white-space token whose form was stripped away is skipped, and is not malformed.
    malformed = np.flatnonzero(lexicon.roles == MALFORMED)
    lexicon.roles[
        malformed[flags(pc.match_substring_regex(keys.take(malformed), _EMPTY_SPACE))]
    ] = NO_TOKEN
    if arcs := layout.arcs:
        return replace(lexicon, arcs=written(*map(column, (arcs.index, arcs.head, arcs.relation))))
    return lexicon
