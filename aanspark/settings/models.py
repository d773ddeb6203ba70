"""Settings for the space, the composition models and the analysis."""

from pydantic import Field

from aanspark.settings.section import Section


class Space(Section):
    dimensions: int = Field(300, ge=1)
    """The length of a vector."""


class Composition(Section):
    pass


class Analysis(Section):
    pass


class Evaluation(Section):
    similarity: str | None = None
    """Mitchell and Lapata's (2010) phrase similarity ratings."""
