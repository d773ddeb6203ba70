"""Finding and reading a language's folder: one that ships with aanspark, or a user's."""

import hashlib
import os
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from pydantic import ValidationError

from aanspark.errors import InputError
from aanspark.io.text import overlay, parse_toml
from aanspark.language.schema import Language

DEFAULT = "en"
_DATA, _TAGGER = "language.toml", "tagger.npz"
_FURTHER = ("raw_text.toml", "predictor.toml", "regression.toml", "advice.toml", "glosses.toml")
"""A folder may keep parts of its data in these."""


@cache
def _built_in() -> dict[str, Traversable]:
    folders = resources.files(__package__).joinpath("folders").iterdir()
    return {folder.name: folder for folder in folders if folder.joinpath(_DATA).is_file()}


def built_in_languages() -> list[Language]:
    return [load_language(code) for code in sorted(_built_in())]


def resolved(given: str) -> str:
    """A built-in language's code, or else the whole path of a folder."""
    code = given.strip().lower()
    return code if code in _built_in() else os.path.abspath(os.path.expanduser(given))


def load_language(code: str = DEFAULT) -> Language:
    """A user's folder is read anew each time, since it may be edited between two runs."""
    return _load_built_in(code) if code in _built_in() else _load(code)


def tagger_model(language: Language) -> bytes:
    file = _folder(language.code).joinpath(_TAGGER)
    if not language.tagger_stamp:
        raise InputError(f"{language.name} has no tagger, so its raw text cannot be read.")
    if not file.is_file():
        raise InputError(
            f"{file}: there is no such file. On a cluster, every machine must see this folder."
        )
    return file.read_bytes()


def language_file(language: Language, name: str) -> Traversable:
    return _folder(language.code).joinpath(name)


def _folder(code: str) -> Traversable:
    return _built_in().get(code) or Path(code)


def _load(code: str) -> Language:
    file, tagger = (_folder(code).joinpath(name) for name in (_DATA, _TAGGER))
    if not file.is_file():
        raise InputError(
            f"There is no language {os.path.basename(code)!r}. Give --language one of: "
            f"{', '.join(sorted(_built_in()))}; or a folder that holds a {_DATA}, which {code} "
            "does not."
        )
    stamp = hashlib.sha256(tagger.read_bytes()).hexdigest()[:16] if tagger.is_file() else None
    values = parse_toml(file.read_bytes(), str(file)) | {"code": code, "tagger_stamp": stamp}
    for further in map(_folder(code).joinpath, _FURTHER):
        if further.is_file():
            overlay(values, parse_toml(further.read_bytes(), str(further)))
    try:
        return Language.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key, cause = (
            ".".join(map(str, problem["loc"])),
            problem["msg"].removeprefix("Value error, "),
        )
        raise InputError(f"{file}: {key}: {cause}. See docs/languages.md.") from None


_load_built_in = cache(_load)
