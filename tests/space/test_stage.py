import numpy as np
import pytest

from aanspark.base.errors import InputError
from aanspark.pipeline.stages import space as stage
from aanspark.space import limits
from aanspark.space.nmf import nmf
from aanspark.space.stored import StoredSpace
from aanspark.space.weighting import weigh
from tests.replication.studies import CONTEXTS, counted, counts_of, run, vocabulary

ITEMS = vocabulary()
COUNTS = counts_of(ITEMS, empty={"dry", "big cart", "mend"})
WORDS = 15


@pytest.mark.parametrize(("group", "block"), [(1, 100), (9, 2), (1000, 7)])
def test_any_blocks_give_the_vectors_of_the_whole_matrix(tmp_path, monkeypatch, group, block):
    monkeypatch.setattr(stage, "_BLOCK_CELLS", block * CONTEXTS)
    monkeypatch.setattr(stage, "_GROUP_CELLS", block * 6)
    study = run(counted(tmp_path, ITEMS, COUNTS, group), until="space")
    weights = weigh(COUNTS.astype(np.float32), "ppmi", COUNTS[:WORDS].sum(axis=0))
    factors = nmf(weights[:WORDS], 6)
    expected = np.vstack([factors.w, np.maximum(weights[WORDS:] @ np.linalg.pinv(factors.h), 0)])
    np.testing.assert_allclose(study.table("vectors")["vector"].to_pylist(), expected, atol=1e-5)
    some = [40, 3, 40, len(ITEMS) - 2]
    np.testing.assert_allclose(StoredSpace(study).vectors(some), expected[some], atol=1e-5)


def test_unreduced_vectors_are_the_normalised_weights(tmp_path):
    settings = {"reduction": "none", "context_smoothing": 0.75, "normalisation": "sum"}
    study = run(counted(tmp_path, ITEMS, COUNTS), until="space", space=settings)
    weights = weigh(COUNTS, "ppmi", COUNTS[:WORDS].sum(axis=0), 0.75)
    expected = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    np.testing.assert_allclose(StoredSpace(study).matrix, expected, atol=1e-6)


def test_items_are_found_by_lemmas_and_class(tmp_path):
    space = StoredSpace(run(counted(tmp_path, ITEMS, COUNTS), until="space"))
    found = [space.word("well", "noun"), space.word("well", "adv"), space.phrase("big", "barn")]
    found.append(space.phrase("old", "big", "barn"))
    assert [ITEMS[row]["kind"] for row in found] == ["noun", "adv", "an", "aan"]
    assert space.word("big", "noun") is space.phrase("barn", "big") is space.phrase("barn") is None
    (nearest,) = space.neighbours(space.vectors([0]), 99, own_ids=[0], kinds=["adj"])
    assert {ITEMS[row]["item"] for row, _ in nearest} == {"old", "red", "good", "warm", "odd"}


@pytest.mark.parametrize(
    ("items", "contexts", "remedy"),
    [
        (len(ITEMS), CONTEXTS, "space.dimensions=15"),
        (len(ITEMS), 9, "space.dimensions=9"),
        (len(ITEMS), 0, "vocabulary.stop_words=0"),
        (0, CONTEXTS, "vocabulary.min_word_count"),
    ],
)
def test_too_small_a_core_names_a_setting_that_works(tmp_path, items, contexts, remedy):
    study = counted(tmp_path, ITEMS[:items], COUNTS[:items, :contexts])
    with pytest.raises(InputError, match=remedy):
        run(study, space={"dimensions": 300})
    if remedy.startswith("space"):
        dimensions = int(remedy.partition("=")[2])
        assert run(study, space={"dimensions": dimensions}).has("analysis")


@pytest.mark.parametrize("limit", [500, 700])
def test_too_large_a_space_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, "MAX_CELLS", limit)
    with pytest.raises(InputError, match=r"over the limit.*vocabulary\.contexts"):
        run(counted(tmp_path, ITEMS, COUNTS), space={"reduction": "none"})
