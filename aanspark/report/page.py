"""What every offline HTML page shares: templates that extend `base.html`, and inline figures."""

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
_VARIABLES = {
    **{ACCENT: "accent", PALE: "pale", ORANGE: "orange", GREEN: "green", PURPLE: "purple"},
    **{SOFT: "soft", EDGE: "edge", "#000000": "ink", "#ffffff": "page"},
}
"""The colours that a plot may use, and their names in `base.css`."""
_PAINT = re.compile(r"(?:(?<=fill: )|(?<=stroke: ))#[0-9a-f]{6}(?=[^<>]*>)")
"""Within a tag, so that no label's text changes."""


def render(template: str, **values: Any) -> str:
    """Fill in a template from the folder `templates`. All text is escaped.

    Every template knows the module `wording` as `words`.
    """
    return _environment().get_template(template).render({"words": wording} | values)


def fragment(template: str, **values: Any) -> Markup:
    """A section of a study's report."""
    return Markup(render(template, **values))


@cache
def _environment() -> Environment:
    loader = PackageLoader("aanspark.report")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def language_tag(*studies: "StudyFolder") -> str:
    """For `lang`, around the corpus's words. It is empty, or unknown, for a user's language."""
    code, *others = {study.settings.reading.language for study in studies}
    return "" if others or not code.isalpha() else code


def embedded(data: Any) -> Markup:
    """JSON that is safe inside a `script` element, whatever text it holds."""
    return htmlsafe_json_dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def small_plot(title: str, height: float) -> tuple["Figure", "Axes"]:
    """So narrow that a phone does not shrink its text. The height is in inches."""
    from matplotlib.figure import Figure

    figure = Figure((4.2, height))
    axes = figure.subplots()
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def svg(figure: "Figure") -> Markup:
    """A figure as an element of the page, the same on every run, in the reader's light or dark."""
    import matplotlib

    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "aanspark"}):
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", bbox_inches="tight", transparent=True, metadata=blank)
    element = text.getvalue()[text.getvalue().index("<svg") :]
    return Markup(_PAINT.sub(lambda paint: _variable(paint[0]), element))


def _variable(colour: str) -> str:
    return f"var(--{_VARIABLES[colour]})" if colour in _VARIABLES else colour
