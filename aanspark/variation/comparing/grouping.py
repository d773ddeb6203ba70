"""Put the documents of one study or more into groups, and read the uses that are to be compared.

A *group* is the documents of one study that fall into one bin of the field named by `--by`. A
*copy* is a document that the study left out because it has the text of an earlier one. Copies are
put into groups too, but only so that each group can say how many it lost.

Start with `read_grouped_uses`.
"""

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
from aanspark.study.query.fields import MISSING, as_text
from aanspark.study.query.texts import PASSAGE_SENTENCES, Texts, long_whole_files
from aanspark.study.query.uses import Selection, in_corpus_order, read_uses
from aanspark.variation.comparing.bins import Bin, binned, scale_for
from aanspark.variation.reviewing.precision import Precision

MOST_GROUPS = 300
_USE_COLUMNS = [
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
    """What the user asked to compare. The first four fields are the options of those names."""

    by: str | None
    """The field to group by. If it is None, each study is one group."""
    match: str | None
    bin: str | float | None
    where: Sequence[str]
    selection: Selection
    """The pattern and the kinds of word whose uses are compared."""
    size: int | None = None
    """The size at which to give each group's flexibility. If it is None, one is chosen."""


class Group(NamedTuple):
    """The documents of one study that fall into one bin."""

    label: str
    study: str
    bin: Bin
    copies: int | None
    """How many of its documents were left out as copies, or None if the study cannot tell."""
    keeps_repeats: bool
    """Whether the uses in its repeated sentences are on record."""


@dataclass(frozen=True)
class GroupedUses:
    """The groups of a comparison, with their documents, texts and uses.

    Documents and texts are numbered straight through all the studies. The arrays that have an entry
    for each document include those that `--where` filters out, but no copies.
    """

    documents: Documents
    groups: list[Group]
    scale: str
    """Whether the field's values were read as `date`, `number` or `text`."""
    document_group: Positions
    """Each document's index into `groups`, or `len(groups)` if it is filtered out."""
    document_tokens: Positions
    texts: Texts
    stacks: Positions
    """The number of uses in each text, whether or not they are evidence of order."""
    repeats: Positions
    """The number of uses in each text that are left out because their sentence is a repeat."""
    uses: pa.Table
    """The uses that are evidence of order, in corpus order, with their `study` and `text`."""
    notes: list[str]
    """Remarks for the user. The later steps of a comparison add to this list."""

    @property
    def text_group(self) -> Positions:
        """The group of each text, numbered as in `document_group`."""
        return np.repeat(self.document_group, self.texts.passages)

    @property
    def text_tokens(self) -> np.ndarray:
        """The number of tokens in each text. The passages of a document are taken to be equal."""
        return np.repeat(self.document_tokens / self.texts.passages, self.texts.passages)


def selection_of(
    studies: list[StudyFolder], pattern: str | None, kinds: str | Sequence[str] | None
) -> Selection:
    """Return the selection that `--pattern` and `--kind` ask for, if every study has the pattern.

    The default pattern is the studies' stack. The default kind is adjective, unless the pattern is
    one of other words.
    """
    if pattern is None:
        pattern, *others = sorted({study.settings.stack.name for study in studies})
        if others:
            raise InputError(
                f"The studies are of different stacks, {pattern} and {others[0]}. Name a pattern "
                "that all of them have, with --pattern."
            )
    selections = [Selection.of(study, pattern, kinds) for study in studies]  # Each may refuse.
    return selections[-1]


def read_grouped_uses(studies: list[StudyFolder], question: Question) -> GroupedUses:
    """Filter and group the studies' documents, divide them into texts, and read their uses."""
    documents = _read_documents(studies, question)
    passes = documents.passing(question.where, question.by, question.match)
    _check_each_has_documents(studies, documents, passes)

    notes: list[str] = []
    bins, bin_of_passing, scale = _bin_documents(documents, passes, question, notes)
    studies_and_bins, group_of = _number_groups(
        documents, passes, bins, bin_of_passing, question, notes
    )
    groups = _describe_groups(studies, documents, studies_and_bins, group_of, notes)

    # Copies have no texts and no uses, so they are dropped from here on.
    passes, group_of = passes[~documents.is_copy], group_of[~documents.is_copy]
    tables = [study_documents.table for study_documents in documents.studies]
    tokens = np.concatenate([numbers(table["tokens"]) for table in tables])
    sentences = np.concatenate([numbers(table["sentences"]) for table in tables])
    firsts = np.cumsum([0, *map(len, tables)])
    long_files = np.concatenate([long_whole_files(s)[0] + firsts[i] for i, s in enumerate(studies)])
    texts = Texts.in_groups(sentences, long_files[passes[long_files]], group_of)

    uses, stacks, repeats = _read_uses(studies, documents, passes, texts, question.selection)
    notes += _cautions(studies, texts, question.selection)
    return GroupedUses(
        documents, groups, scale, group_of, tokens, texts, stacks, repeats, uses, notes
    )


def _read_documents(studies: list[StudyFolder], question: Question) -> Documents:
    """Read the studies' documents, with only the columns that the question needs."""
    fields = [WhereCondition.parse(text).name for text in question.where] + [question.by or "file"]
    names = [name for study in studies for name in study.schema("documents").names]
    return Documents([_documents_of(study, fields) for study in studies], names)


def _documents_of(study: StudyFolder, fields: list[str]) -> StudyDocuments:
    """Read these fields of a study's documents, and its copies if their values are known too."""
    needed = {"file", "tokens", "sentences", *(as_text(name).lower() for name in fields)}
    if "year" in needed:
        needed.add("date")  # Without a column of its own, the year is taken from here or `file`.
    columns = [name for name in study.schema("documents").names if as_text(name).lower() in needed]
    table = study.table("documents", columns)
    corpora = [corpus.path for corpus in study.settings.corpora]
    with_copies = StudyDocuments(table, study.table("copies"), corpora)
    if with_copies.can_place_copies(fields):
        return with_copies
    return StudyDocuments(table, None, corpora)


def _check_each_has_documents(
    studies: list[StudyFolder], documents: Documents, passes: Flags
) -> None:
    """Refuse a `--where` that leaves some study with nothing to count."""
    for number, study in enumerate(studies):
        is_copy = documents.is_copy[passes & (documents.study == number)]
        if not len(is_copy):
            raise InputError(
                f"No document of {study.root} passes --where. Remove or widen a condition."
            )
        if is_copy.all():
            raise InputError(
                f"Every document of {study.root} that passes --where is a copy of an earlier one, "
                "and was left out. Widen --where, or run the study again with "
                "--set counting.skip_copies=false."
            )


def _bin_documents(
    documents: Documents, passes: Flags, question: Question, notes: list[str]
) -> tuple[list[Bin], Positions, str]:
    """Return the bins, the bin of each document or copy that passes, and the field's scale.

    Remarks on how the field was read are added to `notes`.
    """
    if question.by is None:
        return [Bin("")], np.zeros(passes.sum(), np.int64), "text"
    field = documents.field(question.by).at(passes)
    if question.match is not None:
        field = field.matching(question.match)
    is_counted = ~documents.is_copy[passes]
    bins, bin_of_passing = binned(field, question.bin, is_counted)
    scale, _ = scale_for(field, question.bin)

    if field.origin:
        notes.append(f"The year was taken from {field.origin}.")
    if scale == "date" and field.timestamp_unit:
        notes.append(f"The values of {field.name} were read as times since 1970, in UTC.")
    in_last_bin = int(np.sum(bin_of_passing[is_counted] == len(bins) - 1))
    if bins[-1].label == MISSING and in_last_bin:
        what = "value" if scale == "text" else scale
        notes.append(
            f"The group {MISSING} has the {counted(in_last_bin, 'document')} with no {what} for "
            f"{field.name}. It is set against no other."
        )
    return bins, bin_of_passing, scale


def _number_groups(
    documents: Documents,
    passes: Flags,
    bins: list[Bin],
    bin_of_passing: Positions,
    question: Question,
    notes: list[str],
) -> tuple[list[tuple[int, Bin]], Positions]:
    """Return the study and the bin of each group, and the group of each document and copy.

    A document that is in no group gets the number of groups. If there are too many groups, those
    that hold only copies are dropped, with a remark in `notes`.
    """
    keys = documents.study[passes] * len(bins) + bin_of_passing
    group_keys = np.unique(keys)
    if len(group_keys) > MOST_GROUPS:
        group_keys = np.unique(keys[~documents.is_copy[passes]])
        unlisted = counted(int(np.sum(~np.isin(keys, group_keys))), "document")
        notes.append(f"Too many groups hold only copies to list them. They have {unlisted}.")
    if len(group_keys) > MOST_GROUPS:
        raise InputError(
            f"--by {question.by} makes {len(group_keys):,} groups, and the limit is {MOST_GROUPS}. "
            "Merge values with --match or --bin, choose documents with --where, or use another "
            f"field: {', '.join(documents.names)}."
        )
    no_group = len(group_keys)
    group_of = np.full(len(passes), no_group)
    is_listed = np.isin(keys, group_keys)
    group_of[passes] = np.where(is_listed, np.searchsorted(group_keys, keys), no_group)
    return [(key // len(bins), bins[key % len(bins)]) for key in group_keys.tolist()], group_of


def _describe_groups(
    studies: list[StudyFolder],
    documents: Documents,
    studies_and_bins: list[tuple[int, Bin]],
    group_of: Positions,
    notes: list[str],
) -> list[Group]:
    """Label each group and count its copies. Copies of unknown group get a remark in `notes`."""
    names = _study_names(studies)
    unplaced_copies = [
        study.facts("tokenize")["copies"] - len(study_documents.copies)
        for study, study_documents in zip(studies, documents.studies, strict=True)
    ]
    for name, count in zip(names, unplaced_copies, strict=True):
        if count:
            notes.append(
                f"The study {name} left out {counted(count, 'copied document')}, and lacks the "
                f"values that would tell their groups. {migrations.NO_FIELDS_OF_COPIES}"
            )

    copies = np.bincount(group_of[documents.is_copy], minlength=len(studies_and_bins)).tolist()
    groups = []
    for number, (study, bin) in enumerate(studies_and_bins):
        label = bin.label
        if len(studies) > 1:
            label = f"{names[study]}: {label}" if label else names[study]
        known_copies = None if unplaced_copies[study] else copies[number]
        keeps_repeats = not studies[study].settings.counting.skip_duplicates
        groups.append(Group(label, names[study], bin, known_copies, keeps_repeats))
    return groups


def _study_names(studies: list[StudyFolder]) -> list[str]:
    """Return a short name for each study, taken from its path. Refuse one that is given twice."""
    paths = [
        Path(study.root.path).resolve().as_posix() if study.root.is_local else str(study.root)
        for study in studies
    ]
    names = list(short_paths(paths).values())
    if len(names) < len(studies):
        raise InputError("One study is given twice. Give it once, and name a field with --by.")
    return names


def _read_uses(
    studies: list[StudyFolder],
    documents: Documents,
    passes: Flags,
    texts: Texts,
    selection: Selection,
) -> tuple[pa.Table, Positions, Positions]:
    """Return `uses`, `stacks` and `repeats`, as in `GroupedUses`, for the documents that pass."""
    stacks, repeats = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.int64)
    evidence, first_document = [], 0
    for number, study in enumerate(studies):
        uses = read_uses(study, selection, _USE_COLUMNS)
        document = numbers(uses["document"]) + first_document
        first_document += len(documents.studies[number].table)
        text, is_wanted = texts.of(document, numbers(uses["sentence"])), passes[document]
        stacks += np.bincount(text[is_wanted], minlength=len(texts))
        repeats += np.bincount(text[is_wanted & flags(uses["is_repeat"])], minlength=len(texts))

        is_wanted &= flags(uses["is_evidence"])
        uses = uses.append_column("text", [text])
        uses = uses.append_column("study", [np.full_like(text, number)])
        order = in_corpus_order(uses)
        evidence.append(taken(uses, order[is_wanted[order]]))
    return pa.concat_tables(evidence), stacks, repeats


def _cautions(studies: list[StudyFolder], texts: Texts, selection: Selection) -> list[str]:
    """Return notes on whatever in the corpora or the studies' settings limits the comparison."""
    notes, settings = [], [study.settings for study in studies]
    if texts.cut_files:
        notes.append(
            f"{counted(texts.cut_files, 'long file')} had no inner marks. There, each passage of "
            f"about {PASSAGE_SENTENCES} sentences counts as a text, and the intervals say nothing "
            "of other files."
        )
    if any(s.counting.skip_duplicates for s in settings):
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
    all_record_reversibility = all(
        migrations.records_reversibility(study.stored_columns("occurrences")) for study in studies
    )
    if selection.kinds != ("adjective",) and not all_record_reversibility:
        notes.append(migrations.NO_REVERSIBILITY)
    if not all(migrations.records_stacks(study.stored_columns("occurrences")) for study in studies):
        notes.append(migrations.NO_STACKS)
    for study, name in zip(studies, _study_names(studies), strict=True):
        if precision := Precision.of(study, selection.pattern):
            notes.append(f"{name}: {precision}" if len(studies) > 1 else str(precision))
    return notes
