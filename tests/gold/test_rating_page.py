"""rate.html in Chromium, with touch events. Its clock stands still unless a test moves it."""

import csv
import re

import pytest

from aanspark.gold import files
from aanspark.gold.sample import rating_page
from aanspark.io.storage import Location
from aanspark.language.loading import load_language
from tests.api.studies import FORMULA, SCRIPT, command
from tests.frame.test_stored_studies import unpacked
from tests.gold.importing import add, stored
from tests.report.browser import assert_legible

PAIRS = [
    ["p1", "big red car", "bus"],
    ["p2", "incomprehensible " * 7, "internationalisation " * 4],
    ["p3", "x" * 600, "y"],
    ["p4", "old wooden boat", "ship"],
]
FULL = "Storage.prototype.setItem = () => { throw new Error('full'); }"
BLOCKED = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })"


class Rater:
    def __init__(self, page, file):
        self.page, self.file = page, file

    def start(self, name="Anna"):
        self.page.goto(self.file.as_uri())
        self.enter(name)
        if self.page.is_visible("#known"):
            self.tap("#mine")
        return self

    def enter(self, name):
        self.page.fill("#rater", name)
        self.tap("#start button")

    def tap(self, selector, *gaps):
        """One tap, and another on the same spot after each gap. Then time to read."""
        self.page.locator(selector).evaluate("e => e.scrollIntoView({block: 'nearest'})")
        box = self.page.locator(selector).bounding_box()
        for gap in (*gaps, 600):
            self.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            self.page.clock.run_for(gap)

    def rate(self, value, *gaps):
        self.tap(f"#scale [value='{value}']", *gaps)

    def shown(self):
        return tuple(self.page.locator("#phrase, #neighbour").all_text_contents())

    def save(self, button="#save"):
        with self.page.expect_download() as download:
            self.tap(button)
        download.value.save_as(saved := self.file.parent / download.value.suggested_filename)
        return saved

    def ratings(self, button="#save"):
        rows = csv.DictReader(self.save(button).read_text("utf-8-sig").splitlines())
        return {(row["phrase"], row["neighbour"]): int(row["rating"]) for row in rows}


@pytest.fixture
def rater(browser, tmp_path):
    file = tmp_path / "rate.html"
    file.write_text(rating_page("demo", PAIRS, load_language(), "en"), "utf-8")
    context = browser.new_context(
        offline=True, has_touch=True, viewport={"width": 375, "height": 667}
    )
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
    page.clock.install(time=0)
    page.clock.pause_at(1_800_000_000)
    yield Rater(page, file)
    context.close()
    assert faults == []


def test_it_keeps_progress_and_saves_what_import_reads(copy, rater):
    command("gold", "export", copy, "--per-class", 12)
    pairs = {row["id"]: row for row in files.read(Location.of(copy), "pairs")}
    rater.file, page, given, name = copy / "gold" / "rate.html", rater.page, {}, '=Zoë, "Z"'

    def rate(value):
        given[rater.shown()] = value
        page.keyboard.press(str(value))
        page.clock.run_for(600)

    rater.start(name).rate(1)
    early = rater.save().rename(copy / "gold" / "z.csv")
    rater.tap("#back")
    rate(7)
    corrected = rater.save().rename(copy / "gold" / "a.csv")
    add(copy, corrected, early)
    assert list(stored(copy).values()) == [7]
    rate(3)
    rater.start("somebody else")
    assert "0 of 72" in page.text_content("#status")
    rater.start(name)
    assert "2 of 72" in page.text_content("#status")
    for number in range(70):
        rate(number % 7 + 1)
    assert page.is_visible("#finished")
    assert page.locator("img").count() == 0
    assert all(any(text in " ".join(pair) for pair in given) for text in (SCRIPT, FORMULA))

    saved = rater.save()
    cells = [cell for row in csv.reader(saved.read_text().splitlines()) for cell in row]
    assert not any(cell.startswith("=") for cell in cells)
    add(copy, saved)
    assert stored(copy) == {
        (name.casefold(), key): given[pair["phrase"], pair["neighbour"]]
        for key, pair in pairs.items()
    }


def test_a_double_tap_rates_one_pair_and_shows_the_rating(rater):
    given = {}
    rater.start()
    for value, gaps in enumerate([(30,), (450,), (150, 150)], 2):
        given[pair := rater.shown()] = value
        rater.rate(value, *gaps)
        assert rater.page.text_content("#last") == f"Last: {value} for {pair[0]} – {pair[1]}"
    assert rater.ratings() == given


def test_held_and_doubled_keys_and_a_slow_second_click_rate_one_pair(rater):
    page = rater.start().page
    page.focus("#scale [value='5']")
    for done, key in enumerate(["3", "Enter", "Space"], 1):
        page.keyboard.press(key)
        for _ in range(3):
            page.keyboard.down(key)
            page.clock.run_for(400)
        page.keyboard.up(key)
        assert f"{done} of 4" in page.text_content("#status"), key
    page.keyboard.press("ArrowLeft")
    page.clock.run_for(600)
    page.click("#scale [value='2']")
    page.mouse.down()
    page.clock.run_for(600)
    page.mouse.up()
    assert sorted(rater.ratings().values()) == [2, 3, 5]


@pytest.mark.parametrize("width", [375, 1280])
def test_controls_stay_in_place(rater, width):
    page = rater.page
    page.set_viewport_size({"width": width, "height": 667})

    def boxes():
        return [button.bounding_box() for button in page.locator("#work button").all()]

    rater.start("A name that is much too long for one line " * 3)
    first = boxes()
    assert all(box["x"] + box["width"] <= width and box["y"] + box["height"] < 667 for box in first)
    for _ in PAIRS:
        fits = page.locator("#card").evaluate("e => e.scrollHeight <= e.clientHeight")
        assert fits or rater.shown()[1] == "y"
        rater.rate(4)
        assert boxes() == first
        page.evaluate(f"() => {{ {FULL} }}")
    assert page.is_visible("#finished")
    assert page.is_visible("#warning")
    rater.tap("#back", 600)
    assert "Pair 3" in page.text_content("#status")
    assert list(rater.ratings().values()) == [4] * 4


@pytest.mark.parametrize("storage", ["", FULL, BLOCKED], ids=["kept", "full", "blocked"])
def test_the_list_reaches_skipped_and_earlier_pairs(rater, storage):
    page = rater.page
    page.add_init_script(storage)
    first = rater.start().shown()
    rater.rate(1)
    skipped = rater.shown()
    rater.tap("#skip")
    rater.rate(3)
    rater.rate(3)
    assert "reload" not in page.inner_text("main").lower()
    assert page.is_visible("#warning") == bool(storage)
    leaving = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(leaving) == bool(storage)
    rater.tap("summary")
    page.wait_for_selector("#list .rated")
    assert page.locator("#list b").all_text_contents() == ["1", "skipped", "3", "3"]
    rater.tap("#list button >> nth=0")
    rater.rate(7)
    rater.tap("#unrated")
    rater.tap("#list button:visible")
    rater.rate(5)
    ratings = rater.ratings()
    assert (ratings[first], ratings[skipped], len(ratings)) == (7, 5, 4)
    assert not page.evaluate(leaving)


def test_progress_kept_by_the_first_releases_page_goes_on(rater, tmp_path):
    study = unpacked(1, tmp_path)
    rater.file, given = study / "gold" / "rate.html", {}
    rater.start()
    for value in (6, 2):
        given[rater.shown()] = value
        rater.rate(value)
    old = rater.save()
    command("gold", "export", study, "--force")
    assert rater.start("ANNA").ratings() == given
    assert rater.shown() not in given
    given[rater.shown()] = 4
    rater.rate(4)
    add(study, old, rater.save())
    assert sorted(v for (name, _), v in stored(study).items() if name == "anna") == [2, 4, 6]


@pytest.mark.parametrize("storage", ["", BLOCKED], ids=["kept", "blocked"])
def test_a_second_rater_takes_over(rater, storage):
    page = rater.page
    page.add_init_script(storage)
    first = rater.start("Anna Weiß").shown()
    rater.rate(7)
    rater.tap("summary")
    rater.tap("#unrated")
    assert rater.ratings("#change") == {first: 7}
    assert page.input_value("#rater") == ""
    for name in ("anna weiß", "Anna  WEISS"):  # The import would take these for hers.
        rater.enter(name)
        assert "has 1 rating under that name" in page.inner_text("#known")
        assert not page.is_visible("#work")
        rater.tap("#not-mine")
    page.keyboard.type("Ben 2")
    rater.tap("#start button")
    assert page.text_content("#status") == "Pair 1 · 0 of 4 rated by Ben 2"
    assert page.text_content("#last") == ""
    rater.tap("summary")
    assert page.locator("#list b:not(:empty), [aria-pressed=true]").count() == 0
    assert page.locator("#list button").count() == 4
    second = rater.shown()
    rater.rate(1)
    assert rater.ratings("#change") == {second: 1}
    rater.enter("Anna Weiß")
    rater.tap("#mine")
    assert rater.ratings() == {first: 7}


def test_each_study_and_rater_has_a_file_name_of_its_own(copy, rater):
    def saved(name, *options):
        if options:
            command("gold", "export", copy, "--force", *options)
        rater.start(name).rate(1)
        return rater.save().name

    rater.file = copy / "gold" / "rate.html"
    names = [saved("Anna", "--per-class", 2)]
    assert re.fullmatch(r"ratings-study-[0-9a-f]{6}-Anna\.csv", names[0])
    assert rater.page.inner_text("#study") == f"Study study · sample {names[0].split('-')[2]}"
    names += [saved("Anna", "--per-class", 3), saved("Anna", "--per-class", 3, "--title", SCRIPT)]
    assert rater.page.title().startswith(SCRIPT)
    assert SCRIPT in rater.page.inner_text("#study")
    names += map(saved, ["A B", "A/B", "रीता", "रिता", "語" * 99])
    assert len(set(names)) == len(names)


def test_it_follows_dark_mode_and_prints_as_a_list(rater):
    page = rater.start().page
    rater.rate(5)
    rater.tap("#back")
    assert_legible(page)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("#list b").all_text_contents() == ["5", "", "", ""]
    assert page.locator("#list").evaluate("e => e.scrollHeight <= e.clientHeight")
    assert page.locator("button:visible").count() == page.locator("#list button").count()
    page.emulate_media(media="screen")
    rater.save("#change")
    rater.enter("Anna")
    assert_legible(page)
