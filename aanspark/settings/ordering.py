"""Settings for the order predictor."""

import re

from pydantic import Field, field_validator

from aanspark.settings.section import OutsideFile, Section

RESERVED_NORMS = frozenset(
    """lemma form kind frequency letters syllables stress weak_start weak_end information_gain pmi
    base_noun base_pmi noun_cosine log_gain log_frequency derived lapse final_stress quantifier
    intercept""".split()  # noqa: SIM905
)
"""The observations have columns of these names already."""


class Ordering(Section):
    classes: OutsideFile | None = None
    """A table with the columns `adjective` and `class`, to compare with the learned scale."""
    subjectivity: OutsideFile | None = None
    """A table with the columns `adjective` and `subjectivity`, likewise. An adjective's rows are
    averaged. The predictor is trained on neither file, but subjectivity enters the joint model."""
    norms: dict[str, OutsideFile] = Field({})
    """More ratings for the [joint model](regression.md): `ordering.norms.NAME` is a table with the
    columns `word` and NAME."""
    regression_phrases: int = Field(30_000, ge=1000, le=1_000_000)
    """The most phrases that the joint model is fitted to. Time and memory (2 kB each) grow with
    it, but its intervals hardly narrow, since they depend on the number of common words."""
    clusters: int = Field(7, ge=1, le=100)
    """The number of bands into which the scale is cut."""
    training_phrases: int = Field(400_000, ge=1000, le=5_000_000)
    """The most distinct phrases of each pattern that the network is trained on, besides 35% as many
    with other modifiers and 25% as many lone adjectives. Time and memory (1.7 kB each) grow with
    it. The counts that it consults are not limited by this."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the training, the choice of held-out phrases, and the joint model's sample."""

    @field_validator("norms")
    @classmethod
    def _name_columns(cls, norms: dict[str, str]) -> dict[str, str]:
        for name in norms:
            if name == "subjectivity":
                raise ValueError("Give that table as ordering.subjectivity")
            if name in RESERVED_NORMS:
                raise ValueError(f"The model has its own {name}, so rename that column")
            if not re.fullmatch(r"\w+", name) or name != name.lower():
                raise ValueError(f"Write {name!r} in small letters, digits and _")
        return norms

    @property
    def rated(self) -> dict[str, str]:
        """The file of each numeric norm."""
        return ({"subjectivity": self.subjectivity} if self.subjectivity else {}) | self.norms
