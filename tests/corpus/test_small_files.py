"""Small files that are tagged together give the study that they give one by one."""

import json
import random
import shutil
from pathlib import Path

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus import small_files
from aanspark.corpus.planning import Piece
from aanspark.pipeline.planning import run_study
from aanspark.study.shards import shards
from aanspark.study.text import ShardText
from tests.corpora import InProcess, small_settings
from tests.corpus.samples import source_of

PARAGRAPHS = (Path(__file__).parents[1] / "fixtures/text.txt").read_text().split("\n\n")
ITALIAN = "La vecchia casa della nostra famiglia sembra sempre molto piccola quando piove. " * 3
# Each of these would swallow or join the next file, if files were not kept apart.
ENDINGS = ["", "\n", " the big old", " <!-- an open", " <script>", " Mr.", " <a href=", " well-"]
STARTS = ["", "\ufeff", "\n\n", "red house ", "--> ", "</script> ", "known "]


def write_files(folder, seed):
    rng = random.Random(seed)
    folder.mkdir()
    for number in range(40):
        parts = rng.sample([*PARAGRAPHS, ITALIAN], rng.randint(1, 3))
        text = rng.choice(STARTS) + "\n\n".join(parts) + rng.choice(ENDINGS)
        text = text.replace("\n", rng.choice(["\n", "\r\n", "\r"]))
        (folder / f"{number:02}.txt").write_bytes(text.encode())
    (folder / "10-copy.txt").write_bytes((folder / "03.txt").read_bytes())
    (folder / "15-empty.txt").write_text("")
    (folder / "20-foreign.txt").write_text(ITALIAN)
    (folder / "25-large.txt").write_text("\n\n".join(PARAGRAPHS * 60))
    for number, text in enumerate([*PARAGRAPHS[:2], ITALIAN]):
        (folder / f"31-{number}.html").write_text(f"<html><title>A</title><p>{number} {text}")
        (folder / f"32-{number}.json").write_text(
            "\n" + json.dumps({"n": 1, "text": f"So. {text}"})
        )
    (folder / "33-many.json").write_text(json.dumps(["A red car.", "An old mill."]))
    (folder / "30-marks.txt").write_text("<b></b> a\n")


def all_that_was_read(corpus, out, changes):
    settings = small_settings(corpus, **changes)
    study = run_study(settings, out, until="frequencies", cluster=InProcess())
    tables = {
        name: sorted(study.table(name).to_pylist(), key=str)
        for name in ("documents", "foreign", "words", "aan", "occurrences")
    }
    copies = study.table("copies").select(["file", "line"]).to_pylist()
    lines = sorted(line for shard in shards(study) for line in ShardText.load(shard).lines)
    return tables, copies, lines, study.facts("tokenize")


@pytest.mark.parametrize(
    ("seed", "archive", "changes"),
    [
        (0, None, {}),
        (1, "zip", {"reading__participles": True}),
        (2, "gztar", {"reading__sentence_per_line": True}),
        (3, None, {"reading__check_language": False}),
    ],
)
def test_together_they_give_what_they_give_alone(tmp_path, monkeypatch, seed, archive, changes):
    write_files(corpus := tmp_path / "texts", seed)
    if archive:
        corpus = Path(shutil.make_archive(str(corpus), archive, corpus))
    groups, read_together = [], small_files.read_together
    monkeypatch.setattr(small_files, "PIECE_BYTES", 5000)
    monkeypatch.setattr(
        small_files, "read_together", lambda s: groups.append(s) or read_together(s)
    )
    together = all_that_was_read(corpus, tmp_path / "together", changes)
    assert max(map(len, groups)) > 5
    monkeypatch.setattr(small_files, "is_small", lambda *_: False)
    assert together == all_that_was_read(corpus, tmp_path / "alone", changes)
    assert together[3]["copies"]
    assert bool(together[3]["foreign"]) == changes.get("reading__check_language", True)


def test_a_file_that_is_emptied_during_the_run_is_refused(tmp_path):
    (file := tmp_path / "a.txt").write_text(PARAGRAPHS[0])
    source = source_of(file)
    file.write_text("")
    with pytest.raises(InputError, match=r"a\.txt.*changed"):
        small_files.loaded(Piece("a", 0, source.extent), source)
