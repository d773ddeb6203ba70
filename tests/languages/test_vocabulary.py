"""The vocabulary of a language with adjectives on both sides of the noun."""

from collections import Counter

import pytest

from aanspark import InputError
from aanspark.space.stored import StoredSpace
from tests.languages.conftest import SENTENCES, mixed_sentences


def test_the_commonest_triples_and_their_parts_are_extras(mixed):
    space = StoredSpace(mixed)
    for kind in ("ana", "naa", "aan"):
        rows = [r for r in mixed.table(kind).to_pylist() if r["first"] != r["second"]]
        rows.sort(key=lambda r: (-r["count"], r["first"], r["second"], r["noun"]))
        for row in rows[:8]:
            at = space.phrase(row["first"], row["second"], row["noun"], kind=kind)
            if row["count"] < 3:
                assert at is None or space.column("order_class")[at]
                continue
            assert space.column("count")[at] == row["count"]
            for slot in ("first", "second"):
                assert space.phrase(row[slot], row["noun"], kind="an") is not None
                assert space.phrase(row[slot], row["noun"], kind="na") is not None
    items = mixed.table("vocabulary").to_pylist()
    assert len({(item["kind"], item["item"]) for item in items}) == len(items)
    assert Counter(item["kind"] for item in items)["ana"] == 8
    assert {item["kind"] for item in items if item["role"] == "phrase"} == {"na", "naa"}
    assert set(mixed.table("neighbours")["neighbour_kind"].to_pylist()).isdisjoint(["an", "ana"])
    kept = {item["item"] for item in items if item["order_class"]}
    assert set(mixed.table("examples")["item"].to_pylist()) == kept


@pytest.mark.parametrize("kind", ["an", "ana", "aan"])
def test_an_extras_contexts_are_the_rest_of_its_sentences(mixed, kind):
    item = next(row for row in mixed.table("vocabulary").to_pylist() if row["kind"] == kind)
    classes = [{"a": "adj", "n": "noun"}[letter] for letter in kind]
    words = list(zip(item["item"].split(), classes, strict=True))
    ids = {(row["lemma"], row["pos"]): row["id"] for row in mixed.table("contexts").to_pylist()}
    expected = Counter(
        ids[word]
        for sentence in mixed_sentences()
        for at in range(len(sentence))
        if sentence[at : at + len(words)] == words
        for word in sentence[:at] + sentence[at + len(words) :]
        if word in ids
    )
    cells = mixed.table("cooccurrence").to_pylist()
    assert {c["context_id"]: c["count"] for c in cells if c["item_id"] == item["id"]} == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reading__language": "en", "counting__stack": "naa"}, "naa is not counted .* English"),
        ({"patterns__aan__words": "noun:noun first:adj second:adj"}, "order first, second, noun"),
    ],
)
def test_a_stack_that_cannot_be_studied_is_refused(run, changes, message):
    with pytest.raises(InputError, match=message):
        run(SENTENCES[:5], **changes)
