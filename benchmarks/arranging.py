"""A study's predictor in each pattern, on attested phrases and against people's ratings.

A table of orders has the columns `pattern`, `first`, `second`, `noun` and `count`. Accuracy is by
token, or by row so that no one phrase decides it. A tie is half right, and rows with one adjective
twice are left out. The standard error allows for the rows that share a pair of adjectives. A table
of ratings has `template`, `noun`, `adj1`, `adj2` and `prefer_adj1_first`, from 0 to 1.
"""

import argparse

import numpy as np

from aanspark.base.files.sheets import Row, read_sheet
from aanspark.predictor.model import Predictor
from aanspark.predictor.records import order_record, word_record
from aanspark.study.folder import StudyFolder

COVERED_FROM = 10


def columns_of(rows: list[Row], *names: str) -> list[list[str]]:
    return [[row.text(name) for row in rows] for name in names]


def uses(predictor: Predictor, words: list[str]) -> np.ndarray:
    known = {word: word_record(predictor.evidence, word).adjective for word in set(words)}
    return np.array([known[word] for word in words])


def score_orders(predictor: Predictor, path: str) -> None:
    sheet = read_sheet(path, ("pattern", "first", "second", "noun", "count"))
    every = [row for row in sheet.rows if row.get("first") != row.get("second")]
    every = [row for row in every if row.text("pattern") in predictor.patterns]
    print(path)
    print("  pattern tokens  right  error by row confidence | share, right: unseen pairs | rare")
    for pattern in predictor.patterns:
        if rows := [row for row in every if row.text("pattern") == pattern]:
            print(f"  {pattern:<7}", score_pattern(predictor, pattern, rows))
    if len(predictor.patterns) > 1:
        counts = np.array([row.number("count") for row in every])
        chances = predictor.arrangements(*columns_of(every, "first", "second", "noun"))
        used = np.array([predictor.patterns.index(row.text("pattern")) for row in every])
        best = chances.reshape(len(every), -1)
        figures = {
            "pattern right": chances.sum(axis=2).argmax(axis=1) == used,
            "always the table's commonest": used == np.bincount(used, counts).argmax(),
            "pattern and order right": best.argmax(axis=1) == 2 * used,
            "its confidence": best.max(axis=1),
        }
        shown = (f"{k} {100 * np.average(v, weights=counts):.1f}" for k, v in figures.items())
        print("  " + "; ".join(shown))


def score_pattern(predictor: Predictor, pattern: str, rows: list[Row]) -> str:
    firsts, seconds, nouns = columns_of(rows, "first", "second", "noun")
    counts = np.array([row.number("count") for row in rows])
    chances = predictor.probabilities(firsts, seconds, nouns, pattern)
    right = (np.sign(chances - 0.5) + 1) / 2
    mean = np.average(right, weights=counts)
    pairs = np.unique(np.sort([firsts, seconds], axis=0), axis=1, return_inverse=True)[1]
    error = np.linalg.norm(np.bincount(pairs.ravel(), counts * (right - mean))) / counts.sum()
    confidence = np.average(np.maximum(chances, 1 - chances), weights=counts)
    records = [
        order_record(predictor.evidence, *words, pattern)
        for words in zip(firsts, seconds, nouns, strict=True)
    ]
    rare = np.minimum(uses(predictor, firsts), uses(predictor, seconds)) < COVERED_FROM
    figures = 100 * np.array([mean, error, right.mean(), confidence])
    line = f"{counts.sum():6,.0f} " + " ".join(f"{figure:6.1f}" for figure in figures) + " " * 4
    for part in (counts * ~np.any(records, axis=1), counts * rare):
        share, own = part.sum() / counts.sum(), right @ part / max(part.sum(), 1)
        line += f" | {share:4.0%} {100 * own:5.1f}"
    return line


def score_ratings(predictor: Predictor, path: str) -> None:
    every = read_sheet(path, ("template", "noun", "adj1", "adj2", "prefer_adj1_first")).rows
    typed = {row.text(name) for row in every for name in ("adj1", "adj2")}
    words = sorted({predictor.evidence.modifier(word) for word in typed})
    counts = uses(predictor, words)
    print(
        f"{path}: {len(words)} adjectives, {(counts > 0).sum()} in the corpus, "
        f"{(counts >= COVERED_FROM).sum()} at least {COVERED_FROM} times; rarer:",
        *(word for word, count in zip(words, counts, strict=True) if count < COVERED_FROM),
    )
    for pattern in predictor.patterns:
        if rows := [row for row in every if row.text("template").lower() == pattern]:
            print(f"  {pattern}:", agreement(predictor, pattern, rows, words))


def agreement(predictor: Predictor, pattern: str, rows: list[Row], words: list[str]) -> str:
    """By trial, and by each adjective's mean preference for the first place."""
    firsts, seconds, nouns = columns_of(rows, "adj1", "adj2", "noun")
    rated = np.array([row.number("prefer_adj1_first") for row in rows])
    predicted = predictor.probabilities(firsts, seconds, nouns, pattern)
    ids = np.array([words.index(predictor.evidence.modifier(word)) for word in firsts + seconds])
    trials = np.bincount(ids)
    means = [
        np.bincount(ids, np.append(values, 1 - values))[trials > 0] / trials[trials > 0]
        for values in (rated, predicted)
    ]
    same = np.mean(((rated > 0.5) == (predicted > 0.5))[rated != 0.5])
    layer, known = predictor.evidence.layers[pattern], predictor.evidence.adjective_ids(words)
    stacked = np.count_nonzero(layer.ahead[known] + layer.behind[known])
    by_trial, by_adjective = np.corrcoef(rated, predicted)[0, 1], np.corrcoef(means)[0, 1]
    return (
        f"{len(rows):,} trials, same side {100 * same:.1f}, r by trial {by_trial:.2f}, "
        f"r by adjective {by_adjective:.2f}; {stacked} adjectives have this pattern in the corpus"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--orders", nargs="+", default=[], metavar="TABLE")
    parser.add_argument("--ratings", nargs="+", default=[], metavar="TABLE")
    arguments = parser.parse_args()
    predictor = Predictor.load(StudyFolder.open(arguments.study))
    for path in arguments.orders:
        score_orders(predictor, path)
    for path in arguments.ratings:
        score_ratings(predictor, path)


if __name__ == "__main__":
    main()
