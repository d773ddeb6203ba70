"""The explorer's phrases that were not kept, and the metadata beside its examples."""

import random
import tarfile
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pytest

from aanspark.pipeline.planning import refresh
from aanspark.report.quoting import metadata_line
from aanspark.report.study.phrases import reversed_phrase
from aanspark.study.query.commonest import commonest
from aanspark.study.schemas import TABLES
from tests.api.studies import SCRIPT, run
from tests.corpora import generate, stored_tables, write_conllu


def random_uses(rng, part):
    """Yield rows for one part of `occurrences`. Every tenth document goes on in the next part."""
    for _ in range(300):
        first, second = rng.choices(["a", "b", "é", "c d", "e"], k=2)
        sentence, noun = 100 * part + rng.randrange(100), rng.choice("xy")
        yield {
            "pattern": rng.choice(["aan", "mine"]), "phrase": f"{first} {second} {noun}",
            "first": first, "second": second, "noun": noun, "first_kind": "noun",
            "second_kind": "adjective", "between": rng.choice([0, 0, 1]), "sentence": sentence,
            "strict": rng.random() < 0.5, "repeat": sentence % 7 == 0,
            "document": (sentence + 5) // 10, "first_form": first.upper(), "second_form": second,
            "noun_form": noun + rng.choice(["", "", "", f"S{rng.randrange(40)}"]),
        }  # fmt: skip


@pytest.mark.parametrize("limit", [4, 1000])
def test_the_figures_are_those_of_a_naive_count(tmp_path, limit):
    rng, uses, parts = random.Random(limit), defaultdict(list), []
    for part in range(4):
        rows = sorted(random_uses(rng, part), key=lambda row: (row["phrase"], row["sentence"]))
        parts.append(pa.Table.from_pylist(rows * (part != 2), TABLES["occurrences"].schema))
        for row in parts[-1].to_pylist():
            if row["between"] == 0:
                uses[row["pattern"], row["phrase"]].append(row)
    always = pa.table({"first": ["e"], "second": ["a"], "noun": ["x"]})
    chosen = commonest(stored_tables(tmp_path, occurrences=parts), "aan", limit, 2 * limit, always)
    counted = {(row["pattern"], row["phrase"]): row for row in chosen.rows}
    assert counted.keys() == uses.keys() if limit == 1000 else 4 <= len(counted) <= 32
    assert ("aan", "e a x") in counted
    in_both_orders = {
        key: len(phrase_uses) + len(uses.get((key[0], reversed_phrase(phrase_uses[0])), ()))
        for key, phrase_uses in uses.items()
        if phrase_uses[0]["first"] != phrase_uses[0]["second"]
    }
    assert all(key in counted for key, count in in_both_orders.items() if count >= chosen.least)
    written = {(use["noun"], use["noun_form"].lower()) for key in counted for use in uses[key]} - {
        ("x", "x"),
        ("y", "y"),
    }
    assert {(word, form) for word, forms in chosen.forms.items() for form in forms} == written
    for key, row in counted.items():
        phrase_uses, reverse = uses[key], (key[0], reversed_phrase(row))
        assert (row["count"], row["strict"]) == (
            len(phrase_uses),
            sum(use["strict"] for use in phrase_uses),
        )
        assert row["sentences"] == len(
            {use["sentence"] for use in phrase_uses if not use["repeat"]}
        )
        assert row["documents"] == len({use["document"] for use in phrase_uses})
        assert row["kinds"] == ("noun", "adjective")
        assert reverse[1] == f"{row['second']} {row['first']} {row['noun']}"
        assert (reverse in counted) == (reverse in uses)


@pytest.mark.parametrize(
    ("phrase", "noun", "reverse"),
    [
        ("a and b", None, "b and a"),
        ("n a b", "n", "n b a"),
        ("a b ab b", "b", "b a ab b"),
        ("a a b", "a", "a b a"),
    ],
)
def test_a_reverse_swaps_the_modifiers(phrase, noun, reverse):
    assert reversed_phrase({"phrase": phrase, "first": "a", "second": "b", "noun": noun}) == reverse


def test_metadata_is_short_and_names_no_local_folder():
    fields = {"path": "/home/me/a.txt", "dos": r"C:\me\b.txt", "n": 0, "none": None}
    assert metadata_line(fields) == "n: 0; dos: b.txt; path: a.txt"
    assert len(metadata_line({f"f{n}": "x" * 999 for n in range(50)})) < 125


def write_stacks(file, generated):
    """Write the `generated` sentences, and four documents with phrases that will not be kept."""
    write_conllu(file, generated)
    the = ("a", "DET", "DT")
    stack = [("small", "ADJ", "JJ"), ("plastic", "NOUN", "NN"), ("mug", "NOUN", "NN")]
    aan = [("odd", "ADJ", "JJ"), ("shiny", "ADJ", "JJ"), ("mug", "NOUN", "NN")]
    text = f"# newdoc id = {SCRIPT}\n" + file.read_text()
    for number, words in enumerate([stack, stack, [stack[1], stack[0], stack[2]], aan]):
        text += f"# newdoc id = d{number}\n"
        for place, (word, upos, tag) in enumerate([(f"v{number}", "VERB", "VB"), the, *words], 1):
            text += f"{place}\t{word}\t{word}\t{upos}\t{tag}\t_\t0\tdep\t_\t_\n"
        text += "\n"
    file.write_text(text)
    return file


def cells(page):
    """Return the texts in the explorer's first row."""
    return page.locator("tr.phrase").first.locator("> *").all_text_contents()


@pytest.mark.parametrize("adjectives", [True, False])
def test_a_search_finds_phrases_that_were_not_kept(tmp_path, page, adjectives):
    generated = [[w for w in s if adjectives or w[1] != "adj"] for s in generate(1500)]
    study = run(
        write_stacks(tmp_path / "c.conllu", generated), tmp_path / "out", report__fields="ID"
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "out/report.html").as_uri())
    kept = len(study.table("kept_aans"))
    assert bool(kept) == adjectives
    page.select_option("#class", "kept" if kept else "")
    assert page.text_content("#shown").endswith(f" of {kept or 3}")
    if kept:
        page.locator("tr.phrase button").first.click()
        assert SCRIPT[:30] in page.text_content(".details li small")
    page.select_option("#class", "")
    page.fill("#search", "plastic mug")
    page.click("th[data-key=documents]")
    assert cells(page) == ["small plastic mug", *"2122", "–", "other stackadjective + noun"]
    page.fill("#search", "shiny mug")
    page.select_option("#class", "dropped AAN")
    page.locator("tr.phrase button").first.click()
    assert cells(page)[5].endswith("%cannot tell")
    assert "from 1 text: the counts cannot tell" in page.text_content(".share")
    assert page.locator("h2#flexibility").count() == 1
    failed = {row["noun"]: row["filter"] for row in study.table("dropped").to_pylist()}
    assert f"filter “{failed.get('mug', 'phrase_words')}”:" in page.text_content(".details")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_study_of_format_1_gets_a_report(tmp_path, page):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/study-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    refresh(tmp_path / "study", "report")
    page.goto((tmp_path / "study/report.html").as_uri())
    assert "An earlier aanspark" in page.text_content("#others")
    assert len(cells(page)) == page.locator("#phrases th[data-key]:visible").count() == 5
    page.locator("tr.phrase button").first.click()
    assert page.text_content(".details li small")[-1].isdigit()
