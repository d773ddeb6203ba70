import pytest

from tests.search.corpus import study_in


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    return study_in(tmp_path_factory.mktemp("search"))
