"""The predictor's part of the `ordering` stage: fit it, save it, and write its tables."""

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
from aanspark.pipeline.job import Job
from aanspark.predictor import evaluation, extraction
from aanspark.predictor.fitting import FEWEST_TO_TEST, Fitted, fit
from aanspark.predictor.frequencies import Frequencies, read_counts
from aanspark.predictor.model import FILE
from aanspark.predictor.norms import Norms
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

_COMPOSED_CELLS = 1_000_000
"""The most phrases times dimensions that each composition model is tested on."""
_NO_STACKS = "The corpus never has two different adjectives with one noun. Use more text."
_FEW_STACKS = (
    f"Testing and calibration need {FEWEST_TO_TEST} different phrases with two adjectives, and the "
    "corpus has {:,}. The predictor's probabilities are a rough guide only. Use more text."
)


class FittedPredictor(NamedTuple):
    """The result of `fit_predictor`. A corpus with nothing to learn from gives only `facts`."""

    facts: dict[str, Any]
    counted: Frequencies | None = None
    fitted: Fitted | None = None


def write_predictor(job: Job, learned: FittedPredictor) -> dict[str, Any]:
    """Save the predictor with its tables, and return its facts."""
    if learned.counted and learned.fitted:
        learned.fitted.predictor.save(job.output.file(FILE))
        _write_tables(job, learned.counted, learned.fitted)
    job.advance(0.85)
    return learned.facts


def fit_predictor(settings: Settings, study: StudyFolder, advance: Advance) -> FittedPredictor:
    """Fit the predictor to a study's frequency tables and its tables of evidence.

    This mostly uses one core, so it can run beside other stages.
    """
    most_phrases, seed = settings.ordering.training_phrases, settings.ordering.seed
    # Read half as many rows again as there are to be training phrases. Some rows are longer runs
    # of modifiers or the reverse of another row, and some phrases are held out.
    pieces = partial(_evidence, study, settings.counting.evidence)
    counted = read_counts(pieces, most_phrases * 3 // 2, study.language, settings.counted_patterns)
    sources = extraction.sources(counted)
    phrase_count = sum(
        len(s.examples.phrases.noun) for name, s in sources.items() if name in STUDIED
    )
    if not phrase_count:
        return FittedPredictor({"reason": _NO_STACKS, "phrases": 0})
    release_unused()
    advance(0.15)
    words = extraction.word_evidence(counted, seed)
    release_unused()
    fitted = fit(words, sources, most_phrases, seed, lambda share: advance(0.25 + 0.55 * share))
    main_pattern = fitted.patterns[0]
    testing, main_phrases = (
        fitted.testing[main_pattern],
        len(sources[main_pattern].examples.phrases.noun),
    )
    unseen = ~evaluation.seen_pairs(fitted.blind.evidence, testing.phrases, main_pattern)
    facts = {
        "reason": _FEW_STACKS.format(main_phrases) if main_phrases < FEWEST_TO_TEST else None,
        "patterns": fitted.patterns,
        "stack": fitted.stack,
        "phrases": phrase_count,
        "trained_phrases": fitted.trained,
        "tested_phrases": len(unseen),
        "tested_tokens": int(testing.counts.sum()),
        "unseen_tokens": int(testing.counts[:, unseen].sum()),
        "calibration": fitted.predictor.calibration[main_pattern]._asdict(),
        "least_counts": {name: cut.least for name, cut in counted.cuts.items()},
    }
    return FittedPredictor(facts, counted, fitted)


def _evidence(
    study: StudyFolder, column: str, name: str, columns: list[str] | None
) -> Iterator[pa.Table]:
    """Yield the frequency table `name` in pieces, with `column` renamed to `count`.

    `column` is the count that the setting `counting.evidence` chooses. The first piece is empty, so
    that even an empty table gives its schema.
    """
    schema = TABLES[name].schema
    wanted = [key for key in columns or schema.names if key not in SUMS] + [column]
    for piece in chain([schema.empty_table().select(wanted)], study.row_groups(name, wanted)):
        yield piece.rename_columns({column: "count"})


def _write_tables(job: Job, counted: Frequencies, fitted: Fitted) -> None:
    """Write the predictor's accuracy and calibration, and the tables of what it has learned."""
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
    """Yield for each composition model how much its cosines would add to the predictor.

    The predictor itself does not use them, since every query would have to load the models. The
    test uses a hash sample of the held-out phrases whose words all the models know.
    """
    space, evidence, testing = StoredSpace(study), fitted.blind.evidence, fitted.testing[stack]
    phrases = testing.phrases  # The outer adjective comes first, as the models expect.
    ids = (*evidence.arrays["lemma"][np.stack(phrases[:2])], phrases.noun)
    triples = [[evidence.words[index] for index in triple] for triple in zip(*ids, strict=True)]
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
        stored_words(space, [triples[row][index] for row in usable], word_class)
        for index, word_class in enumerate(classes)
    ]
    examples = testing.at(np.array(usable))
    measured = in_turn(lambda model: composed_measures(model, *parts)[1:], models.values())
    for name, (as_written, as_reversed) in zip(models, measured, strict=True):
        differences = np.column_stack(
            [as_written[measure] - as_reversed[measure] for measure in as_written]
        )
        yield {"model": name} | evaluation.added_value(fitted, examples, stack, differences)
