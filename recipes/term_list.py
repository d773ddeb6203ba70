"""Make the English list of fixed terms from WordNet 3.0.

    python -m recipes.term_list /usr/share/wordnet --out aanspark/language/folders/en/terms.toml

The folder is that of Debian's package `wordnet-base`, or the folder `dict` of Princeton's download.
docs/stacks.md says how the two lists are used.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_HEADER = """\
# Derived from WordNet 3.0: see TERMS_LICENSE.txt. recipes/term_list.py writes this file.
[stacks]
"""
_PERSON = 18
"""The number of WordNet's file of nouns for people."""
_PART_OF_SPEECH = {"1": "noun", "3": "adj", "5": "adj"}
_LITERAL = {
    "big brother", "big sister", "black man", "black woman", "good story", "good time",
    "good word", "good day", "good night", "good morning", "great care", "little boy",
    "little brother", "little girl", "little sister", "old boy", "old lady", "old school",
    "white man", "white woman", "young girl", "young lady",
}  # fmt: skip
"""Entries that are mostly used in their literal sense, though no definition shows it."""
_OBSCURE = {"red fire"}
"""Entries that are hardly ever meant where their words meet, as in *red fire truck*."""


class Sense(NamedTuple):
    """One meaning of a WordNet entry."""

    spelling: str
    topic: int
    definition: str
    is_relational: bool
    """Whether it is an adjective that means "to do with" a noun, as *political* does."""


def read_senses(folder: Path, part_of_speech: str) -> dict[str, list[Sense]]:
    """Return the senses of each entry, commonest first. An entry's words are joined by spaces."""
    synsets = {line[:8]: line for line in _lines(folder / f"data.{part_of_speech}")}
    senses = defaultdict(list)
    for line in _lines(folder / f"index.{part_of_speech}"):
        entry, _, count, *rest = line.split()
        for offset in rest[-int(count) :]:
            head, _, gloss = synsets[offset].partition(" | ")
            fields = head.split()
            spellings = (word.partition("(")[0] for word in fields[4::2])
            spelling = next(word for word in spellings if word.lower() == entry)
            sense = Sense(spelling, int(fields[1]), gloss.partition('"')[0], "\\" in fields)
            senses[entry.replace("_", " ")].append(sense)
    return dict(senses)


def _lines(file: Path) -> Iterator[str]:
    """Yield a file's lines, without the licence at its top."""
    return (line for line in file.read_text("latin-1").splitlines() if not line.startswith(" "))


def read_counts(folder: Path) -> Counter[tuple[str, str]]:
    """Return how often WordNet's tagged texts have each word as a noun and as an adjective."""
    counts: Counter[tuple[str, str]] = Counter()
    for line in _lines(folder / "cntlist.rev"):
        sense_key, _, count = line.split()
        word, _, code = sense_key.partition("%")
        counts[word, _PART_OF_SPEECH.get(code[0], "other")] += int(count)
    return counts


def term_lists(folder: Path) -> tuple[set[str], set[str]]:
    """Return the lists `terms` and `compounds`."""
    nouns, adjectives = read_senses(folder, "noun"), read_senses(folder, "adj")
    counts = read_counts(folder)

    def is_mostly_adjective(word: str) -> bool:
        return word in adjectives and counts[word, "adj"] >= counts[word, "noun"]

    def is_common(word: str) -> bool:
        return counts[word, "noun"] + counts[word, "adj"] > 0

    terms: set[str] = set()
    compounds = {
        entry.replace("-", " ")
        for entry in adjectives
        if re.fullmatch("[a-z]{2,}[- ][a-z]{2,}", entry)
    }
    for entry, senses in nouns.items():
        if not re.fullmatch("[a-z]{2,}( [a-z]{2,}){1,2}", entry) or entry in _OBSCURE:
            continue
        *modifiers, noun = entry.split()
        first = modifiers[0]
        spellings = {entry}
        if noun.endswith("s") and noun[:-1] in nouns and not noun.endswith("ss"):
            spellings.add(entry[:-1])  # A corpus has the lemma of "civil rights".
        if len(modifiers) == 2:
            if all(word in adjectives for word in modifiers):
                terms |= spellings
        elif is_mostly_adjective(noun):
            # "African American" is a unit, but the butterfly "small white" must not make one.
            if first in adjectives and any(sense.topic == _PERSON for sense in senses):
                compounds.add(entry)
        elif first not in adjectives:
            is_name = all(sense.spelling[0].isupper() for sense in senses)
            if is_common(first) and is_common(noun) and not is_name:
                terms |= spellings
        elif is_common(noun):
            # "Political party" and "old man" mean what their words do, so they are no fixed terms.
            is_literal = any(re.search(rf"\b{first}\b", s.definition) for s in senses)
            is_literal |= adjectives[first][0].is_relational or entry in _LITERAL
            # In a corpus, "white house" as an adjective and a noun is seldom the name.
            is_literal |= all(s.spelling.rpartition("_")[2][0].isupper() for s in senses)
            (compounds if is_literal else terms).update(spellings)
    return terms, compounds - terms


def _toml(name: str, entries: Iterable[str]) -> str:
    return f"{name} = '''\n" + "".join(f"{entry}\n" for entry in sorted(entries)) + "'''\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the English list of fixed terms.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds index.noun")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.toml")
    arguments = parser.parse_args()
    terms, compounds = term_lists(arguments.wordnet)
    arguments.out.write_text(_HEADER + _toml("terms", terms) + _toml("compounds", compounds))
    print(f"{arguments.out}: {len(terms):,} terms and {len(compounds):,} compounds")


if __name__ == "__main__":
    main()
