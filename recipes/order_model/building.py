"""From corpora to the file that ships."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from aanspark.base import logistic
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.spark.lazy import Spark
from aanspark.counting.order_evidence import count_evidence
from aanspark.pipeline.planning import run_study
from aanspark.predictor.evidence import Evidence, PhraseIds
from aanspark.predictor.extraction import LayerData
from aanspark.predictor.fitting import Lessons, fit
from aanspark.predictor.frequencies import Limits
from aanspark.predictor.model import Calibration, Predictor
from aanspark.predictor.storing import packed, write
from aanspark.predictor.training import TrainingPlan
from aanspark.settings.loading import load_settings
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput
from recipes.order_model import vectors
from recipes.order_model.counts import evidence_of, two_adjectives
from recipes.order_model.lessons import textbook_lessons
from recipes.order_model.shrinking import Least, folded, pruned

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

SEED = 0
# Under 65,536 words, an id takes two bytes.
LIMITS = Limits(rows=12_000_000, adjectives=40_000, other_words=25_000)
PLAN = TrainingPlan(word_units=48, joint_units=128, epochs=4, table_rate=0.012)
MOST_PHRASES, TEXTBOOK_SHARE = 3_000_000, 0.12
EMBEDDING_DIMENSIONS, SPELLING_ROWS = 96, 12_000
ADJECTIVES, MIXED = Least(2, 1, 2, 2), Least(4, 3, 4, 3)
STEPS = {"word.outside": 1 / 16, "weights.table": 1 / 32, "word.noun": 1 / 32}


def studies_of(
    corpora: Sequence[Path], work: Path, cluster: "Cluster | None" = None
) -> list[StudyFolder]:
    """Return a study for each path, counting any corpus that is not yet one into `work`."""
    if len({path.name for path in corpora}) < len(corpora):
        raise InputError("Two corpora have the same name. Give each once, under a name of its own.")
    studies = []
    with Spark(None, cluster) as spark:
        for path in corpora:
            if (path / "manifest.json").is_file():
                study = StudyFolder.open(path)
            else:
                settings = load_settings(None, {"corpora": [{"path": str(path)}]})
                out = work / path.name
                study = run_study(settings, out, until="frequencies", cluster=spark.cluster())
            if not study.has_table("stacks"):
                output = StageOutput(Location.of(work / f"{path.name}-evidence"))
                study = count_evidence(spark.cluster(), study, output, None, lambda _: None)
            studies.append(study)
    return studies


def build(
    studies: Sequence[StudyFolder], held_out: StudyFolder, embeddings: Path | None, out: Path
) -> None:
    """Train, shrink and calibrate the model, and write it to `out`."""
    # One thread always sums in the same order, which makes the file reproducible.
    with threadpool_limits(1):
        evidence, sources, listed = evidence_of(studies, LIMITS, SEED)
        if "aan" not in sources:
            raise InputError("The corpora never have two adjectives before a noun. Use more text.")
        predictor = trained(with_outside(evidence, listed, embeddings), sources)
        small = pruned(folded(predictor, listed, SPELLING_ROWS), ADJECTIVES, MIXED)
        small = calibrated(small, held_out)
    with out.open("wb") as stream:
        write(stream, packed(small.stored(), STEPS))


def with_outside(evidence: Evidence, listed: int, embeddings: Path | None) -> Evidence:
    """Move all word vectors into the array `outside`, and add classes and embeddings to them.

    There they are inputs of the network's first layer alone, so `folded` can sum them in advance.
    """
    words, arrays = evidence.words[2:listed], evidence.arrays
    parts = [arrays["vectors"][2:listed], vectors.classes(evidence.language.advice, words)]
    if embeddings:
        parts.append(vectors.embedded(embeddings, words, EMBEDDING_DIMENSIONS))
    word_vectors = np.hstack(parts, dtype=np.float16)
    outside = np.pad(word_vectors, ((2, len(evidence.words) - listed), (0, 0)))
    empty = dict.fromkeys(("vectors", "noun_vectors"), outside[:, :0])
    return replace(evidence, arrays={**arrays, **empty, "outside": outside})


def trained(evidence: Evidence, sources: dict[str, LayerData]) -> Predictor:
    """Train on the corpora's phrases together with made-up ones in the textbook's order."""

    def teacher(lessons: dict[str, Lessons]) -> dict[str, Lessons]:
        attested = lessons["aan"]
        made_up = textbook_lessons(
            evidence, sources, int(TEXTBOOK_SHARE * len(attested.shares)), SEED
        )
        phrases = PhraseIds(*np.hstack([attested.phrases, made_up.phrases]))
        shares, weights = np.hstack([attested[1:], made_up[1:]])
        return lessons | {"aan": Lessons(phrases, shares, weights)}

    return fit(evidence, sources, MOST_PHRASES, SEED, lambda _: None, teacher, PLAN).predictor


def calibrated(predictor: Predictor, held_out: StudyFolder) -> Predictor:
    """Calibrate the predictor again, on other documents.

    Within one corpus, a writer's repeats make a phrase look more rigid than it is.
    """
    columns, counts = two_adjectives(held_out)
    parts = [
        replace(predictor, calibration={"aan": scale}).log_odds(*columns)
        for scale in (Calibration(1, 0), Calibration(0, 1))
    ]
    prior = np.array(predictor.calibration["aan"])
    fitted = logistic.fit(np.column_stack(parts), 1, prior=prior, importance=counts)
    return replace(predictor, calibration={"aan": Calibration(*fitted.clip(min=0).tolist())})
