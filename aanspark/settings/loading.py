"""Settings from TOML files and from `KEY=VALUE` changes."""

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

    Each of `files` is a path, or the name of built-in settings such as `demo`. The keys of
    `changes` are dotted, as in `space.dimensions`. `exclude` adds to `reading.exclude`.
    """
    names = [files] if isinstance(files, str) else files or []
    layers = [(name, _known(_read(name), Settings, shown(name))) for name in names if name]
    given: dict[str, Any] = {}
    for _, layer in layers:
        overlay(given, deepcopy(layer))
    for key, value in (changes or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        overlay(given, _known(value, Settings, "--set"))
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
    """The settings that it gives. One that has NAAs is studied by them, unless it says not."""
    values = _known(deepcopy(language.defaults), Settings, language.code)
    if "naa" in values.get("patterns", {}):
        values.setdefault("counting", {}).setdefault("stack", "naa")
    return values


def _check_shapes(settings: Settings, language: str) -> None:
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
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        found = "is missing" if problem["type"] == "missing" else f"is {problem['input']!r}"
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        file = _file_that_sets(problem["loc"], layers)
        where = f" in {shown(file)} or" if file else ""
        raise InputError(
            f"The setting {key} {shown(found)}. {cause}. Change it{where} with --set."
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
    """Plain values stay text, for the setting's own type to read. An empty one means no value."""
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
    for name in section.model_fields:
        inner = inner_section(section, name)
        below = f"{prefix}{name}.{'NAME.' * (inner is Pattern)}"
        yield from setting_names(inner, below) if inner else [prefix + name]


def inner_section(section: type[Section], name: str) -> type[Section] | None:
    annotation = section.model_fields[name].annotation
    kinds = (annotation, *get_args(annotation))
    return next((k for k in kinds if isinstance(k, type) and issubclass(k, Section)), None)


def _read(name: str) -> dict[str, Any]:
    file = Location.of(name)
    named = {
        entry.name.removesuffix(".toml"): entry
        for entry in resources.files("aanspark.settings").joinpath("named").iterdir()
        if entry.name.endswith(".toml")
    }
    if not file.info().is_file and name not in named:
        raise InputError(
            f"{file}: there is no such settings file. Give a path, or one of: "
            f"{', '.join(sorted(named))}."
        )
    return parse_toml(read_small(file) if file.info().is_file else named[name].read_bytes(), file)


def _known(values: Any, section: type[Section], source: str, prefix: str = "") -> Any:
    """The values under their keys' proper spelling. Refuses a key that is no setting."""
    if isinstance(values, list):
        return [_known(entry, section, source, prefix) for entry in values]
    if not isinstance(values, dict):
        return values
    known = {}
    for key, value in values.items():
        name = key.lower().replace("-", "_")
        if name not in section.model_fields:
            typed = prefix + key
            while isinstance(value, dict) and value:
                inner_key, value = next(iter(value.items()))
                typed += f".{inner_key}"
            raise InputError(
                f"{source}: there is no setting {typed}. Did you mean {_nearest(typed)}?"
            )
        if name in known:
            raise InputError(f"{source}: {prefix}{name} is given twice. Remove one.")
        inner = inner_section(section, name)
        if inner is Pattern and isinstance(value, dict):  # Each has a name of the user's choice.
            known[name] = {
                own.lower(): _known(entry, inner, source, f"{name}.{own}.")
                for own, entry in value.items()
            }
        else:
            known[name] = _known(value, inner, source, f"{prefix}{name}.") if inner else value
    return known


def _nearest(typed: str) -> str:
    def likeness(name: str) -> float:
        pairs = (typed, name), (typed.rpartition(".")[2], name.rpartition(".")[2])
        return sum(difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs)

    return max(setting_names(), key=likeness)
