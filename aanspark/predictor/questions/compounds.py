"""Whether the second adjective of an A A N N phrase belongs to the first noun or the compound."""

import numpy as np

from aanspark.base.kernels.tallies import key
from aanspark.predictor.evaluation import Row
from aanspark.predictor.evidence import UNKNOWN, Evidence, lean
from aanspark.predictor.frequencies import Frequencies

MAX_PHRASES = 100_000
_ANSWERS = ("first_noun", "compound")


def compound_columns(counted: Frequencies, evidence: Evidence) -> dict[str, list]:
    """Return the columns of the table `compounds`, for the commonest A A N N phrases.

    The second adjective is attached to the noun with which it has the higher smoothed PMI. The
    corpus attests the first noun if it also hyphenates the adjective with that noun. It attests the
    compound if it also puts another adjective between that adjective and the two nouns.
    """
    stacks, words = counted.tables["stacks"], evidence.words
    ids = np.stack([stacks[name] for name in ("first_form", "second_form", "noun", "head")])
    listed = (ids > UNKNOWN).all(axis=0)
    ids, counts = ids[:, listed], stacks["count"][listed]
    separable = key(*ids[[0, 2, 3]][:, ids[0] != ids[1]])
    # Sum the rows that have the same forms, since one form may have had several lemmas.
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
    attested: list[str | None] = []
    for is_apart, is_joined in zip(apart, joined, strict=True):
        if is_apart == is_joined:  # The corpus has no answer, or both.
            attested.append(None)
        else:
            attested.append("compound" if is_apart else "first_noun")
    named = {"first": first, "second": second, "noun": noun, "head": head}
    return {name: [words[i] for i in column.tolist()] for name, column in named.items()} | {
        "count": counts.tolist(),
        "attachment": np.where(inner, *_ANSWERS).tolist(),
        "margin": margin.tolist(),
        "attested": attested,
    }


def compound_accuracy_rows(columns: dict[str, list]) -> list[Row]:
    """Return the rows of `compound_accuracy`: how often the attachment is the attested one."""
    names = ("second", "noun", "head", "attachment", "attested")
    cases = {case for case in zip(*(columns[name] for name in names), strict=True) if case[-1]}
    guesses = np.array([case[-2] for case in cases], str)
    truth = np.array([case[-1] for case in cases], str)
    rows = []
    for method, guess in (("association", guesses), ("always the compound", "compound")):
        right = truth == guess
        recalls = [right[truth == a].mean() if (truth == a).any() else None for a in _ANSWERS]
        rows.append({
            "method": method,
            "phrases": len(cases),
            "all": right.mean() if cases else None,
            **dict(zip(_ANSWERS, recalls, strict=True)),
            "balanced": None if None in recalls else np.mean(np.array(recalls)),
        })  # fmt: skip
    return rows
