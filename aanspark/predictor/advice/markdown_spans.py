"""Blank out the code, comments, maths, struck words and link targets within Markdown prose.

Every character keeps its offset, so that a finding can be placed in the file. markdown-it-py
records no offsets for inline markup, which is why this module uses regular expressions.
"""

import re

BREAK = "\u2029"
"""The tagger ends a sentence at this character."""
_OPAQUE = "|"
"""Stands for something that is not prose. No phrase reaches across it."""


def _nested_braces(depth: int) -> str:
    """Return a regular expression for balanced braces, nested up to this depth."""
    inner = f"|{_nested_braces(depth - 1)}" if depth > 1 else ""
    return rf"\{{(?:[^{{}}]++{inner})*+\}}"


_EXPRESSION = _nested_braces(6)
_ATTRIBUTES = rf"""(?:\s(?:[^<>"'{{]++|"[^"]*+"|'[^']*+'|{_EXPRESSION})*+|/)?"""
COMPONENT = r"[A-Z]+[a-z]"
"""How the name of a JSX component begins. A name in capitals only is taken for HTML."""
TAG = rf"</?(?:[A-Za-z][\w.-]*+{_ATTRIBUTES})?>"

_HIDDEN_ELEMENTS = "pre|code|codeblock|script|style|textarea|kbd|samp|tt|math|svg|del|s|strike"
_HIDDEN_SHORTCODES = "highlight|code|codeblock|comment|mermaid|math|katex"
# A region is hidden from its opening mark to its closing mark, which may be blocks away.
_REGIONS = {
    "comment": ("<!--", "-->"),
    "mdx_comment": (r"\{\s*+/\*", r"\*/\s*+\}"),
    "jinja_comment": (r"\{#-?\s", r"#\}"),
    "deletion": (r"\{--", r"--\}"),
    "element": (rf"<(?i:{_HIDDEN_ELEMENTS}){_ATTRIBUTES}(?<!/)>", r"(?i)</NAME\s*+>"),
    "hugo": (
        rf"\{{\{{[<%] *(?:{_HIDDEN_SHORTCODES})(?![\w-])(?![^\n}}]*/[>%]\}})",
        r"\{\{[<%] */ *NAME *[>%]\}\}",
    ),
    "liquid": (rf"\{{%-? *(?:{_HIDDEN_SHORTCODES})(?![\w-])", r"\{%-? *endNAME *-?%\}"),
    "environment": (r"\\begin\{[A-Za-z]++", r"\\end\{NAME\*?\}"),
    "dollars": (rf"\$\$(?=[ \t]*+[\r\n{BREAK}])", r"\$\$"),
    "brackets": (rf"\\\[(?=[ \t]*+[\r\n{BREAK}])", r"\\\]"),
}
_IN_BLOCK = rf"[^{BREAK}]{{1,2000}}?"
_SPANS = (
    rf"(?<!`)(?P<ticks>`++){_IN_BLOCK}(?<!`)(?P=ticks)(?!`)",
    rf"~~(?![\s~]){_IN_BLOCK}(?<!\s)~~",
    rf"\$\${_IN_BLOCK}\$\$",
    rf"\$(?![\s\d])[^${BREAK}]++(?<!\s)\$(?!\d)",  # Prices such as $5 are not maths.
    rf"\\\({_IN_BLOCK}\\\)",
    rf"\\\[(?=[^\]{BREAK}]{{0,200}}?\\[A-Za-z]){_IN_BLOCK}\\\]",
    rf"\{{\{{{_IN_BLOCK}\}}\}}",
    rf"\{{%{_IN_BLOCK}%\}}",
    rf"\{{[.#:][^{{}}{BREAK}]*+\}}",  # Attributes, as in {.red .big}.
)
_JSX_TAG = rf"(?P<tag>(?=</?{COMPONENT}|<\w[^<>{{]*+(?<==)\{{){TAG})"


def _markup(*more_spans: str) -> re.Pattern[str]:
    """Compile one expression that matches a whole hidden span, or the opening of a region."""
    openings = [f"(?P<{name}>{opening})" for name, (opening, _) in _REGIONS.items()]
    choices = "|".join([*openings, _JSX_TAG, *_SPANS, *more_spans])
    return re.compile(rf"(?=[<{{\\$`~])(?<!\\)(?:{choices})")


_MARKUP, _MDX_MARKUP = _markup(), _markup(_EXPRESSION)
_NAME = re.compile(r"[A-Za-z]+")
_BLOCK_END = re.compile(rf"(?={BREAK})|\Z")
_DIRECTIVE = re.compile(rf":::[^\r\n{BREAK}]*+([\r\n]?)")
_LINK_TARGET = re.compile(r"(?<=\])(?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])")
_BETWEEN_LINKS = re.compile(r"(\]|</a>)([\s*_]*+)(?=\[|<a\s)", re.IGNORECASE)
_BRACKETS = re.compile(r"(!?)\[([^\[\]]*+)\]")


def without_markup(blocks: str, source: str, *, is_mdx: bool) -> str:
    """Return `blocks` with everything that a reader does not see as prose blanked out.

    `source` is the whole page, and `blocks` is that page with only its blocks of prose left in.
    """
    text = _without_hidden(blocks, source, _MDX_MARKUP if is_mdx else _MARKUP)
    text = _DIRECTIVE.sub(lambda line: line[0][:-1] + BREAK if line[1] else line[0], text)
    text = _LINK_TARGET.sub(lambda target: " " * len(target[0]), text)
    text = _BETWEEN_LINKS.sub(_parted, text)
    return _BRACKETS.sub(_link_text, text)


def _without_hidden(blocks: str, source: str, markup: re.Pattern[str]) -> str:
    """Replace each hidden span or region by a mark and spaces.

    A region that is never closed ends with its block.
    """
    parts, done = [], 0
    unclosed: set[str] = set()  # Each is searched for once only, which keeps the time linear.
    while match := markup.search(blocks, done):
        start, stop = match.span()
        if match.lastgroup in _REGIONS:
            name = "".join(_NAME.findall(match[0].removeprefix(r"\begin"))[:1]).lower()
            closing = _REGIONS[match.lastgroup][1].replace("NAME", f"(?i:{name})")
            end = None if closing in unclosed else re.compile(closing).search(source, stop)
            if end is None:
                unclosed.add(closing)
                end = _BLOCK_END.search(blocks, stop)
            stop = end.end() if end else stop
        mark = BREAK if match.lastgroup == "tag" else _OPAQUE
        parts += [blocks[done:start], mark.ljust(stop - start)]
        done = stop
    return "".join([*parts, blocks[done:]])


def _parted(gap: re.Match[str]) -> str:
    """End the sentence between two links that stand side by side, as in a menu."""
    if gap[1] != "]":
        return BREAK.ljust(len(gap[0]))
    return f"]{BREAK}".ljust(len(gap[0])) if gap[2] else gap[0]


def _link_text(link: re.Match[str]) -> str:
    """A link's text is part of its sentence, but the description of an image stands alone."""
    is_image, text = link.groups()
    return f"{BREAK} {text}{BREAK}" if is_image else f" {text} "
