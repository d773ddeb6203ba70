"""What decides `wadd`'s row of table 4: the row again, with one thing changed at a time.

python -m benchmarks.wadd STUDY
"""

import argparse

import numpy as np

from aanspark.replication import paper
from aanspark.replication.measures import AANVectors, part_ids, vector_measures
from aanspark.space.stored import StoredSpace
from aanspark.space.weighting import normalise
from aanspark.study.folder import StudyFolder


def weights(space: StoredSpace, matrix: np.ndarray) -> np.ndarray:
    """Alpha and beta, fitted to these vectors."""
    ids = np.flatnonzero(np.array(space.column("trained")) & space.filled)
    adjectives = [space.word(space.column("second")[row], "adj") for row in ids]
    nouns = [space.word(space.column("noun")[row], "noun") for row in ids]
    inputs = np.column_stack([matrix[adjectives].ravel(), matrix[nouns].ravel()])
    return np.linalg.lstsq(inputs, matrix[ids].ravel())[0]


def cosines(words: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """A row for each AAN, from the vectors of Ax, Ay and N."""
    ax, ay, n = words
    axn, ayn = alpha * ax + beta * n, alpha * ay + beta * n
    found = vector_measures(AANVectors(alpha * ax + beta * ayn, ax, ay, n, axn, ayn))
    return np.column_stack([found[name] for name in paper.COSINES])


def welch(flexible: np.ndarray, rigid: np.ndarray, own_sizes: bool = False) -> np.ndarray:
    """By default, the t that these means and variances would give with the paper's numbers."""
    sizes = (len(flexible), len(rigid)) if own_sizes else tuple(paper.GOLD_AANS.values())
    variance = flexible.var(axis=0, ddof=1) / sizes[0] + rigid.var(axis=0, ddof=1) / sizes[1]
    return (flexible.mean(axis=0) - rigid.mean(axis=0)) / np.sqrt(variance)


def explain(study: StudyFolder) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """The rows of t, and some figures behind them."""
    space = StoredSpace(study)
    aans = [row for row in study.table("kept_aans").to_pylist() if row["compared"]]
    flexible = np.array([row["order_class"] == "flexible" for row in aans])
    ids = np.array([part_ids(space, r["first"], r["second"], r["noun"])[:3] for r in aans]).T
    words, unit = space.matrix[ids], normalise(space.matrix)
    alpha, beta = weights(space, space.matrix)
    ours, swapped = cosines(words, alpha, beta), cosines(words[[1, 0, 2]], alpha, beta)
    nearest = study.table("neighbours").group_by("item_id").aggregate([("cosine", "mean")])
    nearness = {row["item_id"]: row["cosine_mean"] for row in nearest.to_pylist()}
    closeness = np.array([nearness[row["id"]] for row in aans])
    close = closeness > np.median(closeness)

    def row(values: np.ndarray) -> np.ndarray:
        return welch(values[flexible], values[~flexible])

    rows = {
        "As in table 4": welch(ours[flexible], ours[~flexible], own_sizes=True),
        "With the paper's 152 and 168 AANs": row(ours),
        "and the half with the nearest neighbours": welch(
            ours[flexible & close], ours[~flexible & close]
        ),
        "and α = β = ½": row(cosines(words, 0.5, 0.5)),
        "and vectors of unit length, refitted": row(cosines(unit[ids], *weights(space, unit))),
        "and rigid AANs in both orders": welch(
            ours[flexible], np.vstack([ours[~flexible], swapped[~flexible]])
        ),
        "The paper": np.array([paper.FLEXIBLE_VS_RIGID["wadd", name] for name in paper.COSINES]),
    }
    outer, inner, _ = np.linalg.norm(words[:, ~flexible], axis=2).mean(axis=1)
    return rows, {"alpha": alpha, "beta": beta, "rigid_outer": outer, "rigid_inner": inner}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    rows, figures = explain(StudyFolder.open(parser.parse_args().study))
    print(" " * 42, *(f"{name:>8}" for name in paper.COSINES))
    for name, values in rows.items():
        print(f"{name:<42}", *(f"{value:8.1f}" for value in values))
    print("Weights, and mean lengths:", ", ".join(f"{k} {v:.2f}" for k, v in figures.items()))


if __name__ == "__main__":
    main()
