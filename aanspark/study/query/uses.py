"""The one definition of a use, which shares, comparisons, the joint model and exports all go by.

A *use* is a row of the table `occurrences` whose two modifiers are neighbours, are different
words and are a true stack. A `Selection` picks the uses of one pattern whose modifiers are of
certain kinds. A comparative or superlative is a word of its own, so that *higher average* does not
pass for a reversal of *average high*.

A use is *evidence of order* if its sentence is not a repeat, and if the pattern would have recorded
the other order in the same place. Rates count all selected uses. Every statistic on order counts
only those that are evidence.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Positions, numbers, sorting
from aanspark.base.errors import InputError
from aanspark.settings.patterns import STUDIED, Pattern
from aanspark.study.folder import StudyFolder
from aanspark.study.query.typed import KIND_OF_CLASS
from aanspark.study.schemas.counts import OCCURRENCE_KINDS

NEIGHBOURS = '(select * from {occurrences} where "between" = 0)'
"""SQL for the rows whose modifiers are neighbours. Look-ups of single phrases start from these, and
so also find a phrase such as *old old house*, which has no order to study."""

# A tagger's choice depends on word order: "plastic" is often an adjective in "plastic small cup"
# and a noun in "small plastic cup". So kinds are judged by the pair of words, not by the single
# use. A pair is selected if at least half of its uses have the wanted kinds, and then all are.
#
# Whether the other order would have been recorded depends on the tags too. `reversible` says so for
# the words as they are tagged in this use, and `reversible_as_noun` even if one were tagged as a
# noun. If a tenth or more of a pair's uses have a noun, but not all, the second is required. Rarer
# nouns are the tagger's slips: the other order would have been tagged as adjectives, and recorded.
_SELECTED_USES = f"""
    with named as not materialized (
        select * replace (
            coalesce(first_graded, first) as first, coalesce(second_graded, second) as second
        ), first as first_lemma, second as second_lemma
        from {NEIGHBOURS}
        where pattern = {{pattern}} and first <> second and stack
    ),
    uses as not materialized (
        select *,
            least(first, second) as earlier_word,
            greatest(first, second) as later_word,
            first_kind in ('noun', 'name') or second_kind in ('noun', 'name') as has_noun
        from named
        where first <> second
    ),
    selected_pairs as (
        select earlier_word, later_word, avg(has_noun::integer) as noun_share
        from uses
        group by all
        having avg((first_kind in {{kinds}} and second_kind in {{kinds}})::integer) >= 0.5
    )
    select *,
        repeat and {{skips_repeats}} as is_repeat,
        not is_repeat and case
            when noun_share = 1 then reversible
            when noun_share >= 0.1 then reversible_as_noun
            else reversible or has_noun
        end as is_evidence
    from uses join selected_pairs using (earlier_word, later_word)
"""


class Selection(NamedTuple):
    """Which uses to read: those of one pattern whose two modifiers are each of one of `kinds`."""

    pattern: str
    kinds: tuple[str, ...] = ("adjective",)
    """If this is empty, modifiers of any kind are selected."""

    @classmethod
    def of(
        cls, study: StudyFolder, pattern: str, kinds: str | Sequence[str] | None = None
    ) -> "Selection":
        """Return the selection that a user's `--pattern` and `--kind` ask for.

        By default it selects adjectives, unless the pattern is one of other words.
        """
        declared = recorded_pattern(study, pattern)
        if not kinds:
            return cls(pattern, ("adjective",) if _is_of_adjectives(pattern, declared) else ())
        names = (kinds if isinstance(kinds, str) else ",".join(kinds)).lower().split(",")
        chosen = tuple(dict.fromkeys(KIND_OF_CLASS.get(n, n) for n in map(str.strip, names)))
        if unknown := set(chosen) - {*OCCURRENCE_KINDS, "any"}:
            raise InputError(
                f"--kind {min(unknown)!r}: choose from {', '.join(OCCURRENCE_KINDS)} and any."
            )
        return cls(pattern, () if "any" in chosen else chosen)


def _is_of_adjectives(name: str, pattern: Pattern) -> bool:
    """Return whether both modifiers can be adjectives, going by the pattern's first alternative."""
    first, second, noun = pattern.roles
    if name in STUDIED and noun is not None:
        return True  # In the study's own patterns a language may ask for a narrower kind than adj.
    modifiers = [step for step in pattern.rule.alternatives[0] if step.slot in (first, second)]
    return all("adj" in step.choice for step in modifiers)


def recorded_pattern(study: StudyFolder, name: str) -> Pattern:
    """Return the pattern of this name. Refuse one whose uses are not in `occurrences`."""
    study.require("occurrences")
    settings = study.settings
    if name in settings.recorded_patterns:
        return settings.patterns[name]
    remedy = "declare it and run the study again"
    if declared := settings.patterns.get(name):
        switched_off = [key for key in ("enabled", "recorded") if not getattr(declared, key)]
        changes = " ".join(f"--set patterns.{name}.{key}=true" for key in switched_off)
        remedy = f"run the study again with {changes}"
    raise InputError(
        f"{study.root} has no record of the pattern {name!r}. Choose from: "
        f"{', '.join(settings.recorded_patterns)}; or {remedy}."
    )


def uses_in_batches(
    study: StudyFolder,
    selection: Selection,
    columns: Sequence[str],
    *,
    only_evidence: bool = False,
    in_order: bool = False,
    by_lemma: bool = False,
) -> Iterator[pa.Table]:
    """Yield the selected uses piece by piece. The first piece has no rows.

    `columns` may name any column of `occurrences`, and two more. `is_repeat` is true if the use is
    left out as a repeat, and `is_evidence` if it is evidence of order. With `in_order`, the uses
    come in the order of the corpus, which takes a sort.

    `first` and `second` name a comparative or superlative by its graded form. With `by_lemma` they
    are as in `occurrences`, for looking the words up in other tables. The uses are the same.
    """
    uses = _SELECTED_USES
    if by_lemma:
        uses = f"select * replace (first_lemma as first, second_lemma as second) from ({uses})"
    sql = f"select {', '.join(columns)} from ({uses})"
    if only_evidence:
        sql += " where is_evidence"
    if in_order:
        sql += " order by sentence, position, length"
    values: dict[str, Any] = {
        "pattern": selection.pattern,
        "kinds": selection.kinds or OCCURRENCE_KINDS,
        "skips_repeats": study.settings.counting.distinct_sentences,
    }
    views = [study] if in_order else study.by_pairs()
    return (batch for view in views for batch in view.query_in_batches(sql, **values))


def read_uses(
    study: StudyFolder, selection: Selection, columns: Sequence[str], *, only_evidence: bool = False
) -> pa.Table:
    """Return the selected uses as one table, in no particular order. See `uses_in_batches`."""
    return pa.concat_tables(uses_in_batches(study, selection, columns, only_evidence=only_evidence))


def in_corpus_order(uses: pa.Table) -> Positions:
    """Return the rows in the order of the corpus, going by `sentence`, `position` and `length`.

    This sorts one packed number for each use, which takes far less memory than sorting in SQL.
    """
    sentence, position, length = (numbers(uses[n]) for n in ("sentence", "position", "length"))
    positions_per_sentence = np.int64(position.max(initial=0)) + 1
    return sorting((sentence * positions_per_sentence + position) << 6 | np.minimum(length, 63))
