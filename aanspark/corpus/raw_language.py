"""Refuse raw text that is mostly not in the study's language."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.formats.foreign import foreign_share
from aanspark.corpus.reading import read
from aanspark.corpus.source import Source
from aanspark.language.schema import Language

_FILES_TRIED = 8
_BATCH_BYTES, _BYTES_TRIED = 1 << 16, 1 << 23
_PLAINLY = 0.9


def check_starts(sources: list[Source]) -> None:
    """Before any work, where it is plain. One file that starts in the language ends the check."""
    ends = np.cumsum([source.file.size for source in sources])
    places = np.searchsorted(ends, (np.arange(_FILES_TRIED) + 0.5) * ends[-1] / _FILES_TRIED)
    tried, sums = [sources[at] for at in np.unique(places)], Counter[str]()
    if not all(source.is_raw and source.reading.check_language for source in tried):
        return
    for source in tried:
        size, can_seek = source.file.size, source.splittable and not source.compressed
        for start in (0, size // 2) if can_seek and size > _BYTES_TRIED else (0,):
            own = Counter[str]()
            for batch in read(replace(source, batch_bytes=_BATCH_BYTES), start):
                own.update(batch.remarks.language)
                if foreign_share(own) < _PLAINLY:
                    return
                if own["other"] > _BYTES_TRIED:
                    break
            sums.update(own)
    raise _refusal(
        tried[0].language, f"{tried[0].file.location}: ", "the text that was tried", sums
    )


def check_whole(
    language: Language, sums: Counter[str], tagged_tokens: int, left_out: list[dict[str, Any]]
) -> None:
    if foreign_share(sums, tagged_tokens) > 0.5:
        place = "{source}, line {line}: ".format(**left_out[0]) if left_out else ""
        raise _refusal(language, place, "the corpus's raw text", sums)


def _refusal(language: Language, place: str, what: str, sums: Counter[str]) -> InputError:
    return InputError(
        f"{place}{foreign_share(sums):.0%} of {what} is not in {language.name}, and would get "
        "meaningless tags. Name its language with --language (see docs/languages.md), and tag it "
        "first if that has no tagger. If it is a kind of "
        f"{language.name} after all, give --set reading.check_language=false."
    )
