"""Words that qualify the next adjective and not the noun, as in *dark red* or *South American*."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Longs
from aanspark.corpus.tagger.model import Tags
from aanspark.language.schema.raw_text import Qualifier
from aanspark.language.sentences import ADJ


def retag_qualifiers(
    forms: Forms,
    offsets: Longs,
    caseless: NDArray[np.bool_],
    tags: Bytes,
    qualifiers: Sequence[Qualifier],
    tagset: Tags,
) -> None:
    """Take the adjective's tag from them, so that they make no stack."""
    if not qualifiers:
        return
    own = np.flatnonzero(tagset.class_numbers == ADJ).tolist()
    is_adjective = (tags >= own[0]) & (tags <= own[-1])
    at = np.flatnonzero(is_adjective[:-1] & is_adjective[1:])
    distinct, rows = np.unique(forms.ids[at], return_inverse=True)
    listed = {word for rule in qualifiers for word in rule.words}
    at = at[np.array([key in listed for key in forms.keys.take(distinct).strings()], bool)[rows]]
    firsts = forms.keys.take(forms.ids[at]).strings()
    seconds = forms.written.take(forms.ids[at + 1]).strings()
    sentences = np.searchsorted(offsets, at, "right") - 1
    for token, first, second, sentence in zip(at, firsts, seconds, sentences, strict=True):
        case = re.IGNORECASE if caseless[sentence] else 0
        for rule in qualifiers if token + 1 < offsets[sentence + 1] else ():
            if first in rule.words and re.fullmatch(rule.before, second, case):
                tags[token] = tagset.names.index(rule.tag)
