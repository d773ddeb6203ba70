"""The export of figures, and of a comparison's tables."""

import csv

import pytest

import aanspark
from aanspark.base.errors import InputError
from aanspark.interchange.figures import export_figures
from aanspark.interchange.tables import export_tables
from aanspark.pipeline.planning import run_study
from tests.corpora import InProcess, small_settings

SIGNATURES = {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}


def rows_of(file):
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))


def test_each_plot_of_a_study_comes_with_its_data(folder, tmp_path):
    names = {file.name.split(".")[0] for file in export_figures(folder, tmp_path)}
    assert {"approximation", "attested_vs_unattested", "adjective_scale", "growth"} <= names
    assert "similarity" not in names  # No ratings were given, so it has only the paper's figures.
    for name in names:
        for ending, signature in SIGNATURES.items():
            content = (tmp_path / f"{name}.{ending}").read_bytes()
            assert content.startswith(signature)
            assert str(folder).encode() not in content
    stored = aanspark.open_study(folder).table("approximation").to_pylist()
    plotted = {row["label"]: float(row["value"]) for row in rows_of(tmp_path / "approximation.csv")}
    assert plotted == {row["model"]: row["all"] for row in stored}
    with pytest.raises(InputError, match="--force"):
        export_figures(folder, tmp_path)


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    """Three years of texts, whose register has a name that looks like maths and a formula."""
    folder, lines = tmp_path_factory.mktemp("years"), []
    for number in range(240):
        lines.append(f'<text year="{2000 + number % 3}" register="=$a_{number % 2}^$">')
        for turn in range(3):
            pair = [("big", "old", "new", "fine", "odd")[number % 5], ("red", "blue", "grey")[turn]]
            pair = pair[:: -1 if number % 7 == turn else 1]
            words = [
                *(f"{word}\tJJ\t{word}" for word in pair),
                "car\tNN\tcar",
                f"{number}\tCD\t{number}",
            ]
            lines += ["<s>", *words, "</s>"]
        lines.append("</text>")
    (folder / "c.vert").write_text("\n".join(lines))
    settings = small_settings(folder / "c.vert", reading__check_language=False)
    run_study(settings, folder / "study", until="frequencies", cluster=InProcess())
    for field in ("year", "register"):
        aanspark.compare(folder / "study", by=field, out=folder / field)
    return folder


def test_a_comparisons_figures_and_tables(comparison, tmp_path):
    export_figures(comparison / "year", tmp_path / "figures")
    export_tables(comparison / "year", tmp_path / "tables")
    groups = rows_of(tmp_path / "tables/groups.csv")
    trend = rows_of(tmp_path / "figures/flexibility_trend.csv")
    assert [float(row["x"]) // 1 for row in trend] == [2000, 2001, 2002]
    assert [float(row["value"]) for row in trend] == [100 * float(g["flexibility"]) for g in groups]
    assert f"{100 * float(groups[0]['flexibility']):.1f} &" in (
        (tmp_path / "tables/flexibility.tex").read_text()
    )
    with pytest.raises(InputError, match="There are: groups"):
        export_tables(comparison / "year", tmp_path / "more", ["nothing"])
    with pytest.raises(InputError):
        export_figures(comparison / "study", tmp_path / "none")


def test_a_groups_name_stays_text(comparison, tmp_path):
    export_figures(comparison / "register", tmp_path)
    export_tables(comparison / "register", tmp_path, ["rates"])
    assert rows_of(tmp_path / "rates.csv")[0]["label"] == "'=$a_0^$"
    assert r"=\$a\_0\textasciicircum{}\$ &" in (tmp_path / "rates.tex").read_text()


def test_an_incomplete_comparison_is_refused(comparison, tmp_path):
    (tmp_path / "groups.parquet").write_bytes((comparison / "year/groups.parquet").read_bytes())
    with pytest.raises(InputError, match="Run `aanspark compare` again"):
        export_figures(tmp_path, tmp_path / "figures")
