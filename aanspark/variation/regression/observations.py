"""Build the table of observations, which is exported to users and to which the model is fitted.

A property of the two words stands in two columns, such as `a_letters` and `b_letters`. A predictor
is the difference between the two, such as `diff_letters`. Only the outcome, `alphabetical`, depends
on the written order. docs/regression.md describes every column.
"""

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
from aanspark.variation.regression.association import NounAssociation, lone_an_terms
from aanspark.variation.regression.cosines import Cosines
from aanspark.variation.regression.numbered import NumpyColumns, PatternUses, paired, rows_at
from aanspark.variation.regression.words import (
    Sounds,
    base_nouns,
    frequencies_and_kinds,
    word_classes,
)

OutputColumns = dict[str, np.ndarray | pa.Array | pa.ChunkedArray]
"""The columns of a table that is being built. Here words are strings, not ids."""

_SIDES = ("a", "b")
_USE_KEY = ("sentence", "position", "a", "b", "noun")
"""The columns that tell one use from all others."""
_ROWS_AT_ONCE = 100_000
_MOST_KEPT = 500_000
"""With `only_sample`, this many random phrases are kept for the table `adjective_affinity`."""


class Observations:
    """The uses of one pattern, with all that is needed to work out their predictors.

    `norms` maps the name of each of the user's ratings, such as subjectivity, to its values by
    word. `model` is the composition model for the paper's cosines, which are left out without one.

    There are three tables to be had: `of_uses()`, `of_pairs()`, and `table(sample)`, which has the
    rows that the joint model is fitted to. With `only_sample`, only the last may be asked for, and
    far less memory is needed on a large corpus.
    """

    def __init__(
        self,
        study: StudyFolder,
        pattern: str,
        norms: Ratings,
        model: Model | None = None,
        *,
        only_sample: bool = False,
    ) -> None:
        most_phrases = None
        if only_sample and lone_an_terms(study.settings.counted_patterns, pattern):
            most_phrases = max(study.settings.ordering.regression_phrases, _MOST_KEPT)
        self.study, self.uses = study, PatternUses(study, pattern, most_phrases)
        release_unused()
        language = study.language
        self.has_noun = self.uses.pattern.roles[2] is not None
        self.association = NounAssociation(self.uses) if self.has_noun else None
        self.words = self.uses.word_ids.strings()
        """The words by id. They are listed after `NounAssociation` has added its own."""
        self._frequencies, self._kinds = frequencies_and_kinds(self.uses, self.words)
        self._sounds, self._measures_forms = Sounds(language), language.regression.forms

        self.bases: np.ndarray | None = None
        """The id of each word's base noun or 0, unless the language or pattern rules these out."""
        endings = language.regression.base_nouns
        if endings and self.association and self.association.of_lone_ans:
            self.bases = base_nouns(self.uses, self.association, self.words, endings)

        # A word has a vector for each of its classes. If the pattern allows several, a use's class
        # may depend on its position, and then the vectors that it is counted in leak the outcome.
        self._cosines: Cosines | None = None
        if self.has_noun and study.has("space") and word_classes(self.uses) == ["adj"]:
            self._cosines = Cosines(self.uses, self.words, model)

        # A word with no rating has the index -1, and so gets the NaN that is appended.
        self._norms = {
            name: np.array([*ratings.values(), np.nan])[index_of(self.words, strings(ratings))]
            for name, ratings in norms.items()
        }
        self.sample = self.uses.sample(study.settings.ordering.regression_phrases)

    @property
    def lacking(self) -> dict[str, str]:
        """The predictors that the language or the pattern does not allow for, and why."""
        language = self.study.language
        reasons: dict[str, str] = {}
        if not language.regression.stress:
            why = f"aanspark has no stress dictionary of {language.name}"
            reasons |= dict.fromkeys(["lapse", "final_stress"], why)
        if self.has_noun and self.bases is None:
            why = "the counts of single adjectives cannot be kept apart from this pattern's"
            if not language.regression.base_nouns:
                why = f"aanspark has no list of the endings that derive {language.name} adjectives"
            reasons |= dict.fromkeys(["base_pmi", "derived"], why)
        return reasons

    def of_uses(self) -> Iterator[pa.Table]:
        """Yield a row for each use, in batches. There is always one batch, which may be empty."""
        sampled_places = Tally.of(paired(self.sample["sentence"], self.sample["position"]))
        for batch in self.uses.in_batches():
            for start in range(0, max(len(batch["a"]), 1), _ROWS_AT_ONCE):
                rows = rows_at(batch, slice(start, start + _ROWS_AT_ONCE))
                in_model = self._is_sampled(rows, sampled_places)
                yield self.table(rows | {"uses": self._phrase_uses(rows)}, {"in_model": in_model})

    def of_pairs(self) -> Iterator[pa.Table]:
        """Yield a row for each pair of words, alphabetically and in one batch or more.

        The outcome is the share of the pair's uses that are in alphabetical order. Its forms are
        its lemmas, and whatever depends on the noun is a mean over its uses.
        """
        phrases, ranks = self.uses.phrases, self.uses.ranks
        pair_keys = paired(ranks[phrases["a"]], ranks[phrases["b"]])
        order = np.lexsort((ranks[phrases["noun"]], pair_keys))
        # In that order, the phrases of pair i are those from starts[i] up to starts[i + 1].
        starts = np.append(np.flatnonzero(np.diff(pair_keys[order], prepend=-1)), len(pair_keys))
        for first_pair in range(0, max(len(starts) - 1, 1), _ROWS_AT_ONCE):
            bounds = starts[first_pair : first_pair + _ROWS_AT_ONCE + 1]
            batch = rows_at(phrases, order[bounds[0] : bounds[-1]])
            yield self._table_of_pairs(batch, bounds - bounds[0])

    def table(self, rows: NumpyColumns, extra_columns: OutputColumns | None = None) -> pa.Table:
        """Return the observations for these uses, which have the columns of `sample`."""
        columns = {"alphabetical": rows["alphabetical"]} | self._word_columns(rows)
        if self.has_noun:
            columns["noun_lemma"] = self.words.take(rows["noun"])
            if "noun_form" in rows:
                columns["noun_form"] = self.uses.noun_forms.strings().take(rows["noun_form"])
        columns |= self._noun_columns(rows)
        if self._cosines:
            columns |= self._cosines.composed(rows)
        last_columns = {
            "phrase_uses": rows["uses"],
            **(extra_columns or {}),
            "sentence_number": rows["sentence"],
            "passage_number": self._texts.of(rows["document"], rows["sentence"]),
            "document": rows["document"],
        }
        return self._with_differences(columns, last_columns)

    def _table_of_pairs(self, phrases: NumpyColumns, starts: np.ndarray) -> pa.Table:
        """Sum up phrases by pair. Those of pair i are from `starts[i]` up to `starts[i + 1]`."""
        pair_of_phrase = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        uses = np.bincount(pair_of_phrase, phrases["uses"])
        alphabetical_uses = np.bincount(pair_of_phrase, phrases["alphabetical_uses"])
        columns: OutputColumns = {
            "alphabetical": alphabetical_uses / uses,
            "alphabetical_uses": alphabetical_uses.astype(np.int64),
            "reversed_uses": (uses - alphabetical_uses).astype(np.int64),
        }
        a, b = phrases["a"][starts[:-1]], phrases["b"][starts[:-1]]
        columns |= self._word_columns({"a": a, "b": b, "a_form": a, "b_form": b})
        for name, values in self._noun_columns(phrases).items():
            weights = np.where(np.isnan(values), 0, phrases["uses"])
            sums = np.bincount(pair_of_phrase, np.nan_to_num(values) * weights)
            with np.errstate(invalid="ignore"):  # A pair with no known value gets NaN.
                columns[name] = sums / np.bincount(pair_of_phrase, weights)
        return self._with_differences(columns, {})

    def _word_columns(self, rows: NumpyColumns) -> OutputColumns:
        """Return the columns that do not depend on the noun, with `a`'s next to `b`'s."""
        sides = {"a": self._properties(rows, "a", "b"), "b": self._properties(rows, "b", "a")}
        return {f"{side}_{name}": sides[side][name] for name in sides["a"] for side in _SIDES}

    def _properties(self, rows: NumpyColumns, side: str, other_side: str) -> OutputColumns:
        """Return the properties of one of the two words of each row."""
        words = rows[side]
        measured = rows[f"{side}_form"] if self._measures_forms else words
        sounds = self._sounds.of(self.words.take(measured))
        columns = {
            "lemma": self.words.take(words),
            "form": sounds["form"],
            "kind": self._kinds.take(words),
            "frequency": self._frequencies[words],
        }
        columns |= {name: sounds[name] for name in sounds.column_names}
        if self.association:
            columns["information_gain"] = self.association.gains[words]
        if self.association and self.bases is not None:
            columns["base_noun"] = self.words.take(self.bases[words])
            other_bases = self.bases[rows[other_side]]
            pmi = self.association.pmi(words, other_bases)
            columns["base_pmi"] = np.where(other_bases > 0, pmi, np.nan)
        return columns | {name: ratings[words] for name, ratings in self._norms.items()}

    def _noun_columns(self, rows: NumpyColumns) -> NumpyColumns:
        """Return each word's PMI and cosine with the noun, as far as these are available."""
        columns: NumpyColumns = {}
        noun = rows["noun"]
        if self.association:
            for side in _SIDES:
                columns[f"{side}_pmi"] = self.association.pmi(rows[side], noun, rows["uses"])
        if self._cosines:
            for side in _SIDES:
                columns[f"{side}_noun_cosine"] = self._cosines.with_noun(rows[side], noun)
        return columns

    def _with_differences(self, columns: OutputColumns, last_columns: OutputColumns) -> pa.Table:
        """Return a table of `columns`, then their `diff_` columns, and then `last_columns`."""
        table = _as_table(columns)
        differences = _differences(table, list(self._norms))
        if "quantifier" not in self.uses.kinds:
            del differences["quantifier"]
        return _as_table(
            {name: table[name] for name in columns}
            | {f"diff_{name}": values for name, values in differences.items()}
            | last_columns
        )

    def _is_sampled(self, rows: NumpyColumns, sampled_places: Tally) -> np.ndarray:
        """Return whether each use is in the sample.

        A quick look-up of the sentence and position rules most uses out. It is not enough, because
        two matches may start at the same word, so the rest are compared by their words too.
        """
        is_sampled = sampled_places.get(paired(rows["sentence"], rows["position"])) > 0
        keys = zip(*(rows[name][is_sampled].tolist() for name in _USE_KEY), strict=True)
        is_sampled[is_sampled] = [key in self._sampled_keys for key in keys]
        return is_sampled

    @cached_property
    def _sampled_keys(self) -> set[tuple]:
        return set(zip(*(self.sample[name].tolist() for name in _USE_KEY), strict=True))

    def _phrase_uses(self, rows: NumpyColumns) -> np.ndarray:
        """Return how many uses the phrase of each row has in all, in either order."""
        pair_keys, tally = self._phrase_index
        pair_of_row = np.searchsorted(pair_keys, paired(rows["a"], rows["b"]))
        return tally.get(paired(pair_of_row, rows["noun"]))

    @cached_property
    def _phrase_index(self) -> tuple[np.ndarray, Tally]:
        """The pairs' sorted keys, and the uses of each phrase by its pair's index and noun."""
        phrases = self.uses.phrases
        pair_keys, pair = np.unique(paired(phrases["a"], phrases["b"]), return_inverse=True)
        return pair_keys, Tally.of(paired(pair, phrases["noun"]), phrases["uses"])

    @cached_property
    def _texts(self) -> Texts:
        return Texts.of_study(self.study)


def _as_table(columns: OutputColumns) -> pa.Table:
    """Return the columns as an Arrow table, with null in place of NaN."""
    arrays = dict(columns)
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            is_null = np.isnan(values) if values.dtype.kind == "f" else None
            arrays[name] = pa.array(values, mask=is_null)
    return pa.table(arrays)


def _differences(table: pa.Table, norms: list[str]) -> NumpyColumns:
    """Return each predictor, as `a`'s value less `b`'s. It is NaN where either is unknown."""

    def both(name: str) -> np.ndarray:
        """Return a property as floats, with one row for `a` and one for `b`."""
        return np.stack([table[f"{side}_{name}"].cast(pa.float64()).to_numpy() for side in _SIDES])

    present = table.column_names
    values = {name: both(name) for name in (*norms, "noun_cosine", "pmi") if f"a_{name}" in present}
    if "a_information_gain" in present:
        gains = both("information_gain")
        values["log_gain"] = np.log2(np.where(gains > 0, gains, np.nan))
    if "a_base_noun" in present:
        # Often only one of the two words has a base noun. The PMI that is missing then counts as 0.
        pmi = both("base_pmi")
        values["base_pmi"] = np.where(np.isnan(pmi).all(axis=0), np.nan, np.nan_to_num(pmi))
        values["derived"] = np.stack([flags(table[f"{s}_base_noun"].is_valid()) for s in _SIDES])
    weak_start, weak_end = both("weak_start"), both("weak_end")
    values |= {
        "syllables": both("syllables"),
        "letters": both("letters"),
        # A word's lapse is the number of weak syllables that meet between the two if it is first.
        "lapse": weak_end + weak_start[::-1],
        "final_stress": np.where(np.isnan(weak_end), np.nan, weak_end == 0),
        "log_frequency": np.log2(both("frequency") + 1),
        "quantifier": np.stack([flags(among(table[f"{s}_kind"], ["quantifier"])) for s in _SIDES]),
    }
    return {name: a.astype(np.float64) - b for name, (a, b) in values.items()}
