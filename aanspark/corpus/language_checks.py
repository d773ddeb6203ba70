"""Refuse a corpus that is not in the study's language.

These checks choose what to read, and `foreign` judges it. They stand apart from that module
because the readers that they call use it too.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.foreign import misfit, raw_tally, refusal
from aanspark.corpus.reading import read
from aanspark.corpus.source import Source
from aanspark.language.normalising import normalise
from aanspark.language.schema import Language
from aanspark.language.sentences import OTHER

_RAW_FILES_TRIED, _RAW_BYTES_TRIED, _RAW_BATCH_BYTES = 8, 1 << 23, 1 << 16
_PLAINLY_FOREIGN = 0.9
"""The foreign share from which raw text is refused before all of it has been read."""

_TAGGED_FILES_TRIED, _TAGGED_TOKENS_TRIED, _TAGGED_BATCH_BYTES = 20, 200_000, 1 << 18
_STRAY_SHARE = 0.01
"""Tagged files that make up less of a corpus are let through, as a foreign page in a file is."""

_NAME_IT = "Name its language with --language (see docs/languages.md)"


def check_starts(sources: list[Source]) -> None:
    """Refuse a raw corpus before any work is done, if it is plainly foreign.

    A few files, spread evenly over the corpus's bytes, are read from their start, and large ones
    also from their middle. The check passes as soon as one of these places is in the language.
    """
    ends = np.cumsum([source.file.size for source in sources])
    positions = (np.arange(_RAW_FILES_TRIED) + 0.5) * ends[-1] / _RAW_FILES_TRIED
    tried = [sources[number] for number in np.unique(np.searchsorted(ends, positions))]
    if not all(source.is_raw and source.reading.check_language for source in tried):
        return
    sums = Counter[str]()
    for source in tried:
        starts = [0]
        if source.splittable and not source.compressed and source.file.size > _RAW_BYTES_TRIED:
            starts.append(source.file.size // 2)
        for start in starts:
            place_sums = Counter[str]()
            for batch in read(replace(source, batch_bytes=_RAW_BATCH_BYTES), start):
                place_sums.update(batch.remarks.language)
                if raw_tally(place_sums).foreign_share < _PLAINLY_FOREIGN:
                    return
                if place_sums["other"] > _RAW_BYTES_TRIED:
                    break
            sums.update(place_sums)
    place = f"{tried[0].file.location}: "
    raise _raw_refusal(tried[0].language, place, "the text that was tried", sums)


def check_whole(
    language: Language, sums: Counter[str], tagged_tokens: int, left_out: list[dict[str, Any]]
) -> None:
    """Refuse a corpus that has been read, if more than half of it is foreign raw text.

    `sums` are those of `foreign.weighed`. `left_out` has the `source` and `line` of each text that
    was left out, and the error names the first.
    """
    if raw_tally(sums, tagged_tokens).foreign_share > 0.5:
        place = "{source}, line {line}: ".format(**left_out[0]) if left_out else ""
        raise _raw_refusal(language, place, "the corpus's raw text", sums)


def _raw_refusal(language: Language, place: str, what: str, sums: Counter[str]) -> InputError:
    finding = (
        f"{place}{raw_tally(sums).foreign_share:.0%} of {what} is not in {language.name}, and "
        "would get meaningless tags"
    )
    return refusal(finding, language, f"{_NAME_IT}, and tag it first if that has no tagger")


def check_tagged(sources: list[Source]) -> None:
    """Refuse a corpus that has a tagged file in another language.

    Only the files whose start looked foreign when they were probed are read, the largest first,
    until those that remain are too small a share of the corpus to matter.
    """
    doubtful = [source for source in sources if source.in_doubt]
    doubtful.sort(key=lambda source: -source.file.size)
    unchecked_bytes = sum(source.file.size for source in doubtful)
    allowed_bytes = _STRAY_SHARE * sum(source.file.size for source in sources)
    for source in doubtful[:_TAGGED_FILES_TRIED]:
        if unchecked_bytes > allowed_bytes:
            _check_tagged_file(source, among_others=len(doubtful) < len(sources))
        unchecked_bytes -= source.file.size


def _check_tagged_file(source: Source, among_others: bool) -> None:
    assert source.layout is not None
    words, language = _count_function_words(source), source.language
    verdict = misfit(language, source.layout.tagset, words)
    if verdict is None:
        return
    if among_others:
        remedy = "A study has one language, so leave it out with --exclude"
    elif verdict.nearest:
        remedy = f"If it is {verdict.nearest.name}, give --language {verdict.nearest.code}"
    else:
        remedy = _NAME_IT
    commonest = ", ".join(repr(word) for word, _ in words.most_common(5))
    finding = (
        f"{source.file.location}: this file is not in {language.name}, whose patterns would "
        f"miscount it: its commonest grammatical words are {commonest}"
    )
    raise refusal(finding, language, remedy)


def _count_function_words(source: Source) -> Counter[str]:
    """Count the words of the class `other` at the start of a tagged file."""
    unsampled = source.reading.model_copy(update={"sample": 1.0, "skip_malformed": True})
    words, tokens_read = Counter[str](), 0
    for batch in read(replace(source, reading=unsampled, batch_bytes=_TAGGED_BATCH_BYTES)):
        types = batch.sentences.types
        counts = np.bincount(batch.sentences.tokens, minlength=len(types))
        rows = np.flatnonzero((types["pos"].to_numpy() == OTHER) & (counts > 0))
        for form, count in zip(types["form"].take(rows).to_pylist(), counts[rows], strict=True):
            if form.isalpha():
                words[normalise(form)] += int(count)
        tokens_read += len(batch.sentences.tokens)
        if tokens_read >= _TAGGED_TOKENS_TRIED:
            break
    return words
