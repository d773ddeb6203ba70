"""Settings for the space, the composition models, the analysis and the report."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from aanspark.settings.section import Names, OutsideFile, Section, split_at_commas


class Space(Section):
    """These settings say how co-occurrence counts become vectors."""

    weighting: Literal["ppmi", "plmi", "epmi", "plog", "none"] = "ppmi"
    """How counts are weighted. `ppmi` is positive pointwise mutual information (PMI), and `plmi` is
    that times the count. `epmi` is the ratio of the count to its expected value, `plog` is the
    logarithm of the count, and `none` keeps the count."""
    context_smoothing: float = Field(1.0, gt=0, le=1)
    """In the PMI weightings, each context's total is raised to this power. A value below 1 gives
    rare contexts less weight."""
    reduction: Literal["nmf", "svd", "none"] = "nmf"
    """How the dimensions are reduced: by non-negative matrix factorisation (`nmf`) or singular
    value decomposition (`svd`). With `none`, a vector has one component for each context."""
    dimensions: int = Field(300, ge=1)
    """The number of components of a vector after `nmf` or `svd`."""
    nmf_iterations: int = Field(30, ge=1)
    """The greatest number of NMF iterations. NMF stops sooner if its error has stopped falling."""
    singular_value_power: float = Field(1.0, ge=0, le=1)
    """With `svd`, each dimension is scaled by its singular value to this power."""
    normalisation: Literal["none", "length", "sum"] = "none"
    """Scale each finished vector so that its length, or the sum of its magnitudes, is 1."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The random seed for `svd`. It hardly matters, because `svd` runs until it converges. `nmf`
    uses no seed."""


class Composition(Section):
    """These settings say how the models that build a phrase's vector from its words are fitted."""

    models: Names = Field(["wadd", "fadd", "mult", "lfm", "pooled"])
    """The [composition models](method.md) to fit and compare. You can add others, such as
    `dilation`."""
    solver: Literal["ridge", "least_squares"] = "ridge"
    """How `fadd` and `lfm` are fitted. The paper uses least squares, which needs far more ANs."""
    penalty: float | None = Field(None, gt=0)
    """The ridge penalty for `fadd` and `lfm`. By default generalised cross-validation chooses one
    for each fit."""
    intercept: bool = True
    """Whether `fadd` and `lfm` add a constant vector."""
    min_examples: int = Field(3, ge=1)
    """How many training ANs an adjective needs to get a matrix of its own."""


class Analysis(Section):
    """These settings control the paper's measures and tests."""

    neighbours: int = Field(3, ge=1, le=1000)
    """How many nearest neighbours are listed for each AAN."""
    significance: float = Field(0.05, gt=0, lt=1)
    """A test is significant when its Bonferroni-adjusted p is below this."""
    resamples: int = Field(2000, ge=100, le=100_000)
    """How many random relabellings of each table are tested for `placebo`. Half of them relabel by
    pair and half by adjective."""
    random_pairs: int = Field(20_000, ge=100, le=10_000_000)
    """How many random pairs of AANs are drawn. Their cosines are the baseline of the approximation
    table."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The random seed for the relabellings and the random pairs."""


class Evaluation(Section):
    """These settings name files of human ratings against which the vectors are scored."""

    similarity: OutsideFile | None = None
    """The file of Mitchell and Lapata's (2010) phrase similarity ratings."""
    men: OutsideFile | None = None
    """The file of MEN word pairs (Bruni, Tran and Baroni 2014), in lemma form or natural form."""
    simlex: OutsideFile | None = None
    """The file of SimLex-999 word pairs (Hill, Reichart and Korhonen 2015)."""
    wordsim: OutsideFile | None = None
    """The file of WordSim-353 word pairs (Finkelstein et al. 2002)."""
    measure: Literal["cosine", "dot", "euclidean", "lin"] = "cosine"
    """How the similarity of two vectors is measured before it is correlated with the ratings."""


class Report(Section):
    title: str | None = Field(None, max_length=200)
    """What the report calls the corpus, such as `Victorian novels`. By default it gives the last
    part of each corpus's path."""
    fields: Annotated[list[str], BeforeValidator(split_at_commas)] = Field([])
    """The metadata fields to show beside example sentences, such as `genre,year`. By default the
    report shows none, because fields may hold private data and reports are often shared."""
