"""What is known of each word by itself. None of it depends on the order of any stack."""

import numpy as np
from scipy import sparse

from aanspark.kernels.tallies import Tally, split
from aanspark.language.sentences import ADJ, WORD_CLASSES
from aanspark.ordering.evidence import lean
from aanspark.ordering.frequencies import Frequencies
from aanspark.space.svd import truncated_svd
from aanspark.study.schemas.ordering import KINDS

NOUN_DIMENSIONS, _PARTNER_DIMENSIONS = 32, 16


def _sums(
    ids: np.ndarray, labels: np.ndarray, counts: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    sums = np.bincount(ids * shape[1] + labels, counts, shape[0] * shape[1]).reshape(shape)
    sums[0] = 0
    return sums.astype(np.float32)


def _departures(sums: np.ndarray, prior: float = 4) -> np.ndarray:
    """How far each word's shares of the columns depart from the usual ones, and on what footing."""
    usual = (sums.sum(axis=0, dtype=np.float64) + 1) / (sums.sum(dtype=np.float64) + sums.shape[1])
    usual, totals = usual.astype(np.float32), sums.sum(axis=1, keepdims=True)
    shares = (sums + prior * usual) / (totals + prior)
    return np.hstack([np.log((shares + 0.002) / (usual + 0.002)) / 2, np.log1p(totals) / 6])


def lemma_ids(counted: Frequencies) -> np.ndarray:
    """Each form's commonest lemma."""
    uses, lemmas = counted.tables["lone_adjectives"], np.arange(len(counted.words), dtype=np.int32)
    rows = np.lexsort((uses["adjective"], -uses["count"]))
    forms, firsts = np.unique(uses["form"][rows], return_index=True)
    lemmas[forms] = uses["adjective"][rows[firsts]]
    lemmas[0] = 0
    return lemmas


def class_counts(counted: Frequencies) -> np.ndarray:
    words = counted.tables["words"]
    return _sums(
        words["lemma"], words["pos"], words["count"], (len(counted.words), len(WORD_CLASSES))
    )


def usage(counted: Frequencies, lemmas: np.ndarray) -> np.ndarray:
    uses, size = counted.tables["lone_adjectives"], len(counted.words)
    data = counted.language.predictor
    forms, counts, attributive = (
        uses["form"],
        uses["count"],
        uses["after"] <= data.labels_after.index("propn"),
    )
    after = _sums(forms, uses["after"], counts, (size, len(data.labels_after)))
    capitals = _sums(forms, uses["capitalised"], counts, (size, 2))
    graded = _sums(uses["adjective"], forms != uses["adjective"], counts, (size, 2))
    classes = class_counts(counted)
    ids = dict(zip(counted.words, range(size), strict=True))
    shapes = [form.partition("*") for form in data.derivations]
    related = [[ids.get(start + w + end, 0) for w in counted.words] for start, _, end in shapes]
    related.append([ids.get(w.rpartition("-")[2], 0) if "-" in w else 0 for w in counted.words])
    derived = np.array(related).T
    derived[0] = 0
    shape = size, len(data.labels_before)
    totals = classes.sum(axis=1) - classes[:, ADJ] + after.sum(axis=1)
    return np.hstack([
        _departures(_sums(forms, uses["before"], counts * attributive, shape)),
        _departures(_sums(forms, uses["before"], counts * ~attributive, shape)),
        _departures(after),
        _departures(capitals)[:, 1:2],
        np.log1p(graded[lemmas, 1:]) / 4,
        (lemmas != np.arange(size))[:, None],
        np.log1p(np.delete(classes, ADJ, axis=1)) / 5,
        np.log1p(totals[derived]) / 5,
    ], dtype=np.float16)  # fmt: skip


def modifier_habits(counted: Frequencies, lemmas: np.ndarray) -> np.ndarray:
    """Where each word stands among modifiers of other classes, and in coordinations."""
    rows, joined, size = counted.tables["modifiers"], counted.tables["coordinated"], len(lemmas)
    ones = np.ones(len(rows["count"]))
    # Types rather than tokens, so that one stock phrase does not speak for a word.
    ahead = _sums(rows["first_form"], rows["second_kind"], ones, (size, len(KINDS)))
    behind = _sums(rows["second_form"], rows["first_kind"], ones, (size, len(KINDS)))
    first, second = (
        np.bincount(joined[side], minlength=size)[lemmas] for side in ("first", "second")
    )
    habits = np.column_stack([
        np.log1p(ahead) / 4, np.log1p(behind) / 4, lean(ahead.sum(axis=1), behind.sum(axis=1)) / 2,
        np.log1p(first + second) / 4, lean(first, second),
    ])  # fmt: skip
    habits[0] = 0
    return habits.astype(np.float16)


def vectors(lone: Tally, joined: Tally, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Of adjectives and of nouns. The space's own cover too few words, and tell of topic only."""
    random = np.random.default_rng(seed)
    partners = _matrix(joined, size)
    adjectives, nouns = _reduced(_matrix(lone, size), NOUN_DIMENSIONS, random)
    alike, _ = _reduced(partners + partners.T, _PARTNER_DIMENSIONS, random)
    return np.hstack([adjectives, alike]), nouns


def _matrix(tally: Tally, size: int) -> sparse.csr_array:
    values = np.log1p(tally.counts).astype(np.float32)
    return sparse.csr_array((values, tuple(split(tally.keys, 2))), shape=(size, size))


def _reduced(
    counts: sparse.csr_array, dimensions: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Row and column vectors by correspondence analysis."""
    row_sums, column_sums = counts.sum(axis=1), counts.sum(axis=0)
    rows, columns = np.flatnonzero(row_sums), np.flatnonzero(column_sums)
    left, right = (np.zeros((counts.shape[0], dimensions), np.float16) for _ in range(2))
    if not len(rows):
        return left, right
    matrix = sparse.diags_array((row_sums[rows] + 20) ** -0.5) @ counts[rows][:, columns]
    matrix = (matrix @ sparse.diags_array((column_sums[columns] + 20) ** -0.5)).tocsr()
    # The first axis is the trivial one, and those far weaker than it are rounding noise.
    u, weights, v = truncated_svd(matrix, matrix.T, dimensions + 1, depth=4, seed=random)
    axes = np.flatnonzero(weights > 3e-3 * weights[0])[1:]
    for found, ids, values, sums in (
        (left, rows, u[axes].T * weights[axes], row_sums),
        (right, columns, v[axes].T, column_sums),
    ):
        lengths = np.linalg.norm(values, axis=1) + 1e-9
        found[ids, : len(axes)] = values * (3 * sums[ids] / (sums[ids] + 2) / lengths)[:, None]
    return left, right
