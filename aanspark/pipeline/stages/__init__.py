"""One module for each stage: what it reads from the study, calls and writes back."""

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
"""Stages that can begin their work as soon as an earlier one has finished."""
ON_SPARK = ("tokenize", "frequencies", "cooccurrence")


def stage_module(stage: str) -> ModuleType:
    return import_module(f"{__name__}.{stage}")
