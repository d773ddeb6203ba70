"""One module for each stage: what it reads from the study, calls and writes back."""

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
