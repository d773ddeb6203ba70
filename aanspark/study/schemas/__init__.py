"""Every table of a study folder, by name."""

from aanspark.study.schemas import bracketing, counts, ordering, results

TABLES = counts.TABLES | results.TABLES | ordering.TABLES | bracketing.TABLES
