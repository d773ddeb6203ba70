import gzip

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.base.files import compression
from aanspark.corpus import planning, probing, sharding, source
from aanspark.counting import cooccurrence, merging, row_sums
from aanspark.counting.vocabulary.classes import Thresholds
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import tokenize
from aanspark.settings.counting import Vocabulary
from aanspark.settings.loading import load_settings
from aanspark.space import limits
from aanspark.study.folder import StudyFolder
from tests import naive
from tests.corpora import UPOS, InProcess, generate, small_settings, with_evidence, write_conllu

WORDS = [
    *((lemma, "adj") for lemma in ("red", "old", "é", "z", "and")),
    *((lemma, "noun") for lemma in ("car", "red", "hall")),
    *((lemma, "other") for lemma in (",", "and", "or")),
    ("oslo", "propn"),
    ("go", "verb"),
]
corpora = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12), min_size=1)


def count(folder, sentences, cluster=None, **changes):
    settings = small_settings(write_conllu(folder / "corpus.conllu", sentences), **changes)
    study = run_study(
        settings, folder / "out", until="cooccurrence", cluster=cluster or InProcess()
    )
    return study, naive.expected(sentences, settings)


@pytest.mark.parametrize("partitions", [1, 7])
def test_every_count_on_spark_equals_the_naive_one(tmp_path, cluster, partitions):
    study, expected = count(tmp_path, generate(3000), cluster, spark__partitions=partitions)
    assert {order for _, _, order in expected["vocabulary"].values()} == {None, "flexible", "rigid"}
    assert len(study.table("sources")) == len(study.parts("an")) == partitions
    assert naive.stored(study) == expected


@given(corpora, st.integers(1, 4), st.integers(0, 3), st.booleans())
def test_any_small_corpus_is_counted_exactly(tmp_path_factory, sentences, parts, stop, lenient):
    changes = {"an_min": 1, "part_min": 0, "rigid_above": 0, "commonest_ans": 0} if lenient else {}
    changes |= {"stop_words": stop, "min_word_count": 1 + (stop == 3)}
    changes = {f"vocabulary__{key}": value for key, value in changes.items()}
    changes["counting__distinct_sentences"] = parts != 2
    study, expected = count(
        tmp_path_factory.mktemp("s"), sentences, spark__partitions=parts, **changes
    )
    assert naive.stored(study) == expected


def test_counts_do_not_depend_on_the_size_of_shards_blocks_or_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_TOKENS", 1)
    monkeypatch.setattr(row_sums, "_BLOCK_CELLS", 50)
    monkeypatch.setattr(cooccurrence, "_ROW_GROUP_CELLS", 1)
    parts = [generate(700, seed) for seed in range(4)]
    files = [write_conllu(tmp_path / f"{n}.conllu", part) for n, part in enumerate(parts)]
    settings = small_settings(*files, spark__partitions=2)
    study = run_study(settings, tmp_path / "out", until="cooccurrence", cluster=InProcess())
    assert len(set(study.table("sources")["shard"].to_pylist())) >= 4
    assert naive.stored(study) == naive.expected([s for part in parts for s in part], settings)
    keys = [row[:2] for row in naive.rows(study, "cooccurrence")]
    assert keys == sorted(keys)


def test_a_count_passes_two_to_the_32(tmp_path):
    sentences = [[("ha", "noun")] * 10_000] * 43
    settings = small_settings(
        write_conllu(tmp_path / "c.conllu", sentences), vocabulary__stop_words=0
    )
    settings = settings.model_copy(
        update={"spark": settings.spark.model_copy(update={"partitions": 1})}
    )
    study = run_study(settings, tmp_path / "out", until="cooccurrence", cluster=InProcess())
    assert naive.rows(study, "cooccurrence") == [(0, 0, 43 * 10_000 * 9_999)]
    assert 43 * 10_000 * 9_999 > 2**32


def test_more_contexts_than_fit_in_16_bits():
    tokens, offsets = np.array([0, 1, 0], np.int32), np.array([0, 3])
    items, contexts = np.array([0, -1], np.int32), np.array([-1, 69_999], np.int32)
    no_phrases = np.empty(0, np.int32), np.empty(0, np.int64)
    found = row_sums.list_occurrences(tokens, offsets, items, contexts, *no_phrases, 70_000)
    blocks = list(
        row_sums.OccurrenceIndex([found], 1).blocks(0, 1, np.full((1, 3), -1, np.int32), 70_000)
    )
    [merged] = row_sums.merge_blocks(blocks, 0, 1, 70_000)
    assert [column.tolist() for column in merged] == [[0], [69_999], [2]]


@pytest.mark.parametrize("partitions", [1, 7])
def test_duplicates_count_once_and_the_first_is_kept(tmp_path, cluster, partitions):
    distinct = generate(900)
    retagged = [[(lemma, "verb") for lemma, _ in sentence] for sentence in distinct[:300]]
    sentences = distinct + retagged + distinct[::-1]
    first = {}
    for sentence in sentences:
        first.setdefault(tuple(lemma for lemma, _ in sentence), sentence)
    changes = {"counting__skip_duplicates": True, "spark__partitions": partitions}
    study, _ = count(tmp_path, sentences, cluster, **changes)
    assert naive.stored(study) == naive.expected(list(first.values()), study.settings)
    assert study.manifest.tokens == sum(map(len, first.values()))
    assert len(study.table("duplicates")) == len(sentences) - len(first)


@pytest.mark.parametrize("partitions", [1, 5])
def test_each_aan_has_its_distinct_sentences_and_their_lines(tmp_path, partitions):
    sentences = generate(1200) + generate(300)
    study, _ = count(tmp_path, sentences, spark__partitions=partitions)
    seen, line = {}, 1
    for sentence in sentences:
        for table, key, _, _ in naive.spans(sentence):
            if table == "aan":
                text = " ".join(lemma for lemma, _ in sentence)
                seen.setdefault(" ".join(key), {}).setdefault(text, line)
        line += len(sentence) + 1
    aans = [row for row in study.table("vocabulary").to_pylist() if row["kind"] == "aan"]
    assert any(row["sentences"] < row["count"] for row in aans)
    examples = study.table("examples").to_pylist()
    for aan in aans:
        assert aan["sentences"] == len(seen[aan["item"]])
        own = [row for row in examples if row["item"] == aan["item"]]
        assert [(row["text"], row["line"]) for row in own] == list(seen[aan["item"]].items())[:3]
        assert {row["text"][row["start"] : row["end"]] for row in own} == {aan["item"]}
        assert {row["source"] for row in own} == {str(tmp_path / "corpus.conllu")}


def test_the_filters_account_for_every_phrase(tmp_path):
    study, expected = count(tmp_path, generate(3000), vocabulary__part_min=10)
    kept = [order for _, _, order in expected["vocabulary"].values() if order]
    steps = [row for row in study.table("filters").to_pylist() if row["kind"] == "aan"]
    assert all(step["removed"] for step in steps)
    assert steps[-1]["remaining"] == len(kept)
    assert sum(step["removed"] for step in steps) == len(expected["aan"]) - len(kept)
    reasons = study.table("dropped")["filter"].to_pylist()
    assert [reasons.count(step["filter"]) for step in steps[1:]] == [
        s["removed"] for s in steps[1:]
    ]
    growth = naive.rows(study, "growth")
    assert growth[-1] == (study.manifest.tokens, kept.count("flexible"), kept.count("rigid"))
    assert sum(growth[0][1:]) < len(kept) / 4


def test_thresholds_scale_with_the_corpus_unless_set():
    def limits(*tokens, **given):
        return Thresholds.in_force(Vocabulary(**given), *tokens)

    assert limits(10**11) == Thresholds(100, 10, 10, 20, 200)
    assert limits(700_000_000) == Thresholds(50, 5, 5, 10, 100)
    assert limits(10**11, 700_000_000) == Thresholds(100, 5, 5, 10, 100)
    assert limits(2800, an_min=1) == Thresholds(1, 0.01, 0.01, 1, 20)
    assert limits(2800).an_min == 3


def test_other_tools_read_the_tables(tmp_path, cluster):
    from pyspark.sql import SparkSession

    study, expected = count(tmp_path, generate(500))
    spark = SparkSession.builder.config("spark.sql.warehouse.dir", tmp_path).getOrCreate()
    for name in ("words", "cooccurrence"):
        path, total = str(tmp_path / "out" / f"{name}.parquet"), sum(expected[name].values())
        assert sum(pq.read_table(path)["count"].to_pylist()) == total
        assert pd.read_parquet(path)["count"].sum() == total
        assert duckdb.sql(f"select sum(count) from '{path}'").fetchall() == [(total,)]
        assert spark.read.parquet(path).groupBy().sum("count").first()[0] == total
    tokens = duckdb.sql(f"""
        select count(*)
        from '{study.root}/corpus/tokens/*.parquet' as tokens
        join '{study.root}/corpus/types/*.parquet' as types
            on parse_filename(tokens.filename) = parse_filename(types.filename)
            and tokens.type = types.file_row_number
        where lemma = 'café' and tag = 'NN'""")
    assert tokens.fetchall() == [(expected["words"]["café", "noun"],)]


def test_the_english_web_treebank_is_counted_exactly(tmp_path, cluster, reference_data):
    path = reference_data / "ud" / "ewt-test.conllu.gz"
    classes = {upos: pos for pos, upos in UPOS.items()} | {"AUX": "verb"}
    sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        fields = [line.split("\t") for line in block.split("\n")]
        words = [f[1:4] for f in fields if f[0].isdigit()]
        sentences.append(
            [
                naive.Word(
                    form, (form if lemma == "_" else lemma).lower(), classes.get(upos, "other")
                )
                for form, lemma, upos in words
            ]
        )
    settings = load_settings(None, {"corpora": [{"path": str(path)}]})
    study = run_study(settings, tmp_path / "out", until="cooccurrence", cluster=cluster)
    assert study.manifest.tokens == 25_094
    assert naive.stored(study) == naive.expected(sentences, settings)


@pytest.mark.parametrize("ratio", [1, 20])
def test_tasks_share_a_compressed_file_and_each_unpacks_it_once(tmp_path, monkeypatch, ratio):
    """With a ratio of 1, most of the content lies beyond where it is expected to end."""
    monkeypatch.setattr(source, "MOST_USUAL_RATIO", ratio)
    monkeypatch.setattr(planning, "_ROUNDS", 8)
    starts, real = [], compression.chunks
    monkeypatch.setattr(compression, "chunks", lambda *a: starts.append(a) or real(*a))
    sentences, packed = generate(400), tmp_path / "one.conllu.gz"
    packed.write_bytes(gzip.compress(write_conllu(tmp_path / "plain", sentences).read_bytes()))
    settings = small_settings(packed, spark__partitions=3)
    study = run_study(settings, tmp_path / "out", until="cooccurrence", cluster=InProcess())
    assert naive.stored(study) == naive.expected(sentences, settings)
    assert len(set(study.table("sources")["shard"].to_pylist())) == 3
    assert len(starts) == 1 + 3  # The driver looks at the start of the file.
    assert study.facts("tokenize")["documents"] == 1


def test_many_files_are_probed_by_tasks_and_only_to_be_read(tmp_path, monkeypatch, cluster):
    monkeypatch.setattr(tokenize, "MANY_FILES", 3)
    monkeypatch.setattr(probing, "probe", None)  # In this process.
    (folder := tmp_path / "corpus").mkdir()
    parts = [generate(60, seed) for seed in range(5)]
    for number, part in enumerate(parts):
        write_conllu(folder / f"{number}.conllu", part)
    settings, out = small_settings(folder), tmp_path / "out"
    study = run_study(settings, out, until="cooccurrence", cluster=cluster)
    assert naive.stored(study) == naive.expected([s for part in parts for s in part], settings)
    again = run_study(settings, out, until="cooccurrence", cluster=InProcess())
    assert again.manifest == study.manifest
    before = tokenize.inputs(settings, study).keys
    assert tokenize.inputs(small_settings(folder, reading__sample=0.5), study).keys != before
    (folder / "3.conllu").write_bytes(b"%PDF-1.4")
    with pytest.raises(InputError, match=r"3\.conllu: this is a PDF"):
        run_study(settings, out, until="cooccurrence", cluster=cluster)


def test_frequency_tables_have_plain_columns_and_the_commonest_rows_first(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "_ROW_GROUP", 7)
    monkeypatch.setattr(merging, "_COUNT_CAP", 5)
    study, expected = count(tmp_path, generate(300), spark__partitions=2)
    assert naive.stored(study) == expected
    study = with_evidence(study, tmp_path / "evidence")
    for name in ("words", "an", "stacks", "lone_adjectives"):
        for part in study.parts(name):
            rows = pq.read_table(part.path)
            assert rows.schema == study.schema(name)
            assert rows["count"].to_pylist() == sorted(rows["count"].to_pylist(), reverse=True)


def test_too_large_a_core_is_refused_before_it_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    settings = small_settings(write_conllu(tmp_path / "c.conllu", generate(300)))
    with pytest.raises(InputError, match=r"over the limit.*vocabulary\.contexts=3 "):
        run_study(settings, tmp_path / "out", cluster=InProcess())
    assert list(StudyFolder.open(tmp_path / "out").manifest.stages) == ["tokenize", "frequencies"]
    counted = run_study(settings, tmp_path / "out", until="cooccurrence", cluster=InProcess())
    assert counted.has("cooccurrence")  # The limit is the space's alone.


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple | list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(inner)


@pytest.mark.parametrize("block_cells", [50, row_sums._BLOCK_CELLS])
def test_what_tasks_yield_holds_no_more_memory_than_it_uses(tmp_path, monkeypatch, block_cells):
    """Spark keeps all that a task yields until the shuffle, with any buffer behind it."""
    monkeypatch.setattr(row_sums, "_BLOCK_CELLS", block_cells)
    yielded = []

    class Recording(InProcess):
        def run(self, items, scatter, *shuffles, advance):
            def recording(item):
                for result in scatter(item):
                    yielded.append(result)
                    yield result

            return super().run(items, recording, *shuffles, advance=advance)

    study, expected = count(tmp_path, generate(1000), Recording(), spark__partitions=5)
    assert naive.stored(study) == expected
    assert sum(isinstance(value, row_sums.RowBlock) for _, value in yielded) >= 5
    for array in arrays_in(yielded):
        assert not isinstance(array.base, np.ndarray) or array.base.nbytes == array.nbytes
