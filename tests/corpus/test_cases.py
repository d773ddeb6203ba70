"""Small inputs as people really have them, each with its right answer.

A case gives the whole table of ANs (`an`; null if the input must be refused), debris that must not
be counted (`not_words`), at times the number of `sentences`, and whether a refusal is right too.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

from aanspark.base.errors import InputError
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings, parse_changes
from tests.corpora import InProcess

FOLDER = Path(__file__).parent.parent / "fixtures/cases"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(tmp_path, case):
    arguments = case.get("args", [])
    prefixes = {"--set": "", "--language": "reading.language=", "--format": "reading.format="}
    options = zip(arguments[::2], arguments[1::2], strict=True)
    changes = parse_changes([prefixes[option] + value for option, value in options])
    changes |= {"corpora": [{"path": str(FOLDER / case["file"])}]}
    settings = load_settings(None, changes)
    try:
        study = run_study(settings, tmp_path / "study", until="frequencies", cluster=InProcess())
    except InputError:
        if case.get("may_refuse") or case["an"] is None:
            return
        raise
    assert case["an"] is not None, "accepted, but must be refused"
    found = Counter()
    for row in study.table("an").to_pylist():
        found[f"{row['adjective']} {row['noun']}"] += row["count"]
    assert dict(found) == case["an"]
    sentences = sum(study.table("sources")["sentences"].to_pylist())
    assert sentences == case.get("sentences", sentences)
    assert not set(study.table("words")["lemma"].to_pylist()) & set(case.get("not_words", []))
