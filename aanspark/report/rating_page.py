"""The page on which people rate pairs of phrases."""

from aanspark.language.schema import Language
from aanspark.replication.gold.sample import digest
from aanspark.report.page import embedded, render


def rating_page(name: str, rows: list[list[str]], language: Language, lang: str) -> str:
    """Browsers keep raters' progress under the digest of the rows. Its start, the sample's code,
    tells apart the files of studies that have one name."""
    sample = digest(rows)
    about = {"study": name, "code": sample[:6]}
    data = embedded(about | {"sample": sample, "pairs": rows})
    return render("rate.html", data=data, language=language, lang=lang, **about)
