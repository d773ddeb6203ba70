"""Check each file before it is read, to decide how to read it or why it cannot be read."""

import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.files.archives import ArchiveMember, stream_of
from aanspark.base.files.compression import start_of
from aanspark.corpus import lines
from aanspark.corpus.file_starts import FIRST_BYTES, head_of, refuse_binary, with_declared_encoding
from aanspark.corpus.foreign import is_in_doubt
from aanspark.corpus.formats import arcs
from aanspark.corpus.formats.raw import tagger_of
from aanspark.corpus.reading import ALIASES, FORMATS
from aanspark.corpus.recognising import recognised, suffix
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.source import EMPTY, Source
from aanspark.language.loading import no_tagger
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading

Found = list[Source | InputError]
"""For each file, its source or the error that refuses it."""
Group = list[CorpusFile]
Spread = Callable[[Callable[[Group], Found], list[Group]], list[Found]]
"""A function that applies some work to each group of files, and returns the results in order."""


def in_threads(work: Callable[[Group], Found], groups: list[Group]) -> list[Found]:
    """Do the work in threads if some file is remote. They help only in waiting for a store."""
    if all(group[0].location.is_local for group in groups):
        return list(map(work, groups))
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(work, groups))


def probe_all(
    files: list[CorpusFile],
    reading: Reading,
    language: Language | None = None,
    spread: Spread = in_threads,
) -> Found:
    """Return each file's source, or the error that refuses it.

    Raise `InputError` if some file is raw text and the language has no tagger.
    """
    language = language or reading.load_language()
    results = probe_each(files, reading, language, spread)
    sources = [source for source in results if isinstance(source, Source)]
    if sources and language.tagger_file:
        tagger_of(sources[0])  # A file that is no model for this language is refused now.
    if not language.tagger_stamp and (raw := [source for source in sources if source.is_raw]):
        paths = [*dict.fromkeys(shown(source.file.corpus.path) for source in raw)]
        raise no_tagger(
            language, f"{raw[0].file.location}: this is raw text", shlex.join(paths[:5])
        )
    return results


def probe_each(
    files: list[CorpusFile], reading: Reading, language: Language, spread: Spread = in_threads
) -> Found:
    """Probe the files without the checks of the tagger.

    If all of them are refused, they are probed again as lone files, so that the errors suggest a
    setting for the whole corpus rather than for one file.
    """
    # The members of a compressed tar stay together, in their order.
    numbers_by_group: dict[object, list[int]] = {}
    for number, file in enumerate(files):
        numbers_by_group.setdefault(stream_of(file.location) or number, []).append(number)
    groups = [[files[number] for number in numbers] for numbers in numbers_by_group.values()]

    def attempt_all(among_others: bool) -> Found:
        results = spread(partial(_attempt, reading, language, among_others), groups)
        by_number = dict(zip(chain(*numbers_by_group.values()), chain(*results), strict=True))
        return [by_number[number] for number in range(len(files))]

    results = attempt_all(len(files) > 1)
    if len(files) > 1 and all(isinstance(source, InputError) for source in results):
        return attempt_all(False)
    return results


def _attempt(reading: Reading, language: Language, among_others: bool, files: Group) -> Found:
    results: Found = []
    for file in files:
        try:
            results.append(probe(file, reading, language, among_others))
        except InputError as error:
            results.append(error)
    return results


def probe(
    file: CorpusFile, reading: Reading, language: Language, among_others: bool = False
) -> Source:
    """Decide how to read a file from its name and its first lines, or raise `InputError`."""
    if file.fault:
        raise InputError(file.fault)
    reading = reading.of(file.corpus)
    wanted = reading.format and ALIASES.get(reading.format.lower(), reading.format.lower())
    if wanted and wanted not in FORMATS:
        names = ", ".join(FORMATS)
        raise InputError(f"No format is called {reading.format!r}. Choose from {names}.")
    compression, start = start_of(file.location, FIRST_BYTES)
    if not start:
        return Source(file, reading, language, EMPTY, compression, among_others=among_others)
    # A file is plain text until it is seen to be something else.
    source = Source(file, reading, language, "text", compression, True, among_others=among_others)
    wanted = wanted or _evident_format(source, start)
    outside_archive = not isinstance(file.location, ArchiveMember)
    if wanted and FORMATS[wanted].signatures:
        seekable = outside_archive and not source.compressed
        return FORMATS[wanted].prepare(_as_format(source, wanted, seekable), "", False)
    source = with_declared_encoding(source, start)
    refuse_binary(source, start)
    source, head, head_is_all = head_of(source, start)
    if head_is_all and not head.strip():
        return replace(source, format=EMPTY, is_raw=False)
    source = recognised(source, head, head_is_all, wanted)
    if source.format == EMPTY:
        return replace(source, is_raw=False)
    is_bytewise = lines.is_bytewise(source.reading.encoding)
    can_be_cut = outside_archive and is_bytewise and not source.carriage_returns
    if source.format == "text" and head_is_all and not reading.arcs:
        return replace(source, splittable=can_be_cut)  # A short text needs no preparing.
    source = FORMATS[source.format].prepare(
        _as_format(source, source.format, can_be_cut), head, head_is_all
    )
    if source.layout and reading.check_language:
        return replace(source, in_doubt=is_in_doubt(language, source.layout.tagset, head))
    return source


def _as_format(source: Source, name: str, can_be_cut: bool) -> Source:
    """Return the source with this format, and with the properties that follow from it."""
    reader = FORMATS[name]
    if source.reading.arcs and reader.texts:
        raise arcs.no_arcs(source, "it is raw text")
    return replace(
        source,
        format=name,
        is_raw=reader.texts is not None,
        has_text_field=reader.has_text_field or source.has_text_field,
        splittable=can_be_cut and (reader.reads_from_start or reader.boundary is not None),
        reads_from_start=reader.reads_from_start,
    )


def _evident_format(source: Source, start: bytes) -> str | None:
    """Return the format that a file's first bytes or its suffix leave no doubt about, if any."""
    ending, by_ending = suffix(source), None
    for name, reader in FORMATS.items():
        if reader.signatures and start.startswith(reader.signatures):
            return name
        if ending in reader.suffixes:
            by_ending = name
    return by_ending
