"""The settings of a study, as frozen pydantic models.

`Settings` below has one field for each table of a settings file. Start there, and then read
`load_settings` in `loading.py`, which combines the defaults, the language's own defaults, the
user's files and `--set`. The docstring under each field is its entry in docs/settings.md, which
`python -m docs.generate` writes.
"""

from pydantic import Field

from aanspark.settings.corpus import Corpus, Reading
from aanspark.settings.counting import Counting, Spark, Vocabulary
from aanspark.settings.metadata import Metadata
from aanspark.settings.models import Analysis, Composition, Evaluation, Report, Space
from aanspark.settings.ordering import Ordering
from aanspark.settings.patterns import Pattern
from aanspark.settings.section import Section
from aanspark.settings.shapes import STACKS, Stack


class Settings(Section):
    """All settings of a study.

    Build them with `aanspark.settings.loading.load_settings`. A plain `Settings()` lacks the
    defaults that come from the language, such as the patterns.
    """

    corpora: list[Corpus] = Field(default_factory=list)
    reading: Reading = Reading()
    metadata: Metadata = Metadata()
    patterns: dict[str, Pattern] = Field(default_factory=dict)
    counting: Counting = Counting()
    vocabulary: Vocabulary = Vocabulary()
    space: Space = Space()
    composition: Composition = Composition()
    evaluation: Evaluation = Evaluation()
    analysis: Analysis = Analysis()
    ordering: Ordering = Ordering()
    report: Report = Report()
    spark: Spark = Spark()

    def outside_files(self) -> list[str]:
        """Return the path of each file, other than the corpus's, that these settings name."""
        ratings = self.evaluation.model_dump(exclude={"measure"}).values()
        norms = [self.ordering.classes, *self.ordering.rated.values()]
        language = None if self.reading.language.isalpha() else self.reading.language
        files = [language, self.reading.tagger, self.metadata.table, *ratings, *norms]
        return list(filter(None, files))

    @property
    def stack(self) -> Stack:
        """The pattern of two adjectives that the study is about: AAN or NAA."""
        return STACKS[self.counting.stack]

    @property
    def modelled_patterns(self) -> list[str]:
        """The names of the patterns that get shares and a joint model, with the study's first."""
        names = [self.stack.name, "ana", *STACKS]
        if self.counting.coordinations:
            names.append("coordinated")
        return [name for name in dict.fromkeys(names) if name in self.recorded_patterns]

    @property
    def counted_patterns(self) -> dict[str, Pattern]:
        """The patterns that are enabled, and so get a frequency table."""
        return {name: pattern for name, pattern in self.patterns.items() if pattern.enabled}

    @property
    def recorded_patterns(self) -> dict[str, Pattern]:
        """The counted patterns whose single uses are also listed in `occurrences`."""
        return {
            name: pattern for name, pattern in self.counted_patterns.items() if pattern.recorded
        }
