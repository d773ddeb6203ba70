"""From parses and probabilities to the experiment's tables."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from aanspark.base.wording import short_paths
from aanspark.wow.bootstrap import Bootstrap
from aanspark.wow.conditions import TARGET, Condition
from aanspark.wow.experiment import BASELINE, PAIRINGS, PROBED, Materials, Outcome, Split
from aanspark.wow.parser.parser import Search
from aanspark.wow.parseval import LENGTH_LIMIT, summary
from aanspark.wow.positions import peaks

Row = dict[str, Any]


@dataclass(frozen=True)
class Results:
    conditions: list[Row]
    sentences: list[Row]
    positions: list[Row]
    summary: Row


def summarise(materials: Materials, outcome: Outcome, search: Search) -> Results:
    every = [outcome.parses[BASELINE, index] for index in range(len(materials.test))]
    short = [each for each in every if each.score.length <= LENGTH_LIMIT]
    in_training = {sentence.brackets for sentence in materials.train.treebank.sentences}
    return Results(
        conditions=_conditions(materials, outcome),
        sentences=_sentences(materials, outcome),
        positions=_positions(materials, outcome),
        summary={
            "train": _about(materials.train),
            "test": _about(materials.test),
            "scored_also_in_train": sum(
                materials.test.brackets(Condition.BASELINE, index) in in_training
                for index in materials.scored
            ),
            "seed": materials.seed,
            "search": asdict(search),
            "baseline_on_all_sentences": {
                name: summary(each.score for each in parses)
                | {"failed": sum(each.failed for each in parses)}
                for name, parses in (("any_length", every), ("up_to_40_words", short))
            },
            "direct_test": _direct_test(materials, outcome) if materials.probes else None,
        },
    )


def _about(split: Split) -> Row:
    return {
        "source": split.source,
        "sentences": len(split),
        "passives": len(split.passives[Condition.BASELINE]),
        "malformed": split.treebank.malformed,
    }


def _conditions(materials: Materials, outcome: Outcome) -> list[Row]:
    bootstrap = Bootstrap(len(materials.scored))
    parses = {each: [outcome.parses[each, at] for at in materials.scored] for each in PAIRINGS}
    f1 = {
        pairing: bootstrap.percent(
            np.array([2 * each.score.matched for each in parsed]),
            np.array([each.score.gold + each.score.test for each in parsed]),
        )
        for pairing, parsed in parses.items()
    }
    rows = []
    for pairing, parsed in parses.items():
        figures = summary(each.score for each in parsed)
        rows.append(
            {"train": str(pairing[0]), "test": str(pairing[1])}
            | f1[pairing].columns("f1")
            | {name: figures[name] for name in ("sentences", "recall", "precision")}
            | {"failed": sum(each.failed for each in parsed)}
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
        columns = (probe.positions, probe.in_clause, scores, peaks(scores))
        rows += [
            {"train": str(condition), "sentence": index}
            | dict(zip(("position", "in_clause", "log_probability", "peak"), row, strict=True))
            for row in zip(*(column.tolist() for column in columns), strict=True)
        ]
    return rows


def _direct_test(materials: Materials, outcome: Outcome) -> Row:
    """How often each parser peaks at the target, and at each other position, in percent."""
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
        test["curve"][str(guesser)] = {at: 100 * curve[at] / len(probes) for at in sorted(curve)}
    for other in (Condition.RANDOM, "chance"):
        test["fourth"] |= (rates[Condition.FOURTH] - rates[other]).columns(f"vs_{other}")
    return test
