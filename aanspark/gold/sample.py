"""Drawing the AANs to be rated, and writing the raters' files."""

import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from aanspark.errors import InputError
from aanspark.gold import files
from aanspark.io.drafts import drafting
from aanspark.io.sheets import format_sheet
from aanspark.io.storage import Location
from aanspark.language.schema import Language
from aanspark.report.page import embedded, language_tag, render
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing

NEIGHBOURS = 3
_CLASS_NAMES = {"adj": "adjective"} | dict.fromkeys(PHRASE_KINDS, "phrase")


@dataclass(frozen=True)
class Exported:
    sheet: Location
    page: Location
    aans: dict[str, int]
    """How many of each class were drawn."""
    pairs: int


def export_sample(
    study: StudyFolder,
    out: Location,
    per_class: int,
    seed: int,
    *,
    title: str = "",
    force: bool = False,
) -> Exported:
    """`title` is what the page calls the study, if not by its folder's name."""
    sample, drawn = _draw(study, per_class, seed)
    rows = [[pair["id"], pair["phrase"], pair["neighbour"]] for pair in sample]
    sheet, page = out / "pairs.csv", out / "rate.html"
    text = format_sheet(["id", "phrase", "neighbour", "rating"], [[*row, None] for row in rows])
    html = rating_page(title.strip() or study.root.name, rows, study.language, language_tag(study))
    contents = {
        file.name: content
        for file, content in ((sheet, text.encode()), (page, html.encode()))
        if not (file.info().is_file and file.read_bytes() == content)
    }
    caution = "It may hold ratings or another sample. "
    inputs = study.own_files()
    with drafting(out, list(contents), force=force, inputs=inputs, caution=caution) as draft:
        for name, content in contents.items():
            (draft / name).write_bytes(content)
        with writing(study.root):
            known = {pair["id"]: pair for pair in [*files.read(study.root, "pairs"), *sample]}
            files.write(study.root, "pairs", list(known.values()))
    return Exported(sheet, page, drawn, len(sample))


def rating_page(name: str, rows: list[list[str]], language: Language, lang: str) -> str:
    """Browsers keep raters' progress under the digest of the rows. Its start, the sample's code,
    tells apart the files of studies that have one name."""
    sample = _digest(rows)
    about = {"study": name, "code": sample[:6]}
    data = embedded(about | {"sample": sample, "pairs": rows})
    return render("aanspark.gold", "rate.html", data=data, language=language, lang=lang, **about)


def _draw(study: StudyFolder, per_class: int, seed: int) -> tuple[list[dict], dict[str, int]]:
    """The pairs to rate, and how many AANs of each class they are of."""
    pairs = current_pairs(study)
    # A hash, unlike a random generator, draws the same AANs in every version of numpy and
    # Python, and a larger sample with the same seed holds the smaller one.
    aans = [row for row in study.table("kept_aans").to_pylist() if row["id"] in pairs]
    aans.sort(key=lambda row: _digest(seed, row["first"], row["second"], row["noun"]))
    drawn: Counter[str] = Counter(flexible=0, rigid=0)
    chosen = []
    for row in aans:
        if drawn[row["order_class"]] < per_class:
            drawn[row["order_class"]] += 1
            chosen.append(row)
    if not chosen:
        kept = study.settings.stack.name.upper()
        raise InputError(f"{study.root} has no kept {kept} with a neighbour, so nothing to rate.")
    # In the order of the draw, the end of the file would hold the rarer class alone.
    chosen.sort(key=lambda row: _digest("order", seed, row["item"]))
    return [pair for row in chosen for pair in pairs[row["id"]]], dict(drawn)


def current_pairs(study: StudyFolder) -> dict[int, list[dict]]:
    """By its id in the vocabulary, each kept AAN with each of its nearest neighbours."""
    aans = {row["id"]: row for row in study.table("kept_aans").to_pylist()}
    nearest = defaultdict(list)
    for row in study.table("neighbours").to_pylist():
        if row["rank"] <= NEIGHBOURS:
            nearest[row["item_id"]].append(row)
    return {item: [_pair(aans[item], row, rows) for row in rows] for item, rows in nearest.items()}


def _pair(aan: dict, row: dict, siblings: list[dict]) -> dict:
    """The id follows from the words, so a rating means the same after any rerun. It begins with
    a letter so that no spreadsheet takes it for a number."""
    triple = {name: aan[name] for name in ("first", "second", "noun")}
    neighbour, kind = row["neighbour"], row["neighbour_kind"]
    identity = "p" + _digest(*triple.values(), neighbour, kind)
    if sum(other["neighbour"] == neighbour for other in siblings) > 1:
        neighbour += f" ({_CLASS_NAMES.get(kind, kind)})"
    return triple | {"id": identity, "phrase": aan["item"], "neighbour": neighbour}


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
