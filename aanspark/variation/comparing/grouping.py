"""The documents and uses that a comparison is made of, in their groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, flags, numbers, taken
from aanspark.base.errors import InputError
from aanspark.base.wording import counted, short_paths
from aanspark.study import migrations
from aanspark.study.folder import StudyFolder
from aanspark.study.query.conditions import WhereCondition
from aanspark.study.query.documents import Documents, StudyDocuments
from aanspark.study.query.texts import PASSAGE_SENTENCES, Texts, is_whole_file
from aanspark.study.query.uses import Selection, in_corpus_order, read_uses
from aanspark.variation.comparing.bins import MISSING, Bin, binned, scale_for

MOST_GROUPS = 300
_COLUMNS = [
    "first",
    "second",
    "document",
    "sentence",
    "position",
    "length",
    "is_repeat",
    "is_evidence",
]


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
    copies: int | None
    """Its documents that were left out as copies, or None if the study cannot tell."""
    keeps_repeats: bool
    """Whether the uses in its repeated sentences are on record."""


@dataclass(frozen=True)
class Sample:
    """Documents and texts are numbered through all the studies."""

    documents: Documents
    groups: list[Group]
    scale: str
    """Whether the groups are of a `date`, a `number` or `text`."""
    document_group: Positions
    """`len(groups)` for one that is filtered out."""
    document_tokens: Positions
    texts: Texts
    stacks: Positions
    """The uses in each text, with those in repeated sentences."""
    repeats: Positions
    """Those of each text's uses that are left out because their sentence is a repeat."""
    uses: pa.Table
    """Those that count, in corpus order, with their `study` and `text`."""
    notes: list[str]

    @property
    def text_group(self) -> Positions:
        return np.repeat(self.document_group, self.texts.passages)

    @property
    def text_tokens(self) -> np.ndarray:
        return np.repeat(self.document_tokens / self.texts.passages, self.texts.passages)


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
    return [Selection.of(study, pattern, kinds) for study in studies][-1]


def sample_of(studies: list[StudyFolder], question: Question) -> Sample:
    documents = Documents([_documents_of(study, question) for study in studies])
    tables = [listed.table for listed in documents.studies]
    keep = documents.passing(question.where, question.by, question.match)
    groups, group, scale, notes = _grouped(studies, documents, keep, question)
    sizes, keep, group = list(map(len, tables)), keep[~documents.is_copy], group[~documents.is_copy]
    tokens, sentences = (
        np.concatenate([numbers(table[name]) for table in tables])
        for name in ("tokens", "sentences")
    )
    texts = Texts.cut(sentences, np.concatenate(list(map(is_whole_file, studies))) & keep, group)
    found, (stacks, repeats) = [], np.zeros((2, texts.passages.sum()), np.int64)
    for number, study in enumerate(studies):
        uses = read_uses(study, question.selection, _COLUMNS)
        document = numbers(uses["document"]) + sum(sizes[:number])
        text, counts = texts.of(document, numbers(uses["sentence"])), keep[document]
        stacks += np.bincount(text[counts], minlength=len(stacks))
        repeats += np.bincount(text[counts & flags(uses["is_repeat"])], minlength=len(stacks))
        counts &= flags(uses["is_evidence"])
        uses = uses.append_column("text", [text]).append_column("study", [text * 0 + number])
        order = in_corpus_order(uses)
        found.append(taken(uses, order[counts[order]]))
    if cut := texts.cut_files:
        notes.append(
            f"{counted(cut, 'long file')} had no inner marks. There, each passage of about "
            f"{PASSAGE_SENTENCES} sentences counts as a text, and the intervals say nothing of "
            "other files."
        )
    notes += _cautions(studies)
    stored = [study.stored_columns("occurrences") for study in studies]
    if question.selection.kinds != ("adjective",) and not all(
        map(migrations.records_reversibility, stored)
    ):
        notes.append(migrations.NO_REVERSIBILITY)
    uses = pa.concat_tables(found)
    return Sample(documents, groups, scale, group, tokens, texts, stacks, repeats, uses, notes)


def _documents_of(study: StudyFolder, question: Question) -> StudyDocuments:
    """Return the study's documents, with its copies if it is known which groups those are in."""
    table, corpora = study.table("documents"), [corpus.path for corpus in study.settings.corpora]
    listed = StudyDocuments(table, study.table("copies"), corpora)
    names = [WhereCondition.parse(text).name for text in question.where] + [question.by or "file"]
    return listed if listed.can_place_copies(names) else StudyDocuments(table, None, corpora)


def _grouped(
    studies: list[StudyFolder], documents: Documents, keep: Flags, asked: Question
) -> tuple[list[Group], Positions, str, list[str]]:
    """Return the groups, the group of each document and copy, the groups' scale, and notes."""
    study_of, is_counted = documents.study, ~documents.is_copy[keep]
    _check_each_has_documents(studies, documents, keep)
    bins, places, scale, notes = [Bin("")], np.zeros(keep.sum(), np.int64), "text", []
    if asked.by is not None:
        field = documents.field(asked.by).at(keep)
        field = field if asked.match is None else field.matching(asked.match)
        (bins, places), scale = binned(field, asked.bin, is_counted), scale_for(field, asked.bin)[0]
        if field.origin:
            notes.append(f"The year was taken from {field.origin}.")
        if scale == "date" and field.timestamp_unit:
            notes.append(f"The values of {field.name} were read as times since 1970, in UTC.")
        if bins[-1].label == MISSING and (size := np.sum(places[is_counted] == len(bins) - 1)):
            lacking = counted(int(size), "document")
            what = "value" if scale == "text" else scale
            notes.append(
                f"The group {MISSING} has the {lacking} with no {what} for {field.name}. It is "
                "set against no other."
            )
    row_keys = study_of[keep] * len(bins) + places
    keys = np.unique(row_keys)
    if len(keys) > MOST_GROUPS:
        keys = np.unique(row_keys[is_counted])
        unlisted = counted(int(np.sum(~np.isin(row_keys, keys))), "document")
        notes.append(f"Too many groups hold only copies to list them. They have {unlisted}.")
    if len(keys) > MOST_GROUPS:
        raise InputError(
            f"--by {asked.by} makes {len(keys):,} groups, and the limit is {MOST_GROUPS}. "
            "Merge values with --match or --bin, choose documents with --where, or use another "
            f"field: {', '.join(documents.names)}."
        )
    names = list(short_paths([_path(study) for study in studies]).values())
    if len(names) < len(studies):
        raise InputError("One study is given twice. Give it once, and name a field with --by.")
    group = np.full(len(keep), len(keys))
    group[keep] = np.where(np.isin(row_keys, keys), np.searchsorted(keys, row_keys), len(keys))
    copies = np.bincount(group[documents.is_copy], minlength=len(keys)).tolist()
    unplaced = [
        study.facts("tokenize")["copies"] - len(listed.copies)
        for study, listed in zip(studies, documents.studies, strict=True)
    ]
    groups = []
    for number, (study, place) in enumerate(zip(*np.divmod(keys, len(bins)), strict=True)):
        label = ": ".join(filter(None, [names[study] * (len(names) > 1), bins[place].label]))
        known_copies = None if unplaced[study] else copies[number]
        keeps_repeats = not studies[study].settings.counting.skip_duplicates
        groups.append(Group(label, names[study], bins[place], known_copies, keeps_repeats))
    notes += [
        f"The study {name} left out {counted(size, 'copied document')}, and lacks the values that "
        f"would tell their groups. {migrations.NO_FIELDS_OF_COPIES}"
        for name, size in zip(names, unplaced, strict=True)
        if size
    ]
    return groups, group, scale, notes


def _check_each_has_documents(
    studies: list[StudyFolder], documents: Documents, keep: Flags
) -> None:
    for number, study in enumerate(studies):
        is_copy = documents.is_copy[keep & (documents.study == number)]
        if not len(is_copy):
            raise InputError(f"No document of {study.root} passes --where. Loosen it.")
        if is_copy.all():
            raise InputError(
                f"Every document of {study.root} that passes --where is a copy of an earlier one, "
                "and was left out. Loosen --where, or run the study again with "
                "--set counting.skip_copies=false."
            )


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
