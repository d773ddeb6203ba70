"""Describe, for `aanspark inspect`, how corpus files will be read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.language_checks import check_tagged
from aanspark.corpus.listing import list_files
from aanspark.corpus.probing import probe_all
from aanspark.corpus.reading import read
from aanspark.corpus.refusals import refusal
from aanspark.corpus.source import EMPTY, Source
from aanspark.language.sentences import WORD_CLASSES, Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.settings import Settings
from aanspark.settings.patterns import STUDIED, Pattern

_PAIRS = ("an", "na")
_FILES_CHECKED = 100
_ITEMS_SHOWN = 10
_TOKENS_SHOWN = 60
_BYTES_READ = 1 << 16


def inspect_corpora(settings: Settings, sentences: int, every_file: bool) -> Iterator[str]:
    """Yield the lines to print, showing the first `sentences` sentences of each kind of file.

    Files that are read alike are shown once. Unless `every_file` is set, a large corpus is checked
    at evenly spaced files. If any file is refused, the error is raised after the last line.
    """
    listing = list_files(settings.corpora, settings.reading.exclude)
    files = listing.files
    if not every_file and len(files) > _FILES_CHECKED:
        files = files[:: -(-len(files) // _FILES_CHECKED)]
    sources_by_facts: dict[tuple[str, ...], list[Source]] = {}
    refused: dict[str, InputError] = {}
    # Show adjective-noun pairs in both orders, and the user's own patterns so they can be tried.
    patterns = settings.counted_patterns.items()
    shown = {name: pattern for name, pattern in patterns if name in _PAIRS or name not in STUDIED}
    for file, source in zip(files, probe_all(files, settings.reading), strict=True):
        if isinstance(source, InputError):
            refused[str(file.location)] = source
        else:
            sources_by_facts.setdefault(tuple(_facts(source)), []).append(source)
    for facts, (source, *others) in sources_by_facts.items():
        more = f" and {len(others):,} more like it" if others else ""
        yield _printable(f"{source.file.location}{more}")
        yield from facts
        try:
            check_tagged([source, *others])
            if source.format != EMPTY:
                yield from map(_printable, _beginning(source, sentences, shown))
        except InputError as error:
            refused[str(source.file.location)] = error
        yield ""
    for path, reason in listing.left_out[:_ITEMS_SHOWN]:
        yield _printable(f"Left out: {path} ({reason})")
    if len(listing.left_out) > _ITEMS_SHOWN:
        yield f"Left out: {len(listing.left_out) - _ITEMS_SHOWN:,} more"
    for glob in listing.unused:
        yield _printable(f"--exclude {glob} matches nothing.")
    if len(files) < len(listing.files):
        yield f"Checked {len(files)} of {len(listing.files):,} files. --all checks every one."
    if refused:
        readable = [path for file in listing.files if (path := str(file.location)) not in refused]
        raise refusal(list(refused.items()), readable)


def _printable(text: str) -> str:
    """Escape control characters, which must not get from a corpus to the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _facts(source: Source) -> Iterator[str]:
    """Yield the lines that say how a file is read."""
    layout, reading = source.layout, source.reading
    yield f"  format    {source.format}" + (f", {source.compression}" if source.compressed else "")
    if source.format not in (EMPTY, "parquet", "arrow", "wet"):
        yield f"  encoding  {reading.encoding}"
    if layout and source.format == "vertical":
        yield f"  columns   {', '.join(layout.column_names())}"
    if source.table and source.format == "tokens":
        named = {role: source.table.names[column] for role, column in source.table.columns.items()}
        yield _printable(
            f"  columns   {', '.join(f'{role}: {heading}' for role, heading in named.items())}"
        )
    if xml := source.xml:
        yield _printable(f"  document  each <{xml.record}>")
        if xml.tag_attribute:
            yield f"  columns   lemma: @{xml.lemma_attribute}, tag: @{xml.tag_attribute}"
    if layout:
        yield f"  tagset    {layout.tagset.name}"
    if layout and layout.arcs:
        yield "  phrases   by dependency arcs"
    if source.has_text_field:
        yield f"  text in   {reading.text_field}"
    if source.is_raw:
        lines = ", one sentence a line" if reading.sentence_per_line else ""
        yield f"  tagset    the built-in tagger's{lines}"


def _beginning(source: Source, count: int, patterns: dict[str, Pattern]) -> Iterator[str]:
    """Yield lines that show a file's first sentences, phrases and skipped records."""
    unsampled = source.reading.model_copy(update={"sample": 1.0})
    shown: list[str] = []
    phrases: dict[str, list[str]] = {name: [] for name in patterns}
    skipped: list[tuple[int, str]] = []
    for batch in islice(read(replace(source, reading=unsampled, batch_bytes=_BYTES_READ)), 4):
        shown += islice(_written(batch.sentences), count - len(shown))
        for name, pattern in patterns.items():
            phrases[name] += _phrases(batch.sentences, source, pattern)
        skipped += batch.malformed
        skipped += [(line, f"not in {source.language.name}") for line, _ in batch.remarks.foreign]
        if len(shown) == count and min(map(len, phrases.values())) >= _ITEMS_SHOWN:
            break
    if shown:
        yield "  first sentences, as form/lemma/tag/class:"
        yield from shown
    for name, examples in phrases.items():
        label = f"{name.upper()}s" if name in _PAIRS else f"of {name}"
        yield f"  first {label}: {', '.join(examples[:_ITEMS_SHOWN]) or 'none'}"
    for line, reason in skipped[:_ITEMS_SHOWN]:
        yield f"  skipped line {line}: {reason}"


def _written(sentences: Sentences) -> Iterator[str]:
    """Yield a line for each sentence, with its tokens as form/lemma/tag/class."""
    for i, line in enumerate(sentences.lines):
        tokens = sentences.tokens[sentences.offsets[i] : sentences.offsets[i + 1]]
        words = [
            f"{word['form']}/{word['lemma']}/{word['tag']}/{WORD_CLASSES[word['pos']]}"
            for word in sentences.types.take(tokens[:_TOKENS_SHOWN]).to_pylist()
        ]
        yield f"  {line:>6}  {' '.join(words)}{' ...' if len(tokens) > _TOKENS_SHOWN else ''}"


def _phrases(sentences: Sentences, source: Source, pattern: Pattern) -> list[str]:
    """Return the lemmas of the pattern's first matches, without the words that it skips."""
    matcher = Matcher(sentences, source.language, [pattern.rule])
    matches, lemmas = matcher.find(pattern.rule).at(np.s_[:_ITEMS_SHOWN]), matcher.kinds.lemmas
    phrases = []
    for row, (start, stop) in enumerate(zip(matches.start, matches.stop, strict=True)):
        positions = np.arange(start, stop)
        slots = {name: int(slot[row]) for name, slot in matches.slots.items()}
        passed = matcher.passed_over(
            pattern.rule, positions, np.full(len(positions), slots.get("noun", 0))
        )
        positions = positions[~passed | np.isin(positions, [*slots.values()])]
        phrases.append(" ".join(lemmas.take(sentences.tokens[positions]).to_pylist()))
    return phrases
