"""The page on which people rate pairs of phrases."""

from aanspark.language.schema import Language
from aanspark.report.page import embedded, render
from aanspark.study.judgements import digest


def rating_page(name: str, rows: list[list[str]], language: Language, lang: str) -> str:
    """Return the HTML of the rating page, which works offline.

    Browsers keep raters' progress under a digest of the rows. The start of the digest is shown as
    the sample's code, and tells apart the saved files of studies that have the same name.

    Args:
        name: What the page calls the study.
        rows: The id, the phrase and the neighbour of each pair.
        language: The language of the phrases.
        lang: That language's tag, for HTML's `lang` attribute.
    """
    sample = digest(rows)
    about = {"study": name, "code": sample[:6]}
    data = embedded(about | {"sample": sample, "pairs": rows})
    return render("rate.html", data=data, language=language, lang=lang, **about)
