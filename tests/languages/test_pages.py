"""What is written for people and other tools about a study of NAAs."""

import re
from itertools import pairwise

import pytest

import aanspark
from aanspark import InputError
from aanspark.base.files.storage import Location
from aanspark.interchange.rating_files import export_sample
from aanspark.interchange.studies import item_labels
from aanspark.interchange.tables import export_tables
from aanspark.replication.benchmarks import RatedPair
from aanspark.replication.evaluation import word_similarity
from aanspark.space.stored import StoredSpace
from tests.report.browser import browser, page  # noqa: F401


def test_the_report_asks_the_papers_questions_without_its_figures(mixed, tmp_path):
    text = (mixed.root / "report.html").read_bytes().decode()
    assert "tokens of Hsilgne" in text
    assert "ask the same questions of Hsilgne adjectives after a noun" in " ".join(text.split())
    kept = [row for row in mixed.table("kept_aans").to_pylist() if row["compared"]]
    word, share = re.search(r"One adjective, <i[^>]*>(\w+)</i>, is in (\d+)%", text).groups()
    assert int(share) == round(100 * sum(word in row["item"].split() for row in kept) / len(kept))
    assert "Is the order that people use closer to its inner adjective" in text
    assert re.search(
        r">rapid</i> is the outer adjective \(Ax\), <i[^>]*>social</i> the inner", text
    )
    for theirs in (
        'class="paper"',
        "The paper: ",
        "Paper&#39;s",
        "Holds",
        "against 43",
        "2,800,000,000",
    ):
        assert theirs not in text
    assert not re.search("(kept|rigid|flexible|corpus) AAN|training AN", text)
    for file in export_tables(mixed, tmp_path):
        if file.name.endswith(".tex"):
            assert not re.search("[Pp]aper|AAN", file.read_bytes().decode())


def test_the_explorer_writes_the_noun_first(mixed, page):  # noqa: F811
    row = mixed.table("kept_aans").to_pylist()[0]
    page.goto(f"file://{mixed.root.path}/report.html")
    page.fill("#search", row["item"])
    page.locator("tr.phrase button", has_text=row["item"]).first.click()
    details = page.inner_text("tr.details")
    assert f"{row['noun']} {row['second']} {row['first']}: {row['reverse_count']}." in details
    assert "This order, after this noun" in details
    assert {"ANA", "AAN", "dropped NAA"} <= {*page.locator("#class option").all_inner_texts()}


def test_each_pattern_has_a_joint_model_or_a_reason(mixed):
    facts = mixed.facts("ordering")["joint"]
    assert list(facts) == ["naa", "ana", "aan", "coordinated"]
    assert all("Use more text" in own["reason"] for own in facts.values())


def test_labels_and_raters_phrases_are_in_written_order(mixed, tmp_path):
    vocabulary = mixed.table("vocabulary")
    labels = item_labels(vocabulary)
    assert len(set(labels)) == len(labels)
    assert [re.sub("-[nj]", "", label).replace("_", " ") for label in labels] == vocabulary[
        "item"
    ].to_pylist()
    sheet = export_sample(mixed, Location.of(tmp_path), 2, 0).sheet.read_bytes().decode()
    phrases = {line.split(",")[1].strip('"') for line in sheet.splitlines()[1:]}
    assert phrases <= set(mixed.table("kept_aans")["item"].to_pylist())


def test_ratings_of_another_languages_words_get_no_rho(mixed):
    words = ["house", "car", "idea", "tree", "road", "song", "boat", "plan"]
    known = [
        RatedPair(((a, "noun"),), ((b, "noun"),), at) for at, (a, b) in enumerate(pairwise(words))
    ]
    foreign = [RatedPair((("casa", "noun"),), (("idea", "noun"),), 1)] * 30
    assert word_similarity(StoredSpace(mixed), known)["rho"] is not None
    row = word_similarity(StoredSpace(mixed), known + foreign)
    assert "rho" not in row
    assert "give a version in Hsilgne" in row["note"]


def test_studies_of_different_stacks_need_a_pattern(forwards, mixed):
    with pytest.raises(InputError, match="different stacks, aan and naa"):
        aanspark.compare(str(forwards.root), str(mixed.root))
