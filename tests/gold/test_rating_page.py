"""rate.html in Chromium, with touch events. Its clock stands still unless a test moves it."""

import csv
import re
from collections import defaultdict

import pytest

from aanspark.base.files.storage import Location
from aanspark.language.loading import load_language
from aanspark.replication.gold import files
from aanspark.report.rating_page import rating_page
from tests.api.studies import FORMULA, SCRIPT, command
from tests.gold.importing import add, stored
from tests.pipeline.test_stored_studies import unpacked
from tests.report.browser import assert_legible

PAIRS = [
    ["p1", "big red car", "bus"],
    ["p2", "incomprehensible " * 7, "internationalisation " * 4],
    ["p3", "x" * 600, "y"],
    ["p4", "old wooden boat", "ship"],
]
FULL = "Storage.prototype.setItem = () => { throw new Error('full'); }"
BLOCKED = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })"

LEAVING_IS_QUESTIONED = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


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
def device(browser, tmp_path):
    """A function that returns a rater at a new device, with its own storage and a later clock."""
    contexts, faults = [], []
    (demo := tmp_path / "rate.html").write_text(
        rating_page("demo", PAIRS, load_language(), "en"), "utf-8"
    )

    def new_device(file=demo, **options):
        size = {"width": 375, "height": 667}
        contexts.append(browser.new_context(offline=True, has_touch=True, viewport=size, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
        page.clock.install(time=0)
        page.clock.pause_at(1_800_000_000 + 1000 * len(contexts))
        return Rater(page, file)

    yield new_device
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def rater(device):
    return device()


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
    assert page.evaluate(LEAVING_IS_QUESTIONED) == bool(storage)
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


@pytest.mark.parametrize("version", [1, 2])
def test_progress_kept_by_an_earlier_releases_page_goes_on(rater, tmp_path, version):
    study = unpacked(version, tmp_path)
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
    assert by_rater(study) == [[2, 4, 6]]


def by_rater(study):
    """Return the sorted ratings of each rater who is called Anna."""
    ratings = defaultdict(list)
    for (label, _), value in stored(study).items():
        if label.startswith("anna"):
            ratings[label].append(value)
    return sorted(map(sorted, ratings.values()))


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_releases_file_is_corrected_by_its_own_rater_alone(device, tmp_path, version):
    study = unpacked(version, tmp_path)
    anna = device(study / "gold" / "rate.html").start()
    anna.rate(6)
    add(study, anna.save())
    command("gold", "export", study, "--force")
    namesake = device(anna.file).start()
    namesake.rate(1)
    add(study, namesake.save())
    assert by_rater(study) == [[1], [6]]
    anna.start().tap("#back")
    anna.rate(7)
    add(study, anna.save(), replace=version == 1)  # The files of 0.1.0 have no times.
    assert by_rater(study) == [[1], [7]]


@pytest.mark.parametrize("storage", ["", FULL, BLOCKED], ids=["kept", "full", "blocked"])
def test_namesakes_on_two_devices_are_two_raters(copy, device, storage):
    command("gold", "export", copy, "--per-class", 2)
    downloads = []
    for value in (2, 6):
        anna = device(copy / "gold" / "rate.html")
        anna.page.add_init_script(storage)
        anna.start().rate(4)
        downloads.append(anna.save().rename(copy / f"early-{value}.csv"))
        anna.tap("#back")
        anna.rate(value)
        anna.rate(value)
        downloads.append(anna.save())
    assert add(copy, *downloads)["raters"] == 2
    assert by_rater(copy) == [[2, 2], [6, 6]]


def test_a_rater_keeps_her_id_in_another_sample(copy, rater):
    rater.file = copy / "gold" / "rate.html"
    command("gold", "export", copy, "--per-class", 2)
    rater.start().rate(2)
    first = rater.save()
    command("gold", "export", copy, "--per-class", 3, "--force")
    rater.page.reload()
    rater.enter("ANNA")
    assert "1 rating of another sample" in rater.page.inner_text("#known")
    rater.tap("#mine")
    rater.rate(5)
    assert add(copy, first, rater.save())["raters"] == 1


@pytest.mark.parametrize("back", ["button", "key", "after reloading"])
def test_back_returns_to_the_pair_that_was_just_rated(rater, back):
    skipped = rater.start().shown()
    rater.tap("#skip")
    rater.rate(3)
    rater.rate(3)
    rater.tap("summary")
    rater.tap("#list button >> nth=0")
    rater.rate(1)
    assert "Pair 4" in rater.page.text_content("#status")
    if back == "after reloading":
        rater.start()
    if back == "key":
        rater.page.keyboard.press("ArrowLeft")
        rater.page.clock.run_for(600)
    else:
        rater.tap("#back")
    assert rater.shown() == skipped
    rater.rate(7)
    ratings = rater.ratings()
    assert (ratings.pop(skipped), list(ratings.values())) == (7, [3, 3])


@pytest.mark.parametrize("pointer", ["mouse", "slow mouse", "finger"])
def test_a_double_click_on_a_row_opens_it_whatever_scrolls_under_it(rater, pointer):
    pairs = [[f"p{number}", f"phrase {number}", "word"] for number in range(30)]
    rater.file.write_text(rating_page("demo", pairs, load_language(), "en"), "utf-8")
    page, downloads = rater.start().page, []
    page.on("download", lambda download: downloads.append(download))
    rater.rate(4)
    rater.tap("summary")
    page.add_style_tag(content="main { padding-bottom: 100vh }")
    for row, control in enumerate(["#back", "#skip", "#save", "#change", "summary"], 2):
        page.evaluate("scrollTo(0, 0)")
        box = page.locator(control).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.locator("#list button").nth(row).evaluate(
            "(row, y) => scrollBy(0, row.getBoundingClientRect().y + row.offsetHeight / 2 - y)", y
        )
        for count in (1, 2):
            if pointer == "finger":
                page.touchscreen.tap(x, y)
            else:
                page.mouse.move(x, y)
                page.mouse.down(click_count=count)
                page.mouse.up(click_count=count)
            page.clock.run_for(800 if pointer == "slow mouse" else 200)
        page.clock.run_for(600)
        assert page.text_content("#status") == f"Pair {row + 1} · 1 of 30 rated by Anna", control
        assert page.is_visible("#list"), control
    assert downloads == []


def test_a_double_tap_on_skip_or_back_moves_by_one_pair(rater):
    rater.start().rate(4)
    rater.tap("#skip", 200)
    assert "Pair 3" in rater.page.text_content("#status")
    rater.tap("#back", 200)
    assert "Pair 2" in rater.page.text_content("#status")


def test_a_cancelled_download_is_not_taken_for_saved_work(device):
    rater = device(accept_downloads=False)
    page = rater.page
    page.add_init_script(BLOCKED)
    rater.start().rate(4)
    for button in ("#save", "#change"):
        with page.expect_download() as download:
            rater.tap(button)
        assert download.value.failure()
        assert "is saved" not in page.inner_text("main")
        assert page.evaluate(LEAVING_IS_QUESTIONED)
    assert download.value.suggested_filename in page.inner_text("#handed")
    rater.enter("Anna")
    rater.tap("#mine")
    assert "1 of 4" in page.text_content("#status")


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
    assert re.fullmatch(r"ratings-study-[0-9a-f]{6}-Anna-r[0-9a-f]{8}\.csv", names[0])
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
