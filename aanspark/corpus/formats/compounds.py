"""Join the parts of a hyphenated compound that a treebank splits, as in *Software - Firma*.

In a language such as German the compound is one word, whose last part is its head. Left apart, an
adjective would be counted with the first part. A hyphen joins only where the file shows that it is
no dash: by `SpaceAfter=No`, the relation `compound`, the tag `HYPH`, or a line `<g/>` after it.

Only the columns that are needed are kept of a token's line. So `keep_evidence` lengthens the few
lines that have such a sign, and `with_compounds_joined` finds it in the batch's distinct tokens.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Flags, Positions, flags, numbers
from aanspark.corpus.formats.scanning import FIRST_TOKEN
from aanspark.corpus.lines import LineBlock
from aanspark.language.normalising import normalise
from aanspark.language.sentences import OTHER, TYPE_SCHEMA, Sentences

_HYPHENS = ["-", "\u2010", "\u2011"]
_GLUE = r"\r?\n[ \t]*<g */>"
_IN_CONLLU = re.compile(rb"\t(?:compound\t|(?:-|\xe2\x80[\x90\x91])\t)[^\r\n]*")
_IN_VERTICAL = re.compile(_GLUE.encode())
_HYPHEN_LINE = re.compile(rb"(?:^|\t)(?:-|\xe2\x80[\x90\x91])\t")


def with_glue_in_reach(blocks: Iterable[LineBlock]) -> Iterator[LineBlock]:
    """Move a hyphen's line from the end of a block to the next block, where its `<g/>` would be."""
    held: LineBlock | None = None
    for block in blocks:
        if held and block.fault:
            yield held
        elif held:
            block = LineBlock(held.data + block.data, held.position)
        held, cut = None, block.data.rfind(b"\n", 0, -1) + 1
        if block.fault or not _HYPHEN_LINE.search(block.data[cut:]):
            yield block
            continue
        held = LineBlock(block.data[cut:], block.position + cut)
        if cut:
            yield LineBlock(block.data[:cut], block.position)
    if held:
        yield held


def keep_evidence(
    text: bytes, is_conllu: bool, kinds: NDArray[np.int8], line_starts: Positions, ends: Positions
) -> None:
    """Move the `ends` of the tokens that may bind a compound to the end of the sign of it."""
    spans = [match.span() for match in (_IN_CONLLU if is_conllu else _IN_VERTICAL).finditer(text)]
    starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
    lines = np.searchsorted(line_starts, starts, "right") - 1
    is_token = kinds[lines] <= FIRST_TOKEN
    ends[lines[is_token]] = stops[is_token]


def without_glue(keys: pa.Array) -> pa.Array:
    """Return a batch's distinct token lines without the `<g/>` that `keep_evidence` has added."""
    return pc.replace_substring_regex(keys, f"{_GLUE}$", "")


def with_compounds_joined(sentences: Sentences, keys: pa.Array) -> Sentences:
    """Make one token of each split compound. `keys` has the text that each type was parsed from.

    The new token has the tag and word class of the last part, and its lemma ends in that part's.
    """
    is_absorbed = _absorbed_tokens(sentences, keys)
    if not is_absorbed.any():
        return sentences
    types, tokens = sentences.types, sentences.tokens.copy()
    steps = np.diff(is_absorbed.astype(np.int8), prepend=0)
    firsts, lasts = np.flatnonzero(steps > 0), np.flatnonzero(steps < 0)
    parts = iter(types["form"].take(tokens[is_absorbed]).to_pylist())
    joined = types.take(tokens[lasts]).to_pylist()
    for row, size in zip(joined, (lasts - firsts).tolist(), strict=True):
        beginning = "".join(next(parts) for _ in range(size))
        row["form"], row["lemma"] = beginning + row["form"], normalise(beginning + row["lemma"])
    tokens[lasts] = len(types) + np.arange(len(lasts))
    types = pa.concat_tables([types, pa.Table.from_pylist(joined, TYPE_SCHEMA)]).combine_chunks()
    # An absorbed token has the new position of its compound, which is the next token that stays.
    positions = np.append(0, np.cumsum(~is_absorbed))
    arcs = None if sentences.arcs is None else _joined_arcs(sentences.arcs, positions)
    offsets = positions[sentences.offsets]
    return Sentences(types, tokens[~is_absorbed], offsets, sentences.lines, arcs=arcs)


def _absorbed_tokens(sentences: Sentences, keys: pa.Array) -> Flags:
    """Return which tokens are a hyphen within a compound, or the part before such a hyphen."""
    types, tokens = sentences.types, sentences.tokens
    forms = types["form"].combine_chunks()
    is_hyphen = flags(pc.is_in(forms, pa.array(_HYPHENS)))[tokens]
    is_inner = is_hyphen.copy()
    is_inner[sentences.offsets[:-1]] = is_inner[sentences.offsets[1:] - 1] = False
    hyphens = np.flatnonzero(is_inner)

    def match(texts: pa.Array, step: int, pattern: str) -> Flags:
        return flags(pc.match_substring_regex(texts.take(tokens[hyphens + step]), pattern))

    joins = match(keys, 0, r"SpaceAfter=No|\tHYPH\b|<g */>$") | match(keys, -1, r"\tcompound\t")
    classes = numbers(types["pos"])
    for step in (-1, 1):
        # The *und* of "Ein- und Ausgang" is no part, but the *zu* of "Tür-zu-Tür" is one.
        is_function_word = (classes[tokens[hyphens + step]] == OTHER) & match(
            forms, step, r"^\p{Ll}\p{Ll}"
        )
        is_enclosed = is_inner.take(hyphens + 2 * step, mode="clip")
        joins &= match(forms, step, r"[\pL\pN]") & (is_enclosed | ~is_function_word)
    is_absorbed = np.zeros(len(tokens), bool)
    is_absorbed[hyphens[joins]] = is_absorbed[hyphens[joins] - 1] = True
    return is_absorbed


def _joined_arcs(arcs: NDArray[np.void], positions: Positions) -> NDArray[np.void]:
    """Return the arcs of the tokens that stay, given each old token's new position.

    A compound takes the arc of its last part that does not depend on another of its parts.
    """
    old = np.arange(len(arcs))
    moved = arcs.copy()
    moved["head"] = positions[old + arcs["head"]] - positions[old]
    leads_out = (moved["head"] != 0) | (arcs["head"] == 0)
    chosen = np.full(positions[-1], -1)
    np.maximum.at(chosen, positions[:-1][leads_out], old[leads_out])
    return moved[np.where(chosen < 0, np.flatnonzero(np.diff(positions)), chosen)]
