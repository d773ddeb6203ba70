"""One error for all the files that cannot be read."""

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
_PARTICULARS = re.compile(r"\(it has .*\)|0x\w\w|\d+|tags are: .*|as in .*")


def all_readable(files: Sequence[CorpusFile], found: Sequence[Source | InputError]) -> list[Source]:
    """The files' sources, if none of them was refused."""
    sources = [source for source in found if isinstance(source, Source)]
    if len(sources) < len(found):
        pairs = zip(files, found, strict=True)
        refused = [(str(file.location), e) for file, e in pairs if isinstance(e, InputError)]
        raise refusal(refused, [str(source.file.location) for source in sources])
    return sources


def refusal(refused: Sequence[tuple[str, InputError]], readable: Sequence[str]) -> InputError:
    """Each cause is told once, with the files that it holds for."""
    causes: dict[str, list[tuple[str, InputError]]] = {}
    for path, error in refused:
        cause = _PARTICULARS.sub("", str(error).replace(path, ""))
        causes.setdefault(cause, []).append((path, error))
    lines = [f"{len(refused):,} files cannot be read."] if len(refused) > 1 else []
    for number, ((path, error), *others) in enumerate(causes.values()):
        lines.append(str(error) if number < _CAUSES else path)
        if others:
            more = f" and {len(others) - _NAMES:,} more" if others[_NAMES:] else ""
            lines.append(f"  Likewise: {', '.join(path for path, _ in others[:_NAMES])}{more}")
    # Files that lack only the name of their text field are likely to be the corpus itself.
    wanted = [path for path, error in refused if "--set reading.text_field" in str(error)]
    strays = sorted({path for path, _ in refused} - set(wanted))
    if strays and (readable or wanted):
        lines.append(
            f"To leave out what is not corpus, add: {_options(strays, [*readable, *wanted])}"
        )
    if wanted and readable:
        lines.append(
            f"If the files with no text field are not corpus: {_options(wanted, readable)}"
        )
    return InputError("\n".join(lines))


def _globs(path: str) -> list[str]:
    """Those that match it, the widest first."""
    names, suffix = glob.escape(path).split("/"), posixpath.splitext(path)[1]
    wide = [f"*{glob.escape(suffix)}"] if suffix else []
    return [*wide, *("/".join(names[start:]) for start in reversed(range(len(names))))]


def _options(unwanted: Sequence[str], kept: Sequence[str]) -> str:
    """Options that leave out those files and none of the others, nor a folder above one."""
    above = {path[: found.start()] for path in kept for found in re.finditer("(?<=.)/", path)}
    taken = {pattern for path in {*kept, *above} for pattern in _globs(path)}
    uses = Counter(pattern for path in unwanted for pattern in _globs(path)[:1])
    chosen = {
        next((g for g in _globs(path) if g not in taken and (g[0] != "*" or uses[g] > 1)), path): 0
        for path in unwanted
    }
    options = " ".join(f"--exclude {shlex.quote(pattern)}" for pattern in list(chosen)[:_GLOBS])
    return options + " ..." * (len(chosen) > _GLOBS)
