"""Score a vector space and its models against people's ratings of similarity.

The score is Spearman's rank correlation between the ratings and the similarities of the vectors.
`benchmarks` reads the ratings.
"""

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
"""The share of a benchmark's pairs that a study in another language than English must cover.
Loan words and names give any language vectors for a few pairs of an English file."""


def word_similarity(
    space: StoredSpace, pairs: Sequence[RatedPair], measure: str = "cosine"
) -> dict[str, Any]:
    """Return one benchmark's row of the table `word_similarity`.

    `core_rho` uses only the pairs whose words are both in the core vocabulary, and so did not get
    their vectors just for the benchmark's sake.
    """
    ids, ratings = _pairs_with_vectors(space, pairs, space.word)
    similarities = similarity(space.matrix[ids[:, 0]], space.matrix[ids[:, 1]], measure)
    is_core = (np.array(space.column("role")) == "core")[ids].all(axis=1)
    words = [frozenset(pair) for pair in ids.tolist()]
    sizes = {
        "pairs": len(ratings),
        "total_pairs": len(pairs),
        "coverage": len(ratings) / len(pairs),
        "core_pairs": int(is_core.sum()),
    }
    language = space.study.language.name
    if language != paper.LANGUAGE and sizes["coverage"] < _LEAST_COVERAGE:
        note = (
            f"Only {len(ratings):,} of its {len(pairs):,} pairs have vectors, too few to judge by. "
            f"The original is of English words: give a version in {language}."
        )
        return sizes | {"note": note}
    core = spearman(similarities[is_core], ratings[is_core], list(compress(words, is_core)))
    return spearman(similarities, ratings, words) | sizes | {"core_rho": core["rho"]}


def phrase_similarity(
    space: StoredSpace,
    models: Mapping[str, Model],
    pairs: Sequence[RatedPair],
    measure: str = "cosine",
) -> dict[str, dict[str, Any]]:
    """Return the rows of the table `similarity`, for the corpus (`corp`) and for each model.

    All rows use the same ratings: those of ANs that have a vector under every model.
    """

    def composable_an(adjective: str, noun: str) -> int | None:
        words = (space.word(adjective, "adj"), space.word(noun, "noun"))
        have_vectors = all(word is not None and space.filled[word] for word in words)
        models_know_it = all(model.knows(adjective) for model in models.values())
        return space.phrase(adjective, noun) if have_vectors and models_know_it else None

    ids, ratings = _pairs_with_vectors(space, pairs, composable_an)
    ans, places = np.unique(ids, return_inverse=True)
    left, right = places.reshape(-1, 2).T
    # The vocabulary keeps an AN's adjective in the column `second`.
    adjectives = stored_words(space, [space.column("second")[an] for an in ans], "adj")
    nouns = stored_words(space, [space.column("noun")[an] for an in ans], "noun")
    vectors = {"corp": space.matrix[ans]}
    vectors |= {name: model.compose([adjectives], nouns) for name, model in models.items()}
    # Each pair was rated by many people, so there are fewer different pairs than ratings.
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


def _pairs_with_vectors(
    space: StoredSpace, pairs: Sequence[RatedPair], find_id: Callable[[str, str], int | None]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids, of shape (pairs, 2), and the ratings of the pairs that have both vectors."""

    def commonest(readings: Sequence[tuple[str, str]]) -> int | None:
        candidates = [find_id(*reading) for reading in readings]
        with_vectors = [row for row in candidates if row is not None and space.filled[row]]
        return max(with_vectors, key=space.column("count").__getitem__, default=None)

    ids, ratings = [], []
    for pair in pairs:
        left, right = commonest(pair.left), commonest(pair.right)
        if left is not None and right is not None:
            ids.append((left, right))
            ratings.append(pair.rating)
    return np.array(ids, np.int64).reshape(-1, 2), np.array(ratings, np.float64)
