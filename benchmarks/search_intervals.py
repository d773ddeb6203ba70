"""How often the intervals of `search --by` hold the true frequency, in a study's real documents.

    python -m benchmarks.search_intervals STUDY [--query QUERY]...

Groups are drawn at random, with replacement, so the truth is the frequency in the whole corpus.
"""

import argparse

import numpy as np

from aanspark.base.arrays import numbers
from aanspark.phrases.queries import compile_query
from aanspark.study.folder import StudyFolder
from aanspark.study.query.hits import find_hits
from aanspark.variation.flexibility.estimates import rate

QUERIES = [
    '[pos="adj"]{2} [pos="noun"]',
    '"the"',
    '"however"%c',
    '[lemma="wine"]',
    '[lemma="red"] [lemma="wine"]',
]
SIZES, GROUPS = (30, 300, 3000), 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("--query", action="append")
    options = parser.parse_args()
    study, random = StudyFolder.open(options.study), np.random.default_rng(0)
    tokens = numbers(study.table("documents", ["tokens"])["tokens"]).astype(float)
    for query in options.query or QUERIES:
        counts = np.zeros(len(tokens), np.int64)
        for hits in find_hits(study, compile_query(query, study.language)):
            np.add.at(counts, hits.text.documents[hits.sentences()], 1)
        truth = counts.sum() / tokens.sum()
        for size in SIZES:
            groups = (random.integers(len(tokens), size=size) for _ in range(GROUPS))
            intervals = [rate(counts[group], tokens[group]).bounds() for group in groups]
            covered = np.mean([low <= truth <= high for low, high in intervals])
            print(f"{query} in groups of {size:,} documents: {covered:.1%} covered")


if __name__ == "__main__":
    main()
