"""Choose each word's lemma among those that a language's endings allow.

spaCy's lemmas are good for common words and often no words at all for rare ones. So its label is
one piece of evidence. The others are how common the candidate is beside the form, whether it is of
the same class, and what became of the labelled words that end alike.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from aanspark.corpus.tagger.training.endings import shared_length
from aanspark.corpus.tagger.training.vocabulary import Vocabulary

Rules = Sequence[tuple[str, Sequence[str]]]
_UNSEEN_SHARE, _UNSEEN_CLASS = 3e-8, 0.3
_LEAST_CLASS = 0.2
_ALIKE = range(8, 2, -1)
_NO_VOTES: Counter[str] = Counter()


def _change(form: str, lemma: str) -> tuple[str, str]:
    shared = shared_length(form, lemma)
    return form[shared:], lemma[shared:]


class _Chooser:
    def __init__(self, rules: Rules, vocabulary: Vocabulary, word_class: int) -> None:
        self.rules = [(re.compile(expression).search, endings) for expression, endings in rules]
        self.rows, self.shares = vocabulary.rows, [*vocabulary.shares.tolist(), 0]
        self.fits = [*vocabulary.classes[:, word_class].tolist(), _UNSEEN_CLASS]
        self.alike: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def candidates(self, form: str) -> list[str]:
        for search, endings in self.rules:
            if found := search(form, 2):
                stem = form[: found.start()]
                spelt = (
                    found[0] if e == "=" else found.expand(e) if "\\" in e else e for e in endings
                )
                return [stem + ending.strip("_") for ending in spelt]
        return [form]

    def choose(self, form: str, votes: Counter[str]) -> str:
        candidates = self.candidates(form)
        # An irregular lemma must be a word of this class, and be given often.
        irregular = [
            lemma
            for lemma, count in votes.items()
            if count >= 5
            and lemma not in candidates
            and lemma != form
            and lemma in self.rows
            and self.fits[self.rows[lemma]] > 0.5
        ]
        if len(candidates) == 1 and not irregular:
            return candidates[0]
        own = self.shares[self.rows.get(form, -1)] + _UNSEEN_SHARE
        length = next((n for n in _ALIKE if n < len(form) and form[-n:] in self.alike), 0)
        alike = self.alike[form[-length:]] if length and not votes.total() > 3 else None

        def score(place: int, lemma: str) -> float:
            row = self.rows.get(lemma, -1)
            total = log(0.1 + self.fits[row]) - 0.5 * place
            # A lemmatiser that knows no better leaves the form as it is.
            total += min(log(1 + votes[lemma] / (4 if lemma == form else 1)), 4)
            if lemma != form:
                total += min(log((self.shares[row] + _UNSEEN_SHARE) / own) + 1.5, 1) - (row < 0)
            if alike:
                total += 0.4 * length * alike[_change(form, lemma)] / (alike.total() + 0.5)
            return total

        return max(enumerate(candidates + irregular), key=lambda pair: score(*pair))[1]

    def learn(self, pairs: dict[str, str]) -> None:
        for form, lemma in pairs.items():
            change = _change(form, lemma)
            for length in _ALIKE:
                if len(change[0]) <= length <= len(form):
                    self.alike[form[-length:]][change] += 1


def chosen_lemmas(
    rules: Rules, votes: Mapping[str, Counter[str]], vocabulary: Vocabulary, word_class: int
) -> dict[str, str]:
    """For the labelled forms, and for all others that may well be of this class."""
    chooser, words = _Chooser(rules, vocabulary, word_class), [*vocabulary.rows]
    chooser.learn({f: chooser.choose(f, own) for f, own in votes.items() if own.total() > 1})
    likely = (
        words[row] for row in np.flatnonzero(vocabulary.classes[:, word_class] > _LEAST_CLASS)
    )
    forms = dict.fromkeys([*votes, *(word for word in likely if word.isalpha())])
    chosen = {form: chooser.choose(form, votes.get(form, _NO_VOTES)) for form in forms}
    return {form: chosen.get(lemma, lemma) for form, lemma in chosen.items()}
