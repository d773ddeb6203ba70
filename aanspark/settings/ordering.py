"""Settings for the order predictor and the joint model."""

import re

from pydantic import Field, field_validator

from aanspark.settings.section import OutsideFile, Section

RESERVED_NORMS = frozenset(
    """lemma form kind frequency letters syllables stress weak_start weak_end information_gain pmi
    base_noun base_pmi noun_cosine log_gain log_frequency derived lapse final_stress quantifier
    intercept""".split()  # noqa: SIM905
)
"""Names that a norm cannot have, because the observations already have such columns."""


class Ordering(Section):
    """These settings control the order predictor, its scale of adjectives and the joint model."""

    classes: OutsideFile | None = None
    """A file with the columns `adjective` and `class`. Its classes are compared with the learned
    scale."""
    subjectivity: OutsideFile | None = None
    """A file with the columns `adjective` and `subjectivity`, which is also compared with the
    scale. Several rows for one adjective are averaged. The predictor is trained on neither this
    file nor `classes`, but subjectivity enters the joint model."""
    norms: dict[str, OutsideFile] = Field({})
    """Further ratings for the [joint model](regression.md). `ordering.norms.NAME` names a file with
    the columns `word` and NAME."""
    regression_phrases: int = Field(30_000, ge=1000, le=1_000_000)
    """The greatest number of phrases to which the joint model is fitted. More phrases take more
    time and memory (2 kB each), but hardly narrow the intervals, which depend on the number of
    common words."""
    clusters: int = Field(7, ge=1, le=100)
    """The number of bands into which the scale is cut."""
    training_phrases: int = Field(400_000, ge=1000, le=5_000_000)
    """The greatest number of distinct phrases of each pattern on which the network is trained. It
    also gets 35% as many phrases with other modifiers, and 25% as many lone adjectives. More
    phrases take more time and memory (1.7 kB each). This does not limit the counts that the network
    consults."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The random seed for training, for the choice of held-out phrases, and for the joint model's
    sample."""

    @field_validator("norms")
    @classmethod
    def _check_norm_names(cls, norms: dict[str, str]) -> dict[str, str]:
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
        """The file of each numeric norm by its name, including subjectivity."""
        return ({"subjectivity": self.subjectivity} if self.subjectivity else {}) | self.norms
