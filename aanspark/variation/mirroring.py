"""Test whether adjective order mirrors across the noun, and across languages.

Order mirrors if the adjectives that stand close to the noun before it also stand close to it after
it. For each pattern of each study, a Bradley-Terry model places the adjectives on a scale, from
nothing but the order of that pattern's true stacks. The scales are then correlated with each other
and with norms, which are people's ratings of how subjective each adjective is. Different languages
are matched through their adjectives' English glosses.

Start at `mirrored`.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import strings
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Where
from aanspark.language.loading import DEFAULT
from aanspark.language.normalising import normalise
from aanspark.predictor.norms import read_ratings
from aanspark.predictor.ranking import positions
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.table import COUNT, REAL, TEXT
from aanspark.variation.bracketing.triples import read_phrases
from aanspark.variation.flexibility.contrasts import adjusted

Row = dict[str, Any]
Norms = dict[str, float]
"""The subjectivity of each rated adjective."""

FEWEST_PHRASES = 5
"""The number of different phrases that an adjective needs to be on a scale."""
FEWEST_ADJECTIVES = 10
"""The number of adjectives that a correlation needs."""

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
    """The tables that `aanspark.mirror` returns. docs/languages.md lists their columns."""

    scales: pa.Table
    """The position of each adjective on each scale."""
    subjectivity: pa.Table
    """The correlation of each scale with each set of norms that applies to it."""
    agreement: pa.Table
    """The correlation of every two scales."""


@dataclass(frozen=True)
class Scale:
    """The adjectives of one pattern in one study, ranked by where they stand."""

    study: str
    language: str
    pattern: str
    positions: dict[str, float]
    """A higher position is further from the noun or, in an ANA, more often before it."""
    phrases: dict[str, int]
    """The number of different phrases that each adjective is in."""
    glosses: dict[str, str]
    """The English word for each adjective that has one."""

    def glossed(self) -> dict[str, float]:
        """Return the positions by English gloss.

        Adjectives with the same gloss are averaged, so that they do not pass for independent.
        """
        by_gloss = defaultdict(list)
        for word, position in self.positions.items():
            if word in self.glosses:
                by_gloss[self.glosses[word]].append(position)
        return {gloss: fmean(values) for gloss, values in by_gloss.items()}


def mirrored(studies: dict[str, StudyFolder], norm_files: Mapping[str, Where]) -> Mirror:
    """Fit the studies' scales, and correlate them with each other and with the norms.

    `studies` is keyed by the names to use in the tables, and `norm_files` by language code.
    """
    norms = {code: read_ratings(file, "subjectivity") for code, file in norm_files.items()}
    english_norms = norms.get(DEFAULT, {})
    scales = []
    adjective_rows: list[Row] = []
    subjectivity: list[Row] = []
    for name, study in studies.items():
        native_norms = norms.get(study.language.code, {})
        for scale in _fit_scales(study, name):
            scales.append(scale)
            adjective_rows += _adjective_rows(scale, native_norms, english_norms)
            subjectivity += _against_norms(scale, native_norms, english_norms)
    agreement = []
    for one, other in combinations(scales, 2):
        if one.language == other.language:
            test = correlation(one.positions, other.positions)
        else:
            test = correlation(one.glossed(), other.glossed())
        agreement.append(_scale_columns(one) | _scale_columns(other, "other_") | test)
    return Mirror(
        scales=pa.Table.from_pylist(adjective_rows, SCHEMAS["scales"]),
        subjectivity=pa.Table.from_pylist(adjusted(subjectivity), SCHEMAS["subjectivity"]),
        agreement=pa.Table.from_pylist(adjusted(agreement), SCHEMAS["agreement"]),
    )


def norm_files_of(folders: list[StudyFolder], given: Mapping[str, Where]) -> dict[str, Where]:
    """Return the file of norms for each language that has one, by language code.

    `given` is keyed by a language's code or name, and overrides the studies' own settings.
    """
    codes = {DEFAULT: DEFAULT}
    files: dict[str, Where] = {}
    for folder in folders:
        language = folder.language
        codes |= {language.code.lower(): language.code, language.name.lower(): language.code}
        if configured := folder.settings.ordering.subjectivity:
            files.setdefault(language.code, configured)
    for name, file in given.items():
        if name.strip().lower() not in codes:
            raise InputError(
                f"Norms are given for {name!r}, which is the language of none of these studies. "
                f"Choose from: {', '.join(sorted(codes))}."
            )
        files[codes[name.strip().lower()]] = file
    return files


def correlation(one: Mapping[str, float], other: Mapping[str, float]) -> Row:
    """Return Spearman's rank correlation over the adjectives that both mappings have.

    Its 95% interval uses Fisher's z transformation with the standard error of Bonett and Wright
    (2000). The figures are None if the adjectives are too few or either side does not vary.
    """
    # `compare` loads this module too, and should not wait for the slow import of scipy.stats.
    from scipy.stats import spearmanr

    words = sorted(one.keys() & other.keys())
    values = np.array([(one[word], other[word]) for word in words])
    row = {"adjectives": len(words)} | dict.fromkeys(["rho", "low", "high", "p"])
    if len(words) < FEWEST_ADJECTIVES or not np.ptp(values, axis=0).all():
        return row
    rho, p = map(float, spearmanr(*values.T))
    margin = 1.96 * np.sqrt((1 + rho**2 / 2) / (len(words) - 3))
    centre = np.arctanh(np.clip(rho, -0.999, 0.999))
    low, high = min(np.tanh(centre - margin), rho), max(np.tanh(centre + margin), rho)
    return row | {"rho": rho, "low": float(low), "high": float(high), "p": p}


def _fit_scales(study: StudyFolder, name: str) -> Iterator[Scale]:
    """Fit a scale for each of the study's patterns.

    Quantifiers and other excluded words are left out, since their place is a matter of grammar.
    """
    phrases = read_phrases(study, study.settings.counting.evidence, true_stacks=True)
    excluded = phrases.ids(strings(study.settings.vocabulary.excluded_adjectives))
    language, size = study.language, len(phrases.words)
    for pattern, all_triples in phrases.triples.items():
        triples = all_triples.showing_order()
        triples = triples.at(~np.isin(triples.ahead, excluded) & ~np.isin(triples.behind, excluded))
        votes = triples.votes()
        position = positions(triples.ahead, triples.behind, votes, size)
        # The two orders of a phrase share one vote, so an adjective's votes count its phrases.
        votes_by_word = np.bincount(np.concatenate(triples.adjectives), np.tile(votes, 2), size)
        phrase_counts = np.rint(votes_by_word).astype(int)
        ids = np.flatnonzero(phrase_counts >= FEWEST_PHRASES)
        ids = ids[np.argsort(-position[ids], kind="stable")]
        words = phrases.words.take(ids).to_pylist()
        if language.code == DEFAULT:
            glosses = {word: word for word in words}
        else:
            glosses = {
                normalise(word): normalise(gloss) for word, gloss in language.glosses.items()
            }
        yield Scale(
            name,
            language.name,
            pattern,
            positions=dict(zip(words, position[ids].tolist(), strict=True)),
            phrases=dict(zip(words, phrase_counts[ids].tolist(), strict=True)),
            glosses=glosses,
        )


def _scale_columns(scale: Scale, prefix: str = "") -> Row:
    """Return the columns that say which scale a row is about."""
    return {prefix + name: getattr(scale, name) for name in _SCALE}


def _against_norms(scale: Scale, native: Norms, english: Norms) -> Iterator[Row]:
    """Correlate a scale with its own language's norms and, through glosses, with English ones."""
    if native:
        yield _scale_columns(scale) | {"norms": "own"} | correlation(scale.positions, native)
    if english and native is not english:
        yield _scale_columns(scale) | {"norms": "glossed"} | correlation(scale.glossed(), english)


def _adjective_rows(scale: Scale, native: Norms, english: Norms) -> Iterator[Row]:
    for word, position in scale.positions.items():
        gloss = scale.glosses.get(word)
        yield _scale_columns(scale) | {
            "adjective": word,
            "gloss": gloss,
            "position": position,
            "phrases": scale.phrases[word],
            "subjectivity": native.get(word),
            "gloss_subjectivity": english.get(gloss or ""),
        }
