"""The rows that are exported and modelled. Only `alphabetical` depends on the written order."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import among, flags, index_of, strings
from aanspark.base.kernels.tallies import Tally
from aanspark.base.memory import release_unused
from aanspark.composition import Model
from aanspark.predictor.norms import Ratings
from aanspark.study.folder import StudyFolder
from aanspark.study.query.texts import Texts
from aanspark.variation.regression.association import Association
from aanspark.variation.regression.cosines import Cosines
from aanspark.variation.regression.numbered import Rows, Uses, paired, rows_at
from aanspark.variation.regression.words import (
    Sounds,
    base_nouns,
    frequencies_and_kinds,
    word_classes,
)

Columns = dict[str, np.ndarray | pa.Array | pa.ChunkedArray]

_SIDES = ("a", "b")
_IDENTITY = ("sentence", "position", "a", "b", "noun")
_ROWS_AT_ONCE = 100_000


class Observations:
    def __init__(
        self, study: StudyFolder, pattern: str, norms: Ratings, model: Model | None = None
    ) -> None:
        self.study, self.uses = study, Uses(study, pattern)
        release_unused()
        self.has_noun, language = self.uses.pattern.roles[2] is not None, study.language
        self.association = Association(self.uses) if self.has_noun else None
        self.words = self.uses.numbering.strings()
        self._frequencies, self._kinds = frequencies_and_kinds(self.uses, self.words)
        self._sounds, self.bases, self._cosines = Sounds(language), None, None
        self._by_form = language.regression.forms
        endings = language.regression.base_nouns
        if endings and self.association and self.association.of_lone_ans:
            self.bases = base_nouns(self.uses, self.association, self.words, endings)
        # Where the class may go by position, so may the vector that a use is counted in.
        if self.has_noun and study.has("space") and word_classes(self.uses) == ["adj"]:
            self._cosines = Cosines(self.uses, self.words, model)
        self._norms = {
            name: np.array([*values.values(), np.nan])[index_of(self.words, strings(values))]
            for name, values in norms.items()
        }
        self.sample = self.uses.sample(study.settings.ordering.regression_phrases)

    @property
    def lacking(self) -> dict[str, str]:
        """The predictors that the language or the pattern does not allow for, and why."""
        language, found = self.study.language, dict[str, str]()
        if not language.regression.stress:
            why = f"aanspark has no stress dictionary of {language.name}"
            found |= dict.fromkeys(["lapse", "final_stress"], why)
        if self.has_noun and self.bases is None:
            why = "the counts of single adjectives cannot be kept apart from this pattern's"
            if not language.regression.base_nouns:
                why = f"aanspark has no list of the endings that derive {language.name} adjectives"
            found |= dict.fromkeys(["base_pmi", "derived"], why)
        return found

    def of_uses(self) -> Iterator[pa.Table]:
        """Piece by piece. There is always one, which may be empty."""
        chosen = Tally.of(paired(self.sample["sentence"], self.sample["position"]))
        for shard in self.uses.in_batches():
            for start in range(0, max(len(shard["a"]), 1), _ROWS_AT_ONCE):
                rows = rows_at(shard, slice(start, start + _ROWS_AT_ONCE))
                sampled = self._is_sampled(rows, chosen)
                yield self.table(rows | {"uses": self._uses_of(rows)}, {"in_model": sampled})

    def of_pairs(self) -> Iterator[pa.Table]:
        """A pair's forms are its lemmas, and what depends on the noun is a mean over its uses."""
        phrases, ranks = self.uses.phrases, self.uses.ranks
        keys = paired(ranks[phrases["a"]], ranks[phrases["b"]])
        order = np.lexsort((ranks[phrases["noun"]], keys))
        starts = np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys))
        for first in range(0, max(len(starts) - 1, 1), _ROWS_AT_ONCE):
            bounds = starts[first : first + _ROWS_AT_ONCE + 1]
            own = rows_at(phrases, order[bounds[0] : bounds[-1]])
            pairs = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
            uses, forward = (np.bincount(pairs, own[n]) for n in ("uses", "alphabetical_uses"))
            columns: Columns = {
                "alphabetical": forward / uses,
                "alphabetical_uses": forward.astype(np.int64),
                "reversed_uses": (uses - forward).astype(np.int64),
            }
            words = {side: own[side][bounds[:-1] - bounds[0]] for side in _SIDES}
            columns |= self._of_words(words | {f"{side}_form": words[side] for side in _SIDES})
            for name, values in self._with_noun(own).items():
                known = own["uses"] * ~np.isnan(values)
                sums = np.bincount(pairs, np.nan_to_num(values) * known)
                with np.errstate(invalid="ignore"):
                    columns[name] = sums / np.bincount(pairs, known)
            yield self._finished(columns)

    def table(self, rows: Rows, more: Columns | None = None) -> pa.Table:
        columns = {"alphabetical": rows["alphabetical"]} | self._of_words(rows)
        if self.has_noun:
            columns["noun_lemma"] = self.words.take(rows["noun"])
            if "noun_form" in rows:
                columns["noun_form"] = self.uses.noun_forms.strings().take(rows["noun_form"])
        columns |= self._with_noun(rows)
        if self._cosines:
            columns |= self._cosines.composed(rows)
        place = {
            "sentence_number": rows["sentence"],
            "passage_number": self._texts.of(rows["document"], rows["sentence"]),
            "document": rows["document"],
        }
        return self._finished(columns, {"phrase_uses": rows["uses"]} | (more or {}) | place)

    def _of_words(self, rows: Rows) -> Columns:
        found: dict[str, Columns] = {}
        for side in _SIDES:
            words, forms = rows[side], rows[f"{side}_form" if self._by_form else side]
            sounds = self._sounds.of(self.words.take(forms))
            own = found[side] = {"lemma": self.words.take(words), "form": sounds["form"]}
            own |= {"kind": self._kinds.take(words), "frequency": self._frequencies[words]}
            own |= {name: sounds[name] for name in sounds.column_names}
            if self.association:
                own["information_gain"] = self.association.gains[words]
            if self.association and self.bases is not None:
                bases = self.bases[rows["b" if side == "a" else "a"]]
                own["base_noun"] = self.words.take(self.bases[words])
                pmi = self.association.pmi(words, bases, np.zeros(len(words)))
                own["base_pmi"] = np.where(bases > 0, pmi, np.nan)
            own |= {name: values[words] for name, values in self._norms.items()}
        return {f"{side}_{name}": found[side][name] for name in found["a"] for side in _SIDES}

    def _with_noun(self, rows: Rows) -> Rows:
        columns: Rows = {}
        noun = rows["noun"]
        if self.association:
            columns |= {
                f"{s}_pmi": self.association.pmi(rows[s], noun, rows["uses"]) for s in _SIDES
            }
        if self._cosines:
            columns |= {f"{s}_noun_cosine": self._cosines.with_noun(rows[s], noun) for s in _SIDES}
        return columns

    def _finished(self, columns: Columns, last: Columns | None = None) -> pa.Table:
        table = _as_table(columns)
        contrasts = {f"diff_{name}": v for name, v in _contrasts(table, list(self._norms)).items()}
        if "quantifier" not in self.uses.kinds:
            del contrasts["diff_quantifier"]
        return _as_table({name: table[name] for name in columns} | contrasts | (last or {}))

    def _is_sampled(self, rows: Rows, chosen: Tally) -> np.ndarray:
        """Two matches may start at one word, so the place does not settle it."""
        sampled = chosen.get(paired(rows["sentence"], rows["position"])) > 0
        own = zip(*(rows[name][sampled].tolist() for name in _IDENTITY), strict=True)
        sampled[sampled] = [use in self._sampled_uses for use in own]
        return sampled

    @cached_property
    def _sampled_uses(self) -> set[tuple]:
        return set(zip(*(self.sample[name].tolist() for name in _IDENTITY), strict=True))

    @cached_property
    def _phrase_uses(self) -> tuple[np.ndarray, Tally]:
        phrases = self.uses.phrases
        pairs, numbers = np.unique(paired(phrases["a"], phrases["b"]), return_inverse=True)
        return pairs, Tally.of(paired(numbers, phrases["noun"]), phrases["uses"])

    def _uses_of(self, rows: Rows) -> np.ndarray:
        pairs, tally = self._phrase_uses
        return tally.get(paired(np.searchsorted(pairs, paired(rows["a"], rows["b"])), rows["noun"]))

    @cached_property
    def _texts(self) -> Texts:
        return Texts.of_study(self.study)


def _as_table(columns: Columns) -> pa.Table:
    def array(values: np.ndarray) -> pa.Array:
        return pa.array(values, mask=np.isnan(values) if values.dtype.kind == "f" else None)

    return pa.table({n: array(v) if isinstance(v, np.ndarray) else v for n, v in columns.items()})


def _contrasts(table: pa.Table, norms: list[str]) -> Rows:
    """Each predictor, as a's value less b's. NaN where either is unknown."""

    def both(name: str) -> np.ndarray:
        return np.stack([table[f"{s}_{name}"].cast(pa.float64()).to_numpy() for s in _SIDES])

    has, start, end = table.column_names, both("weak_start"), both("weak_end")
    listed = [flags(among(table[f"{side}_kind"], ["quantifier"])) for side in _SIDES]
    values = {name: both(name) for name in (*norms, "noun_cosine", "pmi") if f"a_{name}" in has}
    if "a_information_gain" in has:
        gains = both("information_gain")
        values["log_gain"] = np.log2(np.where(gains > 0, gains, np.nan))
    if "a_base_noun" in has:
        pmi = both("base_pmi")
        values["base_pmi"] = np.where(np.isnan(pmi).all(axis=0), np.nan, np.nan_to_num(pmi))
        values["derived"] = np.stack([flags(table[f"{s}_base_noun"].is_valid()) for s in _SIDES])
    values |= {
        "syllables": both("syllables"),
        "letters": both("letters"),
        "lapse": end + start[::-1],
        "final_stress": np.where(np.isnan(end), np.nan, end == 0),
        "log_frequency": np.log2(both("frequency") + 1),
        "quantifier": np.stack(listed),
    }
    return {name: a.astype(np.float64) - b for name, (a, b) in values.items()}
