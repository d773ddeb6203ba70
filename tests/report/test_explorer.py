"""The explorer, used in a browser."""

import csv
import io
import json
import re
from types import SimpleNamespace

import pyarrow as pa
import pytest

from aanspark.base.files.sheets import guarded
from aanspark.report.comparison_page import quoted_pair
from aanspark.report.quoting import quotations
from aanspark.report.study import phrases
from aanspark.report.study.page import report_page
from aanspark.report.study.phrases import kept_phrases
from aanspark.study.folder import StudyFolder
from tests.api.studies import FORMULA, SCRIPT, run
from tests.corpora import generate, write_conllu

PLANTED = {
    "gross/gross/JJ domestic/domestic/JJ Products/product/NNS": 40,
    "long-term/long-term/JJ fiscal/fiscal/JJ children/child/NNS": 2,
    "longterm/longterm/JJ weiße/weiß/JJ Œuvre/œuvre/NN": 2,
    "better/good/JJR health/health/NN care/care/NN": 2,
    "new/new/JJ solar/solar/JJ system/system/NN": 9,
    "gross/gross/JJ product/product/NN , new/new/JJ system/system/NN": 2,
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Return a study of a corpus with the `PLANTED` phrases, all in one document.

    Each planted use has a sentence of its own.
    """
    folder = tmp_path_factory.mktemp("planted")
    file = write_conllu(folder / "c.conllu", generate(400))
    text = file.read_text()
    for phrase, times in PLANTED.items():
        for number in range(times):
            for place, word in enumerate(f"{number}/{number}/CD , {phrase}".split(), 1):
                form, lemma, tag = word.split("/") if "/" in word else [word] * 3
                upos = {"J": "ADJ", "N": "NOUN", "C": "NUM", ",": "PUNCT"}[tag[0]]
                text += f"{place}\t{form}\t{lemma}\t{upos}\t{tag}\t_\t0\tdep\t_\t_\n"
            text += "\n"
    file.write_text(text)
    run(file, folder / "study", vocabulary__commonest_ans=0, vocabulary__phrase_nouns=40)
    return folder / "study"


def listed(page):
    """Return the phrases that the explorer shows."""
    return page.locator("tr.phrase button").all_text_contents()


def saved(page):
    """Press "Save as CSV", and return the name and the rows of the download."""
    with page.expect_download() as download:
        page.click("#save")
    data = download.value.path().read_bytes()
    assert data.startswith("\ufeff".encode())
    return download.value.suggested_filename, [*csv.DictReader(io.StringIO(data.decode()[1:]))]


def test_back_and_reload_bring_the_boxes_and_the_list_back_together(folder, page):
    def view():
        boxes = [page.input_value(box) for box in ("#search", "#class", "#measure")]
        return boxes, page.inner_text("#phrases"), page.text_content("#shown")

    page.goto((folder / "report.html").as_uri())
    page.select_option("#class", "flexible")
    page.select_option("#measure", "fadd cos_n")
    page.fill("#search", "o")
    page.click("th[data-key=measure]")
    page.click("#next")
    before = view()
    assert before[0] == ["o", "flexible", "fadd cos_n"]
    assert before[2].startswith("21 to")
    for link in (None, "#others a"):
        if link:
            page.click(link)
        page.goto("about:blank")
        page.go_back()
        assert view() == before
    page.reload()
    assert view() == before
    page.select_option("#class", "rigid")
    assert view() != before
    page.go_back()
    assert view() == before


def test_a_search_is_shared_by_its_address(folder, page):
    page.goto((folder / "report.html").as_uri())
    assert "#" not in page.url
    page.fill("#search", SCRIPT)
    page.click("th[data-key=count]")
    address, phrases = page.url, listed(page)
    page.goto("about:blank")
    page.goto(address)
    assert page.input_value("#search") == SCRIPT
    assert listed(page) == phrases != []
    assert page.locator("#explorer").bounding_box()["y"] < 100
    page.goto(address.partition("#")[0] + "#explorer?key=x&chosen=y&measure=z&page=-4")
    assert page.text_content("#shown").startswith("1 to 20")


def test_every_listed_phrase_has_a_sentence(planted, page):
    page.goto((planted / "report.html").as_uri())
    page.select_option("#class", "")
    rows = saved(page)[1]
    assert len({row["class"] for row in rows}) > 3
    assert all(row["written"] in row["example"] for row in rows)


def test_a_search_heeds_no_hyphen_space_case_or_ending(planted, page):
    page.goto((planted / "report.html").as_uri())
    terms = ["long-term fiscal children", "longterm weiße Œuvre"]
    for typed, expected in {
        "long term": terms,
        "LONGTERM": terms,
        "long\u2011term": terms,
        "term children": terms[:1],
        "weisse oeuvre": terms[1:],
        "“Gross, domestic  products”": ["gross domestic Products"],
        "better healthcare": ["better health care"],
        "health-care": ["better health care"],
        "newsolar": ["new solar system"],
        "newso": [],
        "?": [],
    }.items():
        page.fill("#search", typed)
        assert sorted(listed(page)) == expected, typed


def test_a_search_that_fails_says_why(planted, page):
    page.goto((planted / "report.html").as_uri())
    page.select_option("#class", "flexible")
    page.fill("#search", "gross domestic product")
    assert page.text_content("#shown") == "No listed phrase of this class matches."
    assert page.is_hidden("#unlisted")
    page.click("text=Show 1 of other classes")
    page.click("tr.phrase button")
    details = page.inner_text(".details")
    assert "by the filter “true_stack”" in details
    assert "gross domestic Products: 40; domestic gross Products: 0." in details
    page.fill("#search", "gross national product")
    assert "every AAN that a filter dropped" in page.inner_text("#unlisted")


def test_every_dropped_aan_is_listed_with_its_filter(folder, page):
    def by_text(table, column):
        rows = StudyFolder.open(folder).table(table).to_pylist()
        return {guarded("{first} {second} {noun}".format(**row)): row[column] for row in rows}

    aans, kept = by_text("aan", "count"), by_text("kept_aans", "count")
    failed = {text: "phrase_words" for text in aans if text not in kept}
    failed |= by_text("dropped", "filter")
    assert len(set(failed.values())) >= 5
    page.goto((folder / "report.html").as_uri())
    page.select_option("#class", "dropped AAN")
    assert {row["phrase"]: row["filter"] for row in saved(page)[1]} == failed
    page.select_option("#class", "dropped by order")
    assert page.text_content("#shown").endswith(f" of {[*failed.values()].count('order')}")
    page.click("th[data-key=sentences]")
    page.locator("tr.phrase button").first.click()
    assert "neither flexible nor rigid" in page.inner_text(".details")
    assert "at least 2 distinct sentences and at most 19" in page.inner_text(".details")


def test_a_capped_list_keeps_the_promise_that_it_makes(planted, monkeypatch):
    monkeypatch.setattr(phrases, "MOST_DROPPED", 60)
    monkeypatch.setattr(phrases, "MOST_OTHERS", 5)
    study = StudyFolder.open(planted)
    html = report_page(study, None)
    least = int(re.search(r"every AAN with (\d+) or more uses", html)[1])
    data = json.loads(re.search(r'id="explorer-data">(.*?)</script>', html)[1])
    embedded = {row[0] for row in data["others"]} | {" ".join(row[:3]) for row in data["rows"]}
    counts = {
        "{first} {second} {noun}".format(**r): r["count"] for r in study.table("aan").to_pylist()
    }
    assert "gross domestic product" in embedded
    assert {text for text, count in counts.items() if count >= least} <= embedded
    assert counts.keys() - embedded


def test_the_csv_has_all_rows_in_their_order_and_text_stays_text(folder, page):
    kept = StudyFolder.open(folder).table("kept_aans").to_pylist()
    rigid = {guarded(row["item"]): row for row in kept if row["order_class"] == "rigid"}
    page.goto((folder / "report.html").as_uri())
    page.select_option("#class", "rigid")
    page.select_option("#measure", "corp delta_pmi")
    page.click("th[data-key=measure]")
    first = listed(page)
    page.click("#next")
    name, rows = saved(page)
    assert name == "phrases-rigid.csv"
    assert [row["written"] for row in rows[:20]] == [*map(guarded, first)]
    assert len(rows) == len(rigid) > 20
    for row in rows:
        assert int(row["strict_count"]) == rigid[row["phrase"]]["count"]
        assert row["reverse"] == guarded("{second} {first} {noun}".format(**rigid[row["phrase"]]))
    values = [float(row["corp_delta_pmi"]) for row in rows]
    assert values == sorted(values, reverse=True)
    assert min(values) < 0
    for awkward in (f"'{FORMULA}", SCRIPT, 'a,"b_c%', "naïve"):
        assert any(awkward in row["phrase"] + row["reverse"] for row in rows)


def test_a_word_of_two_classes_is_named_with_its_class():
    items = ["epic", "epic", "stanza", "old epic poem"]
    near = {"item_id": [3] * 3, "rank": [1, 2, 3], "neighbour": items[:3], "cosine": [0.5] * 3}
    tables = {
        "vocabulary": {"item": items, "sentences": [1] * 4, "documents": [1] * 4},
        "neighbours": near | {"neighbour_kind": ["noun", "adj", "noun"]},
        "kept_aans": {"id": [3], "item": items[3:]},
    }
    [row] = kept_phrases(SimpleNamespace(table=lambda name, *_: pa.table(tables[name])))
    assert [name for name, _ in row["neighbours"]] == ["epic (noun)", "epic (adjective)", "stanza"]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("In 1792 , votes were held under # .", "In 1793 votes were held under # !", True),
        ("WE NEED # NOW", "we need # now", True),
        ("#", "# .", True),
        ("Far off " * 40 + "word " * 20 + "#", "Not so " * 40 + "word " * 20 + "#", True),
        ("The # .", "The king was glad of the # .", False),
        ("Votes were held under # .", "In 1913 , # was adopted .", False),
    ],
)
def test_a_sentence_like_an_earlier_one_is_left_out(one, other, alike):
    rows = [{"text": t, "start": t.index("#"), "end": t.index("#") + 1} for t in (one, other)]
    assert [row["text"] for row in quotations(rows)] == ([one] if alike else [one, other])


def test_the_page_counts_the_sentences_that_it_leaves_out(planted, page):
    page.goto((planted / "report.html").as_uri())
    page.fill("#search", "solar")
    page.click("tr.phrase button")
    assert page.locator(".details li").count() == 1
    assert page.inner_text(".alike") == "Not shown: 2 sentences in nearly the same words."


def test_a_comparison_quotes_whole_words_and_each_groups_sentence_once():
    text = "unbreakable " * 20 + "# " + "unbreakable " * 20
    rows = [{"text": text, "start": 240, "end": 241, "group": group} for group in "aab"]
    pair = quoted_pair({"sentences": rows})
    assert ([row["group"] for row in pair["sentences"]], pair["alike"]) == (["a", "b"], 1)
    shown = "{before}{words}{after}".format(**pair["sentences"][0])
    assert set(shown.split()) == {"…", "unbreakable", "#"}
