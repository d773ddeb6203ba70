"""The one definition of a text: the unit that intervals and tests treat as independent.

A text is normally a document. But a file that does not mark its documents may hold a whole corpus,
and one text would leave nothing to compare. Such a file is cut into passages of about 200
sentences, each of which is a text.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, numbers
from aanspark.study.folder import StudyFolder

PASSAGE_SENTENCES = 200
LONG_FILE_SENTENCES = 1_000
HUGE_FILE_SENTENCES = 50_000
FEW_DOCUMENTS = 10


@dataclass(frozen=True)
class Texts:
    """How some documents are divided into texts, which are numbered from 0 in their order."""

    sentences: Positions
    """The number of sentences in each document."""
    passages: Positions
    """The number of texts in each document. It is 1 unless the document is cut."""

    @classmethod
    def of_study(cls, study: StudyFolder) -> "Texts":
        """Return the texts of a whole study, taken as one group."""
        sentences = numbers(study.table("documents", ["sentences"])["sentences"])
        return cls.cut(sentences, is_whole_file(study), np.zeros(len(sentences), np.int64))

    @classmethod
    def cut(cls, sentences: Positions, is_file: Flags, groups: Positions) -> "Texts":
        """Divide documents, given their sizes, which are whole files, and which group each is in.

        A file is cut if it is longer than any book. It is also cut if it is long, and either makes
        up half of its group or is one of fewer than ten documents there.
        """
        is_one_of_few = np.bincount(groups)[groups] < FEW_DOCUMENTS
        is_half_of_group = 2 * sentences >= np.bincount(groups, sentences)[groups]
        dominates = (sentences >= LONG_FILE_SENTENCES) & (is_one_of_few | is_half_of_group)
        is_cut = is_file & ((sentences >= HUGE_FILE_SENTENCES) | dominates)
        return cls(sentences, np.where(is_cut, sentences // PASSAGE_SENTENCES, 1))

    def __len__(self) -> int:
        return int(self.passages.sum())

    @property
    def cut_files(self) -> int:
        return int(np.count_nonzero(self.passages > 1))

    def of(self, document: Positions, sentence: Positions) -> Positions:
        """Return the text of each use, given its document and its sentence's number in the corpus.

        No table records which sentence a document starts with. So the passages start at an
        arbitrary point of the document, and the last one wraps round to its beginning.
        """
        size, passages = self.sentences[document], self.passages[document]
        first_text = np.cumsum(self.passages) - self.passages
        return first_text[document] + sentence % size * passages // size


def is_whole_file(study: StudyFolder) -> Flags:
    """Return, for each document, whether it is the only one in its file."""
    sql = "select min(document) as document from {documents} group by file having count(*) = 1"
    alone: pa.Table = study.query(sql)
    result = np.zeros(study.query("select count(*) from {documents}")[0][0].as_py(), bool)
    result[numbers(alone["document"])] = True
    return result
