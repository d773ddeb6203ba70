"""Find the lines of a Markdown or MDX page that hold prose.

markdown-it-py parses the blocks. The two rules added here cover what none of its plugins does:
JSX components and MkDocs tabs, whose indented bodies are prose, and MDX's `import` and `export`.
"""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from aanspark.predictor.advice.markdown_spans import COMPONENT, TAG

_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?) *[\w\"]|===[!+]{0,2} +\"")
_TAGS_ONLY = re.compile(rf"(?:{TAG}[ \t]*+)++$", re.MULTILINE)
_HOLDS_MARKDOWN = re.compile(rf"</?{COMPONENT}|<\w+ [^<>\n]*\bmarkdown\b[^<>\n.\"]*(?:\"\w+\")?>")
_MYST_ADMONITION = re.compile(
    r"\{(admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}"
)
_MODULE_CODE = re.compile(
    r"import\s+(?:[\"'{*]|[\w$]+(?:\s*,\s*[{*]|\s+from\s+[\"']))"
    r"|export\s+(?:[{*]|(?:const|let|var)\s+(?:[\w$]+\s*[=:]|[{\[])"
    r"|(?:default|async|function|class)\b)"
)
_STRING = re.compile(r"""(?<!\w)(["'])(?:\\.|(?!\1)[^\\\n])*+\1""")
_MAX_MODULE_LINES = 300
_MAX_INDENT = 200  # Each level of nesting is a recursive call, so its depth needs a limit.
_MAX_MYST_DEPTH = 4


def prose_lines(text: str, *, is_mdx: bool, has_indented_code: bool) -> list[tuple[int, int]]:
    """Return the first line and the line after the last, from 0, of each block of prose."""
    return sorted(set(_prose_lines(_parser(is_mdx, has_indented_code), text, 0, 0)))


def _prose_lines(
    parser: MarkdownIt, text: str, first_line: int, depth: int
) -> Iterator[tuple[int, int]]:
    for block in parser.parse(text):
        if block.map is None:
            continue
        start, stop = (first_line + line for line in block.map)
        if block.type in ("inline", "html_block"):
            yield start, max(stop, start + 1)  # The term of a definition list has an empty range.
        elif depth < _MAX_MYST_DEPTH and _MYST_ADMONITION.match(block.info):
            yield from _prose_lines(parser, block.content, start + 1, depth + 1)


@cache
def _parser(is_mdx: bool, has_indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"is_mdx": is_mdx, "maxNesting": 100}).enable("table")
    parser.use(deflist_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.before("table", "module_code", _module_code)
    parser.block.ruler.before("table", "container", _container, {"alt": ["paragraph"]})
    return parser.disable(["inline"] if has_indented_code else ["inline", "code"])


def _container(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Parse an admonition, a tab or a line of JSX tags, and then the body indented under it."""
    start = state.bMarks[line] + state.tShift[line]
    if state.src[start : start + 1] not in "!?=<" or state.is_code_block(line):
        return False
    is_admonition = bool(_ADMONITION.match(state.src, start))
    body_line, has_body = line + 1, is_admonition
    if not is_admonition:
        is_jsx = state.md.options["is_mdx"] or _HOLDS_MARKDOWN.match(state.src, start)
        if not (tags := is_jsx and _TAGS_ONLY.match(state.src, start)):
            return False
        body_line += tags[0].count("\n")
        has_body = not tags[0].rstrip().endswith("/>") and "</" not in tags[0]
    if silent:
        return True
    state.line = min(body_line, end_line)
    state.push("html_block", "", 0).map = [line, state.line]
    outer_indent, margin = state.blkIndent, state.sCount[line]
    while has_body and (body_line := state.skipEmptyLines(state.line)) < end_line:
        indent = state.sCount[body_line]
        if not margin < indent < _MAX_INDENT:
            break
        # An admonition may hold indented code. A component's body is indented as its author likes.
        state.blkIndent = min(indent, margin + 4) if is_admonition else indent
        state.md.block.tokenize(state, body_line, end_line)
    state.blkIndent = outer_indent
    return True


def _module_code(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Skip an `import` or `export`, up to the first blank line outside its brackets."""
    if state.sCount[line] or not _MODULE_CODE.match(state.src, state.bMarks[line]):
        return False
    open_brackets, backticks, first_blank = 0, 0, None
    for current_line in range(line, end_line + 1):
        if current_line == end_line or state.isEmpty(current_line):
            first_blank = first_blank or current_line
            if open_brackets <= 0 and backticks % 2 == 0:
                state.line = current_line
                return True
            if current_line > line + _MAX_MODULE_LINES:
                break
        else:
            code = _STRING.sub(
                "", state.src[state.bMarks[current_line] : state.eMarks[current_line]]
            )
            open_brackets += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            backticks += code.count("`")
    state.line = first_blank or end_line
    return True
