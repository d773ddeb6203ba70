"""The search behind conf/best.toml: Spearman's rho on MEN for variants of the space.

    aanspark run CORPUS --out WIDE --until cooccurrence --set evaluation.men=MEN \
        --set vocabulary.stop_words=0 --set vocabulary.contexts=20300
    python -m benchmarks.spaces WIDE MEN [STOP_WORDS,CONTEXTS,WEIGHTING,SMOOTHING]...

Each variant takes its contexts out of that study's, so nothing is counted twice. Mitchell and
Lapata's ratings play no part in the search.
"""

import argparse

import numpy as np
import pyarrow.compute as pc
from scipy.stats import spearmanr

from aanspark.pipeline.stages.space import dense_counts
from aanspark.replication.benchmarks import read_word_ratings
from aanspark.space.reduction import by_svd
from aanspark.space.similarity import similarity
from aanspark.space.weighting import weigh
from aanspark.study.folder import StudyFolder

VARIANTS = [
    "300,10000,ppmi,1",
    "0,10000,ppmi,1",
    "0,10000,ppmi,0.75",
    "0,10000,ppmi,0.5",
    "0,10000,plog,1",
    "0,5000,ppmi,0.75",
    "0,20000,ppmi,0.75",
]
DIMENSIONS = (200, 300, 400)
POWERS = (0, 0.15, 0.25, 0.5, 1)


def load(study: StudyFolder, men: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The counts of the core and of MEN's words, the rows of each pair, and its rating."""
    vocabulary = study.table("vocabulary").to_pylist()
    ids = {(row["item"], row["kind"]): row["id"] for row in vocabulary}
    pairs = [
        pair for pair in read_word_ratings(men) if pair.left[0] in ids and pair.right[0] in ids
    ]
    sides = [ids[word] for pair in pairs for word in (pair.left[0], pair.right[0])]
    words, rows = np.unique(sides, return_inverse=True)

    contexts = study.table("contexts", ["id"]).num_rows
    core = dense_counts(study, sum(row["role"] == "core" for row in vocabulary), contexts)
    cells = study.table("cooccurrence", where=pc.field("item_id").isin(words))
    counts = np.zeros((len(words), contexts), np.float32)
    counts[np.searchsorted(words, cells["item_id"]), cells["context_id"]] = cells["count"]
    return core, counts, rows.reshape(-1, 2), np.array([pair.rating for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("men")
    parser.add_argument("variants", nargs="*", default=VARIANTS)
    options = parser.parse_args()
    core, words, pairs, ratings = load(StudyFolder.open(options.study), options.men)

    def rho(vectors: np.ndarray) -> str:
        cosines = [similarity(vectors[left], vectors[right]) for left, right in pairs]
        return f"{spearmanr(cosines, ratings).statistic:.4f}"

    print(f"{len(pairs):,} pairs. Columns: singular value powers {POWERS}")
    for variant in options.variants:
        stop_words, contexts, weighting, smoothing = variant.split(",")
        columns = slice(int(stop_words), int(stop_words) + int(contexts))
        weighing = (weighting, core[:, columns].sum(axis=0, dtype=np.float64), float(smoothing))
        weights = weigh(words[:, columns], *weighing)
        print(f"{variant}: unreduced {rho(weights)}")
        # A smaller SVD is the start of a larger one, and a column's length is its singular value.
        reduction = by_svd(weigh(core[:, columns], *weighing), max(DIMENSIONS))
        vectors, values = reduction.project(weights), np.linalg.norm(reduction.core, axis=0)
        for size in DIMENSIONS:
            scores = [rho((vectors * values ** (power - 1))[:, :size]) for power in POWERS]
            print(f"{size:>8}", *scores, flush=True)


if __name__ == "__main__":
    main()
