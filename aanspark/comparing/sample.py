"""The documents and uses that a comparison is made of, in their groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.api.parsing import KIND_OF_CLASS
from aanspark.comparing.fields import Documents
from aanspark.comparing.groups import MISSING, Bin, binned
from aanspark.errors import InputError
from aanspark.flexibility.uses import (
    RUN,
    Selection,
    Texts,
    in_corpus_order,
    read_uses,
    recorded_pattern,
    unmarked,
)
from aanspark.io.arrays import Flags, Positions, flags, numbers, taken
from aanspark.report.wording import counted, short_paths
from aanspark.settings.patterns import STUDIED
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.counts import KINDS

MOST_GROUPS = 300


class Question(NamedTuple):
    by: str | None
    match: str | None
    bin: str | float | None
    where: Sequence[str]
    selection: Selection


class Group(NamedTuple):
    label: str
    study: str
    bin: Bin


@dataclass(frozen=True)
class Sample:
    """Documents and texts are numbered through all the studies."""

    groups: list[Group]
    scale: str
    """Whether the groups are of a `date`, a `number` or `text`."""
    document_group: Positions
    """`len(groups)` for one that is filtered out."""
    document_tokens: Positions
    texts: Texts
    stacks: Positions
    """The uses in each text, with those in repeated sentences."""
    uses: pa.Table
    """Those that count, in corpus order, with their `study` and `text`."""
    notes: list[str]

    @property
    def text_group(self) -> Positions:
        return np.repeat(self.document_group, self.texts.runs)

    @property
    def text_tokens(self) -> np.ndarray:
        return np.repeat(self.document_tokens / self.texts.runs, self.texts.runs)


def selection_of(
    studies: list[StudyFolder], pattern: str | None, kinds: str | Sequence[str] | None
) -> Selection:
    """By default the studies' stack; and adjectives, unless the pattern is one of other words."""
    if pattern is None:
        pattern, *others = sorted({study.settings.stack.name for study in studies})
        if others:
            raise InputError(
                f"The studies are of different stacks, {pattern} and {others[0]}. Name a pattern "
                "that all of them have, with --pattern."
            )
    for study in studies:
        own = recorded_pattern(study, pattern)
    if not kinds:
        steps = [step for step in own.rule.alternatives[0] if step.slot in own.roles[:2]]
        # In the study's own patterns a language may ask for a narrower kind than `adj`.
        is_ours = pattern in STUDIED and own.roles[2] is not None
        of_adjectives = is_ours or all("adj" in step.choice for step in steps)
        return Selection(pattern, ("adjective",) * of_adjectives)
    names = (kinds if isinstance(kinds, str) else ",".join(kinds)).lower().split(",")
    chosen = tuple(dict.fromkeys(KIND_OF_CLASS.get(name, name) for name in map(str.strip, names)))
    if unknown := set(chosen) - {*KINDS, "any"}:
        raise InputError(f"--kind {min(unknown)!r}: choose from {', '.join(KINDS)} and any.")
    return Selection(pattern, () if "any" in chosen else chosen)


def sample_of(studies: list[StudyFolder], question: Question) -> Sample:
    tables = [study.table("documents") for study in studies]
    sizes, documents = list(map(len, tables)), Documents(tables)
    keep, study_of = documents.passing(question.where), np.repeat(np.arange(len(sizes)), sizes)
    groups, group, scale, notes = _grouped(studies, study_of, documents, keep, question)
    tokens, sentences = (
        np.concatenate([numbers(table[name]) for table in tables])
        for name in ("tokens", "sentences")
    )
    texts = Texts.cut(sentences, np.concatenate(list(map(unmarked, tables))) & keep, group)
    found, stacks = [], np.zeros(texts.runs.sum(), np.int64)
    for number, study in enumerate(studies):
        uses = read_uses(study.parts("occurrences"), question.selection)
        document = numbers(uses["document"]) + sum(sizes[:number])
        text, counts = texts.of(document, numbers(uses["sentence"])), keep[document]
        stacks += np.bincount(text[counts], minlength=len(stacks))
        if study.settings.counting.distinct_sentences:
            counts &= ~flags(uses["repeat"])
        uses = uses.append_column("text", [text]).append_column("study", [text * 0 + number])
        order = in_corpus_order(uses)
        found.append(taken(uses, order[counts[order]]))
    if cut := int(np.sum(texts.runs > 1)):
        notes.append(
            f"{counted(cut, 'long file')} had no inner marks. There, each run of about {RUN} "
            "sentences counts as a text, and the intervals say nothing of other files."
        )
    notes += _cautions(studies)
    return Sample(groups, scale, group, tokens, texts, stacks, pa.concat_tables(found), notes)


def _grouped(
    studies: list[StudyFolder],
    study_of: Positions,
    documents: Documents,
    keep: Flags,
    asked: Question,
) -> tuple[list[Group], Positions, str, list[str]]:
    bins, places, scale, notes = [Bin("")], np.zeros(keep.sum(), np.int64), "text", []
    if asked.by is not None:
        field = documents.field(asked.by).at(keep)
        field = field if asked.match is None else field.matching(asked.match)
        (bins, places), scale = binned(field, asked.bin), field.scale[0]
        if field.origin:
            notes.append(f"The year was taken from {field.origin}.")
        if bins[-1].label == MISSING:
            lacking = counted(int(np.sum(places == len(bins) - 1)), "document")
            what = "value" if scale == "text" else scale
            notes.append(
                f"The group {MISSING} has the {lacking} with no {what} for {field.name}. It is "
                "set against no other."
            )
    keys, own = np.unique(study_of[keep] * len(bins) + places, return_inverse=True)
    if len(keys) > MOST_GROUPS:
        raise InputError(
            f"--by {asked.by} makes {len(keys):,} groups, and the limit is {MOST_GROUPS}. "
            "Merge values with --match or --bin, choose documents with --where, or use another "
            f"field: {', '.join(documents.names)}."
        )
    names = list(short_paths([_path(study) for study in studies]).values())
    if len(names) < len(studies):
        raise InputError("One study is given twice. Give it once, and name a field with --by.")
    if absent := set(range(len(studies))) - set(study_of[keep].tolist()):
        raise InputError(f"No document of {studies[min(absent)].root} passes --where. Loosen it.")
    groups = []
    for study, place in zip(*np.divmod(keys, len(bins)), strict=True):
        parts = [names[study] * (len(names) > 1), bins[place].label]
        groups.append(Group(": ".join(filter(None, parts)), names[study], bins[place]))
    group = np.full(len(keep), len(groups))
    group[keep] = own
    return groups, group, scale, notes


def _path(study: StudyFolder) -> str:
    return Path(study.root.path).resolve().as_posix() if study.root.is_local else str(study.root)


def _cautions(studies: list[StudyFolder]) -> list[str]:
    notes, settings = [], [study.settings for study in studies]
    if any(own.counting.skip_duplicates for own in settings):
        notes.append(
            "With counting.skip_duplicates, repeated sentences are among the tokens but their "
            "stacks are not on record, so rates are too low where text repeats."
        )
    readings = {(s.reading.language, s.reading.participles, s.reading.arcs) for s in settings}
    if len(readings) > 1 or len({repr(s.counting) for s in settings}) > 1:
        notes.append(
            "The studies differ in their language, reading.participles, reading.arcs or settings "
            "for counting, and each is counted in its own way."
        )
    return notes
