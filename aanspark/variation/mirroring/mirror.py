"""Studies' adjective scales, set beside each other and beside norms of subjectivity."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Where
from aanspark.language.loading import DEFAULT
from aanspark.language.normalising import normalise
from aanspark.predictor.norms import read_ratings
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.table import COUNT, REAL, TEXT
from aanspark.variation.flexibility.contrasts import adjusted
from aanspark.variation.mirroring.correlations import Row, correlation
from aanspark.variation.mirroring.scales import Scale, scales_of

Norms = dict[str, float]

_SCALE = {"study": TEXT, "language": TEXT, "pattern": TEXT}
_TEST = {"adjectives": COUNT} | dict.fromkeys(["rho", "low", "high", "p", "p_adjusted"], REAL)
_COLUMNS = {
    "scales": _SCALE
    | {"adjective": TEXT, "gloss": TEXT, "position": REAL, "phrases": COUNT}
    | {"subjectivity": REAL, "gloss_subjectivity": REAL},
    "subjectivity": _SCALE | {"norms": TEXT} | _TEST,
    "agreement": _SCALE | {f"other_{name}": TEXT for name in _SCALE} | _TEST,
}
SCHEMAS = {name: pa.schema(columns) for name, columns in _COLUMNS.items()}


@dataclass(frozen=True)
class Mirror:
    """docs/languages.md lists the columns."""

    scales: pa.Table
    subjectivity: pa.Table
    agreement: pa.Table


def mirrored(studies: dict[str, StudyFolder], norm_files: Mapping[str, Where]) -> Mirror:
    """Fit the scales of the named studies, and set them beside each other and beside the norms."""
    norms = {code: read_ratings(file, "subjectivity") for code, file in norm_files.items()}
    scales = [
        (scale, norms.get(study.language.code, {}))
        for name, study in studies.items()
        for scale in scales_of(study, name, _glosses(study))
    ]
    return _tables(scales, norms.get(DEFAULT, {}))


def norm_files_of(folders: list[StudyFolder], given: Mapping[str, Where]) -> dict[str, Where]:
    """By the language's code. A study's own setting serves where none is given."""
    codes = {DEFAULT: DEFAULT}
    files: dict[str, Where] = {}
    for folder in folders:
        language = folder.language
        codes |= {language.code.lower(): language.code, language.name.lower(): language.code}
        if own := folder.settings.ordering.subjectivity:
            files.setdefault(language.code, own)
    for name, file in given.items():
        if name.strip().lower() not in codes:
            raise InputError(
                f"Norms are given for {name!r}, which is the language of none of these studies. "
                f"Choose from: {', '.join(sorted(codes))}."
            )
        files[codes[name.strip().lower()]] = file
    return files


def _glosses(study: StudyFolder) -> dict[str, str] | None:
    if study.language.code == DEFAULT:
        return None
    return {normalise(word): normalise(gloss) for word, gloss in study.language.glosses.items()}


def _tables(scales: list[tuple[Scale, Norms]], english: Norms) -> Mirror:
    tests = [row for scale, own in scales for row in _against_norms(scale, own, english)]
    agreement = []
    for (one, _), (other, _) in combinations(scales, 2):
        same = one.language == other.language
        values = (one.positions, other.positions) if same else (one.glossed(), other.glossed())
        agreement.append(_named(one) | _named(other, "other_") | correlation(*values))
    rows = {
        "scales": [row for scale, own in scales for row in _listed(scale, own, english)],
        "subjectivity": adjusted(tests),
        "agreement": adjusted(agreement),
    }
    return Mirror(*(pa.Table.from_pylist(rows[name], s) for name, s in SCHEMAS.items()))


def _named(scale: Scale, prefix: str = "") -> Row:
    return {prefix + name: getattr(scale, name) for name in _SCALE}


def _against_norms(scale: Scale, own: Norms, english: Norms) -> Iterator[Row]:
    if own:
        yield _named(scale) | {"norms": "own"} | correlation(scale.positions, own)
    if english and own is not english:
        yield _named(scale) | {"norms": "glossed"} | correlation(scale.glossed(), english)


def _listed(scale: Scale, own: Norms, english: Norms) -> Iterator[Row]:
    for word, position in scale.positions.items():
        gloss = scale.glosses.get(word)
        yield _named(scale) | {
            "adjective": word,
            "gloss": gloss,
            "position": position,
            "phrases": scale.phrases[word],
            "subjectivity": own.get(word),
            "gloss_subjectivity": english.get(gloss or ""),
        }
