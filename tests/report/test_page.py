"""A study's report as a whole: its numbers, and how it looks in a browser."""

import json
import re
from collections import Counter

import pytest

from aanspark.base.wording import fixed, short_paths
from aanspark.report.study import explorer
from aanspark.report.study.page import report_page
from aanspark.study.folder import StudyFolder
from tests.api.studies import FORMULA, SCRIPT, run
from tests.corpora import generate, write_conllu
from tests.report.browser import assert_legible, assert_printable


@pytest.fixture(scope="module")
def study(folder):
    return StudyFolder.open(folder)


def text_of(folder):
    """Return the report's text, without tags, styles or scripts."""
    html = re.sub(r"<(script|style).*?</\1>", "", (folder / "report.html").read_text(), flags=re.S)
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def test_it_shows_the_studys_numbers_and_no_folder(study, folder):
    text = text_of(folder)
    for row in study.table("flexible_vs_rigid").to_pylist():
        assert (row["effect_low"] <= 0 <= row["effect_high"]) == (row["p"] > 0.05)
        assert row["p_adjusted"] == min(1, row["p"] * (26 if row["family"] == "paper" else 6))
        bounds = f"{fixed(row['effect_low'])} to {fixed(row['effect_high'])}"
        assert f"{row['model']} {fixed(row['effect'])} {bounds} {fixed(row['t'], 1)}" in text
    for row in study.table("placebo").to_pylist():
        assert f"By {row['relabelling']} {row['rate']:.1%} {row['rate_plain']:.1%}" in text
    for row in study.table("filters").to_pylist():
        assert f"( {row['filter']} ) {row['removed']:,} {row['remaining']:,}" in text
    assert "No ratings were used" in text
    assert "Left out: 1 file File Reason README" in text
    assert "A rigid AAN at least 2 distinct sentences vocabulary.rigid_above" in text
    assert "A rigid AAN at most 19" in text
    assert "Repeated text can make" not in text
    assert "space.dimensions = 6" in text
    assert 'id="ordering"' in (folder / "report.html").read_text()
    assert folder.parent.name not in (folder / "report.html").read_text()


def test_counting_every_use_gets_a_warning(corpus, copy):
    run(corpus, copy, counting__distinct_sentences=False)
    assert "rare tall cup (5 times in 1 distinct sentence)" in text_of(copy)


def test_a_corpus_with_no_aan_and_a_malformed_record(tmp_path):
    sentences = [[word for word in s if word[1] != "adj"] for s in generate(200)]
    file = write_conllu(tmp_path / "c.conllu", sentences)
    file.write_text(file.read_text() + "1\tbroken\n\n")
    (tmp_path / "same.conllu").symlink_to(file)
    run(tmp_path / "*.conllu", tmp_path / "out", reading__skip_malformed=True)
    text = text_of(tmp_path / "out")
    assert "takes about 100 million tokens, and this corpus has" in text
    assert "Of 12 claims, 12 could not be tested." in text
    assert "Skipped as malformed: 1 record File Line Reason c.conllu" in text
    assert "the same file as c.conllu" in text
    assert not re.search(r"\b(nan|None|inf)\b", text.replace("None were used", ""))


def test_it_follows_the_settings_but_not_sparks(corpus, copy):
    before = StudyFolder.open(copy).stage("report").fingerprint
    assert run(corpus, copy, spark__partitions=2).stage("report").fingerprint == before
    run(corpus, copy, composition__models=["mult", "dilation"], analysis__significance=0.01)
    assert "dilation the noun stretched" in text_of(copy)
    assert "p &lt; 0.01 " in text_of(copy)


def test_the_explorer_states_its_cap(study, monkeypatch):
    monkeypatch.setattr(explorer, "MAX_DETAILED", 5)
    monkeypatch.setattr(explorer, "MAX_LISTED", 9)
    html = report_page(study, None)
    rows = json.loads(re.search(r'id="explorer-data">(.*?)</script>', html)[1])["rows"]
    assert [len(row) > 11 for row in rows] == [True] * 5 + [False] * 4
    assert re.search(r"lists 9 of the (\d+) kept AANs.*details for 5 of the \1 kept", html, re.S)


def test_paths_are_cut_as_far_as_they_stay_distinct():
    paths = ["/home/x/a/1.txt", "/home/x/b/1.txt", "s3://bucket/2.txt"]
    assert list(short_paths(paths).values()) == ["a/1.txt", "b/1.txt", "2.txt"]


def test_the_explorer_searches_sorts_and_shows_text_as_text(study, folder, page):
    page.goto((folder / "report.html").as_uri())
    kept = {row["item"]: row for row in study.table("kept_aans").to_pylist()}
    page.select_option("#class", "kept")
    page.select_option("#measure", "corp delta_pmi")
    assert page.text_content("#shown") == f"1 to 20 of {len(kept)}"

    def column(number):
        return page.locator(f"tr.phrase > :nth-child({number})").all_text_contents()

    page.click("th[data-key=count]")
    occurrences = study.table("occurrences").to_pylist()
    uses = Counter(r["phrase"] for r in occurrences if r["pattern"] == "aan" and not r["between"])
    assert any(uses[item] > row["count"] for item, row in kept.items())
    counts = sorted((uses[item] for item in kept), reverse=True)
    assert list(map(int, column(2))) == counts[:20]
    page.click("#next")
    assert list(map(int, column(2))) == counts[20:40]
    page.select_option("#class", "rigid")
    page.fill("#search", " NAIVE ")
    rigid = [item for item, row in kept.items() if row["order_class"] == "rigid"]
    assert page.text_content("#shown").endswith(f" of {sum('naïve' in item for item in rigid)}")
    page.click("th[data-key=measure]")
    values = [float(cell.replace("−", "-")) for cell in column(8)]
    assert values == sorted(values, reverse=True)

    for awkward in (SCRIPT, FORMULA):
        page.fill("#search", awkward)
        item = column(1)[0]
        item = item if item in kept else item.removesuffix("s")  # It is shown as it is written.
        assert awkward in item
        page.locator("tr.phrase button").first.click()
        details = page.text_content(".details")
        assert awkward in page.locator(".details mark").first.text_content()
        for row in study.table("neighbours").to_pylist():
            assert row["item"] != item or row["neighbour"] in details
        shown = {
            row["attested"]: fixed(row["value"])
            for row in study.table("measures").to_pylist()
            if (row["model"], row["measure"], row["noun"]) == ("fadd", "cos_ax", kept[item]["noun"])
            and {row["first"], row["second"]} == {kept[item]["first"], kept[item]["second"]}
        }
        assert f"fadd{shown[True]} ({shown[False]})" in details
    assert page.locator("img").count() == 0
    page.fill("#search", "nothing")
    assert "No listed phrase" in page.text_content("#shown")


def test_it_fits_a_phone_and_its_links_lead_somewhere(folder, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((folder / "report.html").as_uri())
    page.locator("tr.phrase button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    broken = "[...document.links].map(a => a.hash).filter(hash => !document.querySelector(hash))"
    assert page.evaluate(broken) == []


def test_it_follows_the_readers_dark_mode(folder, page):
    page.goto((folder / "report.html").as_uri())
    page.locator("tr.phrase button").first.click()
    assert_legible(page)


def test_print_hides_nothing_and_strands_no_heading(study, folder, page):
    page.goto((folder / "report.html").as_uri())
    page.select_option("#class", "rigid")
    assert page.is_hidden("#printed")
    assert_printable(page)
    rigid = study.facts("analysis")["kept"]["rigid"]
    assert page.inner_text("#printed").startswith(f"Rows 1 to 20 of {rigid}. Class: rigid. Sorted")
    assert page.is_hidden("#search")
    name, value = (cell.bounding_box() for cell in page.locator(".settings td").all()[:2])
    assert name["width"] > value["width"] / 2


def test_it_opens_with_findings_that_the_tables_bear_out(corpus, copy, page):
    study = run(corpus, copy, report__title=SCRIPT, counting__window=3)
    page.goto((copy / "report.html").as_uri())
    assert page.inner_text("h1") == f"Adjective order in {SCRIPT}"
    sections = page.locator("main > h2").evaluate_all("all => all.map(heading => heading.id)")
    assert sections[:2] == ["explorer", "findings"]
    uses = [row for row in study.table("occurrences").to_pylist() if not row["between"]]
    counts = Counter(row["phrase"] for row in uses if row["pattern"] == "aan")
    phrase, times, reversed_times = page.locator("#commonest tbody tr > *").all_inner_texts()[:3]
    first, second, noun = phrase.split()
    assert int(times) == counts[phrase]
    assert int(reversed_times) == counts[f"{second} {first} {noun}"]
    [flexibility] = study.table("flexibility")["flexibility"].to_pylist()
    assert f"{100 * (1 - flexibility):.0f} times in 100" in page.inner_text("#both-ways")
    methods = page.inner_text(".methods")
    assert f"{study.manifest.tokens:,} tokens of English in 2 documents" in methods
    assert "within 3 tokens on each side" in methods
