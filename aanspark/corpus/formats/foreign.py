"""Which documents and passages are not in the study's language.

A document is judged by its own bytes alone, before it is sampled, cut or tagged. So every task that
reads a part of it comes to the same verdict.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.source import Remarks

if TYPE_CHECKING:
    from aanspark.corpus.tagger import Tagged, Tagger

SURE = 12
"""The `foreignness` from which a document or passage is left out."""
_WINDOW = 200
_FIRST_LOOK, _SECOND_LOOK = 3, 150
_BYTES_TO_A_TOKEN = 5

Text = bytes | memoryview


def _excerpt(text: Text, windows: int) -> bytes:
    """So many evenly spread windows, or all of a text that is no longer than they are."""
    if len(text) <= windows * _WINDOW:
        return bytes(text)
    step = len(text) // windows
    starts = range((step - _WINDOW) // 2, step * windows, step)
    # A window starts and ends within a word.
    parts = (bytes(text[at : at + _WINDOW]).split(b" ", 1)[-1].rsplit(b" ", 1)[0] for at in starts)
    return b" ".join(parts).decode(errors="ignore").encode()


def judge(tagger: "Tagger", texts: Sequence[Text]) -> NDArray[np.int64]:
    """Each text's `foreignness`. Only those that a first look leaves in doubt get a longer one."""
    scores = tagger.foreignness([_excerpt(text, _FIRST_LOOK) for text in texts])
    long = np.fromiter(map(len, texts), np.int64) > _FIRST_LOOK * _WINDOW
    if len(again := np.flatnonzero(long & (scores > -3 * SURE))):
        scores[again] = tagger.foreignness(
            [_excerpt(texts[at], _SECOND_LOOK) for at in again.tolist()]
        )
    return scores


def own_sentences(
    tagged: "Tagged", lines: NDArray[np.int64], remarks: Remarks
) -> NDArray[np.bool_]:
    """Those outside foreign passages, which are noted. A plain file may hold many texts."""
    other = tagged.foreignness >= SURE
    tokens = np.diff(tagged.sentences.offsets[tagged.passages])
    size, evidence = int(tokens[other].sum()) * _BYTES_TO_A_TOKEN, tagged.foreignness[other].sum()
    remarks.language.update(own=-size, other=size, evidence=int(evidence))
    remarks.foreign += [(line, False) for line in lines[tagged.passages[:-1][other]].tolist()]
    return np.repeat(~other, np.diff(tagged.passages))


def weighed(scores: NDArray[np.int64], sizes: NDArray[np.int64]) -> Counter[str]:
    """Sums for a corpus, whose documents may each be too short to be sure of."""
    leans = scores > 0
    other, own = int(sizes[leans].sum()), int(sizes[~leans].sum())
    return Counter(own=own, other=other, evidence=int(scores[leans].sum()))


def foreign_share(sums: Counter[str], tagged_tokens: int = 0) -> float:
    """Of a corpus's text, with the tokens of the files that came tagged."""
    if sums["evidence"] < SURE:
        return 0
    return sums["other"] / (sums["other"] + max(sums["own"], 0) + _BYTES_TO_A_TOKEN * tagged_tokens)
