"""What is known of a word apart from any one use: its kind, frequency, sound and base noun."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.language.stress import stress_dictionary
from aanspark.study.schemas.counts import OCCURRENCE_KINDS
from aanspark.variation.regression.association import Association
from aanspark.variation.regression.numbered import Uses

_KINDS = dict(zip(WORD_CLASSES, OCCURRENCE_KINDS, strict=False))
_CLASSES = {kind: pos for pos, kind in _KINDS.items()} | {"quantifier": "adj", "participle": "adj"}
_SHORTEST_STEM, _FEWEST_BASE_USES, _RAREST_BASE = 4, 5, 0.05
_SOUNDS = pa.schema(
    {"form": pa.string(), "letters": pa.int32(), "syllables": pa.int32(), "stress": pa.string()}
    | dict.fromkeys(["weak_start", "weak_end"], pa.int32())
)


def word_classes(uses: Uses) -> list[str]:
    return sorted({_CLASSES[kind] for kind in uses.kinds}) or ["adj"]


def frequencies_and_kinds(uses: Uses, words: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """A tagger's choice between two classes may go by position. So a word's frequency is summed
    over all classes that the pattern has, and its kind is its commonest outside the pattern."""
    classes = word_classes(uses)
    counts = np.zeros((len(classes), len(words)), np.int64)
    rows = uses.study.table("words", ["lemma", "pos", "count"], pc.field("pos").isin(classes))
    at, pos = index_of(rows["lemma"], words), index_of(rows["pos"], pa.array(classes))
    counts[pos[at >= 0], at[at >= 0]] = rows["count"].to_numpy()[at >= 0]
    frequencies = counts.sum(axis=0)
    for kind, here in uses.kinds.items():
        counts[classes.index(_CLASSES[kind]), : len(here)] -= here
    commonest = counts.argmax(axis=0)
    unknown = (counts.max(axis=0) <= 0) & (len(classes) > 1)
    if "quantifier" in uses.kinds:
        listed = np.flatnonzero(uses.kinds["quantifier"])
        commonest[listed[commonest[listed] == classes.index("adj")]] = len(classes)
    names = pa.array([*(_KINDS[pos] for pos in classes), "quantifier"])
    return frequencies, names.take(pa.array(commonest, mask=unknown))


def base_nouns(
    uses: Uses, association: Association, words: pa.Array, endings: dict[str, list[str]]
) -> np.ndarray:
    """For each adjective the noun that its spelling derives it from, or 0. Of several it is the
    commonest, and one far rarer than the adjective is taken for an accident."""
    bases, totals = np.zeros(len(words), np.int32), association.noun_totals
    any_ending, longest = tuple(endings), max(map(len, endings))
    common = np.flatnonzero(totals >= _FEWEST_BASE_USES)
    known = dict(zip(words.take(common).to_pylist(), common.tolist(), strict=True))
    modifiers = np.flatnonzero(np.bincount(np.append(uses.phrases["a"], uses.phrases["b"])))
    for number, word in zip(modifiers.tolist(), words.take(modifiers).to_pylist(), strict=True):
        if word and word.endswith(any_ending):
            found = [
                (totals[known[noun]], noun)
                for cut in range(max(_SHORTEST_STEM, len(word) - longest), len(word))
                for other in endings.get(word[cut:], ())
                if (noun := word[:cut] + other) in known
            ]
            count, noun = max(found, default=(0, ""))
            if count >= max(_FEWEST_BASE_USES, _RAREST_BASE * association.word_totals[number]):
                bases[number] = known[noun]
    return bases


class Sounds:
    def __init__(self, language: Language) -> None:
        self._stress, self._variants = stress_dictionary(language), language.regression.variants
        self._syllable = re.compile(language.predictor.syllable)
        self._known = lru_cache(100_000)(self._row)

    def of(self, forms: pa.Array) -> pa.Table:
        """`weak_start` and `weak_end` count the unstressed syllables at a word's two ends."""
        encoded = pc.dictionary_encode(forms)
        rows = [self._known(self._variants.get(f, f)) for f in encoded.dictionary.to_pylist()]
        return pa.Table.from_pylist(rows, _SOUNDS).take(encoded.indices)

    def _row(self, form: str) -> dict:
        parts = [form] if form in self._stress else form.split("-")
        known = [self._stress.get(part) for part in parts]
        syllables = sum(
            len(stress or self._syllable.findall(part))
            for part, stress in zip(parts, known, strict=True)
        )
        row = {"form": form, "letters": sum(map(str.isalnum, form)), "syllables": max(syllables, 1)}
        if all(known):
            row["stress"] = stress = "".join(filter(None, known))
            row["weak_start"] = len(stress) - len(stress.lstrip("w"))
            row["weak_end"] = len(stress) - len(stress.rstrip("w"))
        return row
