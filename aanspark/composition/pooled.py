"""The pooled model: one linear map for all ANs, and a small correction for each word.

The model is this project's own. Every vector is first scaled to unit length, as by `unit` below.
For an adjective a and a noun n,

    shared(a, n) = W [a, n, unit(a * n)] + b
    f(a, n) = unit(shared(a, n) + C_a(n) + C_n(a))

The three terms are fitted one after another by ridge regression. C_a is a linear map for the
adjective, fitted to the residuals that `shared` leaves on that adjective's ANs. C_n is one for the
noun, fitted to the residuals that then remain. The penalty keeps the correction small for a word
with few ANs, and a word with no AN gets none.

When a further adjective a is added to a phrase p, the result mixes p itself, the adjective's effect
on p, and its effect on the bare noun:

    unit(p + 3/4 shared(a, p) + 1/4 f(a, n))

The form and its constants were chosen on half of one corpus's AANs; see benchmarks/pooled.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from aanspark.base.threads import each, pieces
from aanspark.composition.model import Examples, Model, Words, distinct, groups
from aanspark.composition.regression import Arrays, Linear, Regression
from aanspark.space.weighting import normalise as unit

_ON_PHRASE, _ON_NOUN = 0.75, 0.25
"""The weights of a further adjective's effect on the inner phrase and on the bare noun."""
_PENALTY = 4.0
"""The ridge penalty of every correction."""
_CONSTANT = 0.5
"""A constant extra input. It gives each correction an intercept that is penalised like the rest."""
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class _Corrections:
    """The correction maps of all adjectives, or of all nouns.

    A word's map takes the vector of its *partner*, the other word of an AN. Most words have far
    fewer ANs than there are dimensions, so a map is stored in the dual form of ridge regression, as
    a vector of weights for each training AN. The correction for a new partner is the sum of those
    vectors, each times the dot product of the new partner with that AN's partner.

    Attributes:
        arrays: The parameters.
        name: `adjective` or `noun`.

    Each key of `arrays` is `name`, a dot, and one of these:

        lemmas     the words that have a map
        0, 1, ...  the dual weights of the word at that index, with a row for each of its ANs
        inputs     the unit vector of every partner, with `_CONSTANT` appended
        partners   for each AN, its partner's row in `inputs`, grouped by word
        ends       where each word's group ends in `partners`
    """

    arrays: Arrays
    name: str

    @classmethod
    def fit(
        cls,
        name: str,
        words: Words,
        word_rows: np.ndarray,
        partners: Words,
        partner_rows: np.ndarray,
        residuals: np.ndarray,
    ) -> Self:
        """Fit a map for each word, and subtract its predictions from `residuals` in place.

        For AN i, `word_rows[i]` is its row in `words`, `partner_rows[i]` is its row in `partners`,
        and `residuals[i]` is the part of its vector that is not yet explained.
        """
        inputs, ridge = _with_constant(unit(partners.vectors)), Regression([_PENALTY], False)
        ans_of_word = dict(groups(word_rows))
        lemmas = [words.lemmas[word] for word in ans_of_word]
        partners_by_word = [partner_rows[rows] for rows in ans_of_word.values()]

        def dual_weights(rows: np.ndarray) -> np.ndarray:
            word_inputs = inputs[partner_rows[rows]]
            correction = ridge.fit(word_inputs, residuals[rows])
            residuals[rows] -= correction(word_inputs)
            # The dual weights of a ridge regression are its residuals divided by its penalty.
            return residuals[rows] / _PENALTY

        fitted = each(dual_weights, ans_of_word.values())
        arrays = {f"{name}.{index}": weights for index, weights in enumerate(fitted)}
        arrays[f"{name}.lemmas"] = np.array(lemmas, str)
        arrays[f"{name}.inputs"] = inputs
        arrays[f"{name}.partners"] = np.concatenate(partners_by_word)
        arrays[f"{name}.ends"] = np.cumsum([len(rows) for rows in partners_by_word])
        return cls(arrays, name)

    def __call__(self, lemmas: Sequence[str], partners: np.ndarray) -> np.ndarray:
        """Return each lemma's correction, given its partner's unit vector in the same row."""
        corrections = np.zeros(partners.shape)
        words, labels = distinct(lemmas)
        for label, rows in groups(labels):
            if (index := self.indices.get(words[label])) is not None:
                training_inputs = self._inputs[self._partners_by_word[index]]
                dot_products = _with_constant(partners[rows]) @ training_inputs.T
                corrections[rows] = dot_products @ self.arrays[f"{self.name}.{index}"]
        return corrections

    @cached_property
    def indices(self) -> dict[str, int]:
        lemmas = self.arrays[f"{self.name}.lemmas"].tolist()
        return {lemma: index for index, lemma in enumerate(lemmas)}

    @cached_property
    def _inputs(self) -> np.ndarray:
        return self.arrays[f"{self.name}.inputs"]

    @cached_property
    def _partners_by_word(self) -> list[np.ndarray]:
        return np.split(self.arrays[f"{self.name}.partners"], self.arrays[f"{self.name}.ends"])


@dataclass(frozen=True)
class Pooled(Model):
    """The pooled model, as described at the top of this module. Its phrases have unit length.

    Attributes:
        shared: The map that all ANs share.
        by_adjective: The corrections of the adjectives.
        by_noun: The corrections of the nouns.

    >>> ans = {("red", "car"): [3, 4], ("red", "hat"): [4, 3]}
    >>> model = Pooled.fit(Examples.of({"red": [1, 1]}, {"car": [0, 1], "hat": [1, 0]}, ans))
    >>> new_car = model.compose([Words.of({"new": [2, 1]})], Words.of({"car": [0, 1]}))
    >>> np.linalg.norm(new_car, axis=1).round(3).tolist()
    [1.0]
    """

    about = (
        "aanspark's own model, which is not in the paper. Its form was chosen on attested "
        "phrases, so it gives no independent evidence on order"
    )
    learns_matrices = True
    shared: Linear
    by_adjective: _Corrections
    by_noun: _Corrections

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Fit the shared map to `examples`, then the adjectives' corrections, then the nouns'."""
        residuals = unit(examples.phrases)  # This is a copy, so it can be changed in place.
        features = np.empty((len(residuals), 3 * residuals.shape[1]), residuals.dtype)
        adjectives = unit(examples.adjectives.vectors.astype(np.float64))
        nouns = unit(examples.nouns.vectors.astype(np.float64))

        def fill_features(rows: slice) -> None:
            features[rows] = _features(
                adjectives[examples.adjective_rows[rows]], nouns[examples.noun_rows[rows]]
            )

        def subtract_shared(rows: slice) -> None:
            residuals[rows] -= shared(features[rows])

        each(fill_features, pieces(len(features), _ROWS_AT_ONCE))
        shared = Regression().fit(features, residuals)
        each(subtract_shared, pieces(len(features), _ROWS_AT_ONCE))
        features = features[:0].copy()  # Free the large matrix before the corrections are fitted.
        adjective_side = (examples.adjectives, examples.adjective_rows)
        noun_side = (examples.nouns, examples.noun_rows)
        by_adjective = _Corrections.fit("adjective", *adjective_side, *noun_side, residuals)
        by_noun = _Corrections.fit("noun", *noun_side, *adjective_side, residuals)
        return cls(shared, by_adjective, by_noun)

    def _compose(self, adjectives: Sequence[Words], nouns: Words) -> np.ndarray:
        phrases = heads = unit(nouns.vectors)
        for depth, words in enumerate(reversed(adjectives)):
            modifiers = unit(words.vectors.astype(np.float64))
            ans = self.shared(_features(modifiers, heads))
            ans += self.by_adjective(words.lemmas, heads) + self.by_noun(nouns.lemmas, modifiers)
            if depth == 0:
                phrases = unit(ans)
            else:
                modified = self.shared(_features(modifiers, phrases))
                phrases = unit(phrases + _ON_PHRASE * modified + _ON_NOUN * unit(ans))
        return phrases

    def facts(self) -> dict[str, Any]:
        return {
            "penalty": self.shared.penalty,
            "adjectives": len(self.by_adjective.indices),
            "nouns": len(self.by_noun.indices),
        }

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self.by_adjective.arrays, **self.by_noun.arrays} | self.shared.to_arrays("shared")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        shared = Linear.from_arrays(arrays, "shared")
        return cls(shared, _Corrections(arrays, "adjective"), _Corrections(arrays, "noun"))


def _features(adjectives: np.ndarray, nouns: np.ndarray) -> np.ndarray:
    """Return the input of the shared map: a, n and unit(a * n), side by side."""
    return np.hstack([adjectives, nouns, unit(adjectives * nouns)])


def _with_constant(vectors: np.ndarray) -> np.ndarray:
    return np.hstack([vectors, np.full((len(vectors), 1), _CONSTANT, vectors.dtype)])
