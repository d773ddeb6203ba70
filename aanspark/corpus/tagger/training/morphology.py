"""Find lemmas by a language's rules of word formation, in one of two ways.

Where a pipeline has a full list of base forms, as English has WordNet, `listed_lemmas` inflects
every base form, and so knows the lemma of every regular form.

Otherwise `chosen_lemmas` works back from each form to the lemmas that its ending allows, and
chooses among them. spaCy's lemmas are good for common words, and often no words at all for rare
ones, so its label is only one piece of evidence. The others are how common the candidate is beside
the form, whether it is of the same class, and what became of the labelled words that end alike.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log

import numpy as np

from aanspark.corpus.tagger.training.labelled import shared_length
from aanspark.corpus.tagger.training.labelling import PipelineKnowledge
from aanspark.corpus.tagger.training.vocabulary import TrainingVocabulary
from aanspark.language.schema.raw_text import Inflection
from aanspark.language.sentences import ADJ, NOUN

Frequency = Callable[[str, str | None], float]
"""A function that says how often a word has a tag, or any tag if that is None."""

EndingRules = Sequence[tuple[str, Sequence[str]]]
"""Expressions for a form's ending, each with the endings that may replace it, likeliest first."""
_UNSEEN_CLASS = 0.3
"""How well a word that has never been seen is assumed to fit a class."""
_LEAST_CLASS = 0.2
"""An unlabelled word gets a lemma for each class that is likelier than this."""
_ALIKE = range(8, 2, -1)
"""The lengths of the endings by which words are compared, longest first."""
_LATER, _SELDOM = 0.5, 2.5
"""The penalty of a candidate for each earlier one in its rule, and for being marked as rare."""
_NO_VOTES: Counter[str] = Counter()


def _inflect(base: str, rule: Inflection) -> list[str]:
    """Return the regular spellings of a base form's inflected form."""
    for expression, endings in rule.spellings:
        if match := re.search(expression, base):
            return [base[: match.start()] + match.expand(ending) for ending in endings]
    return [base + rule.ending]


def _bases(lists: PipelineKnowledge, part: str) -> set[str]:
    """Return the listed base forms of a part of speech that are plain words in lower case."""
    words = lists.bases.get(part, ())
    return {w for w in words if len(w) > 1 and w.islower() and w.replace("-", "").isalpha()}


def _candidates(lists: PipelineKnowledge, rule: Inflection) -> dict[str, list[str]]:
    """Return each inflected form's possible lemmas.

    An irregular form has only those that are listed for it, unless it matches `rule.also_regular`.
    """
    candidates = defaultdict(list)
    for base in sorted(_bases(lists, rule.part)):
        for form in _inflect(base, rule):
            candidates[form].append(base)
    for form, bases in lists.irregular.get(rule.part, {}).items():
        if form.isalpha() and re.search(rule.irregular, form):
            candidates[form] = [
                *bases,
                *(candidates[form] if re.search(rule.also_regular, form) else []),
            ]
    return candidates


def dictionary_bits(
    lists: PipelineKnowledge, rules: Iterable[Inflection], attested: set[str]
) -> dict[str, int]:
    """Return each word's bits for `Profile.dictionary`, which say what it can be.

    There is a bit for each part of speech in `lists.bases`, and then one for each inflection in
    `rules`. `attested` has the words that occur in the corpus.
    """
    groups: list[Iterable[str]] = [_bases(lists, part) for part in lists.bases]
    for rule in rules:
        forms = _candidates(lists, rule)
        groups.append(attested.intersection(forms) if rule.attested else forms)
    bits: dict[str, int] = defaultdict(int)
    for bit, group in enumerate(groups):
        for word in group:
            bits[word] |= 1 << bit % 12
    return bits


def listed_lemmas(
    lists: PipelineKnowledge, rule: Inflection, frequency: Frequency
) -> dict[str, str]:
    """Return the lemma of each form of one inflection. Of several, the commonest wins."""
    # A base form that only looks inflected (clever, modest, physics) is its own lemma.
    lemmas = {word: word for word in _bases(lists, rule.part) if word.endswith(rule.ending)}
    for form, bases in _candidates(lists, rule).items():
        best = max(bases, key=lambda base: frequency(base, rule.base_tag))
        uses = frequency(form, None)
        # A form that is far commoner than its supposed base is a base itself: *upper* is not from
        # *up*, nor *physics* from *physic*.
        is_base = re.search(rule.lookalikes, form) and uses > 4 * frequency(best, rule.base_tag)
        if form in lemmas:
            if uses and not is_base:
                lemmas[form] = best
        elif uses or not rule.attested:
            lemmas[form] = best
    return lemmas


def _change(form: str, lemma: str) -> tuple[str, str]:
    """Return the ending that a form loses, and the one that it gains, to become its lemma."""
    shared = shared_length(form, lemma)
    return form[shared:], lemma[shared:]


class _Chooser:
    """Chooses the lemmas of the forms of one word class."""

    def __init__(self, rules: EndingRules, vocabulary: TrainingVocabulary, word_class: int) -> None:
        self.rules = [(re.compile(expression).search, endings) for expression, endings in rules]
        # Row -1 is for a word that has never been seen.
        self.rows, self.shares = vocabulary.rows, [*vocabulary.shares.tolist(), 0]
        self.unseen = vocabulary.unseen_share
        # Many a word is both a noun and an adjective.
        in_class, nominal = (
            vocabulary.classes[:, word_class],
            vocabulary.classes[:, [NOUN, ADJ]].sum(1),
        )
        fits = (in_class + nominal) / 2 if word_class in (NOUN, ADJ) else in_class
        self.fits = [*fits.tolist(), _UNSEEN_CLASS]
        # For each ending, how often `learn` saw each change from form to lemma.
        self.alike: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def candidates(self, form: str) -> dict[str, float]:
        """Return the lemmas that the first matching rule allows, each with its penalty.

        In a rule's endings, `_` is nothing, `=` keeps the form, and a final `?` marks a rare one.
        """
        for search, endings in self.rules:
            if match := search(form):
                penalties: dict[str, float] = {}
                for place, ending in enumerate(endings):
                    added = ending.rstrip("_?")
                    added = match.expand(added) if "\\" in added else added
                    lemma = form if added == "=" else form[: match.start()] + added
                    if len(lemma) > 2:
                        penalties.setdefault(lemma, _SELDOM if "?" in ending else _LATER * place)
                return penalties
        return {}

    def choose(self, form: str, votes: Counter[str], barred: str = "") -> str:
        """Return the candidate with the best score, other than `barred`.

        The score adds up the candidate's fit to the class, its share of the `votes`, its frequency
        beside the form's, and, for a form with fewer than two votes, the analogy with words that
        end alike. The candidate's penalty is subtracted.
        """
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
        form_share, uses = self.shares[self.rows.get(form, -1)] + self.unseen, votes.total()
        length = next((n for n in _ALIKE if n <= len(form) and form[-n:] in self.alike), 0)
        alike = self.alike[form[-length:]] if length and uses < 2 else None

        def score(lemma: str) -> float:
            row = self.rows.get(lemma, -1)
            if lemma == form:
                # A lemmatiser that knows no better leaves the form as it is, so that says less.
                total = log(0.05 + _UNSEEN_CLASS) + 4 * votes[lemma] / (uses + 6)
            else:
                total = log(0.05 + self.fits[row]) + 5 * votes[lemma] / (uses + 2) - (row < 0)
                total += min(log((self.shares[row] + self.unseen) / form_share) + 1.5, 1)
            if alike:
                total += 0.5 * length * alike[_change(form, lemma)] / (alike.total() + 0.5)
            return total - candidates[lemma]

        return max(candidates, key=score)

    def learn(self, pairs: dict[str, str]) -> None:
        """Note how these forms became their lemmas, as analogies for rarer words."""
        for form, lemma in pairs.items():
            change = _change(form, lemma)
            for length in _ALIKE:
                if len(change[0]) <= length <= len(form):
                    self.alike[form[-length:]][change] += 1


def chosen_lemmas(
    rules: EndingRules,
    votes: Mapping[str, Counter[str]],
    vocabulary: TrainingVocabulary,
    word_class: int,
) -> dict[str, str]:
    """Return the lemmas of the labelled forms, and of all others that may well be of this class."""
    chooser, words = _Chooser(rules, vocabulary, word_class), [*vocabulary.rows]
    chooser.learn(
        {
            f: chooser.choose(f, form_votes)
            for f, form_votes in votes.items()
            if form_votes.total() > 1
        }
    )
    likely = np.flatnonzero(vocabulary.classes[:, word_class] > _LEAST_CLASS)
    forms = dict.fromkeys([*votes, *(words[row] for row in likely if words[row].isalpha())])
    chosen = {form: chooser.choose(form, votes.get(form, _NO_VOTES)) for form in forms}

    def settled(form: str, lemma: str) -> str:
        """Prefer a lemma that is its own lemma. If the chosen one is not, try the next best."""
        if chosen.get(lemma, lemma) == lemma:
            return lemma
        penalties, form_votes = chooser.candidates(form), votes.get(form, _NO_VOTES)
        # A label stands if the rule agrees. A noun's does anyway, for nouns have few forms.
        if form_votes[lemma] and (penalties.get(lemma) == 0 or word_class == NOUN):
            return lemma
        next_best = chooser.choose(form, form_votes, barred=lemma)
        is_usual = next_best != form and penalties.get(next_best, 0) < _SELDOM
        return next_best if is_usual and chosen.get(next_best) == next_best else lemma

    return {form: settled(form, lemma) for form, lemma in chosen.items()}
