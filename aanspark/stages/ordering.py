"""The `ordering` stage: the joint model of order, and the predictor with its tests and uses."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from aanspark.analysis.measures import composed_measures
from aanspark.bracketing.tables import bracketing_tables
from aanspark.composition.stored import load_models, stored_words
from aanspark.kernels.tallies import key, scrambled
from aanspark.language.loading import load_language
from aanspark.language.stress import stress_dictionary
from aanspark.ordering import evaluation, extraction
from aanspark.ordering.fitting import FEWEST_TO_TEST, Fitted, fit
from aanspark.ordering.frequencies import Frequencies, read_counts
from aanspark.ordering.norms import Norms, ratings_of
from aanspark.ordering.predictor import FILE
from aanspark.ordering.questions import scale
from aanspark.ordering.questions.compounds import compound_accuracy_rows, compound_columns
from aanspark.ordering.questions.coordination import coordination_rows
from aanspark.settings import Settings
from aanspark.settings.patterns import STUDIED
from aanspark.space.stored import StoredSpace
from aanspark.stages.joint import write_joint_models
from aanspark.stages.stage import Job, content_hash
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS

_COMPOSED_CELLS = 1_000_000
_NO_STACKS = "The corpus never has two different adjectives with one noun. Use more text."
_FEW_STACKS = (
    f"Testing and calibration need {FEWEST_TO_TEST} different phrases with two adjectives, and the "
    "corpus has {:,}. The predictor's probabilities are a rough guide only. Use more text."
)


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    files = {
        name: content_hash(getattr(settings.ordering, name)) for name in ("classes", "subjectivity")
    }
    Norms.read(settings.ordering)  # Refuses a bad file before any work is done.
    language = load_language(settings.reading.language)
    # The built-in languages' files are covered by the hash of the code.
    stress = stress_dictionary(language) if os.path.isabs(language.code) else None
    outside = {"ratings": ratings_of(settings.ordering), "stress": stress}
    return settings.ordering.model_dump(mode="json") | files | outside


def run(job: Job) -> dict[str, Any]:
    with threadpool_limits(1):
        joint = write_joint_models(job)
        bracketing = _write_bracketing(job) if job.study.has_table("ana") else {}
    return _write_predictor(job) | {"joint": joint} | bracketing


def _write_bracketing(job: Job) -> dict[str, Any]:
    tables, facts = bracketing_tables(job.study)
    for name, rows in tables.items():
        job.output.write_table(name, rows)
    return {"bracketing": facts}


def _write_predictor(job: Job) -> dict[str, Any]:
    settings = job.settings.ordering
    # Some rows are of longer runs or of a reversed order, and some phrases are held out.
    counted = read_counts(
        partial(_evidence, job),
        settings.training_phrases * 3 // 2,
        job.study.language,
        job.settings.counted_patterns,
    )
    sources = extraction.sources(counted)
    size = sum(len(s.examples.phrases.noun) for name, s in sources.items() if name in STUDIED)
    if not size:
        _write_the_rest_empty(job)
        return {"reason": _NO_STACKS, "phrases": 0}
    job.advance(0.15)
    # The matrices are too small to gain from threads, and one thread always sums in one order.
    with threadpool_limits(1):
        words = extraction.word_evidence(counted, settings.seed)
        fitted = fit(
            words, sources, settings.training_phrases, settings.seed,
            lambda share: job.advance(0.25 + 0.55 * share),
        )  # fmt: skip
        fitted.predictor.save(job.output.file(FILE))
        _write_tables(job, counted, fitted)
    main = fitted.patterns[0]
    testing, few = fitted.testing[main], len(sources[main].examples.phrases.noun)
    unseen = ~evaluation.seen_pairs(fitted.blind.evidence, testing.phrases, main)
    return {
        "reason": _FEW_STACKS.format(few) if few < FEWEST_TO_TEST else None,
        "patterns": fitted.patterns,
        "stack": fitted.stack,
        "phrases": size,
        "trained_phrases": fitted.trained,
        "tested_phrases": len(unseen),
        "tested_tokens": int(testing.counts.sum()),
        "unseen_tokens": int(testing.counts[:, unseen].sum()),
        "calibration": fitted.predictor.calibration[main]._asdict(),
        "least_counts": {name: cut.least for name, cut in counted.cuts.items()},
    }


def _evidence(job: Job, name: str, columns: list[str] | None) -> Iterator[pa.Table]:
    """A frequency table whose `count` is what the settings have the predictor go by."""
    column, schema = job.settings.counting.evidence, TABLES[name].schema
    wanted = [key for key in columns or schema.names if key not in SUMS] + [column]
    for piece in chain([schema.empty_table().select(wanted)], job.study.row_groups(name, wanted)):
        yield piece.rename_columns({column: "count"})


def _write_the_rest_empty(job: Job) -> None:
    for name, table in TABLES.items():
        if table.stage == "ordering" and f"{name}.parquet" not in job.output.outputs:
            job.output.write_table(name, [])


def _write_tables(job: Job, counted: Frequencies, fitted: Fitted) -> None:
    write, accuracy, bands = job.output.write_table, [], []
    for name in fitted.patterns:
        accuracy += evaluation.accuracy_rows(fitted, name)
        bands += evaluation.calibration_rows(evaluation.outcomes(fitted, name), name)
    further, further_bands = evaluation.further_rows(fitted)
    write("order_accuracy", accuracy)
    write("order_further", further)
    write("order_calibration", bands + further_bands)
    if stack := fitted.stack:
        norms = scale.as_listed(Norms.read(job.settings.ordering), fitted.blind.evidence)
        positions = scale.learned_scale(fitted.blind, norms, stack)
        clusters = job.settings.ordering.clusters
        write("order_cosines", list(_cosine_rows(job.study, fitted, stack)))
        rows = scale.scale_rows(fitted.predictor, positions, norms, clusters, stack)
        write("adjective_scale", rows)
        write("scale_classes", scale.class_rows(positions, norms))
        write("scale_norms", scale.norm_rows(fitted.blind, positions, norms, fitted.testing[stack]))
        write("coordination", coordination_rows(counted, fitted, stack))
    if counted.language.predictor.compounds:
        compounds = compound_columns(counted, fitted.predictor.evidence)
        write("compounds", compounds)
        write("compound_accuracy", compound_accuracy_rows(compounds))
    _write_the_rest_empty(job)


def _cosine_rows(study: StudyFolder, fitted: Fitted, stack: str) -> Iterator[evaluation.Row]:
    """The predictor does without these: a query would have to load the composition models."""
    space, evidence, testing = StoredSpace(study), fitted.blind.evidence, fitted.testing[stack]
    phrases = testing.phrases  # The outer adjective is first, as the models take it.
    ids = (*evidence.arrays["lemma"][np.stack(phrases[:2])], phrases.noun)
    triples = [[evidence.words[at] for at in triple] for triple in zip(*ids, strict=True)]
    classes, models = ("adj", "adj", "noun"), load_models(study)
    usable = [
        row
        for row in np.argsort(scrambled(key(*phrases))).tolist()
        if None not in map(space.word, triples[row], classes)
        and all(model.knows(word) for model in models.values() for word in triples[row][:2])
    ][: _COMPOSED_CELLS // max(space.dimensions, 1)]
    if not usable:
        return
    both = [triples[row] for row in usable]
    both += [[second, first, noun] for first, second, noun in both]
    parts = [stored_words(space, [t[at] for t in both], pos) for at, pos in enumerate(classes)]
    examples = testing.at(np.array(usable))
    for name, model in models.items():
        cosines = np.column_stack(list(composed_measures(model, *parts)[1].values()))
        differences = cosines[: len(usable)] - cosines[len(usable) :]
        yield {"model": name} | evaluation.added_value(fitted, examples, stack, differences)
