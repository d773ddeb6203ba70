import random

import pytest

from tests.regression import planted


@pytest.fixture(scope="session")
def modelled(tmp_path_factory):
    """Run a whole study in which the shorter word tends to be first, and nothing else matters."""
    folder, rng = tmp_path_factory.mktemp("modelled"), random.Random(0)
    ratings = "".join(f"{w},{rng.random()},{rng.random()}\n" for w in planted.ADJECTIVES[5:-1])
    (folder / "norms.csv").write_text("Word,Subjectivity,Size\n" + ratings)
    phrases = [*planted.uses(4500, ("aan", "aan", "binomial"), 0.4), *planted.lone(2000)]
    return planted.study_of(
        folder, phrases, until=None, ordering__regression_phrases=2500,
        ordering__subjectivity=str(folder / "norms.csv"),
        ordering__norms__size=str(folder / "norms.csv"),
        composition__models=["mult", "wadd"], analysis__resamples=200,
    )  # fmt: skip
