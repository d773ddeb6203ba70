"""A remedy for one file must work, and must not spoil the others."""

import re

import pytest

from aanspark.base.errors import InputError
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from tests.corpora import InProcess

TEXT = "We didn’t see the naïve café – or did we?\n"
PADDING = "The old barn leans.\n\n" * 5000


def words(tmp_path, config=None):
    corpora = {} if config else {"corpora": [{"path": str(tmp_path / "texts")}]}
    settings = load_settings(config and str(config), corpora)
    study = run_study(settings, tmp_path / "out", until="frequencies", cluster=InProcess())
    counts = {}
    for row in study.table("words").to_pylist():
        counts[row["lemma"]] = counts.get(row["lemma"], 0) + row["count"]
    return counts


@pytest.mark.parametrize(
    "odd",
    [TEXT.encode("cp1252"), (PADDING + TEXT).encode("cp1252"), TEXT.encode("utf-16")],
    ids=["windows", "windows, late in the file", "utf-16"],
)
def test_one_odd_file_gets_a_remedy_of_its_own(tmp_path, odd):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text(f"Yes. {TEXT}")
    (tmp_path / "texts/b.txt").write_bytes(odd)
    with pytest.raises(InputError, match=r"b\.txt") as refusal:
        words(tmp_path)
    message = str(refusal.value)
    assert "--encoding" not in message
    assert "latin-1" not in message
    entry = "\n".join(re.search(r'(path = ".*"), (encoding = "[^"]*")', message).groups())
    config = tmp_path / "study.toml"
    config.write_text(f"[[corpora]]\npath = '{tmp_path / 'texts'}'\n[[corpora]]\n{entry}")
    counts = words(tmp_path, config)
    assert [counts[word] for word in ("naïve", "café", "not", "–")] == [2] * 4


def test_when_no_file_can_be_read_the_option_is_advised(tmp_path):
    (tmp_path / "texts").mkdir()
    for name in "ab":
        (tmp_path / "texts" / name).write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(InputError, match="give --encoding cp1252"):
        words(tmp_path)
