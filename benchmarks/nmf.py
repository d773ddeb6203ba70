"""Our NMF against scikit-learn's defaults, on the PPMI core of a counted study.

    python -m benchmarks.nmf STUDY [--words N] [--contexts N] [--dimensions N]

Both get the same dense float32 matrix and the same threads, and both errors are worked out from
the factors. The target is an error within 0.1% of scikit-learn's in a fifth of its time.
"""

import argparse
import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from aanspark.pipeline.stages.space import dense_counts
from aanspark.settings.models import Space
from aanspark.space.nmf import nmf, squared_norm
from aanspark.space.weighting import weigh
from aanspark.study.folder import StudyFolder

Solver = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray, int]]


def ours(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray, int]:
    found = nmf(matrix, rank, iterations=Space().nmf_iterations)
    return found.w, found.h, found.iterations


def theirs(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray, int]:
    model = NMF(rank, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit_transform(matrix), model.components_, model.n_iter_


def timed(name: str, solver: Solver, matrix: np.ndarray, rank: int) -> tuple[float, float]:
    started, processor = time.perf_counter(), time.process_time()
    w, h, iterations = solver(matrix, rank)
    seconds, processor = time.perf_counter() - started, time.process_time() - processor
    error = (squared_norm(matrix - w @ h) / squared_norm(matrix)) ** 0.5
    print(
        f"{name:<13} {seconds:6.1f} s ({processor:.1f} s of CPU), "
        f"{iterations} iterations, error {error:.5f}",
        flush=True,
    )
    return seconds, error


def weighted_core(study: StudyFolder, words: int | None, contexts: int | None) -> np.ndarray:
    """The commonest `words` of the core by the commonest `contexts`."""
    core = [row for row in study.table("vocabulary").to_pylist() if row["role"] == "core"]
    counts = dense_counts(study, len(core), study.table("contexts", ["id"]).num_rows)
    commonest = np.argsort([-row["count"] for row in core], kind="stable")[:words]
    return weigh(counts[np.sort(commonest), :contexts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", help="a study folder, finished up to `cooccurrence` at least")
    parser.add_argument("--words", type=int, help="rows to use (default: the whole core)")
    parser.add_argument("--contexts", type=int, help="columns to use (default: all)")
    parser.add_argument("--dimensions", type=int, default=Space().dimensions)
    options = parser.parse_args()

    matrix = weighted_core(StudyFolder.open(options.study), options.words, options.contexts)
    print(f"NMF of {matrix.shape[0]:,} x {matrix.shape[1]:,} to {options.dimensions}")
    seconds, error = timed("aanspark", ours, matrix, options.dimensions)
    peer_seconds, peer_error = timed("scikit-learn", theirs, matrix, options.dimensions)
    print(f"{peer_seconds / seconds:.1f} times as fast (target: 5)")
    print(f"error {error / peer_error - 1:+.3%} against theirs (target: at most +0.100%)")


if __name__ == "__main__":
    main()
