"""Combine the errors of all the files that cannot be read into one."""

import glob
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Sequence

from aanspark.base.errors import InputError
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.source import Source

_CAUSES, _NAMES, _GLOBS = 30, 20, 30
# Errors that differ only in these details have the same cause.
_PARTICULARS = re.compile(r"\(it has .*\)|text_field=\S+|0x\w\w|\d+|tags are: .*|as in .*")
_FIELD_OPTION = re.compile(r"--set reading\.text_field=(?:'.*'|\S*[^\s.])")


def all_readable(
    files: Sequence[CorpusFile], results: Sequence[Source | InputError]
) -> list[Source]:
    """Return the files' sources, or raise one error if any of the files was refused."""
    sources = [source for source in results if isinstance(source, Source)]
    if len(sources) < len(results):
        pairs = zip(files, results, strict=True)
        refused = [
            (str(file.location), result) for file, result in pairs if isinstance(result, InputError)
        ]
        raise refusal(refused, [str(source.file.location) for source in sources])
    return sources


def refusal(refused: Sequence[tuple[str, InputError]], readable: Sequence[str]) -> InputError:
    """Return an error that states each cause once, with its files, and suggests `--exclude`
    options.

    `refused` holds each refused path with its error, and `readable` the other paths.
    """
    causes: dict[str, list[tuple[str, InputError]]] = {}
    for path, error in refused:
        cause = _PARTICULARS.sub("", str(error).replace(path, ""))
        causes.setdefault(cause, []).append((path, error))
    lines = [f"{len(refused):,} files cannot be read."] if len(refused) > 1 else []
    # Files that lack only the name of their text field are likely to be the corpus itself.
    lacking_field = {
        path: m[0] for path, error in refused if (m := _FIELD_OPTION.search(str(error)))
    }
    if len(lacking_field) > max(len(readable), 1):
        option, count = Counter(lacking_field.values()).most_common(1)[0]
        which = "them" if count == len(refused) else f"{count:,} of them"
        lines[0] += f" To read {which}, give {option}"
    for number, ((path, error), *others) in enumerate(causes.values()):
        lines.append(str(error) if number < _CAUSES else path)
        if others:
            more = f" and {len(others) - _NAMES:,} more" if others[_NAMES:] else ""
            lines.append(f"  Likewise: {', '.join(path for path, _ in others[:_NAMES])}{more}")
    strays = sorted({path for path, _ in refused} - set(lacking_field))
    if strays and (readable or lacking_field):
        lines.append(
            f"To leave out what is not corpus, add: {_options(strays, [*readable, *lacking_field])}"
        )
    if 0 < len(lacking_field) <= len(readable):
        options = _options([*lacking_field], readable)
        lines.append(f"If the files with no text field are not corpus: {options}")
    return InputError("\n".join(lines))


def _globs(path: str) -> list[str]:
    """Return globs that match the path, the widest first."""
    names, suffix = glob.escape(path).split("/"), posixpath.splitext(path)[1]
    wide = [f"*{glob.escape(suffix)}"] if suffix else []
    return [*wide, *("/".join(names[start:]) for start in reversed(range(len(names))))]


def _options(unwanted: Sequence[str], kept: Sequence[str]) -> str:
    """Return `--exclude` options for the `unwanted` files that spare the `kept` ones and their
    folders."""
    folders = {path[: slash.start()] for path in kept for slash in re.finditer("(?<=.)/", path)}
    harmful = {pattern for path in {*kept, *folders} for pattern in _globs(path)}
    uses = Counter(pattern for path in unwanted for pattern in _globs(path)[:1])

    def widest_glob(path: str) -> str:
        for pattern in _globs(path):
            # A wildcard is worth suggesting only if it covers several files.
            if pattern not in harmful and (pattern[0] != "*" or uses[pattern] > 1):
                return pattern
        return path

    chosen = list(dict.fromkeys(map(widest_glob, unwanted)))
    options = " ".join(f"--exclude {shlex.quote(pattern)}" for pattern in chosen[:_GLOBS])
    return f"{options} ..." if len(chosen) > _GLOBS else options
