"""Synthetic ratings: a made-up quality for each phrase, plus noise. No person gave them."""

import random

from aanspark.base.files.sheets import format_sheet, read_sheet

COLUMNS = ["id", "phrase", "neighbour", "rating"]


def write_ratings(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(format_sheet(COLUMNS, rows).encode())


def synthetic_rows(sheet, rater):
    noise = random.Random(rater)
    return [
        [*row.cells[:3], random.Random(row.get("phrase")).randint(2, 6) + noise.randint(-1, 1)]
        for row in read_sheet(sheet, COLUMNS).rows
    ]


def synthetic_ratings(sheet, folder, raters):
    """A file for each rater, under their name."""
    for rater in raters:
        write_ratings(folder / f"{rater}.csv", synthetic_rows(sheet, rater))
    return folder
