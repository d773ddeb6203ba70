"""The one definition of a text: the unit that intervals and tests treat as independent.

A text is normally a document. But a file that does not mark its documents may hold a whole corpus,
and one text would leave nothing to compare. Such a file is cut into passages of about 200
sentences, each of which is a text.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from aanspark.base.arrays import Flags, Positions, numbers
from aanspark.study.folder import StudyFolder

PASSAGE_SENTENCES = 200
LONG_FILE_SENTENCES = 1_000
HUGE_FILE_SENTENCES = 50_000
FEW_DOCUMENTS = 10

_LONG_WHOLE_FILES = f"""
    select min(document) as document, min(sentences) as sentences from {{documents}}
    where file in (select distinct file from {{documents}} where sentences >= {LONG_FILE_SENTENCES})
    group by file having count(*) = 1 order by all
"""


@dataclass(frozen=True)
class Texts:
    """How some documents are divided into texts, which are numbered from 0 in their order.

    Only the few documents that are cut are listed, so this stays small however large the corpus is.
    """

    documents: int
    """The number of all documents."""
    cut_documents: Positions
    """The documents that are cut, in ascending order."""
    sentences: Positions
    """The number of sentences in each of those."""

    @classmethod
    def of_study(cls, study: StudyFolder) -> "Texts":
        """Return the texts of a whole study, taken as one group."""
        documents, sentences = long_whole_files(study)
        totals = study.query(
            "select count(*), coalesce(sum(sentences), 0)::bigint from {documents}"
        )
        all_documents, all_sentences = (column[0].as_py() for column in totals.columns)
        is_cut = _is_cut(sentences, all_documents, all_sentences)
        return cls(all_documents, documents[is_cut], sentences[is_cut])

    @classmethod
    def in_groups(cls, sentences: Positions, long_files: Positions, groups: Positions) -> "Texts":
        """Divide documents, given the size and group of each, and those that may be cut."""
        their_groups = groups[long_files]
        group_sizes = np.bincount(groups), np.bincount(groups, sentences)
        is_cut = _is_cut(sentences[long_files], *(sizes[their_groups] for sizes in group_sizes))
        return cls(len(sentences), long_files[is_cut], sentences[long_files[is_cut]])

    def __len__(self) -> int:
        return self.documents + int(np.sum(self.sentences // PASSAGE_SENTENCES - 1))

    @property
    def cut_files(self) -> int:
        return len(self.cut_documents)

    @property
    def passages(self) -> Positions:
        """The number of texts in each document. It is 1 unless the document is cut."""
        passages = np.ones(self.documents, np.int64)
        passages[self.cut_documents] = self.sentences // PASSAGE_SENTENCES
        return passages

    def of(self, document: Positions, sentence: Positions) -> Positions:
        """Return the text of each use, given its document and its sentence's number in the corpus.

        No table records which sentence a document starts with. So the passages start at an
        arbitrary point of the document, and the last one wraps round to its beginning.
        """
        cut_before = np.searchsorted(self.cut_documents, document)
        is_cut = np.append(self.cut_documents, -1)[cut_before] == document
        size = np.where(is_cut, np.append(self.sentences, 1)[cut_before], 1)
        further_texts = np.append(0, np.cumsum(self.sentences // PASSAGE_SENTENCES - 1))
        passage = sentence % size * (size // PASSAGE_SENTENCES) // size
        return document + further_texts[cut_before] + passage


def _is_cut(sentences: Positions, group_documents: ArrayLike, group_sentences: ArrayLike) -> Flags:
    """Return whether to cut each of some long files, given the size of the group that it is in.

    A file is cut if it is longer than any book, if it makes up half of its group, or if it is one
    of fewer than ten documents there.
    """
    dominates = np.less(group_documents, FEW_DOCUMENTS) | (
        2 * sentences >= np.array(group_sentences)
    )
    return dominates | (sentences >= HUGE_FILE_SENTENCES)


def long_whole_files(study: StudyFolder) -> tuple[Positions, Positions]:
    """Return the long documents that are the only ones in their files, and their sentences."""
    files = study.query(_LONG_WHOLE_FILES)
    return numbers(files["document"]), numbers(files["sentences"])
