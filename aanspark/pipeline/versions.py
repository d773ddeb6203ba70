"""What decides whether a new release of aanspark redoes a stage: its version and its language data.

Source code is not hashed, so an upgrade redoes a stage only if its number here has been raised or
the language data that it reads has changed. The stages built on it are then redone too.
"""

from typing import Any

from aanspark.language.schema import Language

VERSIONS = {
    "tokenize": 2,
    "frequencies": 2,
    "cooccurrence": 2,
    "space": 1,
    "composition": 1,
    "analysis": 2,
    "ordering": 2,
    "report": 2,
}
"""Raise a stage's number with any change that can alter what the stage writes, for any input.

Then run `python -m tests.pipeline.stage_outputs`. A test on two small corpora catches most
forgotten changes, but it cannot see one that affects only other formats, languages or settings.
"""

LANGUAGE_PARTS: dict[str, dict[str, Any]] = {
    "frequencies": {"kinds": True, "agreement": True, "participles": True, "stacks": True},
    "analysis": {"base_forms": True},
    "ordering": {"predictor": True, "regression": True},
    "report": {"examples": True, "defaults": True},
}
"""The fields of `Language` that each stage reads, in the form that pydantic takes as `include`.

A stage need not list what a stage before it does. What `tokenize` reads depends on the file, and
is listed in `aanspark.corpus.keys`. No stage reads glosses or advice.
"""


def language_data(stage: str, language: Language) -> str:
    """Return the parsed language data that a stage reads, as JSON for its fingerprint.

    Keys with their default value are left out, so that adding one to the schema redoes nothing.
    """
    return language.model_dump_json(include=LANGUAGE_PARTS.get(stage, {}), exclude_defaults=True)
