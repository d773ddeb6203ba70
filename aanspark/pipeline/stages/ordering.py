"""The `ordering` stage: the joint model of order, and the predictor with its tests and uses."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.kernels.tallies import key, scrambled
from aanspark.base.memory import release_unused
from aanspark.base.progress import Advance
from aanspark.base.threads import in_turn
from aanspark.composition.stored import load_models, stored_words
from aanspark.language.loading import load_language
from aanspark.language.stress import stress_dictionary
from aanspark.pipeline.job import Job, content_hash
from aanspark.pipeline.stages.joint import write_joint_models
from aanspark.predictor import evaluation, extraction
from aanspark.predictor.fitting import FEWEST_TO_TEST, Fitted, fit
from aanspark.predictor.frequencies import Frequencies, read_counts
from aanspark.predictor.model import FILE
from aanspark.predictor.norms import Norms, ratings_of
from aanspark.predictor.questions import scale
from aanspark.predictor.questions.compounds import compound_accuracy_rows, compound_columns
from aanspark.predictor.questions.coordination import coordination_rows
from aanspark.replication.measures import composed_measures
from aanspark.settings import Settings
from aanspark.settings.patterns import STUDIED
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS
from aanspark.variation.bracketing.inference import bracketing_tables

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


class _Learned(NamedTuple):
    facts: dict[str, Any]
    counted: Frequencies | None = None
    fitted: Fitted | None = None


def run(job: Job) -> dict[str, Any]:
    facts = _write_predictor(job)
    release_unused()
    facts["joint"] = write_joint_models(job)
    if job.study.has_table("ana"):
        tables, facts["bracketing"] = bracketing_tables(job.study)
        for name, rows in tables.items():
            job.output.write_table(name, rows)
    for name, table in TABLES.items():
        if table.stage == "ordering" and f"{name}.parquet" not in job.output.outputs:
            job.output.write_table(name, [])
    return facts


def _write_predictor(job: Job) -> dict[str, Any]:
    learned = job.begun() if job.begun else begin(job.settings, job.study, job.advance)
    if learned.counted and learned.fitted:
        learned.fitted.predictor.save(job.output.file(FILE))
        _write_tables(job, learned.counted, learned.fitted)
    job.advance(0.85)
    return learned.facts


def begin(settings: Settings, study: StudyFolder, advance: Advance) -> _Learned:
    """Fit the predictor. That needs only the frequencies, and mostly takes only one core."""
    most, seed = settings.ordering.training_phrases, settings.ordering.seed
    # Some rows are of longer runs or of a reversed order, and some phrases are held out.
    pieces = partial(_evidence, study, settings.counting.evidence)
    counted = read_counts(pieces, most * 3 // 2, study.language, settings.counted_patterns)
    sources = extraction.sources(counted)
    size = sum(len(s.examples.phrases.noun) for name, s in sources.items() if name in STUDIED)
    if not size:
        return _Learned({"reason": _NO_STACKS, "phrases": 0})
    release_unused()
    advance(0.15)
    words = extraction.word_evidence(counted, seed)
    release_unused()
    fitted = fit(words, sources, most, seed, lambda share: advance(0.25 + 0.55 * share))
    main = fitted.patterns[0]
    testing, few = fitted.testing[main], len(sources[main].examples.phrases.noun)
    unseen = ~evaluation.seen_pairs(fitted.blind.evidence, testing.phrases, main)
    facts = {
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
    return _Learned(facts, counted, fitted)


def _evidence(
    study: StudyFolder, column: str, name: str, columns: list[str] | None
) -> Iterator[pa.Table]:
    """A frequency table whose `count` is what the settings have the predictor go by."""
    schema = TABLES[name].schema
    wanted = [key for key in columns or schema.names if key not in SUMS] + [column]
    for piece in chain([schema.empty_table().select(wanted)], study.row_groups(name, wanted)):
        yield piece.rename_columns({column: "count"})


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
    parts = [
        stored_words(space, [triples[r][at] for r in usable], c) for at, c in enumerate(classes)
    ]
    examples = testing.at(np.array(usable))
    measured = in_turn(lambda model: composed_measures(model, *parts)[1:], models.values())
    for name, (own, reverse) in zip(models, measured, strict=True):
        differences = np.column_stack([own[measure] - reverse[measure] for measure in own])
        yield {"model": name} | evaluation.added_value(fitted, examples, stack, differences)
