"""A study's settings. `load_settings` adds the defaults that depend on the language."""

from pydantic import Field

from aanspark.settings.corpus import Corpus, Reading
from aanspark.settings.counting import Counting, Spark, Vocabulary
from aanspark.settings.models import Analysis, Composition, Evaluation, Report, Space
from aanspark.settings.ordering import Ordering
from aanspark.settings.patterns import Pattern
from aanspark.settings.section import Section
from aanspark.settings.shapes import STACKS, Stack


class Settings(Section):
    corpora: list[Corpus] = Field(default_factory=list)
    reading: Reading = Reading()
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
        return list(filter(None, [language, self.reading.tagger, *ratings, *norms]))

    @property
    def stack(self) -> Stack:
        return STACKS[self.counting.stack]

    @property
    def modelled_patterns(self) -> list[str]:
        """Those of two adjectives that get shares and a joint model. The study's comes first."""
        names = [self.stack.name, "ana", *STACKS, *["coordinated"] * self.counting.coordinations]
        return [name for name in dict.fromkeys(names) if name in self.recorded_patterns]

    @property
    def counted_patterns(self) -> dict[str, Pattern]:
        return {name: pattern for name, pattern in self.patterns.items() if pattern.enabled}

    @property
    def recorded_patterns(self) -> dict[str, Pattern]:
        """Those whose uses are in `occurrences`."""
        return {name: own for name, own in self.counted_patterns.items() if own.recorded}
