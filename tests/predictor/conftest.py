import pytest

from aanspark.predictor.model import Predictor
from tests.predictor import planted


@pytest.fixture(scope="session")
def norms(tmp_path_factory):
    file = tmp_path_factory.mktemp("norms") / "norms.csv"
    file.write_text(
        "My norms\n\nAdjective;Class;Subjectivity\nLovely;<b>value</b>;0,9\nnice;<b>value</b>;0,7\n"
        "nice;;0,9\nbig;size;0,6\nsmall;Size;NA\nred;colour;0,3\nblue;colour;0,2\ncivic;kind;0\n"
    )
    return {"ordering__classes": str(file), "ordering__subjectivity": str(file)}


@pytest.fixture(scope="session")
def study(tmp_path_factory, norms):
    return planted.study_of(tmp_path_factory.mktemp("planted"), planted.sentences(4000), **norms)


@pytest.fixture(scope="session")
def predictor(study):
    return Predictor.load(study)
