"""The tables of the results."""

from aanspark.study.schemas.table import Table

TABLES: dict[str, Table] = {}
