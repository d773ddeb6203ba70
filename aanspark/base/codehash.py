"""What a module depends on in this package, as one hash. Compiled kernels and finished stages are
keyed on it.

The hash covers names and contents only, so a checkout, an installed wheel and a zip agree on it.
Imports are found by pattern, since parsing every module would slow the start of each process.
"""

import hashlib
import re
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = __name__.partition(".")[0]

_FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?:(?: .*)?\n)*", re.MULTILINE)
_IMPORT = re.compile(
    rf"^ *(?:from ((?:{PACKAGE}|\.)[\w.]*) import (\([^)]*|.*)|import ({PACKAGE}[\w.]*))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class _Module:
    spec: object
    """Tells one loading of the module from the next."""
    digest: bytes
    imports: set[str]


_known: dict[str, _Module] = {}


def is_ours(module: str) -> bool:
    return _file(module) is not None


def digest(module: str) -> str:
    """Changes with the module, with all that it imports from here, and with their data files."""
    parts = (name.encode() + _module(name).digest for name in sorted(needed_by(module)))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def needed_by(module: str) -> set[str]:
    """The module and all that it imports, at once or in a function, directly or not."""
    found, waiting = set(), {module}
    while waiting:
        found.add(name := waiting.pop())
        waiting |= _module(name).imports - found
    return found


def _module(name: str) -> _Module:
    """Read once for each loading, so that it stands for the code that runs."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if name not in _known or _known[name].spec is not spec:
        file = _file(name)
        assert file is not None, name
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        text = file.read_text("utf-8")
        content = hashlib.sha256(text.encode())
        for path, data in _data(package, text):
            content.update(path.encode() + hashlib.sha256(data.read_bytes()).digest())
        if spec is not None and _is_newer_than_process(file):
            content.update(uuid.uuid4().bytes)  # Nobody can tell which version was loaded.
        _known[name] = _Module(spec, content.digest(), set(filter(is_ours, _named(text, package))))
    return _known[name]


def _is_newer_than_process(file: Traversable) -> bool:
    started = sys.modules[PACKAGE].IMPORTED_AT
    return isinstance(file, Path) and started < file.stat().st_mtime <= time.time()


def _named(text: str, package: str) -> Iterator[str]:
    """Whatever the import statements name, whether or not it is a module."""
    for origin, names, whole in _IMPORT.findall(_FOR_TYPES_ONLY.sub("", text)):
        yield (module := whole or resolve_name(origin, package))
        yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def _data(package: str, text: str) -> Iterator[tuple[str, Traversable]]:
    """A package's data file or folder belongs to those of its modules that have its name in
    quotes. If none has, it belongs to all of them."""
    for name, entry in _entries(package).items():
        if not name.endswith(".py") and _file(f"{package}.{name}") is None:
            quoted = f'"{name}"'
            if quoted in text or quoted not in _all_text(package):
                yield from _files(name, entry)


def _files(path: str, entry: Traversable) -> Iterator[tuple[str, Traversable]]:
    if entry.is_dir():
        for name, inner in _children(entry).items():
            yield from _files(f"{path}/{name}", inner)
    elif entry.is_file():
        yield path, entry


@cache
def _all_text(package: str) -> str:
    return "".join(e.read_text("utf-8") for n, e in _entries(package).items() if n.endswith(".py"))


def _file(module: str) -> Traversable | None:
    package, _, name = module.rpartition(".")
    return _entries(module).get("__init__.py") or _entries(package).get(f"{name}.py")


@cache
def _entries(package: str) -> dict[str, Traversable]:
    """Empty for anything but a folder of ours."""
    if package == PACKAGE:
        return _children(resources.files(PACKAGE))
    outer, _, name = package.rpartition(".")
    folder = _entries(outer).get(name) if outer else None
    return _children(folder) if folder and folder.is_dir() else {}


def _children(folder: Traversable) -> dict[str, Traversable]:
    """Without what Python, editors and file managers leave lying about."""
    entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
    return {e.name: e for e in entries if not re.fullmatch(r"__pycache__|[.#].*|.*~", e.name)}
