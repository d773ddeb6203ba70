"""How often the tests err, how often their intervals cover, and how much they find.

    python -m benchmarks.significance [STUDY] [--draws N] [--seed N]

Without a study, on simulated AANs whose adjectives, pairs and nouns each have a random effect,
and then on ones whose values follow a frequency that differs between the classes.
With one, the controlled table of its rigid AANs, of which 2.5%, or 20, are called flexible.
"""

import argparse
from dataclasses import replace

import numpy as np

from aanspark.composition.stored import load_models
from aanspark.replication.aans import (
    AAN,
    clusters_of,
    distinct_triples,
    frequency_covariates,
    kept_aans,
    measure,
    obstacle,
)
from aanspark.replication.comparisons import ResultTables
from aanspark.replication.graded import FREE_ORDER, Flexibilities, graded_covariates
from aanspark.replication.placebo import by_adjective, by_pair
from aanspark.replication.statistics import FEWEST_ITEMS, ClusteredSample
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.graded_limits import FEWEST_TEXTS, can_be_tested

SHARE = 0.025
SIZES = [(270, 8), (270, 15), (170, 75), (3900, 110)]
"""Rigid and flexible triples: about those of two small corpora, the paper, and 100M tokens."""
GRADED_SIZES = (300, 2000, 10_000)


def simulated_aans(rigid: int, flexible: int, random: np.random.Generator) -> list[AAN]:
    """Words follow Zipf's law, so that the commonest adjective is in about a tenth of the AANs."""
    weights = 1 / (np.arange(600) + 3)
    triples: dict[tuple[frozenset, str], tuple[str, ...]] = {}
    while len(triples) < rigid + flexible:
        a, b, noun = map(str, random.choice(len(weights), 3, p=weights / weights.sum()))
        if a != b:
            triples[frozenset((a, b)), noun] = a, b, noun
    drawn = list(triples.values())
    flexible_ones = drawn[rigid:] + [(b, a, noun) for a, b, noun in drawn[rigid:]]
    return [AAN(0, *triple, "rigid", 1, 0) for triple in drawn[:rigid]] + [
        AAN(0, *triple, "flexible", 1, 1) for triple in flexible_ones
    ]


def simulated_values(aans: list[AAN], draws: int, random: np.random.Generator) -> np.ndarray:
    """A column for each draw, of mean 0 and variance 1. Half of the variance is the adjectives',
    and an adjective acts differently in each class."""

    def effects(keys: list) -> np.ndarray:
        places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        return random.normal(size=(len(places), draws))[[places[key] for key in keys]]

    uses = [(aan.first, aan.order_class) for aan in aans]
    uses += [(aan.second, aan.order_class) for aan in aans]
    adjectives = 0.15**0.5 * effects([word for word, _ in uses]) + 0.1**0.5 * effects(uses)
    return (
        sum(np.split(adjectives, 2))
        + 0.15**0.5 * effects([aan.pair for aan in aans])
        + 0.15**0.5 * effects([aan.noun for aan in aans])
        + 0.2**0.5 * effects([(aan.pair, aan.noun) for aan in aans])
    )


def simulation(
    rigid: int, flexible: int, effect: float, draws: int, random: np.random.Generator
) -> dict[str, dict[str, float]]:
    """For each kind of test, the share of draws with p below .05, and whose interval covers."""
    aans = simulated_aans(rigid, flexible, random)
    values, classes = simulated_values(aans, draws, random), np.arange(len(aans)) >= rigid
    between = ClusteredSample(values + effect * classes[:, None], clusters_of(aans)).differences(
        classes[None]
    )
    within = ClusteredSample(values[:rigid] + effect, clusters_of(aans[:rigid])).means()
    return {
        name: {
            "plain": np.mean(tests.p_plain < 0.05),
            "robust": np.mean(tests.p < 0.05),
            "covered": np.mean([r["effect_low"] < effect < r["effect_high"] for r in tests.rows()]),
        }
        for name, tests in (("two classes", between), ("paired", within))
    }


def confounded(
    rigid: int, flexible: int, effect: float, draws: int, random: np.random.Generator
) -> dict[str, float]:
    """The same for the controlled test, beside the robust test without its control.

    Flexible triples have about twice the uses, and commoner nouns. The values rise with both, and
    level off along a curve that is not among those fitted.
    """
    found = []
    for _ in range(10):
        aans = simulated_aans(rigid, flexible, random)[: rigid + flexible]
        classes = np.arange(len(aans)) >= rigid
        ax, ay, n = 1e6 / (np.array([aan.triple for aan in aans], float).T + 3)
        uses = np.where(classes, 2, 4) + np.floor(random.lognormal(0.5 + 1.5 * classes))
        n = n * np.exp(classes)
        trend = -5 / np.sqrt(uses) + 0.2 * np.log(n) + effect * classes
        values = simulated_values(aans, draws // 10, random) + trend[:, None]
        sample = ClusteredSample(values, clusters_of(aans), frequency_covariates(uses, ax, ay, n))
        tests = sample.differences(classes[None])
        uncontrolled = replace(sample, covariates=None).differences(classes[None])
        covered = [
            row["note"] is None and row["low"] < effect < row["high"] for row in tests.rows()
        ]
        found.append(np.mean([uncontrolled.p[0] < 0.05, tests.p[0] < 0.05, covered], axis=1))
    return dict(zip(("uncontrolled", "robust", "covered"), np.mean(found, axis=0), strict=True))


def graded(
    triples: int, effect: float, draws: int, random: np.random.Generator
) -> dict[str, float]:
    """The same for the graded test, in which `effect` is the gap from a fixed to a free order.

    Flexibility goes mostly by pair, and is nearly 0 for most. It is seen through few texts, and
    the commoner triples are the freer. Values rise with frequency too.
    """
    rates = []
    for _ in range(20):
        aans = simulated_aans(4 * triples, 0, random)
        uses = np.floor(2.5 * (1 + random.pareto(1.5, len(aans)))).astype(int)
        odds = 2.2 * simulated_values(aans, 1, random)[:, 0] + 0.3 * np.log(uses) - 5.5
        shares = 1 / (1 + np.exp(-odds))
        reversed_uses = random.binomial(uses, shares)
        reverse_texts, texts = np.sort([reversed_uses, uses - reversed_uses], axis=0)
        chosen = np.flatnonzero(texts >= FEWEST_TEXTS)[:triples]
        aans, texts, reverse_texts = [aans[n] for n in chosen], texts[chosen], reverse_texts[chosen]
        ax, ay, n = 1e6 / (np.array([aan.triple for aan in aans], float).T + 3)
        covariates = graded_covariates(frequency_covariates(texts, ax, ay, n), texts)
        seen = Flexibilities.of(texts, reverse_texts)
        if not can_be_tested(reverse_texts) or np.isnan(span := seen.span(covariates)):
            continue
        trend = -5 / np.sqrt(texts) + effect * (2 * shares * (1 - shares))[chosen] / FREE_ORDER
        values = simulated_values(aans, draws // 20, random) + trend[:, None]
        sample = ClusteredSample(values, clusters_of(aans), covariates)
        tests = sample.slopes(seen.values[None] / span)
        covered = [row["low"] < effect < row["high"] for row in tests.rows()]
        rates.append(np.mean([tests.p_plain[0] < 0.05, tests.p[0] < 0.05, covered], axis=1))
    return dict(zip(("plain", "robust", "covered"), np.mean(rates, axis=0), strict=True))


def relabelled(folder: str, draws: int, random: np.random.Generator) -> None:
    study = StudyFolder.open(folder)
    space, models = StoredSpace(study), load_models(study)
    aans = [aan for aan in kept_aans(space) if not obstacle(space, models, aan)]
    aans = [aan for aan in aans if aan.order_class == "rigid"]
    measured = measure(space, models, aans)
    comparison = ResultTables(
        measured, distinct_triples(space, measured, "count", 0), list(models), {}, 0.05
    )
    battery = comparison.batteries["flexible_vs_rigid_controlled"]
    share = max(SHARE, 2 * FEWEST_ITEMS / len(aans))
    words, places = np.unique([(aan.first, aan.second) for aan in aans], return_inverse=True)
    chosen = random.random((draws, len(words))) < share / 2
    nouns = [replace(aan, first=aan.noun, second=aan.noun) for aan in aans]
    weights = np.array([aan.count for aan in aans]) ** 2.0
    print("Called flexible by: any row significant, plain and robust; rows found at d = 0.5, 1")
    for name, labels in {
        "pair": by_pair(aans, draws, random) < share,
        "outer or inner adjective": by_adjective(aans, draws, random) < share,
        "adjective in either place": chosen[:, places.reshape(-1, 2)].any(axis=2),
        "noun": by_pair(nouns, draws, random) < share,
        "frequency": random.random((draws, len(aans))) < share * weights / weights.mean(),
    }.items():
        tests = battery.sample.differences(labels)
        usable = ~np.isnan(tests.p).all(axis=1)
        rates = [(battery.adjusted(p[usable]) < 0.05).any(axis=1) for p in (tests.p_plain, tests.p)]
        for effect in (0.5, 1):
            values, found = battery.sample.values, []
            for flexible in labels[usable][:100]:
                planted = values + effect * values.std(axis=0) * flexible[:, None]
                p = replace(battery.sample, values=planted).differences(flexible[None]).p
                found.append(battery.adjusted(p) < 0.05)
            rates.append(np.array(found))
        print(f"{name:<26}", *(f"{rate.mean():7.1%}" for rate in rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?")
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    if arguments.study:
        relabelled(arguments.study, arguments.draws, random)
        return
    for triples in GRADED_SIZES:
        for effect in (0, 0.5):
            rates = graded(triples, effect, arguments.draws, random)
            figures = ", ".join(f"{key} {rate:.1%}" for key, rate in rates.items())
            print(f"{triples} triples, graded, d = {effect}: {figures}", flush=True)
    for rigid, flexible in SIZES:
        for effect in (0, 0.5, 1):
            sizes = rigid, flexible, effect, arguments.draws, random
            found = simulation(*sizes)
            if flexible >= FEWEST_ITEMS:
                found["confounded"] = confounded(*sizes)
            for name, rates in found.items():
                figures = ", ".join(f"{key} {rate:.1%}" for key, rate in rates.items())
                print(f"{rigid} rigid, {2 * flexible} flexible, {name}, d = {effect}: {figures}")


if __name__ == "__main__":
    main()
