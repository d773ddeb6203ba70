"""The check that every file gets before it is read: what it is, or why it cannot be read."""

import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.files.archives import Member, stream_of
from aanspark.base.files.compression import chunks, compression_of
from aanspark.corpus import lines
from aanspark.corpus.file_starts import head_of, refuse_binary, token_lines
from aanspark.corpus.foreign import is_in_doubt
from aanspark.corpus.formats import arcs
from aanspark.corpus.formats.raw import tagger_of
from aanspark.corpus.reading import FORMATS
from aanspark.corpus.recognising import recognised, suffix
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.source import EMPTY, Source
from aanspark.language.loading import no_tagger
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading

Found = list[Source | InputError]
Group = list[CorpusFile]
Spread = Callable[[Callable[[Group], Found], list[Group]], list[Found]]
"""Does some work on each group of files, and gives the results in order."""


def in_threads(work: Callable[[Group], Found], groups: list[Group]) -> list[Found]:
    """They overlap only in waiting for a store."""
    with ThreadPoolExecutor(1 if all(g[0].location.is_local for g in groups) else 8) as threads:
        return list(threads.map(work, groups))


def probe_all(
    files: list[CorpusFile],
    reading: Reading,
    language: Language | None = None,
    spread: Spread = in_threads,
) -> Found:
    """Each file's source, or why it is refused. Raises if they need a tagger and have none."""
    language = language or reading.load_language()
    found = probe_each(files, reading, language, spread)
    sources = [source for source in found if isinstance(source, Source)]
    if sources and language.tagger_file:
        tagger_of(sources[0])  # A file that is no model for this language is refused now.
    if not language.tagger_stamp and (raw := [source for source in sources if source.is_raw]):
        paths = [*dict.fromkeys(shown(source.file.corpus.path) for source in raw)]
        raise no_tagger(
            language, f"{raw[0].file.location}: this is raw text", shlex.join(paths[:5])
        )
    return found


def probe_each(
    files: list[CorpusFile], reading: Reading, language: Language, spread: Spread = in_threads
) -> Found:
    # The members of a compressed tar stay together, in their order.
    places: dict[object, list[int]] = {}
    for number, file in enumerate(files):
        places.setdefault(stream_of(file.location) or number, []).append(number)
    groups = [[files[number] for number in numbers] for numbers in places.values()]

    def attempt_all(among_others: bool) -> Found:
        found = spread(partial(_attempt, reading, language, among_others), groups)
        by_number = dict(zip(chain(*places.values()), chain(*found), strict=True))
        return [by_number[number] for number in range(len(files))]

    found = attempt_all(len(files) > 1)
    if len(files) > 1 and all(isinstance(source, InputError) for source in found):
        return attempt_all(False)
    return found


def _attempt(reading: Reading, language: Language, among_others: bool, files: Group) -> Found:
    found: Found = []
    for file in files:
        try:
            found.append(probe(file, reading, language, among_others))
        except InputError as error:
            found.append(error)
    return found


def probe(
    file: CorpusFile, reading: Reading, language: Language, among_others: bool = False
) -> Source:
    """Decide how to read a file from its name and its first lines, or refuse it."""
    if file.fault:
        raise InputError(file.fault)
    reading = reading.of(file.corpus)
    wanted = reading.format and reading.format.lower().replace("tsv", "csv")
    if wanted and wanted not in FORMATS:
        names = ", ".join(FORMATS)
        raise InputError(f"No format is called {reading.format!r}. Choose from {names}.")
    source = Source(
        file, reading, language, EMPTY, compression_of(file.location), among_others=among_others
    )
    start = next(chunks(file.location, source.compression, 4096), b"")
    if not start:
        return source
    wanted = wanted or _evident_format(source, start)
    alone = not isinstance(file.location, Member)
    if wanted and FORMATS[wanted].signature:
        seekable = alone and not source.compressed
        return FORMATS[wanted].prepare(_as_format(source, wanted, seekable), "", False)
    refuse_binary(source, start)
    source, head, whole = head_of(source)
    if whole and not head.strip():
        return source
    source = recognised(source, head, whole, token_lines(head, whole), wanted)
    plain = alone and not source.carriage_returns and lines.is_bytewise(reading.encoding)
    source = FORMATS[source.format].prepare(_as_format(source, source.format, plain), head, whole)
    if source.layout and reading.check_language:
        return replace(source, in_doubt=is_in_doubt(language, source.layout.tagset, head))
    return source


def _as_format(source: Source, name: str, can_be_cut: bool) -> Source:
    own = FORMATS[name]
    if source.reading.arcs and own.texts:
        raise arcs.no_arcs(source, "it is raw text")
    return replace(
        source,
        format=name,
        is_raw=own.texts is not None,
        has_text_field=own.has_text_field,
        splittable=can_be_cut and own.boundary is not None,
    )


def _evident_format(source: Source, start: bytes) -> str | None:
    """The one that its first bytes or its name leave no doubt of."""
    signed = (n for n, own in FORMATS.items() if own.signature and start.startswith(own.signature))
    ending = suffix(source)
    return next(signed, None) or next((n for n in FORMATS if ending in FORMATS[n].suffixes), None)
