"""The report, of runs whose parsers are stand-ins: each returns the gold tree, and likes the marker
in the fourth place as often as a test says."""

import re
from itertools import combinations

import numpy as np
import pytest

from aanspark.base.files.storage import Location
from aanspark.report import wow_page as report
from aanspark.report.wow_page import WowVerdict, answer, example_rows
from aanspark.wow import experiment
from aanspark.wow.conditions import MARKER_TAG
from aanspark.wow.parser.parser import SearchSettings
from aanspark.wow.results import Bootstrap, summarise
from aanspark.wow.scoring import score_parse
from aanspark.wow.trees import parse_tree
from tests.report.browser import assert_legible

VERB = "(VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)) (ADVP (RB today))))"
SHORT = "(VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1))))"
SUBJECT = "(NP-SBJ-1 (DT The) (JJ old) (JJ red) (NN kite))"
PLAIN = f"( (S (NP-SBJ-1 (DT The) {'(JJ old) ' * 6}(NN kite)) {VERB} (. .)))"
ODD = [
    f"( (S (REF (NNP Alan)) {SUBJECT} {VERB} (. .)))",
    f"( (S (NP-VOC (NNP Alan)) (: :) {SUBJECT} {VERB} (. .)))",
    f"( (S (NP-SBJ-1 (REF (NNP Alan)) (DT the) (JJ red) (NN kite)) {VERB} (. .)))",
    f"( (S (LST (LS 3.)) {SUBJECT} {VERB} (. .)))",
    f"( (CAPTION (S {SUBJECT} {VERB} (. .))))",
    f"( (S {SUBJECT} {VERB} (. ,)))",
    f"( (S {SUBJECT.replace('old', 'OLD')} {VERB} (. .)))",
    f"( (S {SUBJECT.replace('old', '-----')} {VERB} (. .)))",
]
CROWDED = (
    "( (S (NP-SBJ-TPC-LOC-1 (NP-TTL-LONG (DT a)) (NP-TMP-LONG (DT I)) (NN WWWWWWWWWWWW) "
    f"(NN 語語語語語語) (NN <script>) {'(JJ Mmmmmmm) ' * 20}) {VERB} (. .)))"
)


def results_of(folder, trees, right=0.0, trained_on=()):
    (folder / "train.mrg").write_text("\n".join([f"( (S {SUBJECT} {VERB}))", *trained_on]), "utf-8")
    (folder / "test.mrg").write_text("\n".join(trees), "utf-8")
    materials = experiment.prepare(
        *(Location.of(folder / f"{n}.mrg") for n in ("train", "test")), 0
    )
    outcome = experiment.Outcome()
    for pairing in experiment.PAIRINGS:
        for index in range(len(trees)):
            gold = parse_tree(materials.test.brackets(pairing[1], index))
            score = score_parse(gold, gold, MARKER_TAG)
            outcome.parses[pairing, index] = experiment.Parsed(str(gold), score, False)
    for index, probe in materials.probes.items():
        liked = 4 if index < right * len(trees) else 2
        outcome.positions["fourth", index] = 1.0 * (probe.positions == liked)
        outcome.positions["random", index] = 0.0 * probe.positions
    return summarise(materials, outcome, SearchSettings())


def opened(page, folder, results):
    (folder / "report.html").write_text(report.as_html(results), "utf-8")
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


@pytest.mark.parametrize(
    ("count", "right", "trained_on", "expected"),
    [
        (40, 1, [], "Yes. .* 100.0% of 40 sentences"),
        (40, 0.7, [], "In part. .* 70.0% of 40 sentences"),
        (90, 0.3, [], "No, .* 30.0% of 90 .* It has learnt something"),
        (40, 0.1, [], "No, .* 10.0% of 40 .* near 100%.$"),
        (29, 1, [], "This run cannot tell. .* needs 30 .* have 29"),
        (40, 1, [PLAIN], "This run cannot tell. .* trained on 100% of the scored"),
    ],
)
def test_the_answer_follows_the_run(tmp_path, count, right, trained_on, expected):
    text = report.as_text(results_of(tmp_path, [PLAIN] * count, right, trained_on))
    assert re.search(rf"counts words\? {expected}", text)


@pytest.mark.parametrize("sentences", [30, 300])
@pytest.mark.parametrize(
    ("right", "control", "wrong"),
    [
        (0.8, 0.1, {WowVerdict.YES}),
        (0.5, 0.1, {WowVerdict.NO}),
        (0.6, 0.6, {WowVerdict.YES, WowVerdict.PARTLY}),
    ],
)
def test_how_often_the_answer_errs(sentences, right, control, wrong):
    generator, bootstrap, errors = np.random.default_rng(1), Bootstrap(sentences), 0
    for _ in range(200):
        own, other = (
            bootstrap.percent(generator.random(sentences) < rate) for rate in (right, control)
        )
        columns = own.columns("at_fourth") | (own - other).columns("vs_random")
        direct = {"sentences": sentences, "fourth": columns | {"vs_chance_low": 1}}
        errors += answer(direct, 0).verdict in wrong
    assert errors <= 200 * 0.05


def test_the_example_is_an_ordinary_sentence(tmp_path):
    rows = example_rows(results_of(tmp_path, [*ODD, PLAIN]).sentences)
    assert {row["sentence"] for row in rows.values()} == {len(ODD)}


def test_without_a_direct_test_there_is_no_answer(tmp_path):
    html = report.as_html(results_of(tmp_path, [f"( (S (NP-SBJ-1 (PRP It)) {SHORT}))"]))
    assert "Not tested" in html
    assert WowVerdict.OPEN in html


def test_the_page_on_a_phone(page, tmp_path):
    opened(page, tmp_path, results_of(tmp_path, [PLAIN] * 40, 0.1))
    assert page.inner_text("h1 + p").startswith("No, not this one.")
    key = dict(
        zip(*(page.locator(f".key {e}").all_inner_texts() for e in ("dt", "dd")), strict=True)
    )
    assert list(key) == ["baseline", "fourth", "trace", "stripped", "random", "fourth*, trace*"]
    assert key["fourth"].endswith("The old old Wow! old old old old kite saw today.")
    assert tmp_path.name not in page.content()
    assert "train.mrg" in page.inner_text("main")
    sizes = page.locator("svg text").evaluate_all(
        """all => all.map(e => { const m = e.getScreenCTM();
        return parseFloat(getComputedStyle(e).fontSize) * Math.hypot(m.a, m.b); })"""
    )
    assert min(sizes) >= 11
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_legible(page)


def test_tree_labels_stay_apart_and_text_and_fit_the_paper(page, tmp_path):
    opened(page, tmp_path, results_of(tmp_path, [CROWDED]))
    assert page.locator(".tree script").count() == 0
    assert "<script>" in page.locator(".tree").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    boxes = page.locator(".pair >> nth=0 >> .tree span").evaluate_all(
        """all => all.map(e => { const text = new Range(); text.selectNodeContents(e);
        return text.getBoundingClientRect().toJSON(); })"""
    )
    assert len(boxes) > 100
    assert min(box["height"] for box in boxes) >= 11
    for a, b in combinations(boxes, 2):
        beside = a["right"] + 4 <= b["left"] or b["right"] + 4 <= a["left"]
        assert beside or a["bottom"] <= b["top"] + 1 or b["bottom"] <= a["top"] + 1
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 700
