"""What every page shares: filling in templates, and embedding data and figures."""

import io
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from aanspark.base import wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from aanspark.study.folder import StudyFolder

ACCENT, PALE, ORANGE, GREEN, PURPLE = "#1f5fa8", "#6494cb", "#b54f14", "#17663f", "#7a3e9d"
SOFT, EDGE = "#5b6575", "#848d9a"
_CSS_VARIABLES = {
    ACCENT: "accent",
    PALE: "pale",
    ORANGE: "orange",
    GREEN: "green",
    PURPLE: "purple",
    SOFT: "soft",
    EDGE: "edge",
    "#000000": "ink",
    "#ffffff": "page",
}
"""The colours that a plot may use, and their names in `base.css`."""
_SVG_COLOUR = re.compile(r"(?:(?<=fill: )|(?<=stroke: ))#[0-9a-f]{6}(?=[^<>]*>)")
"""Matches a fill or stroke colour. It must be inside a tag, so that no label's text is changed."""


def render(template: str, **values: Any) -> str:
    """Fill in a template from the folder `templates`. All text is escaped.

    Every template knows the module `wording` as `words`.
    """
    return _environment().get_template(template).render({"words": wording} | values)


def fragment(template: str, **values: Any) -> Markup:
    """Render a template as `Markup`, which another template includes without escaping it."""
    return Markup(render(template, **values))


@cache
def _environment() -> Environment:
    loader = PackageLoader("aanspark.report")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def language_tag(*studies: "StudyFolder") -> str:
    """Return the value for the HTML attribute `lang` around words from these studies' corpora.

    It is empty, which means unknown, if the studies differ in language or have a user's own.
    """
    language, *other_languages = {study.settings.reading.language for study in studies}
    is_code = language.isalpha()  # A user's language is named by a path.
    return language if is_code and not other_languages else ""


def embedded(data: Any) -> Markup:
    """Return data as JSON that is safe inside a `script` element, whatever text it holds."""
    return htmlsafe_json_dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def small_plot(title: str, height: float) -> tuple["Figure", "Axes"]:
    """Start a figure so narrow that a phone does not shrink its text. `height` is in inches."""
    from matplotlib.figure import Figure

    figure = Figure((4.2, height))
    axes = figure.subplots()
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def svg(figure: "Figure") -> Markup:
    """Return a figure as an `svg` element. The same figure always gives the same bytes.

    Its colours become CSS variables, so that it follows the reader's light or dark mode.
    """
    import matplotlib

    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "aanspark"}):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(
            text, format="svg", bbox_inches="tight", transparent=True, metadata=no_metadata
        )
    element = text.getvalue()[text.getvalue().index("<svg") :]
    return Markup(_SVG_COLOUR.sub(lambda match: _css_variable(match[0]), element))


def _css_variable(colour: str) -> str:
    return f"var(--{_CSS_VARIABLES[colour]})" if colour in _CSS_VARIABLES else colour
