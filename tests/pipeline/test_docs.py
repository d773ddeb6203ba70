import re
from pathlib import Path

import pytest

from aanspark import __version__
from docs.generate import PAGES

PROJECT = Path(__file__).parents[2]
MANUAL = sorted(PROJECT.glob("docs/*.md"))


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_pages_agree_with_the_code(file):
    assert (PROJECT / "docs" / file).read_text("utf-8") == PAGES[file](), "run `make docs`"


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*sorted(PROJECT.glob("*.md")), *MANUAL], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in readme] == []


def test_the_code_names_only_pages_that_exist():
    for file in PROJECT.glob("aanspark/**/*"):
        if file.suffix in (".py", ".toml", ".txt", ".html"):
            for name in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8")):
                assert (PROJECT / name).exists(), f"{file} names {name}"


def test_the_changelog_starts_with_this_version():
    assert (
        re.search(r"^## (\d.*)", (PROJECT / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
        == __version__
    )
