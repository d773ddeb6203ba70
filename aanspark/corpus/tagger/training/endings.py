"""Turn known lemmas into the lemmatiser's endings, which also serve for unknown words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import build_table
from aanspark.corpus.tagger.lemmas import SEED_STEP

Edit = tuple[int, bytes]
"""How many bytes to cut, and what to add."""

_KEEP: Edit = (0, b"")
_MIN_RULE = 3
"""An ending says something about unknown words only if this many known words have it."""
_LONGEST = 60


class Lemmas(NamedTuple):
    """Those of one tag."""

    pairs: dict[str, str]
    voters: set[str]
    """The forms that unknown words may follow."""
    head_bytes: int = _LONGEST
    """From this length one word's ending is a rule, since it may be the head of a compound."""


def shared_length(first: str, second: str) -> int:
    """How many characters they start with alike."""
    return [*map(str.__eq__, first, second), False].index(False)


def _edit(form: str, lemma: str) -> Edit:
    shared = shared_length(form, lemma)
    return len(form[shared:].encode()), lemma[shared:].encode()


def _grow(
    words: list[tuple[bytes, Edit, bool]], depth: int, inherited: Edit, head_bytes: int
) -> Iterator[tuple[bytes, Edit]]:
    """The endings longer than `depth` that are needed to get every one of these words right."""
    branches = defaultdict(list)
    for word in words:
        if len(word[0]) > depth:
            branches[word[0][-depth - 1 :]].append(word)
    for ending, members in sorted(branches.items()):
        if all(edit == inherited for _, edit, _ in members):
            continue
        edit = inherited
        if whole := [own for word, own, _ in members if word == ending]:
            edit = whole[0]
        elif votes := Counter(own for _, own, votes in members if votes and own[0] <= len(ending)):
            best, count = votes.most_common(1)[0]
            is_rule = count >= _MIN_RULE or len(ending) >= head_bytes
            if is_rule and count > votes[inherited] and 2 * count > votes.total():
                edit = best
        yield ending, edit
        yield from _grow(members, depth + 1, edit, head_bytes)


def build_endings(lemmas: dict[int, Lemmas]) -> tuple[Longs, Bytes]:
    """The model's `endings` and `edits`, from the lemmas of each tag's number."""
    seeds, endings, values = [], [], []
    numbers: dict[Edit, int] = {}
    for tag, (pairs, voters, head_bytes) in sorted(lemmas.items()):
        words = [
            (f"-{form}".encode(), _edit(form, lemma), form in voters)
            for form, lemma in sorted(pairs.items())
            if lemma and max(len(form), len(lemma)) <= _LONGEST
        ]
        for ending, edit in _grow(words, 0, _KEEP, head_bytes):
            seeds.append(SEED_STEP * tag)
            endings.append(ending + b"\n")
            values.append(numbers.setdefault(edit, len(numbers) + 1))
    longest = max((len(added) for _, added in numbers), default=0)
    edits = np.zeros((len(numbers) + 1, 2 + longest), np.uint8)
    for (cut, added), number in numbers.items():
        edits[number, : len(added) + 1] = [cut, *added]
    table = JoinedStrings.split(b"".join(endings))
    return build_table(np.array(seeds, np.int64), *table, np.array(values, np.int64)), edits
