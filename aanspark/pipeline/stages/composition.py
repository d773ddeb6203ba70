"""The `composition` stage: fit each model to the training ANs (adjective-noun phrases)."""

from typing import Any

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.memory import release_unused
from aanspark.composition import MODELS, Examples, Model, chosen_models
from aanspark.composition.model import distinct
from aanspark.composition.stored import save_model, stored_words
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.settings.models import Composition
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    if settings.composition.solver == "least_squares" and settings.composition.penalty:
        raise InputError(
            "composition.penalty is set, but least squares has no penalty. "
            "Remove it, or use --set composition.solver=ridge."
        )
    models = chosen_models(settings.composition.models)
    return settings.composition.model_dump(mode="json") | {"models": models}


def run(job: Job) -> dict[str, Any]:
    """Fit and save the models one at a time, and note the reason for any that is skipped."""
    settings = job.settings.composition
    examples, empty = training_examples(StoredSpace(job.study))
    names, fitted, skipped = chosen_models(settings.models), {}, {}
    for done, name in enumerate(names, 1):
        if reason := MODELS[name].obstacle(examples, settings):
            skipped[name] = job.settings.stack.worded(reason)
        else:
            model = fit_model(name, examples, settings)
            save_model(job.output, name, model)
            fitted[name] = model.facts()
            del model
            release_unused()
        job.advance(done / len(names))
    return {
        "training_ans": len(examples.phrases),
        "empty_ans": empty,
        "adjectives": len(examples.adjectives.lemmas),
        "models": fitted,
        "skipped": skipped,
    }


def training_examples(space: StoredSpace) -> tuple[Examples, int]:
    """Return the training ANs, and how many were left out because their vectors are all zero."""
    trained = np.flatnonzero(space.column("trained"))
    phrases = space.vectors(trained)
    observed = phrases.any(axis=1)
    ids = trained[observed]
    adjectives, adjective_rows = distinct([space.column("second")[row] for row in ids])
    nouns, noun_rows = distinct([space.column("noun")[row] for row in ids])
    examples = Examples(
        stored_words(space, adjectives, "adj"),
        stored_words(space, nouns, "noun"),
        adjective_rows,
        noun_rows,
        phrases if observed.all() else phrases[observed],
    )
    return examples, len(trained) - len(ids)


def fit_model(name: str, examples: Examples, settings: Composition) -> Model:
    return MODELS[name].fit(examples, **MODELS[name].options(settings))
