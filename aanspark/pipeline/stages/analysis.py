"""The `analysis` stage: measure the adjective-adjective-noun phrases (AANs), and test the results.

An AAN is *kept* if the vocabulary has it as flexible or rigid, *measured* if it also has all the
vectors that the measures need, and *compared* if it is also in the gold standard, where the study
has one. Only the compared AANs enter the statistical tests.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.composition import Model, chosen_models
from aanspark.composition.stored import load_models
from aanspark.pipeline.job import Job, content_hash
from aanspark.replication import benchmarks, evaluation, paper
from aanspark.replication.aans import (
    AAN,
    Measured,
    Triple,
    distinct_triples,
    kept_aans,
    measure,
    obstacle,
)
from aanspark.replication.comparisons import (
    NMF_LEEWAY,
    ResultTables,
    Rows,
    flexible_share,
    random_pair_percentile,
)
from aanspark.replication.frequent import by_frequency, is_frequent
from aanspark.replication.graded import graded_tests
from aanspark.replication.placebo import placebo
from aanspark.settings import Settings
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.results import FREQUENT
from aanspark.variation.reviewing.classes import overturned, reviewed_triples
from aanspark.variation.reviewing.ledger import state_of

GOLD_STANDARD = "gold/standard.parquet"
_OVERTURNED = "a review rejected too many of its uses"
_ENGLISH_RATINGS = "Mitchell and Lapata's ratings are of English phrases."
_NO_RATINGS = "No ratings were given. Set evaluation.similarity to Mitchell and Lapata's file."


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    names = ("similarity", *benchmarks.WORD_BENCHMARKS)
    files = {name: content_hash(getattr(settings.evaluation, name)) for name in names}
    benchmarks.wanted_items(settings.evaluation)  # Refuses a bad file before any work is done.
    return {
        "analysis": settings.analysis.model_dump(mode="json"),
        "measure": settings.evaluation.measure,
        "files": files,
        "gold_standard": _gold_hash(study),
        "review": state_of(study.root),
    }


def run(job: Job) -> dict[str, Any]:
    space, models = StoredSpace(job.study), load_models(job.study)
    gold = _read_gold(job.study)
    aans = kept_aans(space)
    obstacles = {aan: obstacle(space, models, aan) for aan in aans}
    dropped = {aan: _rating_obstacle(gold, aan) or obstacles[aan] for aan in aans}
    dropped |= dict.fromkeys(overturned(job.study, aans), _OVERTURNED)
    measured = measure(space, models, [aan for aan in aans if obstacles[aan] is None])
    compared = np.array([dropped[aan] is None for aan in measured.aans], bool)
    job.advance(0.4)

    items = space.column("item")
    job.output.write_table("kept_aans", [
        vars(aan) | {"item": items[aan.id], "compared": reason is None, "dropped": reason}
        for aan, reason in dropped.items()
    ])  # fmt: skip
    job.output.write_table("measures", pa.concat_tables(_measure_tables(measured, compared)))
    job.output.write_table("approximation_by_aan", [
        vars(aan) | {"model": model, "cosine": cosine, "compared": is_compared}
        for model, cosines in measured.approximation.items()
        for aan, cosine, is_compared in zip(measured.aans, cosines, compared, strict=True)
    ])  # fmt: skip
    classed = [aan for aan in aans if dropped[aan] != _OVERTURNED]
    _write_shares(job, space, classed)
    _write_comparisons(job, space, models, measured.where(compared))
    job.advance(0.6)
    job.output.write_table("neighbours", _neighbours(space, aans, job.settings.analysis.neighbours))
    _write_evaluation(job, space, models)

    gold_triples = {triple for triple, is_gold in (gold or {}).items() if is_gold}
    return {
        "ratings_used": gold is not None,
        "kept": _by_class(aans),
        "compared": _by_class([aan for aan in aans if dropped[aan] is None]),
        "dropped": dict(Counter(reason for reason in dropped.values() if reason)),
        "gold_no_longer_kept": len(gold_triples - {aan.triple for aan in aans}),
    }


def _gold_hash(study: StudyFolder) -> str | None:
    file = study.root / GOLD_STANDARD
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else None


def _read_gold(study: StudyFolder) -> dict[Triple, bool] | None:
    """Return for each rated AAN whether it is in the gold standard, or None without ratings."""
    file = study.root / GOLD_STANDARD
    if not file.exists():
        return None
    try:
        rows = pq.ParquetFile(pa.BufferReader(file.read_bytes())).read().to_pylist()
        return {(row["first"], row["second"], row["noun"]): bool(row["gold"]) for row in rows}
    except (pa.ArrowException, OSError, KeyError) as error:
        raise_if_refused(error, file)
        raise InputError(
            f"{file} is damaged. Remove it, and run `aanspark gold import` on the ratings again."
        ) from None


def _rating_obstacle(gold: Mapping[Triple, bool] | None, aan: AAN) -> str | None:
    """Return why the ratings keep this AAN out of the comparisons, or None if they do not."""
    if gold is None or gold.get(aan.triple):
        return None
    return "it was not rated above the median" if aan.triple in gold else "it was not rated"


def _by_class(aans: list[AAN]) -> dict[str, int]:
    return {name: sum(aan.order_class == name for aan in aans) for name in ("flexible", "rigid")}


def _measure_tables(measured: Measured, compared: np.ndarray) -> Iterator[pa.Table]:
    """Yield the rows of `measures`: first for each AAN, then for each rigid one reversed."""
    is_rigid = ~measured.flexible
    rigid = measured.where(is_rigid)
    for attested, aans, measures, is_compared in (
        (True, measured.aans, measured.attested, compared),
        (False, rigid.aans, rigid.reversed, compared[is_rigid]),
    ):
        labels = {
            name: pa.array([getattr(aan, name) for aan in aans], pa.string())
            for name in ("first", "second", "noun", "order_class")
        }
        if not attested:
            labels["first"], labels["second"] = labels["second"], labels["first"]
        for (model, name), values in measures.items():
            constants = {"attested": attested, "model": model, "measure": name}
            repeated = {key: pa.repeat(value, len(aans)) for key, value in constants.items()}
            yield pa.table(labels | repeated | {"value": values, "compared": is_compared})


def _write_shares(job: Job, space: StoredSpace, aans: list[AAN]) -> None:
    """Write the share of flexible AANs: among all, and among those at the paper's frequencies."""
    frequent = list(compress(aans, is_frequent(space, aans, job.settings.counting.evidence)))
    for name, chosen in (("flexible_share", aans), (FREQUENT["flexible_share"], frequent)):
        job.output.write_table(name, _worded(space, flexible_share(chosen)))


def _write_comparisons(
    job: Job, space: StoredSpace, models: Mapping[str, Model], measured: Measured
) -> None:
    """Write the tables that test models against each other, and kinds of AAN against each other."""
    settings, evidence = job.settings.analysis, job.settings.counting.evidence
    part_min = job.study.facts("cooccurrence")["thresholds"]["part_min"]
    comparison = ResultTables(
        measured,
        distinct_triples(space, measured, evidence, part_min),
        chosen_models(job.settings.composition.models),
        job.study.facts("composition")["skipped"],
        settings.significance,
        NMF_LEEWAY if job.settings.space.reduction == "nmf" else 0.0,
    )
    frequent = replace(
        comparison, measured=measured.where(is_frequent(space, measured.aans, evidence))
    )

    def on_composition_and_order(of: ResultTables) -> dict[str, Rows]:
        vectors = space.matrix[[aan.id for aan in of.measured.aans]]
        baseline = random_pair_percentile(vectors, settings.random_pairs, settings.seed)
        return {
            "approximation": of.approximation(baseline),
            "model_comparisons": of.model_comparisons(),
            "attested_vs_unattested": of.attested_vs_unattested(),
        }

    graded, graded_battery = graded_tests(
        space,
        models,
        comparison.models,
        reviewed_triples(job.study),
        settings.significance,
        comparison.leeway,
    )
    batteries = comparison.batteries | ({"graded_tests": graded_battery} if graded_battery else {})
    tables = {
        **on_composition_and_order(comparison),
        **{FREQUENT[name]: rows for name, rows in on_composition_and_order(frequent).items()},
        "flexible_vs_rigid": comparison.flexible_vs_rigid(),
        "flexible_vs_rigid_controlled": comparison.flexible_vs_rigid_controlled(),
        "graded_tests": graded,
        "by_frequency": by_frequency(comparison),
        "placebo": placebo(batteries, settings.resamples, settings.seed),
    }
    for name, rows in tables.items():
        job.output.write_table(name, _worded(space, rows))


def _worded(space: StoredSpace, rows: Rows) -> Rows:
    """Return the rows with their notes reworded for the study's own kind of stack, such as NAA."""
    return [
        row | {"note": space.stack.worded(row["note"])} if row.get("note") else row for row in rows
    ]


def _neighbours(space: StoredSpace, aans: list[AAN], count: int) -> Rows:
    """Return the rows of the table `neighbours`: the nearest items to each AAN with a vector."""
    ids = [aan.id for aan in aans if space.filled[aan.id]]
    items, kinds = space.column("item"), space.column("kind")
    neighbours = space.neighbours(space.matrix[ids], count, own_ids=ids)
    return [
        {
            "item": items[row],
            "item_id": row,
            "rank": rank,
            "neighbour": items[other],
            "neighbour_id": other,
            "neighbour_kind": kinds[other],
            "cosine": cosine,
        }
        for row, nearest in zip(ids, neighbours, strict=True)
        for rank, (other, cosine) in enumerate(nearest, 1)
    ]


def _write_evaluation(job: Job, space: StoredSpace, models: Mapping[str, Model]) -> None:
    """Write how well the space and the models agree with people's ratings of similarity."""
    settings, skipped = job.settings.evaluation, job.study.facts("composition")["skipped"]
    scores, language = {}, job.study.language.name
    no_ratings = _NO_RATINGS if language == paper.LANGUAGE else _ENGLISH_RATINGS
    if settings.similarity is not None:
        ratings = benchmarks.read_phrase_ratings(settings.similarity)
        scores = evaluation.phrase_similarity(space, models, ratings, settings.measure)
    job.output.write_table("similarity", [
        {"model": name} | scores.get(name, {"pairs": 0, "note": skipped.get(name, no_ratings)})
        for name in ("corp", *chosen_models(job.settings.composition.models))
    ])  # fmt: skip
    job.output.write_table("word_similarity", [
        {"benchmark": name} | evaluation.word_similarity(space, pairs, settings.measure)
        for name, pairs in benchmarks.word_benchmarks(settings).items()
    ])  # fmt: skip
