"""Which adjective each form is of, and the pooling of evidence by that."""

from collections.abc import Mapping, Sequence

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.sentences import ADJ
from aanspark.predictor.evidence import UNKNOWN
from aanspark.predictor.spelling import citation_forms

Columns = dict[str, np.ndarray]

_TRUST = 5
"""How many times commoner a guessed lemma must be than the one that the corpus gives."""
_FORM_OF = {"adjective": "form", "first": "first_form", "second": "second_form"}


def lemma_ids(lone: Columns, words: Sequence[str], data: PredictorData) -> np.ndarray:
    """Each form's commonest lemma in the table `lone_adjectives`."""
    sums = Tally.of(key(lone["form"], lone["adjective"]), lone["count"])
    (forms, adjectives), lemmas = split(sums.keys, 2), np.arange(len(words), dtype=np.int32)
    rows = np.lexsort((adjectives, -sums.counts))
    forms, firsts = np.unique(forms[rows], return_index=True)
    lemmas[forms] = adjectives[rows[firsts]]
    lemmas[UNKNOWN] = UNKNOWN
    return _mended(lemmas, lone, words, data) if data.by_lemma else lemmas


def _mended(
    lemmas: np.ndarray, lone: Columns, words: Sequence[str], data: PredictorData
) -> np.ndarray:
    """A tagger lemmatises rare forms badly, and may take a form for a lemma."""
    uses = np.bincount(lemmas[lone["adjective"]], lone["count"], len(words))
    uses[UNKNOWN] = 0
    ids, found = dict(zip(words, lemmas.tolist(), strict=True)), lemmas.copy()
    for at, word in enumerate(words):
        guesses = [ids.get(guess, UNKNOWN) for guess in citation_forms(word, data)]
        best = max(guesses, key=uses.__getitem__)
        if uses[best] > _TRUST * uses[lemmas[at]]:
            found[at] = best
    for _ in range(3):  # A lemma may itself be a form of another.
        found = found[found]
    return found


def pool(tables: Mapping[str, Columns], lemmas: np.ndarray) -> None:
    """Put its lemma for every adjective, in the columns of forms too."""
    for table in tables.values():
        for name in _FORM_OF.keys() & table.keys():
            is_adjective, form = table.get(f"{name}_kind", ADJ) == ADJ, _FORM_OF[name]
            table[name] = np.where(is_adjective, lemmas[table[name]], table[name])
            if form in table:
                table[form] = np.where(is_adjective, table[name], table[form])
