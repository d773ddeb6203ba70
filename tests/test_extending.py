"""A format, a model, a pattern and a language each take one entry, as CONTRIBUTING.md says."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import aanspark
from aanspark import InputError
from aanspark.composition import MODELS
from aanspark.corpus.reading import FORMATS, Format
from aanspark.language import loading
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from tests.api.studies import answer, command
from tests.corpora import InProcess, generate, small_settings, write_conllu

ROOT = Path(__file__).parents[1]
ADDED = """
[defaults.patterns.graded]
words = "degree:adv adjective:adj noun:noun"
"""


def example(name):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text())
    [block] = [block for block in blocks if re.search(rf"(def|class) {name}\(", block)]
    exec(block, names := {"__name__": __name__})
    return names[name]


def test_a_format(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "chat", Format(example("chat_texts"), suffixes=(".chat",)))
    said = [f"{who}: We sold {n} big red cars.\n" for n in range(2, 22) for who in ("Ann", "Bo")]
    (file := tmp_path / "a.chat").write_text("".join(said))
    # However many tasks there are, a reader that cannot start in mid-file is never asked to.
    settings = small_settings(file, spark__partitions=3, counting__skip_copies=False)
    study = run_study(settings, tmp_path / "out", until="frequencies", cluster=InProcess())
    assert study.table("aan")["count"].to_pylist() == [40]
    assert sorted(study.table("documents")["speaker"].to_pylist()) == ["Ann"] * 20 + ["Bo"] * 20
    assert "format    chat" in command("inspect", file)
    with pytest.raises(InputError, match=r"Choose from .*, chat\."):
        run_study(small_settings(file, reading__format="chit"), tmp_path / "no")


def test_a_query(tmp_path):
    texts = {"news": "It is a big red car. So is the big old van.", "blog": "I saw a big new bus."}
    records = [json.dumps({"text": text, "genre": genre}) for genre, text in texts.items()]
    (file := tmp_path / "a.jsonl").write_text("\n".join(records))
    study = run_study(
        small_settings(file), tmp_path / "o", until="frequencies", cluster=InProcess()
    )
    genres_of = example("genres_of")
    assert genres_of(study, "big").to_pydict() == {"genre": ["blog", "news"], "uses": [1, 2]}
    assert not len(genres_of(study, "red' or '1' = '1"))


def test_a_language_with_a_pattern_and_a_model(tmp_path, monkeypatch):
    english = loading.language_file(loading.load_language(), "language.toml").read_text("utf-8")
    (folder := tmp_path / "sco").mkdir()
    (folder / "language.toml").write_text(english.replace('"English"', '"Scots"') + ADDED)
    folders = loading._built_in() | {"sco": folder}
    monkeypatch.setattr(loading, "_built_in", lambda: folders)
    monkeypatch.setitem(MODELS, "larger", example("Larger"))
    corpus, out = write_conllu(tmp_path / "a.conllu", generate(1200)), tmp_path / "out"
    settings = small_settings(
        corpus,
        reading__language="Scots",
        composition__models="larger,wadd",
        analysis__resamples=100,
    )
    study = run_study(settings, out, cluster=InProcess())

    assert (
        json.loads((out / "manifest.json").read_text())["settings"]["reading"]["language"] == "sco"
    )
    with pytest.raises(InputError, match=r"one of: .*sco"):
        load_settings(None, {"reading.language": "xx"})

    row = study.table("graded").to_pylist()[0]
    words = row["degree"], row["adjective"], row["noun"]
    assert row["count"] > 0
    assert " ".join(words) in json.dumps(answer("examples", out, *words))

    assert study.table("approximation")["model"].to_pylist()[:2] == ["wadd", "larger"]
    report = (out / "report.html").read_text("utf-8")
    assert MODELS["larger"].about in report
    assert "Scots" in report
    opened = aanspark.open_study(out)
    larger = np.maximum(opened.vector("big"), opened.vector("house"))
    np.testing.assert_allclose(opened.vector("big house", model="larger"), larger)
    command("export", "observations", out, "--model=larger", "--out", tmp_path / "o.csv")
    assert "ab_cos_n" in (tmp_path / "o.csv").read_text("utf-8")


@pytest.mark.parametrize("language", loading.built_in_languages(), ids=lambda own: own.code)
def test_a_built_in_languages_main_file_is_a_language_by_itself(language):
    file = loading.language_file(language, "language.toml")
    alone, whole = (
        load_settings(None, {"reading.language": str(n)}) for n in (file, language.code)
    )
    assert alone.patterns == whole.patterns


def test_an_unknown_model_is_refused_before_any_work(tmp_path):
    corpus = write_conllu(tmp_path / "a.conllu", generate(20))
    with pytest.raises(InputError, match=r"names 'lager', .* Choose from: wadd, fadd"):
        run_study(small_settings(corpus, composition__models=["lager"]), tmp_path / "out")
    assert not (tmp_path / "out").exists()
