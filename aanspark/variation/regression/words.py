"""The properties of a word that hold for all its uses: kind, frequency, sound and base noun.

A word's *class* is its part of speech in the table `words`. Its *kind*, as in `occurrences`, is
nearly the same thing, but tells quantifiers and participles from other adjectives. Wherever a
function takes `words`, that lists the words by their ids in `uses.word_ids`.
"""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.wording import Row
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.language.stress import stress_dictionary
from aanspark.study.schemas.counts import OCCURRENCE_KINDS
from aanspark.variation.regression.association import NounAssociation
from aanspark.variation.regression.numbered import PatternUses

_KIND_OF_CLASS = dict(zip(WORD_CLASSES, OCCURRENCE_KINDS, strict=False))
_CLASS_OF_KIND = {kind: pos for pos, kind in _KIND_OF_CLASS.items()}
_CLASS_OF_KIND |= {"quantifier": "adj", "participle": "adj"}
_SHORTEST_STEM = 4
_FEWEST_BASE_USES = 5
_RAREST_BASE = 0.05
"""A base noun must have at least this share of its adjective's count."""
_SOUND_SCHEMA = pa.schema(
    {"form": pa.string(), "letters": pa.int32(), "syllables": pa.int32(), "stress": pa.string()}
    | dict.fromkeys(["weak_start", "weak_end"], pa.int32())
)


def word_classes(uses: PatternUses) -> list[str]:
    """Return the classes that the pattern's modifiers have, or just "adj" if it has no uses."""
    return sorted({_CLASS_OF_KIND[kind] for kind in uses.kinds}) or ["adj"]


def frequencies_and_kinds(uses: PatternUses, words: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Return each word's count in the corpus, and its kind.

    A tagger's choice between two classes may depend on a word's position, which would leak the
    outcome. So the count is summed over all classes that the pattern has, and the kind is the
    word's commonest outside the pattern. It is null if there are several classes to choose from and
    the word occurs nowhere else.
    """
    classes = word_classes(uses)
    sql = "select lemma, pos, count from {words} where pos in {classes}"
    rows = uses.study.query(sql, classes=classes)
    word_of_row = index_of(rows["lemma"], words)
    class_of_row = index_of(rows["pos"], pa.array(classes))
    has_id = word_of_row >= 0
    counts = np.zeros((len(classes), len(words)), np.int64)
    counts[class_of_row[has_id], word_of_row[has_id]] = rows["count"].to_numpy()[has_id]
    frequencies = counts.sum(axis=0)

    for kind, counts_in_pattern in uses.kinds.items():
        counts[classes.index(_CLASS_OF_KIND[kind]), : len(counts_in_pattern)] -= counts_in_pattern
    names = [*(_KIND_OF_CLASS[pos] for pos in classes), "quantifier"]
    kinds = counts.argmax(axis=0)
    is_unknown = (counts.max(axis=0) <= 0) & (len(classes) > 1)
    if "quantifier" in uses.kinds:
        # The table `words` has quantifiers among the adjectives.
        quantifiers = np.flatnonzero(uses.kinds["quantifier"])
        kinds[quantifiers[kinds[quantifiers] == classes.index("adj")]] = len(names) - 1
    return frequencies, pa.array(names).take(pa.array(kinds, mask=is_unknown))


def base_nouns(
    uses: PatternUses, association: NounAssociation, words: pa.Array, endings: dict[str, list[str]]
) -> np.ndarray:
    """Return, by id, the noun that each modifier is derived from, or 0 if it has none.

    This is a guess from spelling, as *alcohol* for *alcoholic*. `endings` maps the ending of an
    adjective to the endings that the noun may have in its place. Of several nouns the commonest is
    chosen, and one that is far rarer than the adjective is taken for an accident.
    """
    bases, totals = np.zeros(len(words), np.int32), association.noun_totals
    any_ending, longest_ending = tuple(endings), max(map(len, endings))
    common = np.flatnonzero(totals >= _FEWEST_BASE_USES)
    noun_ids = dict(zip(words.take(common).to_pylist(), common.tolist(), strict=True))
    modifiers = np.flatnonzero(uses.word_phrases)
    for word_id, word in zip(modifiers.tolist(), words.take(modifiers).to_pylist(), strict=True):
        if not (word and word.endswith(any_ending)):
            continue
        candidates = []
        for cut in range(max(_SHORTEST_STEM, len(word) - longest_ending), len(word)):
            for noun_ending in endings.get(word[cut:], ()):
                if (noun := word[:cut] + noun_ending) in noun_ids:
                    candidates.append((totals[noun_ids[noun]], noun))
        count, noun = max(candidates, default=(0, ""))
        if count >= max(_FEWEST_BASE_USES, _RAREST_BASE * association.word_totals[word_id]):
            bases[word_id] = noun_ids[noun]
    return bases


class Sounds:
    """The length and stress of words, from the language's pronouncing dictionary if it has one."""

    def __init__(self, language: Language) -> None:
        self._stress, self._variants = stress_dictionary(language), language.regression.variants
        self._syllable = re.compile(language.predictor.syllable)
        self._cached_row = lru_cache(100_000)(self._row)

    def of(self, forms: pa.Array) -> pa.Table:
        """Return a row for each form. A variant such as *an* is measured as its main form, *a*.

        `stress` has a letter for each syllable, which is `w` for an unstressed (weak) one.
        `weak_start` and `weak_end` count those at the word's two ends. All three are null if the
        dictionary lacks the word, whose syllables are then estimated from its spelling.
        """
        encoded = pc.dictionary_encode(forms)
        distinct = encoded.dictionary.to_pylist()
        rows = [self._cached_row(self._variants.get(form, form)) for form in distinct]
        return pa.Table.from_pylist(rows, _SOUND_SCHEMA).take(encoded.indices)

    def _row(self, form: str) -> Row:
        parts = [form] if form in self._stress else form.split("-")
        stresses = [self._stress.get(part) for part in parts]
        syllables = sum(
            len(stress or self._syllable.findall(part))
            for part, stress in zip(parts, stresses, strict=True)
        )
        row = {"form": form, "letters": sum(map(str.isalnum, form)), "syllables": max(syllables, 1)}
        if all(stresses):
            row["stress"] = stress = "".join(filter(None, stresses))
            row["weak_start"] = len(stress) - len(stress.lstrip("w"))
            row["weak_end"] = len(stress) - len(stress.rstrip("w"))
        return row
