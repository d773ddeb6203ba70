"""Settings for the order predictor."""

from pydantic import Field

from aanspark.settings.section import OutsideFile, Section


class Ordering(Section):
    classes: OutsideFile | None = None
    """A table with the columns `adjective` and `class`, to compare with the learned scale."""
    subjectivity: OutsideFile | None = None
    """A table with the columns `adjective` and `subjectivity`, likewise. An adjective's rows are
    averaged. Neither file is trained on."""
    clusters: int = Field(7, ge=1, le=100)
    """The number of bands into which the scale is cut."""
    training_phrases: int = Field(400_000, ge=1000, le=5_000_000)
    """The most distinct phrases that the network is trained on. Time and memory (1.5 kB each) grow
    with it. The counts that it consults are not limited by this."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the training and the choice of held-out phrases."""
