"""Everything that aanspark knows about the formats of earlier versions.

An old study is never rewritten. It is read as if it had today's settings and columns, and no stored
value is changed or hidden. A missing column reads as null unless this says otherwise. Code
elsewhere asks only whether the study has a table, a column or a file, and never for the format.

Format 3 is today's. Format 2 (aanspark 0.2.0) differs from it as follows.

- It has no table `forms`. That is derived from the stored corpus, if the study still has it.
- `copies` has no column `fields`, so copies cannot be grouped by their metadata.
- `occurrences` has no `reversible` or `reversible_as_noun`. Two neighbours count as reversible if
  the use is strict or their kinds are equal, and never as reversible with a noun.
- `occurrences` has no `stack`, which reads as true, so every use counts as a true stack, and none
  is `rejected`. It has no `first_graded` or `second_graded`, so a comparative counts as its lemma.
  Its settings lack `vocabulary.true_stacks`, which reads as false.
- `stacks`, `modifiers`, `lone_modifiers` and `lone_adjectives` belong to the stage `frequencies`.
- In its table `flexibility`, a pair weighs as the square of its frequency. Reports do not show it.
- It has no tables of the graded tests, and none of the phrases at the paper's frequencies. Reports
  judge its claims on the tables that it has.
- Its stages may lack some facts, for which `_ADDED_FACTS` has defaults.

Some things were added while the format stayed at 2, so only its earlier studies lack them.

- The index `corpus/lemmas`. Without it, `lemmas.may_hold` lets a search read every shard.
- The tables `na`, `ana`, `naa`, `lone_modifiers` and `order_further`, and those on bracketing.
- The column `pattern` of the tables in `_ONCE_OF_AANS_ONLY`, which reads as `aan`.
- The columns `modifiers.noun`, `modifiers.modifiers`, `lone_adjectives.accompanied` and
  `order_accuracy.tokens`.

Format 1 (aanspark 0.1.0) lacks all of the above, and also differs as follows.

- It knows no documents. It has no tables `documents`, `document_starts` or `copies`, no folder
  `corpus/stretches`, and no columns `documents` or `examples.document`. So `Shard.documents` is
  None, and a `ShardText` has the document -1 throughout.
- It has no table `foreign`, and has `duplicates` only if those were skipped. Of its tables of
  counts, only `vocabulary` has the column `sentences`.
- It has no `occurrences`, nor the tables made from that: `flexibility`, `pair_shares`,
  `triple_shares`, `joint_coefficients`, `joint_accuracy` and `adjective_affinity`.
- Its tests do not allow for shared words. They have no `t_robust`, `df_robust` or `firm`. Their `p`
  is read as `p_plain` too, and their `note` is `UNCORRECTED`. There are no tables
  `flexible_vs_rigid_controlled`, `flexible_share` or `placebo`.
- Its manifest has no `attempt` for a stage, so `FinishedStage.attempt` is empty.
- Its settings lack `patterns`, `counting.distinct_sentences`, `counting.skip_copies` and
  `vocabulary.min_documents`. They are read with the values that it went by.

Old ratings and old files of the order predictor are read by the packages that own those files.
"""

from collections.abc import Collection
from typing import Any

import pyarrow as pa

from aanspark.base.files.storage import DRAFT, Location
from aanspark.language.loading import load_language
from aanspark.settings.patterns import NEEDED
from aanspark.study.schemas.counts import FIELDS
from aanspark.study.sql import Query, literal, quoted_name

UNCORRECTED = (
    "Tested by aanspark 0.1.0, which did not allow for shared words. "
    "Run `aanspark run` on this study again for p and intervals."
)
NO_REVERSIBILITY = (
    "An earlier aanspark made this study, and did not record which uses could have been found in "
    "both orders. So most stacks with a noun, a name or a participle are left out of the figures "
    "on order. Run `aanspark run` on the study again to include them."
)
OLD_FLEXIBILITY = (
    "An earlier aanspark made this study, and measured flexibility in a way that let a few common "
    "pairs decide it. Run `aanspark run` on the study again for the figure."
)
NO_STACKS = (
    "An earlier aanspark made this study, and did not tell true stacks from phrases such as "
    "“commercial real estate”. So the figures on order count those too. Run `aanspark run` on the "
    "study again to leave them out."
)

NO_FIELDS_OF_COPIES = "If an earlier aanspark made the study, run it again."
NO_OCCURRENCES = (
    "An earlier aanspark made this study, so the page lists only the kept phrases and knows no "
    "documents. Running it again on its corpus adds the rest."
)

_ADDED_TABLES = {
    "documents.parquet": "it was made by an earlier aanspark, which kept no record of documents",
    "occurrences.parquet": "it was made by an earlier aanspark, which counted only ANs and AANs",
}
_ADDED_FACTS: dict[str, dict[str, Any]] = {
    "tokenize": {"documents": None, "fields": [], "cleaned": {}}
    | dict.fromkeys(["copies", "foreign", "foreign_passages"], 0),
    "ordering": {"joint": {}, "stack": "aan"},
}
_OVERSTATED = ("p", "p_adjusted", "significant", "effect_low", "effect_high", "all_low", "all_high")
_SQL_TYPES = {
    pa.string(): "varchar",
    pa.int8(): "tinyint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.bool_(): "boolean",
    FIELDS: "struct(name varchar, kind varchar, value varchar)[]",
}
_ONCE_OF_AANS_ONLY = (
    "flexibility", "pair_shares", "triple_shares", "order_accuracy", "order_calibration",
)  # fmt: skip
_ADDED_COLUMNS = {
    **{f"{table}.pattern": {"pattern": "'aan'"} for table in _ONCE_OF_AANS_ONLY},
    "p_plain": {
        "p_plain": "p",
        "note": f"case when p is null then note else {literal(UNCORRECTED)} end",
    },
    "occurrences.stack": {"stack": "true", "rejected": "false"},
    "reversible": {
        "reversible": '"between" = 0 and (strict or first_kind = second_kind)',
        "reversible_as_noun": "false",
    },
}
"""For a column that an old table lacks, the SQL for the columns that change with it."""


def upgrade_manifest(manifest: dict[str, Any]) -> None:
    """Add to the parsed `manifest.json` of an old study the settings and facts that it lacks."""
    if manifest["format_version"] == 1:
        manifest["settings"] = _settings_of_format_1(manifest.get("settings", {}))
    if manifest["format_version"] < 3:
        if settings := manifest.get("settings"):
            settings["vocabulary"] = settings.get("vocabulary", {}) | {"true_stacks": False}
        for name, stage in manifest.get("stages", {}).items():
            stage["facts"] = _ADDED_FACTS.get(name, {}) | stage["facts"]


def _settings_of_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that format 1 had no name for, at the values that it went by."""
    patterns = load_language().defaults["patterns"]
    return stored | {
        "patterns": {name: patterns[name] for name in NEEDED},
        "counting": stored.get("counting", {})
        | {"distinct_sentences": False, "skip_copies": False},
        "vocabulary": stored.get("vocabulary", {}) | {"min_documents": 1},
    }


def with_todays_columns(table: str, rows: str, stored: Collection[str], schema: pa.Schema) -> str:
    """Return SQL that gives an old table today's columns. Any that cannot be derived is null.

    `rows` is SQL for the table, and `stored` names the columns that it has.
    """
    values = {name: quoted_name(name) for name in stored}
    for name in schema.names:
        if name not in stored:
            values |= _ADDED_COLUMNS.get(f"{table}.{name}") or _ADDED_COLUMNS.get(name, {})
    columns = (
        f"({values.get(field.name, 'null')})::{_SQL_TYPES[field.type]} as {quoted_name(field.name)}"
        for field in schema
    )
    return f"(select {', '.join(columns)} from {rows})"


def stand_in(table: str, root: Location, query: Query) -> str | None:
    """Return SQL that derives a table which an old study lacks, or None if that cannot be done."""
    if table != "forms":
        return None
    types = [file for file in (root / "corpus/types").children() if not file.name.startswith(DRAFT)]
    form = "replace(nfc_normalize(lower(form)), '’', '''')"
    return f"(select {form} as form, lemma, pos from {query.files(types)})"


def why_missing(file: str) -> str:
    """Say why a finished stage may not have written this file."""
    return _ADDED_TABLES.get(
        file, "its settings did not ask for one, or an earlier aanspark made it"
    )


def records_reversibility(occurrence_columns: Collection[str]) -> bool:
    """Return whether an `occurrences` with these stored columns tells reversible uses apart."""
    return "reversible" in occurrence_columns


def records_stacks(occurrence_columns: Collection[str]) -> bool:
    """Return whether an `occurrences` with these stored columns tells true stacks apart."""
    return "stack" in occurrence_columns


def without_overstated_tests(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Blank the p-values and intervals of format 1, which overstate significance, for a report."""
    blanks = dict.fromkeys(_OVERSTATED)
    return [row | blanks if row.get("note") == UNCORRECTED else row for row in rows]
