"""The tables of the ordering."""

from aanspark.study.schemas.table import Table

TABLES: dict[str, Table] = {}
