"""How well a space and its models agree with people's ratings of similarity."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from aanspark.composition import Model
from aanspark.composition.stored import stored_words
from aanspark.replication import paper
from aanspark.replication.benchmarks import RatedPair
from aanspark.replication.statistics import spearman
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace

_LEAST_COVERAGE = 0.25
"""Loan words and names cover some of an English file in any language."""


def word_similarity(
    space: StoredSpace, pairs: Sequence[RatedPair], measure: str = "cosine"
) -> dict[str, Any]:
    """A row of `word_similarity`."""
    ids, ratings = _covered(space, pairs, space.word)
    similarities = similarity(space.matrix[ids[:, 0]], space.matrix[ids[:, 1]], measure)
    core = (np.array(space.column("role")) == "core")[ids].all(axis=1)
    words = [frozenset(pair) for pair in ids.tolist()]
    sizes = {"pairs": len(ratings), "total_pairs": len(pairs)}
    covered = sizes | {"coverage": len(ratings) / len(pairs), "core_pairs": int(core.sum())}
    language = space.study.language.name
    if language != paper.LANGUAGE and covered["coverage"] < _LEAST_COVERAGE:
        note = (
            f"Only {len(ratings):,} of its {len(pairs):,} pairs have vectors, too few to judge by. "
            f"The original is of English words: give a version in {language}."
        )
        return covered | {"note": note}
    of_core = spearman(similarities[core], ratings[core], list(compress(words, core)))
    return spearman(similarities, ratings, words) | covered | {"core_rho": of_core["rho"]}


def phrase_similarity(
    space: StoredSpace,
    models: Mapping[str, Model],
    pairs: Sequence[RatedPair],
    measure: str = "cosine",
) -> dict[str, dict[str, Any]]:
    """The rows of `similarity` for `corp` and each model, all on the same pairs."""

    def composable(adjective: str, noun: str) -> int | None:
        words = (space.word(adjective, "adj"), space.word(noun, "noun"))
        filled = all(word is not None and space.filled[word] for word in words)
        known = all(model.knows(adjective) for model in models.values())
        return space.phrase(adjective, noun) if filled and known else None

    ids, ratings = _covered(space, pairs, composable)
    ans, places = np.unique(ids, return_inverse=True)
    left, right = places.reshape(-1, 2).T
    adjectives = stored_words(space, [space.column("second")[an] for an in ans], "adj")
    nouns = stored_words(space, [space.column("noun")[an] for an in ans], "noun")
    vectors = {"corp": space.matrix[ans]}
    vectors |= {name: model.compose([adjectives], nouns) for name, model in models.items()}
    covered = len({frozenset(pair) for pair in ids.tolist()})
    total = len({frozenset((pair.left, pair.right)) for pair in pairs})
    items = space.column("item")
    words = [frozenset(f"{items[a]} {items[b]}".split()) for a, b in ids.tolist()]
    rows = {}
    for name, phrases in vectors.items():
        row = spearman(similarity(phrases[left], phrases[right], measure), ratings, words)
        if covered < 3:
            note = f"Only {covered} of the {total} pairs have vectors under every model."
            row = {"note": note}
        rows[name] = row | {"pairs": covered, "total_pairs": total, "ratings": len(ratings)}
    return rows


def _covered(
    space: StoredSpace, pairs: Sequence[RatedPair], find: Callable[[str, str], int | None]
) -> tuple[np.ndarray, np.ndarray]:
    """The two ids and the rating of each pair that has both vectors."""

    def commonest(readings: Sequence[tuple[str, str]]) -> int | None:
        ids = [row for r in readings if (row := find(*r)) is not None and space.filled[row]]
        return max(ids, key=space.column("count").__getitem__, default=None)

    found = [(commonest(pair.left), commonest(pair.right), pair.rating) for pair in pairs]
    found = [row for row in found if None not in row]
    ids = np.array([row[:2] for row in found], np.int64).reshape(-1, 2)
    return ids, np.array([row[2] for row in found], np.float64)
