"""A study's settings. The defaults are the paper's."""

from pydantic import Field

from aanspark.settings.corpus import Corpus, Reading
from aanspark.settings.counting import Counting, Spark, Vocabulary
from aanspark.settings.models import Analysis, Composition, Evaluation, Space
from aanspark.settings.ordering import Ordering
from aanspark.settings.section import Section


class Settings(Section):
    corpora: list[Corpus] = Field(default_factory=list)
    reading: Reading = Reading()
    counting: Counting = Counting()
    vocabulary: Vocabulary = Vocabulary()
    space: Space = Space()
    composition: Composition = Composition()
    evaluation: Evaluation = Evaluation()
    analysis: Analysis = Analysis()
    ordering: Ordering = Ordering()
    spark: Spark = Spark()
