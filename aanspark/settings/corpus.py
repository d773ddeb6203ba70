"""Settings that say what the corpus is and how it is read."""

from pydantic import Field

from aanspark.settings.section import Section


class Corpus(Section):
    """One `[[corpora]]` entry. What it leaves out is taken from `[reading]`."""

    path: str
    """A file, folder, glob or URI."""
    format: str | None = None
    """The name of its format."""
    encoding: str | None = None
    """Its encoding."""


class Reading(Section):
    format: str | None = None
    """The name of a format. By default it is told from each file's name and content."""
    encoding: str = "utf-8"
    """Never guessed."""
    sample: float = Field(1.0, gt=0, le=1)
    """The share of the corpus to keep."""
    seed: int = Field(0, ge=0)
    """Seeds the sample."""
