import json
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest

from aanspark.base.files.storage import Location
from aanspark.cli import main
from aanspark.wow import experiment
from aanspark.wow.conditions import MARKER
from aanspark.wow.parser.parser import SearchSettings
from aanspark.wow.passives import is_passive
from aanspark.wow.positions import log_probabilities, probe_of
from aanspark.wow.results import Bootstrap, summarise
from tests.wow.toy import toy_trees

PASSIVE = "(VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1))))"
HOSTILE = f"( (S (NP-SBJ-1 (DT the) {'(JJ $x^$) ' * 4}(NN <script>)) {PASSIVE} (. .)))"


def of_length(words):
    return f"( (S (NP-SBJ-1 {'(JJ old) ' * (words - 3)}(NN kite)) {PASSIVE}))"


TEST = [HOSTILE, of_length(40), of_length(41), *toy_trees(30, seed=5)]


class InProcess:
    def __init__(self, cores):
        self.cores = cores

    def broadcast(self, value):
        return SimpleNamespace(value=value)

    def map(self, function, items, advance):
        return [function(item) for item in items]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    (folder / "train.mrg").write_text("\n".join([*toy_trees(150, seed=4), "( (S (NN x)"]))
    (folder / "test.mrg").write_text("\n".join(TEST))
    (folder / "active.mrg").write_text("( (S (NP-SBJ (PRP It)) (VP (VBD rained))))")
    return folder


@pytest.fixture(scope="module")
def materials(data):
    return experiment.prepare(Location.of(data / "train.mrg"), Location.of(data / "test.mrg"), 0)


@pytest.fixture(scope="module")
def outcome(materials):
    return experiment.run(materials, SearchSettings(), InProcess(cores=10))


def wow(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["wow", *map(str, arguments)])
    return stop.value.code


def run(data, out, *options, train="train.mrg"):
    return wow("run", "--train", data / train, "--test", data / "test.mrg", "--out", out, *options)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_run_on_spark(cluster, data, materials, outcome, tmp_path, capsys):
    (tmp_path / "wow.json").write_text('{"format": "aanspark-wow-1"}')
    (tmp_path / "notes.txt").write_text("mine")
    assert run(data, tmp_path) == 2
    assert "wow.json exists" in capsys.readouterr().err
    assert run(data, tmp_path, "--force") == 0
    assert "train.mrg, line 151: skipped a tree" in capsys.readouterr().err
    assert sorted(contents(tmp_path)) == [
        *["notes.txt", "positions.parquet", "report.html"],
        *["results.parquet", "sentences.parquet", "wow.json"],
    ]
    rows = pq.read_table(tmp_path / "results.parquet").to_pylist()
    assert [(row["train"], row["test"]) for row in rows] == [
        *[(name, name) for name in ("baseline", "fourth", "trace", "stripped", "random")],
        *[("baseline", "fourth"), ("baseline", "trace")],
    ]
    sentences = pq.read_table(tmp_path / "sentences.parquet").to_pylist()
    for row in rows:
        own = [s for s in sentences if (s["train"], s["test"]) == (row["train"], row["test"])]
        own = [s for s in own if s["scored"]]
        assert row["sentences"] == len(own) == sum(map(is_passive, TEST)) - 1
        total = sum(s["gold_brackets"] + s["parse_brackets"] for s in own)
        assert row["f1"] == pytest.approx(200 * sum(s["matched"] for s in own) / total)
        assert row["f1_low"] <= row["f1"] <= row["f1_high"]
    assert min(row["f1"] for row in rows[:5]) > 80
    assert rows[6]["f1"] < rows[2]["f1"]
    summary = json.loads((tmp_path / "wow.json").read_text())
    assert summary["baseline_on_all_sentences"]["any_length"]["valid"] == len(TEST)
    assert len(summary["train"]["malformed"]) == 1
    # `outcome` had two tasks for each condition.
    assert rows == summarise(materials, outcome, SearchSettings()).conditions
    assert "This run cannot tell" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(("liked", "rate"), [(4, 100), (3, 0), (None, None)])
def test_the_direct_test_tells_a_parser_that_counts(materials, outcome, liked, rate):
    positions = dict(outcome.positions)
    for index, probe in materials.probes.items():
        positions["fourth", index] = np.where(probe.positions == liked, -9.0, -np.inf)
    results = summarise(materials, experiment.Outcome(outcome.parses, positions), SearchSettings())
    direct = results.summary["direct_test"]
    chance = np.mean([100 / (len(probe.words) + 1) for probe in materials.probes.values()])
    assert direct["chance"]["at_fourth"] == pytest.approx(chance)
    assert direct["fourth"]["at_fourth"] == pytest.approx(chance if rate is None else rate)
    assert sum(direct["curve"]["random"].values()) == pytest.approx(100)


def test_positions_count_from_the_start_of_the_clause():
    inner = f"(S (NP-SBJ-1 (DT the) (JJ old) (NN kite)) {PASSIVE})"
    probe = probe_of(f"(TOP (S (NP-SBJ (PRP I)) (VP (VBD knew) (SBAR {inner})) (. .)))")

    def parse(words, search):
        assert search.guide_weight == 0
        return SimpleNamespace(score=float(words[5] == MARKER))

    scores = log_probabilities(SimpleNamespace(parse=parse), probe, SearchSettings())
    assert probe.positions.tolist() == [-1, 0, 1, 2, 3, 4, 5, 6]
    assert probe.positions[scores == 1].tolist() == [4]
    assert probe.positions[probe.in_clause].tolist() == [1, 2, 3, 4, 5]
    assert probe_of(f"(TOP (S (NP-SBJ-1 (PRP it)) {PASSIVE}))") is None
    assert probe_of(f"(TOP (S {inner} (CC and) {inner}))") is None


def test_intervals_are_paired_and_of_the_right_width():
    hits = (np.arange(400) % 2).astype(float)
    bootstrap = Bootstrap(400)
    assert list(bootstrap.percent(hits).columns("x").values()) == pytest.approx(
        [50, 50 - 4.9, 50 + 4.9], abs=0.5
    )
    shifted = bootstrap.percent(hits + 0.01) - bootstrap.percent(hits)
    assert list(shifted.columns("x").values()) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("name", ["thesis.tex", "report.html", "wow.json"])
def test_other_peoples_folders_are_left_alone(data, tmp_path, capsys, name):
    (tmp_path / name).write_text("[1]")
    assert run(data, tmp_path) == 2
    assert "new or empty folder" in capsys.readouterr().err
    assert run(data, tmp_path / name) == 2
    assert contents(tmp_path) == {name: b"[1]"}


def test_a_failed_run_changes_nothing(data, tmp_path, capsys):
    assert run(data, tmp_path / "new", train="active.mrg") == 2
    assert "found no passive sentence" in capsys.readouterr().err
    assert run(data, tmp_path / "new", "--guide-weight", "nan") == 2
    assert contents(tmp_path) == {}
    earlier = {"wow.json": b'{"format": "aanspark-wow-1"}', "report.html": b"earlier"}
    for name, content in earlier.items():
        (tmp_path / name).write_bytes(content)
    assert run(data, tmp_path, train="absent.mrg") == 2
    assert contents(tmp_path) == earlier


def test_transform_prints_trees_that_score_reads(data, tmp_path, capsys):
    assert wow("transform", data / "test.mrg", "--passives", "--words", "--position", "2") == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == sum(map(is_passive, TEST))
    assert lines[0] == "the Wow! $x^$ $x^$ $x^$ $x^$ <script> saw ."
    assert wow("transform", data / "test.mrg", "--condition", "trace") == 0
    (tmp_path / "trace.txt").write_text(capsys.readouterr().out)
    assert wow("score", tmp_path / "trace.txt", tmp_path / "trace.txt", "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert [figures[name] for name in ("recall", "precision", "f1")] == [100] * 3
    assert figures["valid"] == len(TEST)
    assert wow("score", data, tmp_path / "trace.txt") == 2
    assert "is a folder" in capsys.readouterr().err
