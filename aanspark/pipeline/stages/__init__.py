"""One module for each stage. It reads tables, calls plain functions, and writes the results.

`aanspark.pipeline.job` describes the functions that a stage module has. `order_predictor` is not a
stage of its own, but one of the three studies that `ordering` runs.
"""

from importlib import import_module
from types import ModuleType

STAGES: dict[str, tuple[str, ...]] = {
    "tokenize": (),
    "frequencies": ("tokenize",),
    "cooccurrence": ("frequencies",),
    "space": ("cooccurrence",),
    "composition": ("space",),
    "analysis": ("composition",),
    "ordering": ("composition",),
    "report": ("analysis", "ordering"),
}
"""The stages in running order, each with those that it builds on."""
HEAD_STARTS = {"ordering": "frequencies"}
"""The stages that can begin part of their work early, each with the stage that this part needs."""
READ_METADATA = ("report",)
"""The later stages that read the documents' fields, and so are redone when `--metadata` changes."""
ON_SPARK = ("tokenize", "frequencies", "cooccurrence", "ordering")
"""The stages that use Spark. It is stopped as soon as none of them needs it any more."""
KERNEL_PACKAGES = {
    "tokenize": "aanspark.corpus",
    "frequencies": "aanspark.counting",
    "cooccurrence": "aanspark.counting",
    "space": "aanspark.space",
    "analysis": "aanspark.replication",
    "ordering": "aanspark.predictor",
}
"""Where each stage's kernels are. A run does not compile ahead for the stages that it skips."""


def stage_module(stage: str) -> ModuleType:
    """Import a stage's module. This is done late, since the command line imports `STAGES`."""
    return import_module(f"{__name__}.{stage}")
