"""Find and read a language: a folder that ships with aanspark, or a user's folder or file."""

import hashlib
import os
import re
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from pydantic import ValidationError

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.files.text import overlay, parse_toml, read_small
from aanspark.language.schema import Language

DEFAULT = "en"
_DATA, _TAGGER = "language.toml", "tagger.npz"
_FURTHER = (
    "raw_text.toml", "predictor.toml", "regression.toml", "advice.toml", "glosses.toml",
    "terms.toml", "stacks.toml",
)  # fmt: skip
"""A folder may keep parts of its data in these."""
_LOCALE = re.compile(r"([a-z]+)[-_](?:[a-z]{2}|\d{3})(?:\.utf-?8)?")


@cache
def _built_in() -> dict[str, Traversable]:
    """Return the folder of each language that ships, by its code."""
    folders = resources.files(__package__).joinpath("folders").iterdir()
    return {folder.name: folder for folder in folders if folder.joinpath(_DATA).is_file()}


def built_in_languages() -> list[Language]:
    return [load_language(code) for code in sorted(_built_in())]


def is_built_in(language: Language) -> bool:
    return language.code in _built_in()


def resolved(given: str) -> str:
    """Turn what a user typed for `--language` into a built-in code, or else an absolute path.

    A built-in language may also be given by its name (`Italian`) or as a locale (`it_IT.UTF-8`),
    unless a file or language folder has that name.
    """
    code, path = given.strip().lower(), os.path.abspath(os.path.expanduser(given))
    if code in _built_in():
        return code
    if os.path.isabs(given) or os.path.isfile(path) or os.path.isfile(Path(path, _DATA)):
        return path
    if (locale := _LOCALE.fullmatch(code)) and locale[1] in _built_in():
        return locale[1]
    return next(
        (language.code for language in built_in_languages() if language.name.lower() == code), path
    )


def load_language(code: str = DEFAULT) -> Language:
    """Return a language, given its built-in code or the path of its folder or TOML file.

    A user's files are read anew each time, since they may be edited between two runs.

    >>> load_language("it").name
    'Italian'
    """
    return _load_built_in(code) if code in _built_in() else _load(code)


def with_tagger(language: Language, file: Location) -> Language:
    """Return the language with the tagger's model in `file`, in place of any that it has."""
    if not file.info().is_file:
        raise InputError(
            f"{file}: there is no such file. Give --tagger one that `aanspark tagger train` wrote."
        )
    stamp = _stamp(read_small(file, 10**10))
    return language.model_copy(update={"tagger_stamp": stamp, "tagger_file": file})


def tagger_model(language: Language) -> bytes:
    """Return the content of the language's tagger file. Refuse one that has changed meanwhile."""
    if not language.tagger_stamp:
        raise no_tagger(language, "Raw text cannot be read")
    file = language.tagger_file or language_file(language, _TAGGER)
    data = file.read_bytes()
    # Only a file that the user gave with --tagger is checked. A built-in one does not change.
    if language.tagger_file and _stamp(data) != language.tagger_stamp:
        raise InputError(f"{file} changed while it was in use. Repeat the command.")
    return data


def no_tagger(language: Language, cause: str, corpus: str = "CORPUS") -> InputError:
    """Return the error for a language without a tagger, which says how to train one."""
    pipeline, out = language.raw_text.training.spacy or "NAME", f"{Path(language.code).stem}.npz"
    return InputError(
        f"{cause}, and {language.name} has no tagger. Make one, in a few minutes, with\n"
        f"    aanspark tagger train {corpus} --language {language.code} --spacy {pipeline} "
        f"--out {out}\nand give `aanspark run` the option --tagger {out}. {how_to_get(pipeline)}"
    )


def how_to_get(pipeline: str) -> str:
    """Return a sentence that says how to install spaCy and this pipeline."""
    return (
        f"To get spaCy and its pipeline, run `pip install spacy && python -m spacy download "
        f"{pipeline}`, or `conda install -c conda-forge spacy-model-{pipeline}`."
    )


def language_file(language: Language, name: str) -> Traversable:
    """Return the file of this name in the language's folder, or beside its TOML file."""
    path = Path(language.code)
    return (_built_in().get(language.code) or (path.parent if path.is_file() else path)) / name


def _stamp(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()[:16]


def _load(code: str) -> Language:
    place = _built_in().get(code) or Path(code)
    file = place if place.is_file() else place / _DATA
    if not file.is_file():
        codes = ", ".join(sorted(_built_in()))
        raise InputError(
            f"There is no language {os.path.basename(code)!r}. Give --language one of: {codes}; "
            f"or a TOML file, or a folder that holds a {_DATA}. {code} is neither."
        )
    values = parse_toml(file.read_bytes(), str(file))
    for further in map(place.joinpath, _FURTHER):
        if further.is_file():
            overlay(values, parse_toml(further.read_bytes(), str(further)))
    values |= {"code": code, "tagger_stamp": None, "tagger_file": None}
    if (tagger := place / _TAGGER).is_file():
        values["tagger_stamp"] = _stamp(tagger.read_bytes())
        values["tagger_file"] = None if code in _built_in() else Location.of(str(tagger))
    try:
        return Language.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{file}: {key}: {cause}. See docs/languages.md.") from None


_load_built_in = cache(_load)
