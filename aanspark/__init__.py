"""Adjective order in any corpus and language: count it, compare it, model it and check it.

These need no study, since an English model is built in:

- `order` puts modifiers in their best order, and `check` finds those of a text that are not.

A *study* is a folder with all that aanspark has counted and fitted for one corpus:

- `run` makes a study, and `open_study` opens one. Both return a `Study`, which answers questions
  and searches its corpus.
- `compare` compares groups of documents or studies, and `mirror` compares the two sides of a noun.
- `export_review` and `import_review` let you check a sample of the uses, and reject wrong ones.
- `export_observations` writes a row for each use of two modifiers, for your own statistics.

Bad input or settings raise `InputError`. A failure for another reason, such as a full disk,
raises `RunError`.

>>> import aanspark
>>> aanspark.order("a red old car").phrase
'an old red car'
"""

import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aanspark.api.comparing import compare
    from aanspark.api.mirroring import mirror
    from aanspark.api.reviewing import export_review, import_review
    from aanspark.api.running import run
    from aanspark.api.study import Study, open_study
    from aanspark.base.errors import InputError, RunError
    from aanspark.interchange.observations import export_observations
    from aanspark.predictor.advice.library import check, order

__version__ = "0.3.0"
__all__ = [
    "InputError",
    "RunError",
    "Study",
    "check",
    "compare",
    "export_observations",
    "export_review",
    "import_review",
    "mirror",
    "open_study",
    "order",
    "run",
]

IMPORTED_AT = time.time()
"""A source file changed after this time may differ from the code that this process has loaded."""

# Every executor and every command imports this package, so it loads nothing until asked.
_HOMES = {
    "InputError": "base.errors",
    "RunError": "base.errors",
    "Study": "api.study",
    "export_observations": "interchange.observations",
    "export_review": "api.reviewing",
    "import_review": "api.reviewing",
    "check": "predictor.advice.library",
    "order": "predictor.advice.library",
    "compare": "api.comparing",
    "mirror": "api.mirroring",
    "open_study": "api.study",
    "run": "api.running",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'aanspark' has no attribute {name!r}")
    return getattr(import_module(f"aanspark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
