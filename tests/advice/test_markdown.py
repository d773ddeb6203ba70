"""Which parts of a Markdown, MDX or text file `check` reads as prose."""

import random

import pytest

import aanspark
from aanspark.predictor.advice.prose import Prose

WRONG = "We saw a red big truck."


@pytest.fixture
def findings(tmp_path):
    def check(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return aanspark.check(tmp_path / name)

    return check


@pytest.mark.parametrize("name", ["a.md", "a.mdx", "a.txt"])
@pytest.mark.parametrize(
    "text",
    [
        '---\ntitle: x\n---\n\n<Redirect to="/x" />\n',
        '<p align="center"><img src="a.png"></p>\n',
        "<br>\n",
        "<!-- x -->\n",
        "&nbsp;\u200b\n",
    ],
)
def test_a_file_without_words_does_not_end_the_check_of_a_folder(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "z.md").write_text(WRONG)
    assert [finding.file for finding in aanspark.check(tmp_path)] == [str(tmp_path / "z.md")]


# In these pages, @ stands for a sentence that is out of order.
PROSE = [
    ("a.md", "!!! note\n\n    @\n"),
    ("a.md", '!!! note "Title"\n    First.\n\n\n    @\n'),
    ("a.md", "???+ tip\n\n\t@\n"),
    ("a.md", '=== "Tab"\n\n    !!! note\n\n        @\n'),
    ("a.md", "- item\n\n    !!! note\n\n        @\n"),
    ("a.md", ":::note\n@\n:::\n"),
    ("a.md", ":::tip[@]\nText.\n:::\n"),
    ("a.md", "```{note}\n@\n```\n"),
    ("a.md", "> [!NOTE]\n> @\n"),
    ("a.md", "[^1]: First.\n\n    @\n"),
    ("a.md", "Term\n:   First.\n\n    @\n"),
    ("a.md", "@\n:   Its definition.\n"),
    ("a.md", '<div class="card" markdown="1">\n\n    @\n\n</div>\n'),
    ("a.md", "# T\n<Tabs>\n    <Tab>\n\n        @\n\n    </Tab>\n</Tabs>\n"),
    ("a.mdx", "<Tabs>\n    <Tab>\n\n        @\n\n    </Tab>\n</Tabs>\n"),
    ("a.mdx", '<Tab\n  items={["a", {b: 1 > 0}]}\n>\n    Run:\n    ```\n\n    ```\n    @\n</Tab>'),
    ("a.mdx", "<Note>@</Note>\n"),
    ("a.MDX", "        @\n"),
    ("a.mdx", "import A from './a'\nexport const b = ':('\n\n@\n"),
    ("a.md", "We buy and\nexport a lot. @\n\nimport duties rose.\n"),
    ("a.md", "It costs $5. @ It costs $6, or US$ 7.\n"),
    ("a.md", "$$\nx\n$$\n@\n\n$$\ny\n$$\n"),
    ("a.md", "~~Old.~~ @ <del>Old.</del>\n"),
    ("a.md", "Use `{% highlight %}`. @ Then `{% endhighlight %}`.\n"),
    ("a.md", "{{< note >}}\n@\n{{< /note >}}\n"),
    ("a.md", "An unclosed <code> tag.\n\n@\n"),
    ("a.md", "A set {@}\n"),
    ("a.md", "| A | B |\n| - | - |\n| x | @ |\n"),
    ("a.md", "Name   Text\n-----  ------\nOne    @\n"),
    ("a.txt", "One      @\nTwo      None.\n"),
    ("a.txt", "It ended.  @\nIt began.  So it did.\n"),
]
NOT_PROSE = [
    ("a.md", "Colour       Item\n----------   ----------\nThe red      big truck\n"),
    ("a.md", "Colour  Item\n------- ----\nThe red big truck\n"),
    ("a.md", "A | B\n--- | ---\nx | The red\nbig truck | y\n"),
    ("a.txt", "The red      big truck\n"),
    ("a.txt", "A green  bus\nThe red  big truck\n"),
    ("a.txt", "Number one     The red\nbig truck      two\n"),
    ("a.md", "We saw a ~~red~~ big truck."),
    ("a.md", "We saw a <del>red</del> big truck."),
    ("a.md", "We saw a <S>red</S> big truck."),
    ("a.md", "~~@~~ {--@--}"),
    ("a.md", "[Red](a) [big trucks](b)"),
    ("a.md", "**[Red][a]**\n**[big trucks][b]**"),
    ("a.md", "[Red](a)[big trucks](b)"),
    ("a.md", '<a href="a">Red</a> <a href="b">big trucks</a>'),
    ("a.md", "![Red](a.png) big trucks"),
    ("a.md", "::: red\nbig trucks\n:::\n"),
    ("a.mdx", "{/* @ */}"),
    ("a.mdx", "{/*\n\n@\n\n@\n*/}"),
    ("a.md", "Text {/* @ */} text."),
    ("a.mdx", 'Text {f("@")} text.'),
    ("a.mdx", '<Card n={1} title="@" />'),
    ("a.mdx", '<div style={{a: 1}} title="@">Text</div>'),
    ("a.mdx", 'export const t = "@"'),
    ("a.md", 'export const t = "@"'),
    ("a.mdx", 'export function f() {\n  g()\n\n  return "@"\n}\n'),
    ("a.mdx", "export const t = `\n\n@\n\n`\n"),
    ("a.mdx", 'import t from "./t" // @'),
    ("a.mdx", "<Tab>\n    ~~~\n    x\n\n    @\n    ~~~\n</Tab>\n"),
    ("a.md", "{{< highlight go >}}\n// @\n{{< /highlight >}}\n"),
    ("a.md", "{{<highlight go>}}\nx\n\n// @\n\n    {{</ highlight >}}\n"),
    ("a.md", "{% highlight go %}\nx\n\n// @\n{% endhighlight %}\n"),
    ("a.md", "{%- comment -%}\n\n@\n\n{%- endcomment -%}\n"),
    ("a.md", '{% include a.html b="@" %} {{< figure alt="@" >}} {# @ #}'),
    ("a.md", "$$\n\\text{a red big truck}\n$$\n"),
    ("a.md", "$$\nx\n\n- \\text{a red big truck}\n$$\n"),
    ("a.md", "So $$ \\text{@} $$, $\\text{@}$ and \\(\\text{@}\\)."),
    ("a.md", "\\[\n\\text{@}\n\\]\n\n\\begin{align*}\n\\text{@}\n\\end{align*}\n"),
    ("a.md", "Text <!-- x\n\n@\n\n--> text.\n"),
    ("a.md", "!!! note\n\n    Text.\n\n        @\n"),
    ("a.md", "!!! note\n\n    ```\n    @\n    ```\n"),
    ("a.md", "<Tabs>\n    Text.\n</Tabs>\n\n    @\n"),
    ("a.md", "<details>\n\n    @\n\n</details>\n"),
    ("a.md", "```{r}\n# @\n```\n"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "page"), PROSE)
def test_prose_is_checked_and_placed(findings, name, page, line_end):
    text = page.replace("@", WRONG).replace("\n", line_end)
    [finding] = findings(name, text)
    line = text.splitlines()[finding.line - 1]
    assert line[finding.column - 1 : finding.end_column - 1] == "a red big truck"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "page"), NOT_PROSE)
def test_the_rest_is_passed_over_and_the_next_paragraph_is_not(findings, name, page, line_end):
    text = f"{page}\n\n@\n".replace("@", WRONG).replace("\n", line_end)
    places = [(finding.line, finding.column) for finding in findings(name, text)]
    assert places == [(len(text.splitlines()), 8)]


@pytest.mark.parametrize("text", ["We saw a red  big truck.", "We saw a [red](a) big truck."])
def test_a_stray_space_or_one_link_does_not_hide_a_phrase(findings, text):
    assert [finding.suggestion for finding in findings("a.md", text)] == ["a big red truck"]


def test_every_character_keeps_its_place_in_broken_markup():
    rng = random.Random(0)
    pages = [page for _, page in PROSE + NOT_PROSE]
    for _ in range(1500):
        cuts = [(page, rng.randrange(len(page))) for page in rng.choices(pages, k=4)]
        text = "".join(rng.choice([page, page[:at], page[at:]]) for page, at in cuts)
        visible = Prose(text, rng.choice(["a.md", "a.mdx"]), rng.choice([True, None])).visible
        assert len(visible) == len(text)
        assert all(
            seen in (char, " ", "|", "\u2029") for seen, char in zip(visible, text, strict=True)
        )


def test_very_deep_nesting_is_read(findings):
    nested = "".join(f"{' ' * depth}<Tab>\n" for depth in range(600))
    assert len(findings("a.mdx", f"{nested}\n{WRONG}\n")) == 1
