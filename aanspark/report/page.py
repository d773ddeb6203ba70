"""What every offline HTML page shares: templates that extend `base.html`, and inline figures."""

import io
from typing import TYPE_CHECKING, Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from aanspark.study.folder import StudyFolder


def render(package: str, template: str, **values: Any) -> str:
    """Fill in a template from the package's `templates` folder. All text is escaped."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("aanspark.report")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template(template).render(**values)


def language_tag(*studies: "StudyFolder") -> str:
    """For `lang`, around the corpus's words. It is empty, or unknown, for a user's language."""
    code, *others = {study.settings.reading.language for study in studies}
    return "" if others or not code.isalpha() else code


def embedded(data: Any) -> Markup:
    """JSON that is safe inside a `script` element, whatever text it holds."""
    return htmlsafe_json_dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def svg(figure: "Figure") -> Markup:
    """A figure as an element of the page, the same on every run."""
    import matplotlib

    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "aanspark"}):
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", bbox_inches="tight", transparent=True, metadata=blank)
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
