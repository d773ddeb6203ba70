"""Find the commonest phrases of the table `occurrences`, and count their uses.

Phrases are chosen by *word set*: a pattern, a noun and two modifiers in either order. So a phrase
is always chosen together with its reverse.
"""

from collections import defaultdict
from typing import NamedTuple

import pyarrow as pa

from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.study.query.uses import NEIGHBOURS

_WORD_SET = "hash(pattern, noun, least(first, second), greatest(first, second))"
_COMMONEST_SETS = f"""
    with sets as materialized (
        select {_WORD_SET} as word_set, count(*) as uses,
            bool_or(strict and pattern = {{stack}}) as is_strict
        from {NEIGHBOURS} group by all
    )
    (select *, false as among_strict from sets order by uses desc limit {{most}} + 1)
    union all
    (select *, true from sets where is_strict order by uses desc limit {{most_strict}} + 1)
"""
_CHOSEN_USES = f"""
    from {NEIGHBOURS} where {_WORD_SET} in (
        select word_set from {{chosen}}
        union all select {_WORD_SET} from (select *, {{stack}} as pattern from {{triples}})
    )
"""
_FIGURES = f"""
    select pattern, phrase, first, second, noun,
        count(*) as count,
        count(*) filter (strict) as strict,
        count(*) filter (stack) as stacks,
        count(distinct sentence) filter (not repeat) as sentences,
        count(distinct document) as documents,
        histogram(first_kind) as first_kinds,
        histogram(second_kind) as second_kinds,
        histogram([coalesce(first_graded, first), coalesce(second_graded, second)]) as namings
    {_CHOSEN_USES} group by all order by pattern, phrase, first, second, noun
"""
_SPELLINGS = f"""
    select pattern, phrase, first, second, noun, first_form, second_form, noun_form,
        count(*) as uses, min([sentence, position, length]) as place
    {_CHOSEN_USES} group by all
"""
_USUAL_SPELLINGS = """
    select distinct on (pattern, phrase, first, second, noun) place from {spellings}
    order by pattern, phrase, first, second, noun, uses desc, place
"""
_FORMS = """
    select distinct unnest([first, second, noun]) as lemma,
        lower(unnest([first_form, second_form, noun_form])) as form
    from {spellings} order by all
"""


class Commonest(NamedTuple):
    """The commonest phrases of a study, and the limits down to which the list is complete."""

    rows: list[Row]
    """A row for each phrase, with its `count` of uses, how many of those are `strict`, its distinct
    `sentences` and `documents`, and the commonest `kinds` of its two modifiers. `counted_as`
    has the commonest names of the two in statistics, where a comparative goes by its form. `stacks`
    counts its uses that are true stacks, and `use` locates the first use in its commonest
    spelling."""
    least: int
    """Every phrase with this many uses has a row, in all its orders. So have some rarer ones."""
    least_strict: int
    """The same limit for the phrases that have a strict use of the study's stack."""
    forms: dict[str, list[str]]
    """For each lemma, the other ways in which those phrases write it, in small letters."""


def commonest(
    study: StudyFolder, stack: str, most: int, most_strict: int, triples: pa.Table
) -> Commonest:
    """Return the phrases of the `most` commonest word sets, and of the `most_strict` commonest that
    have a strict use of the pattern `stack`. The `triples` of that pattern are always included."""
    sets = study.query(_COMMONEST_SETS, stack=stack, most=most, most_strict=most_strict)
    uses, is_strict, among_strict = (
        sets[name].to_numpy() for name in ("uses", "is_strict", "among_strict")
    )
    least = _lowest_listed(uses[~among_strict].tolist(), most)
    least_strict = min(least, _lowest_listed(uses[among_strict].tolist(), most_strict))
    chosen = sets.filter((uses >= least) | (is_strict & (uses >= least_strict)))
    values = {"stack": stack, "chosen": chosen, "triples": triples}
    rows = study.query(_FIGURES, **values).to_pylist()
    spellings = study.query(_SPELLINGS, **values)
    places = study.query(_USUAL_SPELLINGS, spellings=spellings)["place"].to_pylist()
    for row, place in zip(rows, places, strict=True):
        row["use"] = dict(zip(("sentence", "position", "length"), place, strict=True))
        histograms = row.pop("first_kinds"), row.pop("second_kinds")
        row["kinds"] = tuple(max(kinds, key=lambda kind: kind[1])[0] for kinds in histograms)
        row["counted_as"] = tuple(max(row.pop("namings"), key=lambda naming: naming[1])[0])
    return Commonest(
        rows, least, least_strict, _forms_by_word(study.query(_FORMS, spellings=spellings))
    )


def _lowest_listed(counts: list[int], most: int) -> int:
    """Return the lowest count that no more than `most` of these reach."""
    return 1 if len(counts) <= most else min(counts) + 1


def _forms_by_word(forms: pa.Table) -> dict[str, list[str]]:
    """Return each word's other forms.

    A lemma that holds a space is split, since the explorer searches word by word.
    """
    by_word = defaultdict(list)
    for row in forms.drop_null().to_pylist():
        for word, written in zip(row["lemma"].split(" "), row["form"].split(" "), strict=False):
            if written != word.lower():
                by_word[word].append(written)
    return dict(by_word)
