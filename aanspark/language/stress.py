"""A language's pronouncing dictionary: which syllables of a word are stressed."""

import re
from functools import lru_cache
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path

from aanspark.errors import InputError
from aanspark.io.text import as_text
from aanspark.language.loading import language_file
from aanspark.language.schema import Language

_MARKS = str.maketrans("102", "Sws")
_UNMARKED = re.compile("[^012]+")


def stress_dictionary(language: Language) -> dict[str, str]:
    """A letter for each syllable: `S` has the main stress, `s` a lesser one, and `w` none.

    The file is in the CMU dictionary's format. A word's first pronunciation is taken.
    """
    if not language.regression.stress:
        return {}
    file = _located(language)
    if not file.is_file():
        raise InputError(f"{file}: there is no such file. Correct regression.stress.")
    return _parsed(file.read_bytes(), str(file))


@lru_cache(1)
def _parsed(data: bytes, file: str) -> dict[str, str]:
    """Kept, since the observations of each pattern need it."""
    found: dict[str, str] = {}
    text = re.sub(r"(?m)^;;;.*| #.*", "", as_text(data, file))
    for number, line in enumerate(text.splitlines(), 1):
        if len(parts := line.split(maxsplit=1)) == 1:
            raise InputError(
                f"{file}, line {number}: expected a word and its sounds, as in `kat K AE1 T`. "
                "Correct it."
            )
        if parts and (stress := _UNMARKED.sub("", parts[1])):
            found.setdefault(parts[0].lower(), stress.translate(_MARKS))
    return found


def _located(language: Language) -> Traversable:
    """`PACKAGE:PATH` is a file of an installed package, which is not imported."""
    package, _, name = language.regression.stress.rpartition(":")
    if not package:
        return language_file(language, name)
    spec = find_spec(package) if package.isidentifier() else None
    if not (spec and spec.origin):
        raise InputError(f"{language.name}'s stress dictionary is in {package}. Install that.")
    return Path(spec.origin).parent / name
