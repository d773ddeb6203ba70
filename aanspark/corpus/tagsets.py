"""Map a corpus's part-of-speech tags to word classes. The built-in maps are in `tagsets.toml`."""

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
"""Pairs of a pattern and a word class. A pattern is a whole tag, or a prefix followed by `*`."""


@dataclass(frozen=True)
class Tagset:
    """A set of part-of-speech tags, with the rules that give each its word class."""

    name: str
    rules: Rules = ()
    """Patterns for upper-cased tags, each with its word class. The first match decides."""
    inventory: frozenset[str] = frozenset()
    """All the tags of the set. It is empty for a user's map, which need not list `other` tags."""
    plain: str = ""
    """A regular expression for the part of a tag that counts, such as `AJ0` in `AJ0-NN1`. If it is
    empty, the whole tag counts."""
    ditto_tags: bool = False
    """Whether a tag such as `II21` marks the first of two words that together are an `II`."""
    possessives: frozenset[str] = frozenset()
    """The tags of tokens such as *man's*."""
    language: str | None = None
    """The code of the language that the tagset was made for."""
    own_rules: Rules = ()
    """The user's patterns. They are tried first, and letter case matters in them."""

    def word_class(self, tag: str) -> int:
        word_class = self._match(tag)
        return OTHER if word_class is None else word_class

    def knows(self, tag: str) -> bool:
        """Return whether the tag is in the inventory, or matches one of the user's patterns."""
        plain = self._plain(tag)
        if self.ditto_tags and re.search("[2-9][1-9]$", plain):
            plain = plain[:-2]
        return plain in self.inventory or (
            bool(self.own_rules) and _first(self.own_rules, tag) is not None
        )

    @property
    def marks_sentence_ends(self) -> bool:
        """Whether one tag stands for all the punctuation that ends a sentence, and for nothing
        else."""
        return "," in self.inventory and "!" not in self.inventory

    def describe(self) -> dict[str, Any]:
        rules = [[pattern, WORD_CLASSES[pos]] for pattern, pos in self.own_rules + self.rules]
        return {"name": self.name, "rules": rules}

    def _plain(self, tag: str) -> str:
        match = re.match(self.plain, tag) if self.plain else None
        return (match[0] if match else tag).upper()

    def _match(self, tag: str) -> int | None:
        users_class = _first(self.own_rules, tag)
        return _first(self.rules, self._plain(tag)) if users_class is None else users_class


def _first(rules: Rules, tag: str) -> int | None:
    """Return the word class of the first rule that matches the tag, or None."""
    for pattern, word_class in rules:
        if tag == pattern or (pattern.endswith("*") and tag.startswith(pattern[:-1])):
            return word_class
    return None


def _rules(classes: Mapping[Any, Any]) -> Rules:
    """Make rules from each class's patterns, the most specific first: whole tags, then long
    prefixes."""
    rules = [(tag, pos) for pos, name in enumerate(WORD_CLASSES) for tag in classes.get(name, ())]
    return tuple(sorted(rules, key=lambda rule: (rule[0].endswith("*"), -len(rule[0]), rule)))


@cache
def built_in() -> dict[str, Tagset]:
    """Return the tagsets that ship with aanspark, by name."""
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
    """Return the tagsets that the settings allow a file to have."""
    user_rules = _rules(reading.tags or {})
    if len(dict(user_rules)) < len(set(user_rules)):
        twice = next(tag for tag, pos in user_rules if dict(user_rules)[tag] != pos)
        raise InputError(f"The tag map gives {twice} two word classes. Keep one of them.")
    if reading.tagset is not None:
        if reading.tagset.lower() not in built_in():
            raise InputError(
                f"No tagset is called {reading.tagset!r}. Choose from {', '.join(built_in())}, "
                "or give your own map in reading.tags."
            )
        return [replace(built_in()[reading.tagset.lower()], own_rules=user_rules)]
    if not reading.tags:
        return list(built_in().values())
    if not (reading.tags.get("adj") and reading.tags.get("noun")):
        raise InputError(
            "A tag map needs the tags of both `adj` and `noun`. Add them to reading.tags, or "
            "name the tagset that it amends in reading.tagset."
        )
    return [Tagset("own map", own_rules=user_rules)]
