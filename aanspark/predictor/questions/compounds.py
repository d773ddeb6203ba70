"""Whether the second adjective of an A A N N phrase belongs to the first noun or the compound."""

import numpy as np

from aanspark.base.kernels.tallies import key
from aanspark.predictor.evaluation import Row
from aanspark.predictor.evidence import UNKNOWN, Evidence, lean
from aanspark.predictor.frequencies import Frequencies

MAX_PHRASES = 100_000
_ANSWERS = ("first_noun", "compound")


def compound_columns(counted: Frequencies, evidence: Evidence) -> dict[str, list]:
    stacks, words = counted.tables["stacks"], evidence.words
    ids = np.stack([stacks[name] for name in ("first_form", "second_form", "noun", "head")])
    listed = (ids > UNKNOWN).all(axis=0)
    ids, counts = ids[:, listed], stacks["count"][listed]
    separable = key(*ids[[0, 2, 3]][:, ids[0] != ids[1]])
    # One form may have had several lemmas.
    order = np.lexsort(ids[::-1])
    starts = np.flatnonzero(np.diff(ids[:, order], prepend=-1).any(axis=0))
    ids, counts = ids[:, order[starts]], np.add.reduceat(counts[order], starts)
    commonest = np.argsort(-counts, kind="stable")[:MAX_PHRASES]
    (first, second, noun, head), counts = ids[:, commonest], counts[commonest]

    lemmas = evidence.arrays["lemma"][second]
    with_noun, with_head = (evidence.tallies["lone"].get(lemmas, n) for n in (noun, head))
    uses, share = evidence.arrays["attributive"][lemmas], evidence.arrays["share"]
    margin = lean(with_noun, uses * share[noun]) - lean(with_head, uses * share[head])
    inner = (with_noun > 0) & (margin > 0)
    apart = np.isin(key(second, noun, head), separable).tolist()
    pairs = zip(second.tolist(), noun.tolist(), strict=True)
    joined = [f"{words[a]}-{words[n]}" in evidence.ids for a, n in pairs]
    named = {"first": first, "second": second, "noun": noun, "head": head}
    return {name: [words[at] for at in column.tolist()] for name, column in named.items()} | {
        "count": counts.tolist(),
        "attachment": np.where(inner, *_ANSWERS).tolist(),
        "margin": margin.tolist(),
        "attested": [None if a == j else _ANSWERS[a] for a, j in zip(apart, joined, strict=True)],
    }


def compound_accuracy_rows(columns: dict[str, list]) -> list[Row]:
    names = ("second", "noun", "head", "attachment", "attested")
    cases = {case for case in zip(*(columns[name] for name in names), strict=True) if case[-1]}
    guesses, truth = (np.array([case[at] for case in cases], str) for at in (-2, -1))
    rows = []
    for method, guess in (("association", guesses), ("always the compound", "compound")):
        right = truth == guess
        each = [right[truth == a].mean() if (truth == a).any() else None for a in _ANSWERS]
        rows.append({
            "method": method,
            "phrases": len(cases),
            "all": right.mean() if cases else None,
            **dict(zip(_ANSWERS, each, strict=True)),
            "balanced": None if None in each else np.mean(np.array(each)),
        })  # fmt: skip
    return rows
