"""Turn the parses and probabilities into the experiment's tables, with bootstrap intervals."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from aanspark.base.wording import short_paths
from aanspark.wow.conditions import TARGET, Condition
from aanspark.wow.experiment import BASELINE, PAIRINGS, PROBED, Materials, Outcome, TreebankSplit
from aanspark.wow.parser.parser import SearchSettings
from aanspark.wow.positions import peaks
from aanspark.wow.scoring import LENGTH_LIMIT, summary

Row = dict[str, Any]


RESAMPLES = 2000


@dataclass(frozen=True)
class ResampledValue:
    """A statistic, with its value in each bootstrap resample of the sentences."""

    value: float
    resampled: np.ndarray

    def __sub__(self, other: "ResampledValue") -> "ResampledValue":
        return ResampledValue(self.value - other.value, self.resampled - other.resampled)

    def columns(self, name: str) -> dict[str, float]:
        """Return the value and its 95% percentile interval as `name`, `name_low`, `name_high`."""
        low, high = np.percentile(self.resampled, [2.5, 97.5]).tolist()
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


class Bootstrap:
    """A paired bootstrap over sentences, for ratios of sums such as F or a rate.

    Every statistic is computed on the same resamples. So subtracting two of them gives the interval
    of their difference, free of the variation between sentences that both share.
    """

    def __init__(self, sentences: int) -> None:
        chances = np.full(sentences, 1 / sentences)
        # How often each sentence is drawn, with a row for each resample.
        self._draws = np.random.default_rng(0).multinomial(sentences, chances, RESAMPLES)

    def percent(self, parts: np.ndarray, wholes: np.ndarray | None = None) -> ResampledValue:
        """Return 100 sum(parts) / sum(wholes). Both have a number for each sentence.

        By default each whole is 1, which gives the mean of `parts` in percent.
        """
        wholes = np.ones(len(parts)) if wholes is None else wholes
        return ResampledValue(
            float(100 * parts.sum() / max(wholes.sum(), 1)),
            100 * (self._draws @ parts) / np.maximum(self._draws @ wholes, 1),
        )


@dataclass(frozen=True)
class Results:
    """The tables of one experiment. docs/wow.md lists their columns.

    Attributes:
        conditions: F and its differences for each pairing, as in `results.parquet`.
        sentences: Each gold tree with its parse, as in `sentences.parquet`.
        positions: The probability of each place of the marker, as in `positions.parquet`.
        summary: The direct test, the settings and facts about the data, as in `wow.json`.
    """

    conditions: list[Row]
    sentences: list[Row]
    positions: list[Row]
    summary: Row


def summarise(materials: Materials, outcome: Outcome, search: SearchSettings) -> Results:
    """Compute all tables from the outcome of `experiment.run`."""
    baseline = [outcome.parses[BASELINE, index] for index in range(len(materials.test))]
    short = [parsed for parsed in baseline if parsed.score.length <= LENGTH_LIMIT]
    in_training = {sentence.brackets for sentence in materials.train.treebank.sentences}
    return Results(
        conditions=_conditions(materials, outcome),
        sentences=_sentences(materials, outcome),
        positions=_positions(materials, outcome),
        summary={
            "train": _describe_split(materials.train),
            "test": _describe_split(materials.test),
            "scored_also_in_train": sum(
                materials.test.brackets(Condition.BASELINE, index) in in_training
                for index in materials.scored
            ),
            "seed": materials.seed,
            "search": asdict(search),
            "baseline_on_all_sentences": {
                name: summary(parsed.score for parsed in parses)
                | {"failed": sum(parsed.failed for parsed in parses)}
                for name, parses in (("any_length", baseline), ("up_to_40_words", short))
            },
            "direct_test": _direct_test(materials, outcome) if materials.probes else None,
        },
    )


def _describe_split(split: TreebankSplit) -> Row:
    return {
        "source": split.source,
        "sentences": len(split),
        "passives": len(split.passives[Condition.BASELINE]),
        "malformed": split.treebank.malformed,
    }


def _conditions(materials: Materials, outcome: Outcome) -> list[Row]:
    """Return a row for each pairing, with F and its difference from the baseline and controls."""
    bootstrap = Bootstrap(len(materials.scored))
    parses = {
        pairing: [outcome.parses[pairing, index] for index in materials.scored]
        for pairing in PAIRINGS
    }
    # F is twice the matched brackets, over all brackets of the gold trees and of the parses.
    f1 = {
        pairing: bootstrap.percent(
            np.array([2 * sentence.score.matched for sentence in parsed]),
            np.array([sentence.score.gold + sentence.score.test for sentence in parsed]),
        )
        for pairing, parsed in parses.items()
    }
    rows = []
    for pairing, parsed in parses.items():
        figures = summary(sentence.score for sentence in parsed)
        rows.append(
            {"train": str(pairing[0]), "test": str(pairing[1])}
            | f1[pairing].columns("f1")
            | {name: figures[name] for name in ("sentences", "recall", "precision")}
            | {"failed": sum(sentence.failed for sentence in parsed)}
            | (f1[pairing] - f1[BASELINE]).columns("vs_baseline")
            | (f1[pairing] - f1[Condition.STRIPPED, Condition.STRIPPED]).columns("vs_stripped")
            | (f1[pairing] - f1[Condition.RANDOM, Condition.RANDOM]).columns("vs_random")
        )
    return rows


def _sentences(materials: Materials, outcome: Outcome) -> list[Row]:
    scored = set(materials.scored)
    file_names = short_paths([sentence.file for sentence in materials.test.treebank.sentences])
    rows = []
    for ((train, test), index), parsed in sorted(outcome.parses.items()):
        sentence = materials.test.treebank.sentences[index]
        rows.append(
            {
                "train": str(train),
                "test": str(test),
                "sentence": index,
                "file": file_names[sentence.file],
                "line": sentence.line,
                "scored": index in scored,
                "gold": materials.test.brackets(test, index),
                "parse": parsed.brackets,
                "failed": parsed.failed,
                "matched": parsed.score.matched,
                "gold_brackets": parsed.score.gold,
                "parse_brackets": parsed.score.test,
            }
        )
    return rows


def _positions(materials: Materials, outcome: Outcome) -> list[Row]:
    rows = []
    for (condition, index), scores in sorted(outcome.positions.items()):
        probe = materials.probes[index]
        for position, in_clause, log_probability, peak in zip(
            probe.positions.tolist(),
            probe.in_clause.tolist(),
            scores.tolist(),
            peaks(scores).tolist(),
            strict=True,
        ):
            rows.append(
                {
                    "train": str(condition),
                    "sentence": index,
                    "position": position,
                    "in_clause": in_clause,
                    "log_probability": log_probability,
                    "peak": peak,
                }
            )
    return rows


def _direct_test(materials: Materials, outcome: Outcome) -> Row:
    """Return how often each probed parser, and chance, picks each place for the marker, in percent.

    `at_fourth` is the rate for the fourth place, and `within_clause` is that rate when only the
    clause's own places compete. `curve` has the rate of every place.
    """
    probes = materials.probes
    bootstrap = Bootstrap(len(probes))
    test: Row = {"sentences": len(probes), "curve": {}}
    rates = {}
    for guesser in (*PROBED, "chance"):
        curve: Counter[int] = Counter()
        hits, hits_in_clause = [], []
        for index, probe in probes.items():
            # Chance is a parser to which all positions are alike.
            flat = np.zeros(len(probe.positions))
            scores = outcome.positions[guesser, index] if isinstance(guesser, Condition) else flat
            at_peak = dict(zip(probe.positions.tolist(), peaks(scores).tolist(), strict=True))
            curve.update(at_peak)
            hits.append(at_peak[TARGET])
            hits_in_clause.append(peaks(scores[probe.in_clause])[TARGET - 1])
        rates[guesser] = bootstrap.percent(np.array(hits))
        test[str(guesser)] = rates[guesser].columns("at_fourth")
        test[str(guesser)] |= bootstrap.percent(np.array(hits_in_clause)).columns("within_clause")
        test["curve"][str(guesser)] = {
            place: 100 * curve[place] / len(probes) for place in sorted(curve)
        }
    for other in (Condition.RANDOM, "chance"):
        test["fourth"] |= (rates[Condition.FOURTH] - rates[other]).columns(f"vs_{other}")
    return test
