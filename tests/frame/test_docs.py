import re
from pathlib import Path

import pytest

from docs.generate import PAGES

PROJECT = Path(__file__).parents[2]


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_pages_agree_with_the_code(file):
    assert (PROJECT / "docs" / file).read_text("utf-8") == PAGES[file](), "run `make docs`"


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    pages = sorted(PROJECT.glob("docs/*.md"))
    for page in [*PROJECT.glob("*.md"), *pages]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
