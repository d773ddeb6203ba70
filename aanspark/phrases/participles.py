"""Prenominal participles as adjectives."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.formats.lexicon import lower
from aanspark.kernels.compiling import kernel
from aanspark.language.sentences import ADJ, ADV, NOUN, VERB, Sentences

_NONE, _NOUN, _ADJECTIVE, _ADVERB, _DETERMINER, _PREPOSITION, _LINK, _PAST, _PRESENT = range(9)

_DETERMINERS = [
    "a",
    "an",
    "the",
    "every",
    "no",
    "my",
    "your",
    "his",
    "its",
    "our",
    "their",
    "whose",
]
_PREPOSITIONS = ["of", "in", "on", "at", "by", "for", "from", "with", "without", "into", "between"]


def _roles(types: pa.Table, forms: pa.Array) -> NDArray[np.int8]:
    def among(values: pa.Array, wanted: list[str]) -> NDArray[np.bool_]:
        return np.asarray(pc.is_in(values, pa.array(wanted)))

    pos = types["pos"].to_numpy()
    tags = pc.ascii_upper(pc.utf8_slice_codeunits(types["tag"], 0, 4))
    verb = (pos == VERB) & ~among(types["lemma"], ["be", "have"])
    # Universal tags do not tell a participle from other forms, so its ending must.
    inflected = among(tags, ["VERB"]) & np.asarray(pc.not_equal(forms, types["lemma"]))
    ending = pc.utf8_slice_codeunits(forms, -2)
    past = among(tags, ["VBN", "VVN", "VVN-"]) | (inflected & among(ending, ["ed", "en", "wn"]))
    present = among(tags, ["VBG", "VVG", "VVG-"]) | (inflected & among(ending, ["ng"]))
    cases = {
        _NOUN: pos == NOUN,
        _ADJECTIVE: pos == ADJ,
        _PAST: verb & past,
        _PRESENT: verb & present,
        _ADVERB: pos == ADV,
        _DETERMINER: among(forms, _DETERMINERS) | among(tags, ["POS"]),
        _PREPOSITION: among(forms, _PREPOSITIONS),
        _LINK: among(forms, [",", "and", "or"]),
    }
    return np.select(list(cases.values()), list(cases), _NONE).astype(np.int8)


@kernel
def _prenominal(roles: NDArray[np.int8], offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Participles that lead up to a noun, after a word that shows a noun phrase has begun."""
    found = np.zeros(len(roles), np.bool_)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        reaches_noun = False
        for i in range(end - 1, start - 1, -1):
            found[i] = reaches_noun and roles[i] >= _PAST
            modifies = roles[i] == _ADJECTIVE or roles[i] >= _LINK
            if roles[i] == _LINK:
                modifies = i + 1 < end and roles[i + 1] != _NOUN
            reaches_noun = roles[i] == _NOUN or (reaches_noun and modifies)
        before, determined = _PREPOSITION, True
        for i in range(start, end):
            role = int(roles[i])
            if found[i]:
                if role == _PAST:
                    found[i] = determined or before == _ADJECTIVE
                else:  # Not "by raising taxes" or "is busy making plans".
                    found[i] = determined and before != _PREPOSITION
                role = _ADJECTIVE if found[i] else _NONE
            if role == _ADVERB or (role == _LINK and determined and before == _ADJECTIVE):
                continue
            before, determined = (
                role,
                role in (_DETERMINER, _PREPOSITION) or (determined and role == _ADJECTIVE),
            )
    return found


def participles_as_adjectives(sentences: Sentences) -> Sentences:
    """Such a participle keeps its tag, and takes its form as its lemma, as an adjective would."""
    if not len(sentences):
        return sentences
    types = sentences.types
    forms = lower(types["form"].combine_chunks())
    found = _prenominal(_roles(types, forms)[sentences.tokens], sentences.offsets)
    rows, numbers = np.unique(sentences.tokens[found], return_inverse=True)
    classes = pa.array(np.full(len(rows), ADJ, np.int8))
    columns = [types["form"].take(rows), forms.take(rows), types["tag"].take(rows), classes]
    tokens = sentences.tokens.copy()
    tokens[found] = len(types) + numbers
    types = pa.concat_tables([types, pa.Table.from_arrays(columns, schema=types.schema)])
    return Sentences(types.combine_chunks(), tokens, sentences.offsets, sentences.lines)
