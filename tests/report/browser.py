"""Headless Chromium, for the tests of the offline pages."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Yield a tab. The test fails if it has an error, opens a dialog or asks for another file."""
    context = browser.new_context(offline=True)
    opened, faults = context.new_page(), []
    opened.on("pageerror", faults.append)
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    opened.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
    yield opened
    context.close()
    assert faults == []


# This script lists the elements whose contrast with their background is below WCAG's minimum.
_FAINT = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => parts(colour).slice(0, 3)
    .map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, at) => sum + v * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return parts(colour)[3] === 0 ? behind(node.parentElement) : colour;
  };
  return [...document.querySelectorAll("main *:not(.grid, :disabled, defs *)")].flatMap((node) => {
    if (!node.checkVisibility()) return [];
    const style = getComputedStyle(node), drawn = node instanceof SVGElement;
    const text = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
    const shape = node.matches("path, line, circle, use");
    const ink = text ? [drawn ? style.fill : style.color] : [];
    const paints = (shape ? [style.stroke, style.fill] : ink)
      .filter((paint) => paint !== "none");
    const ratio = light(paints[0] ?? behind(node)) / light(behind(node));
    const faint = paints.length && Math.max(ratio, 1 / ratio) < (shape ? 3 : 4.5);
    return faint ? [node.outerHTML.slice(0, 120)] : [];
  });
}"""


def assert_legible(page):
    """Check that the page follows light and dark mode, with WCAG's contrast for text and plots."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
        assert not (faint := page.evaluate(_FAINT)), (scheme, faint)


# This script lists the headings that a sheet of this height would part from their next line.
_STRANDED = """(height) => {
  const main = document.querySelector("main");
  main.style.cssText = `width: 700px; height: ${height}px; columns: 1; column-fill: auto`;
  main.style.margin = 0;
  const sheet = (box) => Math.floor(box.left / (700 + parseFloat(getComputedStyle(main).fontSize)));
  const lines = [], walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const range = document.createRange(), text = walker.currentNode;
    range.selectNode(text);
    const heading = text.parentElement.closest("h2, h3, summary, caption, .title, .group, thead");
    const [box] = text.data.trim() ? range.getClientRects() : [];
    if (box) lines.push({ heading, sheet: sheet(box) });
  }
  return lines.filter((line, at) => line.heading && lines[at + 1]?.sheet > line.sheet)
    .map((line) => line.heading.textContent);
}"""


def assert_printable(page):
    """Check that in print the page is light, folded parts are open, and no heading ends a sheet.

    Columns stand in for sheets: they break by the same rules, and a script can measure them.
    """
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    folded = (
        "[...document.querySelectorAll('details > *')].filter(e => !e.checkVisibility()).length"
    )
    assert page.evaluate(folded) == 0
    for height in range(900, 1100, 25):
        stranded = page.evaluate(_STRANDED, height)
        assert not stranded, (height, stranded)
    cut = "all => all.filter(t => t.getClientRects()[0].width > 701).map(t => t.innerText)"
    assert not (wide := page.locator("table").evaluate_all(cut)), wide
