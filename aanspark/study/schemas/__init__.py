"""The declaration of every table of a study folder. `TABLES` has them all, by name.

`table` says how one is declared. The descriptions become the manual's page docs/tables.md, which
`python -m docs.generate` writes.
"""

from aanspark.study.schemas import bracketing, counts, ordering, results

TABLES = counts.TABLES | results.TABLES | ordering.TABLES | bracketing.TABLES
