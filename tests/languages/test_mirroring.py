import numpy as np
import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark import InputError
from aanspark.language.loading import built_in_languages, load_language
from aanspark.language.normalising import normalise
from aanspark.variation.mirroring import correlation
from tests.api.studies import command
from tests.languages.conftest import LANGUAGE
from tests.languages.planted import RANKS, sentences
from tests.report.browser import assert_legible, assert_printable, browser, page  # noqa: F401


@pytest.fixture(scope="module")
def norms(tmp_path_factory):
    """The language's own, and English ones for its glosses."""
    folder = tmp_path_factory.mktemp("norms")
    for name, prefix in (("own", ""), ("en", "en-")):
        rows = "".join(f"{prefix}{word}\t{rank / 20}\n" for word, rank in RANKS.items())
        (folder / f"{name}.tsv").write_text("adjective\tsubjectivity\n" + rows)
    return folder


@pytest.fixture(scope="module")
def unmirrored(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossed")
    glosses = "".join(f'{word} = "en-{word}"\n' for word in RANKS)
    data = LANGUAGE.replace("Hsilgne", "<b>Flat") + "[glosses]\n" + glosses
    (folder / "language.toml").write_text(data)
    return run(sentences(mirrored=False), "frequencies", reading__language=str(folder))


def by_scale(table, *keys):
    return {tuple(map(row.get, keys)): row for row in table.to_pylist()}


def test_the_page_in_the_dark_on_a_phone_and_in_print(planted, norms, tmp_path, page):  # noqa: F811
    aanspark.mirror(str(planted.root), subjectivity={"hsilgne": norms / "own.tsv"}, out=tmp_path)
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".plots > svg").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for plot in page.locator("td.plot").all():
        assert plot.bounding_box()["x"] + plot.bounding_box()["width"] <= 375
    assert_legible(page)
    assert_printable(page)


def test_a_mirror_is_found_only_where_it_was_planted(planted, unmirrored, norms, tmp_path):
    files = {"hsilgne": norms / "own.tsv", "EN": norms / "en.tsv"}
    found = aanspark.mirror(
        *map(str, (planted.root, unmirrored.root)), subjectivity=files, out=tmp_path
    )
    tests = by_scale(found.subjectivity, "language", "norms", "pattern")
    assert tests["Hsilgne", "own", "aan"]["rho"] > 0.9
    assert tests["Hsilgne", "own", "naa"]["rho"] > 0.9
    assert tests["Hsilgne", "own", "ana"]["p_adjusted"] > 0.05
    assert tests["Hsilgne", "glossed", "naa"]["rho"] is None  # It has no glosses.
    assert tests["<b>Flat", "glossed", "aan"]["rho"] > 0.9
    assert tests["<b>Flat", "glossed", "naa"]["rho"] < -0.9
    sides = by_scale(found.agreement, "language", "pattern", "other_language", "other_pattern")
    assert sides["Hsilgne", "aan", "Hsilgne", "naa"]["low"] > 0.7
    assert sides["<b>Flat", "aan", "<b>Flat", "naa"]["high"] < -0.7
    assert pq.read_table(tmp_path / "scales.parquet").equals(found.scales)
    html = (tmp_path / "report.html").read_text()
    assert "After the noun: <b>yes</b> in Hsilgne; <b>the reverse</b> in &lt;b&gt;Flat." in html
    assert "<b>Flat" not in html
    assert "close to it in <b>1</b>" in html
    assert "left to right in <b>1</b>" in html
    with pytest.raises(InputError, match="--force"):
        aanspark.mirror(str(planted.root), out=tmp_path)


def test_the_command(planted, norms, tmp_path):
    shown = command("mirror", planted.root, "--subjectivity", f"Hsilgne={norms / 'own.tsv'}")
    assert [line.split()[1:4] for line in shown.splitlines()[1:]] == [
        [pattern, "own", "20"] for pattern in ("aan", "naa", "ana")
    ]
    assert "other_pattern" in command("mirror", planted.root, "--out", tmp_path)
    assert "No norms were given" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="'it', which is the language of none"):
        aanspark.mirror(str(planted.root), subjectivity={"it": norms / "own.tsv"})
    with pytest.raises(InputError, match="each once"):
        aanspark.mirror(str(planted.root), str(planted.root))


@pytest.mark.parametrize("size", [10, 60])
def test_how_often_the_correlation_errs(size):
    rng, draws = np.random.default_rng(size), 600

    def drawn(r):
        x, noise = rng.normal(size=(2, size))
        y = r * x + np.sqrt(1 - r**2) * noise
        return correlation(dict(enumerate(np.exp(x))), dict(enumerate(y)))

    assert 0.025 < np.mean([drawn(0)["p"] < 0.05 for _ in range(draws)]) < 0.08
    rho = 6 / np.pi * np.arcsin(0.6 / 2)
    covered = [row["low"] < rho < row["high"] for row in (drawn(0.6) for _ in range(draws))]
    assert 0.93 < np.mean(covered) < 0.985


def test_the_glosses_are_spelt_as_lemmas():
    assert len(load_language("it").glosses) > 200
    for language in built_in_languages():
        assert all(normalise(word) == word for pair in language.glosses.items() for word in pair)
