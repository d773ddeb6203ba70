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
from aanspark.language.sentences import ADJ, NOUN

Rules = Sequence[tuple[str, Sequence[str]]]
_UNSEEN_CLASS = 0.3
_LEAST_CLASS = 0.2
_ALIKE = range(8, 2, -1)
_LATER, _SELDOM = 0.5, 2.5
"""What a candidate loses for each place in its rule, and for a question mark."""
_NO_VOTES: Counter[str] = Counter()


def _change(form: str, lemma: str) -> tuple[str, str]:
    shared = shared_length(form, lemma)
    return form[shared:], lemma[shared:]


class _Chooser:
    def __init__(self, rules: Rules, vocabulary: Vocabulary, word_class: int) -> None:
        self.rules = [(re.compile(expression).search, endings) for expression, endings in rules]
        # Row -1 is for a word that has never been seen.
        self.rows, self.shares = vocabulary.rows, [*vocabulary.shares.tolist(), 0]
        self.unseen = vocabulary.unseen_share
        # Many a word is both a noun and an adjective.
        own, nominal = vocabulary.classes[:, word_class], vocabulary.classes[:, [NOUN, ADJ]].sum(1)
        fits = (own + nominal) / 2 if word_class in (NOUN, ADJ) else own
        self.fits = [*fits.tolist(), _UNSEEN_CLASS]
        self.alike: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def candidates(self, form: str) -> dict[str, float]:
        """Each with its handicap."""
        for search, endings in self.rules:
            if found := search(form):
                own: dict[str, float] = {}
                for place, ending in enumerate(endings):
                    added = ending.rstrip("_?")
                    added = found.expand(added) if "\\" in added else added
                    lemma = form if added == "=" else form[: found.start()] + added
                    if len(lemma) > 2:
                        own.setdefault(lemma, _SELDOM if "?" in ending else _LATER * place)
                return own
        return {}

    def choose(self, form: str, votes: Counter[str], barred: str = "") -> str:
        candidates = self.candidates(form)
        candidates.pop(barred, None)
        candidates = candidates or {form: 0}
        # An irregular lemma must be given often, and be a word of this class.
        for lemma, count in votes.most_common(1):
            if (
                count >= 3
                and lemma not in (form, barred)
                and self.fits[self.rows.get(lemma, -1)] > 0.5
            ):
                candidates.setdefault(lemma, _SELDOM / 2)
        if len(candidates) == 1:
            return next(iter(candidates))
        own, uses = self.shares[self.rows.get(form, -1)] + self.unseen, votes.total()
        length = next((n for n in _ALIKE if n <= len(form) and form[-n:] in self.alike), 0)
        alike = self.alike[form[-length:]] if length and uses < 2 else None

        def score(lemma: str) -> float:
            row = self.rows.get(lemma, -1)
            if lemma == form:
                # A lemmatiser that knows no better leaves the form as it is, so that says less.
                total = log(0.05 + _UNSEEN_CLASS) + 4 * votes[lemma] / (uses + 6)
            else:
                total = log(0.05 + self.fits[row]) + 5 * votes[lemma] / (uses + 2) - (row < 0)
                total += min(log((self.shares[row] + self.unseen) / own) + 1.5, 1)
            if alike:
                total += 0.5 * length * alike[_change(form, lemma)] / (alike.total() + 0.5)
            return total - candidates[lemma]

        return max(candidates, key=score)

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
    likely = np.flatnonzero(vocabulary.classes[:, word_class] > _LEAST_CLASS)
    forms = dict.fromkeys([*votes, *(words[row] for row in likely if words[row].isalpha())])
    chosen = {form: chooser.choose(form, votes.get(form, _NO_VOTES)) for form in forms}

    def settled(form: str, lemma: str) -> str:
        """A lemma should be its own lemma. If it is not, the next best may be."""
        if chosen.get(lemma, lemma) == lemma:
            return lemma
        handicaps, own = chooser.candidates(form), votes.get(form, _NO_VOTES)
        # A label stands if the rule agrees. A noun's does anyway, for nouns have few forms.
        if own[lemma] and (handicaps.get(lemma) == 0 or word_class == NOUN):
            return lemma
        other = chooser.choose(form, own, barred=lemma)
        is_usual = other != form and handicaps.get(other, 0) < _SELDOM
        return other if is_usual and chosen.get(other) == other else lemma

    return {form: settled(form, lemma) for form, lemma in chosen.items()}
