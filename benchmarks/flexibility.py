"""How often the statistics of `compare` err on planted corpora, and whether flexibility drifts.

python -m benchmarks.flexibility [--corpora N] [--study DIR]
"""

import argparse
from collections import defaultdict

import numpy as np

from aanspark.base.arrays import numbers
from aanspark.study.folder import StudyFolder
from aanspark.study.query.uses import Selection, read_uses
from aanspark.variation.flexibility.contrasts import Split, on_shared_pairs, shifts
from aanspark.variation.flexibility.estimates import Couples, flexibility, rate
from aanspark.variation.flexibility.shares import (
    Beta,
    Votes,
    fit_prior,
    fit_strength,
    triple_priors,
)
from aanspark.variation.flexibility.uses import Cells, Pairs

PAIRS, TOPICS, RATE, REPEATS = 1000, 6, 0.005, 0.4


class Language:
    """Pairs have Zipf's frequencies, and topics favour their own pairs and orders. Documents differ
    in length, in how much they stack and in how freely, and repeat their own phrases."""

    def __init__(self, rng, prior):
        self.rng = rng
        weights = rng.gamma(1, size=(TOPICS, PAIRS)) / np.arange(3, PAIRS + 3)
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        share = rng.beta(prior, prior, PAIRS)
        self.usual = share > 0.5
        self.reversals = np.minimum(share, 1 - share) * rng.uniform(0.7, 1.3, (TOPICS, PAIRS))

    @property
    def by_pair(self):
        reversals = np.average(self.reversals, axis=0, weights=self.weights)
        return 2 * reversals * (1 - reversals)

    @property
    def flexibility(self):
        return np.average(self.by_pair, weights=self.weights.sum(axis=0) ** 2)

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


def _covers(columns, name, truth):
    low, high = columns[f"{name}_low"], columns[f"{name}_high"]
    return np.nan if low is None else low <= truth <= high


def coverage(rng, documents, prior, corpora):
    """The share of intervals that hold the truth."""
    found = defaultdict(list)
    for _ in range(corpora):
        language = Language(rng, prior)
        pair, text, order, tokens = language.write(documents)
        own = flexibility(Cells.of(pair, text, order)).columns("f")
        found["flexibility"].append(_covers(own, "f", language.flexibility))
        stacks = rate(np.bincount(text, minlength=documents), tokens)
        found["rate"].append(_covers(stacks.columns("r"), "r", RATE))
    return {name: np.nanmean(hits) for name, hits in found.items()}


def coverage_with_habits(rng, documents, corpora, reversals=0.1):
    """The other extreme: twenty pairs, which every document uses, each with a habit of its own."""
    hits = []
    for _ in range(corpora):
        text = np.repeat(np.arange(documents), rng.poisson(30 * rng.lognormal(0, 0.6, documents)))
        habit = rng.beta(5 * reversals, 5 * (1 - reversals), documents)
        cells = Cells.of(
            rng.integers(20, size=len(text)), text, rng.random(len(text)) < habit[text]
        )
        hits.append(_covers(flexibility(cells).columns("f"), "f", 2 * reversals * (1 - reversals)))
    return {"flexibility": np.nanmean(hits)}


def random_groups(rng, sizes, prior, corpora):
    """Groups of one language, the first with documents three times as long: how often its shared
    flexibility is covered, it differs from the rest, and any pair is listed."""
    found = defaultdict(list)
    group = np.repeat(np.arange(len(sizes)), sizes)
    for _ in range(corpora):
        language = Language(rng, prior)
        pair, text, order, _ = language.write(len(group), np.where(group, 1500, 4500))
        split = Split.of(Cells.of(pair, text, order), group)
        first = next(on_shared_pairs(split, 1))
        if first["p"] is not None:
            texts = np.zeros((2, PAIRS))
            cells = np.minimum(split.group, 1), split.pair
            np.add.at(texts, cells, split.texts * (split.texts >= 3))
            weights = texts.prod(axis=0) / np.maximum(texts.sum(axis=0), 1)
            truth = np.average(language.by_pair, weights=weights)
            found["shared covered"].append(_covers(first, "shared_flexibility", truth))
            found["groups differ"].append(first["p"] < 0.05)
        found["any pair listed"].append(shifts(split, order).listed.any())
    return {name: np.mean(hits) for name, hits in found.items()}


def planted_reversals(rng, documents, corpora):
    """In the second of two groups, ten of the fifty commonest pairs are turned round, and ten have
    no preference, which is a difference but no reversal."""
    found = defaultdict(list)
    for _ in range(corpora):
        pair, text, order, _ = Language(rng, 0.15).write(2 * documents)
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
    a = fit_prior(votes)
    priors = triple_priors(own_votes, pair, a, fit_strength(own_votes, pair, a))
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


def study_cells(folder):
    study = StudyFolder.open(folder)
    selection = Selection(study.settings.stack.name)
    uses = read_uses(study, selection, ["first", "second", "document"], only_evidence=True)
    pairs = Pairs.of(uses)
    return Cells.of(pairs.pair, numbers(uses["document"]), pairs.alphabetical), pairs.alphabetical


def random_real_groups(rng, cells, order, splits):
    """A tenth of a study's documents, dealt at random into groups of one and three parts."""
    found = defaultdict(list)
    for _ in range(splits):
        drawn = rng.random(cells.text.max() + 1)
        split = Split.of(cells.at(drawn[cells.text] < 0.1), (drawn > 0.025).astype(np.int64))
        found["groups differ"].append(next(on_shared_pairs(split, 1))["p"] < 0.05)
        found["any pair listed"].append(shifts(split, order).listed.any())
    return {name: np.mean(hits) for name, hits in found.items()}


def drift(rng, cells, samples):
    """On samples of a study's documents; beside it, the mean over the pairs that recur."""
    whole = flexibility(cells).value
    for share in (0.01, 0.03, 0.1, 0.3, 1):
        values, means, hits = [], [], []
        for _ in range(1 if share == 1 else round(samples * (0.01 / share) ** 0.5)):
            some = cells.at((rng.random(cells.text.max() + 1) < share)[cells.text])
            estimate = flexibility(some)
            values.append(estimate.value)
            hits.append(_covers(estimate.columns("f"), "f", whole))
            couples, differing = (np.bincount(some.item, n) for n in Couples.of(some))
            means.append(np.mean(differing[couples > 0] / couples[couples > 0]))
        figures = {"flexibility": np.mean(values), "sd": np.std(values), "covered": np.mean(hits)}
        _show(f"{share:.0%}, {len(values)} samples", figures | {"mean of pairs": np.mean(means)})


def _show(label, figures):
    print(f"{label:<32}", "  ".join(f"{k} {v:.2%}" for k, v in figures.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=2000)
    parser.add_argument("--study")
    given, rng = parser.parse_args(), np.random.default_rng(2015)
    if given.study:
        cells, order = study_cells(given.study)
        drift(rng, cells, given.corpora // 2)
        return _show("random groups", random_real_groups(rng, cells, order, given.corpora // 4))
    for prior in (0.05, 0.3):
        for size in (10, 30, 100, 1000):
            _show(f"a = {prior}, {size} documents", coverage(rng, size, prior, given.corpora))
    for size in (10, 30, 100, 1000):
        _show(f"habits, {size} documents", coverage_with_habits(rng, size, given.corpora))
    for sizes in ([20, 20], [30, 300], [100] * 5):
        _show(f"groups {sizes}", random_groups(rng, sizes, 0.15, given.corpora // 2))
    for size in (100, 500):
        _show(f"reversals, {size} documents", planted_reversals(rng, size, given.corpora // 10))
    _show("shares", share_coverage(rng, 20_000))


if __name__ == "__main__":
    main()
