"""How often the statistics of `compare` err on planted corpora, or on samples of a real study.

python -m benchmarks.flexibility [--corpora N] [--only PART] [--seed N] [--study DIR]
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

from aanspark.base.arrays import numbers, taken
from aanspark.study.folder import StudyFolder
from aanspark.study.query.uses import Selection, in_corpus_order, read_uses
from aanspark.variation.flexibility.contrasts import Split, adjusted, shifts
from aanspark.variation.flexibility.estimates import rate
from aanspark.variation.flexibility.main_test import main_tests
from aanspark.variation.flexibility.reversals import FlexibilitySums
from aanspark.variation.flexibility.shares import (
    Beta,
    TripleSample,
    Votes,
    fit_prior,
    fit_strength,
    triple_priors,
    vote_histogram,
)
from aanspark.variation.flexibility.uses import Cells, Pairs
from benchmarks.planted_orders import Corpus, Language, Register

# A case has the settings of a `Language`, and a `Register` for each group.
_FIXED, _FEW = {"slope": 1e4}, {"adjectives": 100}
_MIDDLE, _PLAIN = (0.35, 0.65), Register()
INTERVALS = {  # These also have the share of the corpus's size at which flexibility is given.
    "2,000 mostly rare uses": ({}, _PLAIN, 1),
    "500 uses": ({}, Register(500, zipf=1), 1),
    "8,000 uses at size 400": ({}, Register(8000, zipf=1.2), 0.05),
    "nearly fixed order": (_FIXED | _FEW, Register(zipf=1, slips=0.01), 1),
    "one use in a document": (_FEW, Register(1000, length=1, zipf=1), 1),
    "30 long documents": (_FEW, Register(3000, 100, zipf=1, repeats=0.5, habits=0.5), 1),
    "documents repeat themselves": (_FEW, Register(zipf=1, repeats=2, habits=0.5), 1),
    "each use is written four times": (_FIXED | _FEW, Register(1500, repeats=3, slips=0.1), 1),
    "21 common pairs": (_FIXED | {"adjectives": 7}, Register(1000, slips=0.1, habits=1), 1),
    "very free order": (_FIXED | {"adjectives": 40}, Register(zipf=0, slips=0.3), 1),
    "random order": (_FIXED | {"adjectives": 40}, Register(zipf=0, slips=0.5), 1),
}
ALIKE = {
    "nothing": ({}, [_PLAIN, _PLAIN]),
    "size: 500 and 10,000 uses": ({}, [Register(500), Register(10_000)]),
    "size: nine groups": (
        {},
        [Register(n, zipf=1) for n in (50, 50, 100, 100, 200, 300, 500, 1000, 2000)],
    ),
    "size, with no scale": (
        _FEW | {"slope": 0, "quirks": 10},
        [Register(500, zipf=1), Register(4000, zipf=1)],
    ),
    "all adjectives": ({}, [Register(every=(0,)), Register(every=(1, 2))]),
    "half of the adjectives": ({}, [Register(every=(0, 1)), Register(every=(1, 2))]),
    "favourite adjectives": (
        {"quirks": 2},
        [Register(zipf=1, own_favourites=True), Register(zipf=1)],
    ),
    "favourites, five groups": ({"quirks": 2}, [Register(1000, zipf=1, own_favourites=True)] * 5),
    "rarer adjectives": ({"adjectives": 1000}, [Register(zipf=0), Register(zipf=1.2)]),
    "only closer adjectives": ({}, [Register(span=_MIDDLE), _PLAIN]),
    "mostly closer adjectives": ({}, [Register(span=_MIDDLE, leak=0.1), _PLAIN]),
    "somewhat closer pairs": ({}, [Register(reach=0.4), _PLAIN]),
    "much closer pairs": ({}, [Register(reach=0.15), _PLAIN]),
    "closer pairs of rare words": ({"adjectives": 1000}, [Register(reach=0.2), _PLAIN]),
    "length of documents": (
        _FIXED | {"adjectives": 30},
        [Register(length=n, habits=1) for n in (200, 3)],
    ),
    "repeating themselves": ({}, [Register(repeats=3), _PLAIN]),
}
FREER = {  # The first group reverses 20% of its uses by mistake, and the others 5%.
    "2,000 mostly rare uses": ({}, [Register(slips=0.2), _PLAIN]),
    "the same with 10%": ({}, [Register(slips=0.1), _PLAIN]),
    "500 uses": ({}, [Register(500, slips=0.2), Register(500)]),
    "no pair in common": ({}, [Register(slips=0.2, half=0), Register(half=1)]),
    "1,000 rare adjectives": (
        {"adjectives": 1000},
        [Register(zipf=0, slips=0.2), Register(zipf=0)],
    ),
    "half of the adjectives": ({}, [Register(slips=0.2, every=(0, 1)), Register(every=(1, 2))]),
    "ten long documents": ({}, [Register(slips=0.2, length=200), Register(length=200)]),
    "one of five groups": ({}, [Register(slips=0.2), *[_PLAIN] * 4]),
}
_CORPORA_OF_ONE_LANGUAGE = 250
PAIRS, TOPICS, RATE, REPEATS = 1000, 6, 0.005, 0.4


class TopicalLanguage:
    """Pairs have Zipf's frequencies, and topics favour their own pairs and orders. Documents differ
    in length, in how much they stack and in how freely, and repeat their own phrases."""

    def __init__(self, rng, prior):
        self.rng = rng
        weights = rng.gamma(1, size=(TOPICS, PAIRS)) / np.arange(3, PAIRS + 3)
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        share = rng.beta(prior, prior, PAIRS)
        self.usual = share > 0.5
        self.reversals = np.minimum(share, 1 - share) * rng.uniform(0.7, 1.3, (TOPICS, PAIRS))

    def write(self, documents, length=2000):
        """Each use's pair, document and order, and each document's tokens."""
        rng = self.rng
        tokens = np.ceil(length * rng.lognormal(0, 0.8, documents))
        fresh = rng.poisson(tokens * RATE / (1 + REPEATS) * rng.gamma(6, 1 / 6, documents))
        text = np.repeat(np.arange(documents), fresh)
        topic, habit = rng.integers(TOPICS, size=documents), rng.uniform(0.5, 1.5, documents)
        drawn = np.searchsorted(self.weights.cumsum(), topic[text] + rng.random(len(text)))
        pair, chance = drawn % PAIRS, self.reversals.ravel()[drawn] * habit[text]
        source = np.repeat(np.arange(len(text)), rng.geometric(1 / (1 + REPEATS), len(text)))
        kept, anew = (rng.random(len(text)) < chance)[source], rng.random(len(source))
        turned = np.where(rng.random(len(source)) < 0.8, kept, anew < chance[source])
        return pair[source], text[source], self.usual[pair[source]] != turned, tokens


def _covers(estimate, truth):
    if estimate.variance is None:
        return np.nan
    low, high = estimate.bounds()
    return low <= truth <= high


def coverage(rng, case, corpora):
    """The share of intervals that hold the language's flexibility at the corpus's size.

    That is taken from all the corpora that are written in one language.
    """
    settings, register, share = case
    hits = []
    for _ in range(max(corpora // _CORPORA_OF_ONE_LANGUAGE, 1)):
        language = Language(rng, **settings)
        corpora_cells = (language.write(register).cells for _ in range(_CORPORA_OF_ONE_LANGUAGE))
        sums = [FlexibilitySums.of(cells, share) for cells in corpora_cells]
        truth = sum(one.reversals for one in sums) / sum(one.uses for one in sums)
        hits += [_covers(one.estimate(), truth) for one in sums]
    return {"covered": np.nanmean(hits)}


def rate_coverage(rng, documents, corpora):
    hits = []
    for _ in range(corpora):
        _, text, _, tokens = TopicalLanguage(rng, 0.3).write(documents)
        hits.append(_covers(rate(np.bincount(text, minlength=documents), tokens), RATE))
    return {"covered": np.nanmean(hits)}


def _findings(corpus):
    """Whether any group is found to differ, the first is found freer, and the first is tested."""
    groups = corpus.text_group.max() + 1
    tests = main_tests(corpus.pairs, corpus.cells, corpus.text_group, groups)
    rows = adjusted([test.columns for test in tests], 1 if groups == 2 else None)
    differs = [row["p"] is not None and row["p_adjusted"] < 0.05 for row in rows]
    return any(differs), differs[0] and rows[0]["difference"] > 0, rows[0]["p"] is not None


def _shares_of(findings):
    names = "any group differs", "the first is freer", "tested"
    return dict(zip(names, np.mean(findings, axis=0), strict=True))


def findings(rng, case, corpora):
    """How often the main test finds a difference, with a new language for each corpus."""
    settings, registers = case
    return _shares_of(
        [_findings(Language(rng, **settings).write(*registers)) for _ in range(corpora)]
    )


def false_pairs(rng, sizes, corpora):
    """How often any pair is listed in groups of one language. The first has longer documents."""
    group, listed = np.repeat(np.arange(len(sizes)), sizes), []
    for _ in range(corpora):
        language = TopicalLanguage(rng, 0.15)
        pair, text, order, _ = language.write(len(group), np.where(group, 1500, 4500))
        listed.append(shifts(Split.of(Cells.of(pair, text, order), group), order).listed.any())
    return {"any pair listed": np.mean(listed)}


def planted_reversals(rng, documents, corpora):
    """In the second of two groups, ten of the fifty commonest pairs are turned round, and ten have
    no preference, which is a difference but no reversal."""
    found = defaultdict(list)
    for _ in range(corpora):
        pair, text, order, _ = TopicalLanguage(rng, 0.15).write(2 * documents)
        turned, free = rng.choice(50, (2, 10), replace=False)
        order = order != (np.isin(pair, turned) & (text >= documents))
        order = np.where(
            np.isin(pair, free) & (text >= documents), rng.random(len(pair)) < 0.5, order
        )
        split = Split.of(Cells.of(pair, text, order), np.arange(2 * documents) // documents)
        result = shifts(split, order)
        for name, truth in (("listed", [*turned, *free]), ("reversed", turned)):
            chosen = np.flatnonzero(getattr(result, name))
            found[name].append(np.isin(turned, chosen).mean())
            found[f"falsely {name}"].append(np.sum(~np.isin(chosen, truth)) / max(len(chosen), 1))
    return {name: np.mean(shares) for name, shares in found.items()}


def share_coverage(rng, pairs, prior=0.3, strength=8):
    """Shares follow the model, and a document repeats its use up to four times."""
    share = rng.beta(prior, prior, pairs).clip(1e-9, 1 - 1e-9)
    pair = np.repeat(np.arange(pairs), np.minimum(rng.zipf(1.7, pairs), 50))
    own = rng.beta(strength * share[pair], strength * (1 - share[pair]))
    triple = np.repeat(np.arange(len(pair)), np.minimum(rng.zipf(2, len(pair)), 200))
    text = np.repeat(np.arange(len(triple)), rng.integers(1, 5, len(triple)))
    order = (rng.random(len(triple)) < own[triple])[text]
    votes, own_votes = (
        Votes.of(Cells.of(item[text], text, order), order) for item in (pair[triple], triple)
    )
    a = fit_prior(vote_histogram(votes))
    has_other_nouns = np.bincount(pair)[pair] > 1
    fitted = Votes(*(column[has_other_nouns] for column in own_votes))
    strength = fit_strength(TripleSample.of(fitted, pair[has_other_nouns]), a)
    priors = triple_priors(own_votes, pair, a, strength)
    used = np.bincount(pair[triple], own[triple]) / votes.texts
    found = {}
    for name, truth, before, seen in (
        ("pairs", used, Beta(a, a), votes),
        ("triples", own, priors, own_votes),
    ):
        bounds = before.after(seen).columns()
        hits = (bounds["low"] - 1e-4 <= truth) & (truth <= bounds["high"] + 1e-4)
        found[f"{name} in under 5"] = hits[seen.texts < 5].mean()
        found[f"{name} in more"] = hits[seen.texts >= 5].mean()
    return found


def study_corpus(folder):
    study = StudyFolder.open(folder)
    columns = ["first", "second", "document", "sentence", "position", "length"]
    uses = read_uses(study, Selection(study.settings.stack.name), columns, only_evidence=True)
    uses = taken(uses, in_corpus_order(uses))
    text = numbers(uses["document"])
    return Corpus(Pairs.of(uses), text, np.zeros(text.max() + 1, np.int64))


def real_groups(rng, corpus, sizes, slips, splits):
    """Deal some of a study's documents at random into groups of about these numbers of uses.

    The first group's texts then reverse each of their pairs with the chance `slips`.
    """
    found, pairs = [], corpus.pairs
    for _ in range(splits):
        drawn = rng.random(len(corpus.text_group)) * len(corpus.text)
        group = np.searchsorted(np.cumsum(sizes), drawn)
        rows = np.flatnonzero(group[corpus.text] < len(sizes))
        texts, text = np.unique(corpus.text[rows], return_inverse=True)
        used, pair = np.unique(pairs.pair[rows], return_inverse=True)
        members = np.unique(pairs.members[used], return_inverse=True)[1].reshape(-1, 2)
        cell = np.unique(pair * len(texts) + text, return_inverse=True)[1]
        is_turned = (rng.random(len(rows)) < slips)[cell] & (group[texts][text] == 0)
        order = pairs.alphabetical[rows] != is_turned
        sample = replace(pairs, members=members, pair=pair, alphabetical=order)
        found.append(_findings(Corpus(sample, text, group[texts])))
    return _shares_of(found)


def real_samples(rng, cells, share, samples):
    """Flexibility on samples of a study's documents, beside the whole study's at that size."""
    rarefied, estimates = FlexibilitySums.of(cells, share).estimate().value, []
    for _ in range(samples):
        sample = cells.at((rng.random(cells.text.max() + 1) < share)[cells.text])
        sample = sample._replace(item=np.unique(sample.item, return_inverse=True)[1])
        estimates.append(FlexibilitySums.of(sample).estimate())
    return {
        "mean of the samples": np.mean([estimate.value for estimate in estimates]),
        "the whole at that size": rarefied,
        "covered": np.nanmean([_covers(estimate, rarefied) for estimate in estimates]),
    }


def _show(label, figures):
    print(f"{label:<44}", "  ".join(f"{k} {v:.2%}" for k, v in figures.items()), flush=True)


def _on_study(rng, folder, corpora):
    corpus = study_corpus(folder)
    for share in (0.01, 0.03, 0.1, 0.3, 1):
        samples = 1 if share == 1 else round(corpora * (0.01 / share) ** 0.5)
        _show(f"{share:.0%}, {samples} samples", real_samples(rng, corpus.cells, share, samples))
    for sizes, slips in (([2000, 2000], 0), ([1000, 10_000], 0), ([2000, 2000], 0.15)):
        label = f"groups of {sizes} uses, {slips:.0%} reversed"
        _show(label, real_groups(rng, corpus, sizes, slips, corpora // 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=2000)
    parser.add_argument("--only", choices=["intervals", "alike", "freer", "others"])
    parser.add_argument("--seed", type=int, default=2015)
    parser.add_argument("--study")
    given = parser.parse_args()
    rng, corpora = np.random.default_rng(given.seed), given.corpora
    if given.study:
        return _on_study(rng, given.study, corpora)
    for part, label, cases, measure, count in (
        ("intervals", "interval", INTERVALS, coverage, corpora),
        ("alike", "differing in", ALIKE, findings, corpora // 2),
        ("freer", "freer", FREER, findings, corpora // 10),
    ):
        for name, case in cases.items() if given.only in (None, part) else ():
            _show(f"{label}: {name}", measure(rng, case, count))
    if given.only in (None, "others"):
        for size in (10, 30, 100, 1000):
            _show(f"rate, {size} documents", rate_coverage(rng, size, corpora))
        for sizes in ([20, 20], [30, 300], [100] * 5):
            _show(f"pairs, groups {sizes}", false_pairs(rng, sizes, corpora // 2))
        for size in (100, 500):
            _show(f"reversals, {size} documents", planted_reversals(rng, size, corpora // 10))
        _show("shares", share_coverage(rng, 20_000))


if __name__ == "__main__":
    main()
