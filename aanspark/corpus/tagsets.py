"""From a corpus's own tags to word classes."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from typing import Any

from aanspark.base.errors import InputError
from aanspark.language.sentences import OTHER, WORD_CLASSES
from aanspark.settings.corpus import Reading

Rules = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Tagset:
    name: str
    rules: Rules = ()
    """Patterns for upper-cased tags, each with its word class. The first match decides."""
    inventory: frozenset[str] = frozenset()
    """Every tag there is. Empty for a user's map, which need not list the `other` tags."""
    plain: str = ""
    """Matches the part of a tag that counts, as `AJ0` does in `AJ0-NN1`. By default all does."""
    ditto_tags: bool = False
    """Whether `II21` is the first of two words that together are an `II`."""
    possessives: frozenset[str] = frozenset()
    """The tags of tokens such as *man's*."""
    language: str | None = None
    """The code of the language that it was made for."""
    own_rules: Rules = ()
    """The user's patterns. They come first, and letter case matters in them."""

    def word_class(self, tag: str) -> int:
        found = self._match(tag)
        return OTHER if found is None else found

    def knows(self, tag: str) -> bool:
        plain = self._plain(tag)
        if self.ditto_tags and re.search("[2-9][1-9]$", plain):
            plain = plain[:-2]
        return plain in self.inventory or (
            bool(self.own_rules) and _first(self.own_rules, tag) is not None
        )

    @property
    def marks_sentence_ends(self) -> bool:
        """Whether it has one tag for all marks that end a sentence, and for no other."""
        return "," in self.inventory and "!" not in self.inventory

    def describe(self) -> dict[str, Any]:
        rules = [[pattern, WORD_CLASSES[pos]] for pattern, pos in self.own_rules + self.rules]
        return {"name": self.name, "rules": rules}

    def _plain(self, tag: str) -> str:
        found = re.match(self.plain, tag) if self.plain else None
        return (found[0] if found else tag).upper()

    def _match(self, tag: str) -> int | None:
        own = _first(self.own_rules, tag)
        return _first(self.rules, self._plain(tag)) if own is None else own


def _first(rules: Rules, tag: str) -> int | None:
    for pattern, word_class in rules:
        if tag == pattern or (pattern.endswith("*") and tag.startswith(pattern[:-1])):
            return word_class
    return None


def _rules(classes: Mapping[Any, Any]) -> Rules:
    """The most specific first: whole tags, then the longest prefixes."""
    rules = [(tag, pos) for pos, name in enumerate(WORD_CLASSES) for tag in classes.get(name, ())]
    return tuple(sorted(rules, key=lambda rule: (rule[0].endswith("*"), -len(rule[0]), rule)))


@cache
def built_in() -> dict[str, Tagset]:
    text = resources.files("aanspark.corpus").joinpath("tagsets.toml").read_text("utf-8")
    return {
        name: Tagset(
            name,
            _rules(data),
            frozenset(data["tags"].split()),
            data.get("plain", ""),
            "ditto_tags" in data,
            frozenset(data.get("possessives", ())),
            data.get("language"),
        )
        for name, data in tomllib.loads(text).items()
    }


def candidates(reading: Reading) -> list[Tagset]:
    """The tagsets that the settings allow a file to have."""
    own = _rules(reading.tags or {})
    if len(dict(own)) < len(set(own)):
        twice = next(tag for tag, pos in own if dict(own)[tag] != pos)
        raise InputError(f"The tag map gives {twice} two word classes. Keep one of them.")
    if reading.tagset is not None:
        if reading.tagset.lower() not in built_in():
            raise InputError(
                f"No tagset is called {reading.tagset!r}. Choose from {', '.join(built_in())}, "
                "or give your own map in reading.tags."
            )
        return [replace(built_in()[reading.tagset.lower()], own_rules=own)]
    if not reading.tags:
        return list(built_in().values())
    if not (reading.tags.get("adj") and reading.tags.get("noun")):
        raise InputError(
            "A tag map needs the tags of both `adj` and `noun`. Add them to reading.tags, or "
            "name the tagset that it amends in reading.tagset."
        )
    return [Tagset("own map", own_rules=own)]
