"""Settings for the space, the composition models and the analysis."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from aanspark.settings.section import Names, OutsideFile, Section


def _split_at_commas(value: object) -> object:
    if isinstance(value, str | None):
        return [name.strip() for name in (value or "").split(",") if name.strip()]
    return value


class Space(Section):
    weighting: Literal["ppmi", "plmi", "epmi", "plog", "none"] = "ppmi"
    """What a count becomes: positive PMI, the count times that, the ratio of the count to its
    expectation, its logarithm, or itself."""
    context_smoothing: float = Field(1.0, gt=0, le=1)
    """In the PMI weightings, contexts' totals are raised to this power. Below 1, rare contexts
    weigh less."""
    reduction: Literal["nmf", "svd", "none"] = "nmf"
    """How rows are shortened. With `none` a vector has one component for each context."""
    dimensions: int = Field(300, ge=1)
    """The length of a vector, after `nmf` or `svd`."""
    nmf_iterations: int = Field(30, ge=1)
    """The most rounds of NMF. It stops sooner when the error has stopped falling."""
    singular_value_power: float = Field(1.0, ge=0, le=1)
    """With `svd`, each dimension is scaled by its singular value to this power."""
    normalisation: Literal["none", "length", "sum"] = "none"
    """Scale each finished vector so that its length, or the sum of its magnitudes, is 1."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds `svd`, which runs to convergence, so that it hardly matters. `nmf` takes no seed."""


class Composition(Section):
    models: Names = Field(["wadd", "fadd", "mult", "lfm", "pooled"])
    """The [models](method.md) to fit and compare. Others, such as `dilation`, may be added."""
    solver: Literal["ridge", "least_squares"] = "ridge"
    """How `fadd` and `lfm` are fitted. The paper uses least squares, which needs far more ANs."""
    penalty: float | None = Field(None, gt=0)
    """Their ridge penalty. By default generalised cross-validation chooses one for each fit."""
    intercept: bool = True
    """Whether `fadd` and `lfm` add a constant vector."""
    min_examples: int = Field(3, ge=1)
    """Training ANs that an adjective needs for a matrix of its own."""


class Analysis(Section):
    neighbours: int = Field(3, ge=1, le=1000)
    """Nearest neighbours listed for each AAN."""
    significance: float = Field(0.05, gt=0, lt=1)
    """A test is significant when its Bonferroni-adjusted p is below this."""
    resamples: int = Field(2000, ge=100, le=100_000)
    """Random relabellings of each table in `placebo`: half by pair and half by adjective."""
    random_pairs: int = Field(20_000, ge=100, le=10_000_000)
    """Random pairs of AANs whose cosines are the baseline of the approximation table."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the relabellings and the random pairs."""


class Evaluation(Section):
    similarity: OutsideFile | None = None
    """Mitchell and Lapata's (2010) phrase similarity ratings."""
    men: OutsideFile | None = None
    """The MEN word pairs (Bruni, Tran and Baroni 2014), in lemma form or natural form."""
    simlex: OutsideFile | None = None
    """The SimLex-999 word pairs (Hill, Reichart and Korhonen 2015)."""
    wordsim: OutsideFile | None = None
    """The WordSim-353 word pairs (Finkelstein et al. 2002)."""
    measure: Literal["cosine", "dot", "euclidean", "lin"] = "cosine"
    """The similarity of two vectors that is correlated with these files' ratings."""


class Report(Section):
    fields: Annotated[list[str], BeforeValidator(_split_at_commas)] = Field([])
    """The metadata fields to show beside example sentences, such as `genre,year`. By default the
    report shows none, since fields may hold private data and reports are passed on."""
