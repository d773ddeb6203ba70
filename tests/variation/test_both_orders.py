"""A statistic on order rests only on contexts in which both orders would have been recorded."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark.base.arrays import taken
from aanspark.pipeline.planning import run_study
from aanspark.study.query.texts import long_whole_files
from tests.api.studies import command
from tests.corpora import InProcess, small_settings, stored_tables

TAGS = {"A": "ADJ\tJJ", "N": "NOUN\tNN", "V": "VERB\tVBN", "D": "DET\tDT", "R": "ADV\tRB"}


def study_of(folder, documents, **changes):
    """Run a study of documents, each a genre and a phrase with words written form/class/lemma."""
    lines = []
    for number, (genre, phrase) in enumerate(documents):
        lines += [f"# newdoc id = {number}", f"# meta::genre = {genre}"]
        for place, word in enumerate([f"w{number}/D", *phrase.split()], 1):
            form, tag, *lemma = word.split("/")
            lines.append(f"{place}\t{form}\t{[*lemma, form][0]}\t{TAGS[tag]}\t_\t0\tdep\t_\t_")
        lines.append("")
    (folder / "corpus.conllu").write_text("\n".join(lines) + "\n")
    settings = small_settings(folder / "corpus.conllu", reading__check_language=False, **changes)
    run_study(settings, folder / "study", until="frequencies", cluster=InProcess())
    return folder / "study"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("stone/N Turkish/A", "Turkish/A stone/N"),
        ("plastic/A small/A", "small/A plastic/N"),  # The tagger goes by the order.
        ("painted/V/paint big/A", "big/A painted/V/paint"),
    ],
)
def test_evenly_used_orders_never_look_fixed(tmp_path, one, other):
    frames = {"a": "a/D {} dome/N", "some": "some/D {} domes/N/dome"}
    documents = [(g, frame.format(pair)) for g, frame in frames.items() for pair in (one, other)]
    groups = aanspark.compare(study_of(tmp_path, documents * 40), by="genre", kinds="any").groups
    with_a, with_some = groups.to_pylist()
    assert (with_a["phrases"], with_a["flexibility"]) == (80, pytest.approx(0.5, abs=0.01))
    assert (with_some["phrases"], with_some["flexibility"]) == (0, None)
    assert with_some["stacks"] >= 40
    assert with_some["repeats"] == 0


def test_a_phrase_is_not_absent_because_a_word_is_tagged_otherwise(tmp_path):
    phrases = ["a/D small/A plastic/N cup/N", "a/D plastic/A small/A cup/N"]
    folder = study_of(tmp_path, [("x", phrase) for phrase in phrases] * 40)
    for words in ("small plastic cup", "plastic small cup"):
        found = aanspark.open_study(folder).phrase(words)
        assert (found.count, found.reverse_count) == (40, 40)
        assert found.share.share == pytest.approx(0.5)
        printed = command("phrase", folder, words)
        assert "does not have" not in printed
        assert "fixed" not in printed


def test_a_rare_slip_of_the_tagger_does_not_hide_a_reversal(tmp_path):
    documents = [("x", "some/D major/A public/A cups/N/cup")] * 95
    documents += [("x", "some/D public/A major/N cups/N/cup")] * 5
    [row] = aanspark.open_study(study_of(tmp_path, documents)).table("pair_shares").to_pylist()
    assert (row["first"], row["count"], row["reverse_count"]) == ("major", 95, 5)


@pytest.mark.parametrize("gap", ["", "adv? "])
def test_a_pattern_of_two_slots_may_have_its_noun_first(tmp_path, gap):
    phrases = ["sold/V/sell cups/N/cup"] * 3 + ["cups/N/cup sold/V/sell"] * 2
    phrases += ["cups/N/cup often/R sold/V/sell"]
    words = [f"verb:verb {gap}noun:noun", f"noun:noun {gap}verb:verb"]
    folder = study_of(tmp_path, [("x", p) for p in phrases], patterns__vn__words=words)
    study = aanspark.open_study(folder)
    columns = ["phrase", "first", "second", "first_kind", "position", "length"]
    rows = sorted(tuple(row.values()) for row in study.table("occurrences", columns).to_pylist())
    expected = [("cup often sell", "cup", "sell", "noun", 1, 3)] * bool(gap)
    expected += [("cup sell", "cup", "sell", "noun", 1, 2)] * 2
    assert rows == expected + [("sell cup", "sell", "cup", "verb", 1, 2)] * 3
    found = study.phrase("cups sold")
    assert (found.count, found.reverse_count) == (2, 3)
    [group] = aanspark.compare(folder, by="genre", pattern="vn").groups.to_pylist()
    assert (group["phrases"], group["heaviest_weight"]) == (5 + bool(gap), 1)
    assert group["flexibility"] == pytest.approx(0.6)


def test_22_million_documents(tmp_path):
    """Their paths are too long for Arrow's 32-bit offsets, even at 100 characters each."""
    paths, size = pa.array(["/corpus/" + "x" * 92, "/corpus/alone"]), 2_000_000
    parts = []
    for start in range(0, 22_000_000, size):
        numbers = np.arange(start, start + size)
        files = pa.DictionaryArray.from_arrays((numbers == 21_999_998).astype(np.int8), paths)
        parts.append(
            pa.table({"document": numbers, "file": files, "sentences": np.full(size, 1000)})
        )
    study = stored_tables(tmp_path, documents=parts)
    assert long_whole_files(study)[0].tolist() == [21_999_998]
    assert study.documents([7, 21_999_998]).sort_by("document")["file"].combine_chunks() == paths


def test_rows_are_taken_from_more_text_than_one_arrow_array_can_hold():
    long_words = pa.array(["x" * 100_000] * 1000)
    words = pa.chunked_array([long_words] * 22 + [pa.array(["last"])])
    assert words.nbytes > 2**31
    assert taken(pa.table({"word": words}), [22_000])["word"].to_pylist() == ["last"]


def test_the_export_and_the_comparison_count_the_same_uses(tmp_path):
    phrases = ["a/D big/A red/A fire/N truck/N", "a/D red/A big/A truck/N", "a/D big/A big/A cup/N"]
    phrases += ["some/D small/A plastic/N cups/N/cup", "some/D plastic/A small/A cups/N/cup"]
    folder = study_of(tmp_path, [("x", phrase) for phrase in phrases] * 3)
    uses = pq.read_table(aanspark.export_observations(folder, tmp_path / "uses.parquet").path)
    assert uses["alphabetical"].to_pylist() == [True, False] * 3
    [group] = aanspark.compare(folder, by="genre").groups.to_pylist()
    [summary] = aanspark.open_study(folder).table("flexibility").to_pylist()
    assert group["phrases"] == summary["phrases"] == 6
