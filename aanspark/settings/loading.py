"""Load settings from TOML files and from `KEY=VALUE` changes, and explain any mistakes in them."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from importlib import resources
from typing import Any, get_args

from pydantic import ValidationError

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.files.storage import Location
from aanspark.base.files.text import overlay, parse_toml, read_small
from aanspark.language.loading import load_language
from aanspark.language.schema import Language
from aanspark.settings import Settings
from aanspark.settings.metadata import Metadata
from aanspark.settings.patterns import Pattern, check_patterns
from aanspark.settings.section import Section
from aanspark.settings.shapes import PHRASE_KINDS, written

_Layer = tuple[str, dict[str, Any]]
"""The name of a settings file, and the values in it."""


def load_settings(
    files: str | Sequence[str] | None = None,
    changes: Mapping[str, Any] | None = None,
    exclude: Sequence[str] = (),
) -> Settings:
    """Return the defaults, overlaid with the language's, each of `files` in turn, and `changes`.

    Args:
        files: Paths of TOML files, or names of built-in settings such as `demo`.
        changes: Values by their dotted keys, such as `space.dimensions`.
        exclude: Globs to add to `reading.exclude`.

    Raises:
        InputError: If a file cannot be read, or a key or a value is wrong.

    >>> settings = load_settings("demo", {"space.dimensions": 50})
    >>> settings.vocabulary.nouns, settings.space.dimensions
    (3000, 50)
    """
    names = [files] if isinstance(files, str) else files or []
    layers = [
        (name, _check_keys(_read_settings_file(name), Settings, shown(name)))
        for name in names
        if name
    ]
    given: dict[str, Any] = {}
    for _, layer in layers:
        overlay(given, deepcopy(layer))
    for key, value in (changes or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        overlay(given, _check_keys(value, Settings, "--set"))
    # The other defaults depend on the language, so `[reading]` is validated first.
    language = load_language(
        _validated({"reading": given.get("reading", {})}, layers).reading.language
    )
    values = defaults_of(language)
    overlay(values, given)
    settings = _validated(values, layers)
    check_patterns(settings.patterns, language)
    _check_shapes(settings, language.name)
    reading = settings.reading.model_copy(update={"exclude": [*settings.reading.exclude, *exclude]})
    return settings.model_copy(update={"reading": reading})


def defaults_of(language: Language) -> dict[str, Any]:
    """Return the default settings that a language declares.

    If the language has the pattern `naa`, that is the studied stack unless the language says
    otherwise.
    """
    values = _check_keys(deepcopy(language.defaults), Settings, language.code)
    if "naa" in values.get("patterns", {}):
        values.setdefault("counting", {}).setdefault("stack", "naa")
    return values


def _check_shapes(settings: Settings, language: str) -> None:
    """Check that the studied patterns are counted, and have their slots in the order they spell."""
    counted, stack = settings.counted_patterns, settings.stack
    for name in (stack.name, stack.pair):
        if name not in counted:
            raise InputError(
                f"counting.stack is {stack.name}, but the pattern {name} is not counted in this "
                f"study of {language}. Declare and enable it, or change counting.stack."
            )
    for name in filter(counted.__contains__, PHRASE_KINDS):
        adjectives = ("adjective",) if len(name) == 2 else ("first", "second")
        if counted[name].slots != (slots := written(name, *adjectives, "noun")):
            raise InputError(
                f"The pattern {name} must have its slots in the order {', '.join(slots)}. "
                f"For another order, declare another of: {', '.join(PHRASE_KINDS)}."
            )


def _validated(values: dict[str, Any], layers: Sequence[_Layer]) -> Settings:
    """Build the settings, or raise an `InputError` that names the bad value and its file."""
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        state = "is missing" if problem["type"] == "missing" else f"is {problem['input']!r}"
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        file = _file_that_sets(problem["loc"], layers)
        where = f" in {shown(file)} or" if file else ""
        raise InputError(
            f"The setting {key} {shown(state)}. {cause}. Change it{where} with --set."
        ) from None


def _file_that_sets(key: Sequence[str | int], layers: Sequence[_Layer]) -> str | None:
    """Return the last file that sets this key, or else the last that has a table around it."""

    def matching_parts(layer: _Layer) -> int:
        values: Any = layer[1]
        for depth, part in enumerate(key):
            if not isinstance(values, dict):  # A later file replaces a list whole.
                break
            if part not in values:
                return depth
            values = values[part]
        return len(key)

    return max(reversed(layers), key=matching_parts)[0] if layers else None


def parse_changes(changes: list[str]) -> dict[str, Any]:
    """Parse the `KEY=VALUE` arguments of `--set` into `changes` for `load_settings`.

    Lists, tables and quoted strings are read as TOML. Other values stay text, which the setting's
    own type converts later. An empty value means None.

    >>> parse_changes(["space.dimensions=50", 'reading.exclude=["*.md"]', "spark.master="])
    {'space.dimensions': '50', 'reading.exclude': ['*.md'], 'spark.master': None}
    """
    parsed: dict[str, Any] = {}
    for change in changes:
        key, equals, text = (part.strip() for part in change.partition("="))
        if not equals:
            raise InputError(f"--set {key}: write KEY=VALUE, as in --set space.dimensions=100.")
        parsed.pop(key, None)  # The last value of a key is applied at its own place in the order.
        try:
            is_toml = text.startswith(("[", "{", '"', "'"))
            parsed[key] = tomllib.loads(f"value = {text}")["value"] if is_toml else text or None
        except tomllib.TOMLDecodeError:
            raise InputError(
                f'--set {key}: cannot read {text}. Write a list as ["a", "b"], a table as '
                '{a = "b"}, and put the whole option in single quotes for the shell.'
            ) from None
    return parsed


def setting_names(section: type[Section] = Settings, prefix: str = "") -> Iterator[str]:
    """Yield the dotted key of every setting. `NAME` stands for the name of any pattern."""
    for name in section.model_fields:
        inner = inner_section(section, name)
        if inner is None:
            yield prefix + name
        elif inner is Pattern:
            yield from setting_names(inner, f"{prefix}{name}.NAME.")
        else:
            yield from setting_names(inner, f"{prefix}{name}.")


def inner_section(section: type[Section], name: str) -> type[Section] | None:
    """Return the section that a field holds, alone or in a list or dict, or None for a value."""
    annotation = section.model_fields[name].annotation
    for candidate in (annotation, *get_args(annotation)):
        if isinstance(candidate, type) and issubclass(candidate, Section):
            return candidate
    return None


def _read_settings_file(name: str) -> dict[str, Any]:
    """Parse the TOML file at this path or, if there is none, the built-in settings of this name."""
    file = Location.of(name)
    built_in = {
        entry.name.removesuffix(".toml"): entry
        for entry in resources.files("aanspark.settings").joinpath("named").iterdir()
        if entry.name.endswith(".toml")
    }
    if not file.info().is_file and name not in built_in:
        raise InputError(
            f"{file}: there is no such settings file. Give a path, or one of: "
            f"{', '.join(sorted(built_in))}."
        )
    return parse_toml(
        read_small(file) if file.info().is_file else built_in[name].read_bytes(), file
    )


def _check_keys(values: Any, section: type[Section], source: str, prefix: str = "") -> Any:
    """Return the values with their keys in lower case and with `_` for `-`. Refuse unknown keys.

    `source` names the file or option for messages, and `prefix` is the dotted key of `section`.
    """
    if isinstance(values, list):
        return [_check_keys(entry, section, source, prefix) for entry in values]
    if section is Metadata and isinstance(values, str | None):  # As in `metadata = "books.csv"`.
        return {"table": values}
    if not isinstance(values, dict):
        return values
    checked = {}
    for key, value in values.items():
        name = key.lower().replace("-", "_")
        if name not in section.model_fields:
            typed = prefix + key
            while isinstance(value, dict) and value:
                inner_key, value = next(iter(value.items()))
                typed += f".{inner_key}"
            raise InputError(
                f"{source}: there is no setting {typed}. Did you mean {_nearest_setting(typed)}?"
            )
        if name in checked:
            raise InputError(f"{source}: {prefix}{name} is given twice. Remove one.")
        inner = inner_section(section, name)
        if inner is Pattern and isinstance(value, dict):  # Each has a name of the user's choice.
            checked[name] = {
                pattern_name.lower(): _check_keys(entry, inner, source, f"{name}.{pattern_name}.")
                for pattern_name, entry in value.items()
            }
        else:
            checked[name] = (
                _check_keys(value, inner, source, f"{prefix}{name}.") if inner else value
            )
    return checked


def _nearest_setting(typed: str) -> str:
    """Return the key most like a mistyped one, comparing both the whole key and its last part."""

    def similarity(name: str) -> float:
        pairs = (typed, name), (typed.rpartition(".")[2], name.rpartition(".")[2])
        return sum(difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs)

    return max(setting_names(), key=similarity)
