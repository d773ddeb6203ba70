"""Refuse tagged files that are plainly not in the study's language."""

from collections import Counter
from dataclasses import replace

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.function_words import misfit
from aanspark.corpus.reading import read
from aanspark.corpus.source import Source
from aanspark.language.normalising import normalise
from aanspark.language.sentences import OTHER

_FILES_TRIED, _TOKENS_TRIED, _BATCH_BYTES = 20, 200_000, 1 << 18
_STRAY = 0.01
"""Less of a corpus than this is let through, as a foreign page within a file is."""


def check_tagged(sources: list[Source]) -> None:
    doubtful = sorted((s for s in sources if s.in_doubt), key=lambda source: -source.file.size)
    left = sum(source.file.size for source in doubtful)
    allowed = _STRAY * sum(source.file.size for source in sources)
    for source in doubtful[:_FILES_TRIED]:
        if left > allowed:
            _check(source, among_others=len(doubtful) < len(sources))
        left -= source.file.size


def _check(source: Source, among_others: bool) -> None:
    assert source.layout is not None
    words, language = _function_words(source), source.language
    if found := misfit(language, source.layout.tagset, words):
        commonest = ", ".join(repr(word) for word, _ in words.most_common(5))
        remedy = "Name its language with --language (see docs/languages.md)"
        if found.nearest:
            remedy = f"If it is {found.nearest.name}, give --language {found.nearest.code}"
        if among_others:
            remedy = "A study has one language, so leave it out with --exclude"
        raise InputError(
            f"{source.file.location}: this file is not in {language.name}, whose patterns would "
            f"miscount it: its commonest grammatical words are {commonest}. {remedy}. If it is a "
            f"kind of {language.name} after all, give --set reading.check_language=false."
        )


def _function_words(source: Source) -> Counter[str]:
    whole = source.reading.model_copy(update={"sample": 1.0, "skip_malformed": True})
    words, tokens = Counter[str](), 0
    for batch in read(replace(source, reading=whole, batch_bytes=_BATCH_BYTES)):
        types = batch.sentences.types
        counts = np.bincount(batch.sentences.tokens, minlength=len(types))
        rows = np.flatnonzero((types["pos"].to_numpy() == OTHER) & (counts > 0))
        for form, count in zip(types["form"].take(rows).to_pylist(), counts[rows], strict=True):
            if form.isalpha():
                words[normalise(form)] += int(count)
        if (tokens := tokens + len(batch.sentences.tokens)) >= _TOKENS_TRIED:
            break
    return words
