"""Features of each word by itself. None of them depends on the order of any pair."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from aanspark.base.kernels.tallies import Tally, split
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB, WORD_CLASSES
from aanspark.predictor.evidence import lean
from aanspark.predictor.frequencies import Frequencies
from aanspark.space.svd import truncated_svd
from aanspark.study.schemas.ordering import PREDICTOR_KINDS

NOUN_DIMENSIONS, _PARTNER_DIMENSIONS = 32, 16


def _sums(
    ids: np.ndarray, labels: np.ndarray, counts: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Sum the counts into a matrix of words by labels. The unknown word's row stays zero."""
    sums = np.bincount(ids * shape[1] + labels, counts, shape[0] * shape[1]).reshape(shape)
    sums[0] = 0
    return sums.astype(np.float32)


def _departures(sums: np.ndarray, prior: float = 4) -> np.ndarray:
    """Return the log ratio of each word's shares of the columns to the overall shares.

    Shares are smoothed towards the overall ones by `prior` pseudo-counts. A last column has the log
    of the word's total, which tells the network how far to trust the rest.
    """
    usual = (sums.sum(axis=0, dtype=np.float64) + 1) / (sums.sum(dtype=np.float64) + sums.shape[1])
    usual, totals = usual.astype(np.float32), sums.sum(axis=1, keepdims=True)
    shares = (sums + prior * usual) / (totals + prior)
    return np.hstack([np.log((shares + 0.002) / (usual + 0.002)) / 2, np.log1p(totals) / 6])


def class_counts(counted: Frequencies) -> np.ndarray:
    """Return the uses of each lemma in each word class."""
    words = counted.tables["words"]
    return _sums(
        words["lemma"], words["pos"], words["count"], (len(counted.words), len(WORD_CLASSES))
    )


def _as_modifier(counted: Frequencies) -> tuple[np.ndarray, np.ndarray]:
    """Return two matrices of words by `PREDICTOR_KINDS`: each form's uses as a noun's only
    modifier, and each lemma's uses among several modifiers.
    """
    lone, mixed = counted.tables["lone_modifiers"], counted.tables["modifiers"]
    shape = len(counted.words), len(PREDICTOR_KINDS)
    # One use of a word makes a row with each of the other modifiers, so divide by their number.
    each = mixed["count"] / (mixed["modifiers"] - 1)
    among = sum(_sums(mixed[s], mixed[f"{s}_kind"], each, shape) for s in ("first", "second"))
    return _sums(lone["form"], lone["kind"], lone["count"], shape), np.asarray(among)


def kinds(counted: Frequencies) -> np.ndarray:
    """Return each word's uses by kind, in the first six columns of a `records.WordRecord`."""
    classes, alone = class_counts(counted), _as_modifier(counted)[0]
    as_lemma = classes[counted.lemmas, ADJ]
    rest = classes[:, VERB:].sum(axis=1)
    return np.column_stack([as_lemma, classes[:, [NOUN, PROPN]], alone[:, VERB:], rest])


def usage(counted: Frequencies) -> np.ndarray:
    """Return the feature family `usage`: each word's neighbours, capitals, grading and classes.

    Uses among other modifiers are left out, because a word's neighbours and tag there would give
    away its place.
    """
    uses, size, lemmas = counted.tables["lone_adjectives"], len(counted.words), counted.lemmas
    data = counted.language.predictor
    forms, counts = uses["form"], uses["count"] * ~uses["accompanied"]
    attributive = uses["after"] <= data.labels_after.index("propn")
    after = _sums(forms, uses["after"], counts, (size, len(data.labels_after)))
    capitals = _sums(forms, uses["capitalised"], counts, (size, 2))
    graded = _sums(uses["adjective"], forms != uses["adjective"], counts, (size, 2))
    classes, (alone, among) = class_counts(counted), _as_modifier(counted)
    # Subtract the uses among modifiers. A participle's word class is the verb, and a number's is
    # the last class.
    classes[:, [0, 1, 2, 3, -1]] -= among
    classes = np.delete(classes.round().clip(min=0), ADJ, axis=1)
    shape, totals = (size, len(data.labels_before)), classes.sum(axis=1) + after.sum(axis=1)
    return np.hstack([
        _departures(_sums(forms, uses["before"], counts * attributive, shape)),
        _departures(_sums(forms, uses["before"], counts * ~attributive, shape)),
        _departures(after),
        _departures(capitals)[:, 1:2],
        np.log1p(graded[lemmas, 1:]) / 4,
        (lemmas != np.arange(size))[:, None],
        np.log1p(classes) / 5,
        np.log1p(np.delete(alone, ADJ, axis=1)) / 4,
        np.log1p(totals[_relatives(counted)]) / 5,
    ], dtype=np.float16)  # fmt: skip


def _relatives(counted: Frequencies) -> np.ndarray:
    """Return, for each word, the ids of its part after a hyphen and of the words derived from it.

    In the language's `derivations`, `*` stands for the word, and `a>b` replaces its ending a by b.
    """
    words = pa.array(counted.words)
    after_hyphen = pc.replace_substring_regex(words, "(?s)^.*-", "")
    related = [pc.if_else(pc.equal(after_hyphen, words), "", after_hyphen)]
    for form in counted.language.predictor.derivations:
        start, _, end = form.partition("*")
        old, _, new = end.rpartition(">")
        stems = words
        if old:
            cut = pc.utf8_slice_codeunits(words, 0, -len(old))
            stems = pc.if_else(pc.ends_with(words, old), cut, words)
        related.append(pc.binary_join_element_wise(start, stems, new, ""))
    ids = pc.index_in(pa.concat_arrays(related), words).fill_null(0)
    relatives = ids.to_numpy().reshape(len(related), -1).T.copy()
    relatives[0] = 0
    return relatives


def coordination_habits(counted: Frequencies) -> np.ndarray:
    """Return how often each word is coordinated, and how strongly it tends to come first there.

    Distinct phrases are counted rather than uses, so that one stock phrase does not dominate.
    """
    joined, lemmas = counted.tables["coordinated"], counted.lemmas
    first, second = (
        np.bincount(joined[side], minlength=len(lemmas))[lemmas] for side in ("first", "second")
    )
    habits = np.column_stack([np.log1p(first + second) / 4, lean(first, second)])
    habits[0] = 0
    return habits.astype(np.float16)


def vectors(lone: Tally, joined: Tally, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return vectors of adjectives and of nouns, for a vocabulary of `size` words.

    An adjective's vector comes from the nouns that it modifies (`lone`), followed by dimensions
    from the adjectives that it is coordinated with (`joined`). The study's semantic space is not
    used, since it covers too few words and reflects only topic.
    """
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
    """Return row and column vectors of a count matrix, by smoothed correspondence analysis.

    Each vector has a length just under 3, and less for a rare word.
    """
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
    for embedding, ids, values, sums in (
        (left, rows, u[axes].T * weights[axes], row_sums),
        (right, columns, v[axes].T, column_sums),
    ):
        lengths = np.linalg.norm(values, axis=1) + 1e-9
        embedding[ids, : len(axes)] = values * (3 * sums[ids] / (sums[ids] + 2) / lengths)[:, None]
    return left, right
