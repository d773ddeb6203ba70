"""The four cues to which of a phrase's two adjectives is the inner one.

- `meaning`: the phrase's vector is closer to that adjective's.
- `association`: that adjective goes more with the noun elsewhere.
- `pair`: it is the inner one when the same two adjectives are stacked.
- `scale`: it is more often the inner one beside other adjectives.

A cue is positive if it points to the adjective `behind` (see `Triples`), and 0 if it has nothing to
go on. Exchanging the adjectives only changes its sign. No cue may use the order of the very phrase
that it is asked about, or the check on stacks would give the answer away.
"""

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, scrambled, split
from aanspark.predictor.ranking import positions
from aanspark.settings.shapes import STACKS
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.variation.bracketing.triples import UNLISTED, PhraseTables, Triples, concatenated

FOLDS = 5
_COSINE_UNIT = 0.1
"""Cosines are divided by this, so that the weights' prior means about the same for each cue."""


def fold_of(triples: Triples) -> np.ndarray:
    """Return each phrase's fold for cross-validation. It is a hash of the pair, in either order."""
    pair = np.sort(triples.adjectives, axis=0)
    return (scrambled(key(*pair)) * FOLDS).astype(np.int64)


def all_cues(study: StudyFolder, phrases: PhraseTables) -> dict[str, np.ndarray]:
    """Return an array for each pattern, with a row for each phrase and a column for each cue."""
    stacks = [triples for pattern, triples in phrases.triples.items() if pattern in STACKS]
    space, association = StoredSpace(study), _AssociationCue(study, phrases)
    order = _OrderCues(concatenated(stacks).showing_order(), len(phrases.words))
    cues = {}
    for pattern, triples in phrases.triples.items():
        is_listed = (triples.ahead != UNLISTED) & (triples.behind != UNLISTED)
        columns = (
            _meaning_cue(space, phrases, pattern),
            association.of(triples),
            *order.of(triples, are_stacks=pattern in STACKS),
        )
        cues[pattern] = np.column_stack(columns) * is_listed[:, None]
    return cues


def _meaning_cue(space: StoredSpace, phrases: PhraseTables, pattern: str) -> np.ndarray:
    """Return the paper's `cos_ay` minus `cos_ax`, or 0 for a phrase without a vector of its own.

    The phrase is compared with the adjectives alone. Comparing it with their ANs or NAs would give
    the order away, since only the inner one's vector includes the phrase's own sentences.
    """
    triples = phrases.triples[pattern]
    items = space.vocabulary.filter(np.array(space.column("kind")) == pattern)
    if not len(items):
        return np.zeros(len(triples.noun))
    adjectives = items["first"], items["second"]
    if pattern in STACKS:
        adjectives = STACKS[pattern].turned(*adjectives)
    ahead_ids, behind_ids = (
        [space.word(word, "adj") or 0 for word in column.to_pylist()] for column in adjectives
    )
    vectors = space.vectors(np.concatenate([items["id"], ahead_ids, behind_ids]))
    phrase, ahead, behind = np.split(vectors, 3)
    gaps = similarity(phrase, behind) - similarity(phrase, ahead)
    gaps *= ahead.any(axis=1) & behind.any(axis=1)
    # Find each phrase among the items. They are numbered from 1, since a miss comes back as 0.
    keys = key(*map(phrases.ids, (*adjectives, items["noun"])))
    item_numbers = Tally.of(keys, np.arange(1, len(keys) + 1)).get(*triples.words)
    return np.append(0, gaps / _COSINE_UNIT)[item_numbers]


class _AssociationCue:
    """The difference between the two adjectives' pointwise mutual information with the noun.

    It counts every use of an adjective with a noun: on either side, and next to it or one word
    further off. A phrase adds the same to those counts whichever order it has, so its own uses can
    be subtracted exactly.
    """

    def __init__(self, study: StudyFolder, phrases: PhraseTables) -> None:
        all_phrases, size = concatenated(list(phrases.triples.values())), len(phrases.words)
        self._phrase_uses = all_phrases.tally()
        self._adjective_uses, self._noun_uses = np.zeros(size), np.zeros(size)
        # To save memory, joint uses are counted only for the adjectives and nouns of some phrase.
        wanted = np.unique([key(word, all_phrases.noun) for word in all_phrases.adjectives])
        numbered = Tally(wanted, np.arange(1, len(wanted) + 1))  # The others get the number 0.
        joint_uses = np.zeros(len(wanted))

        def add(adjective: np.ndarray, noun: np.ndarray, uses: np.ndarray) -> None:
            self._adjective_uses += np.bincount(adjective, uses, size)
            self._noun_uses += np.bincount(noun, uses, size)
            joint_uses[:] += np.bincount(numbered.get(adjective, noun), uses, len(wanted) + 1)[1:]

        for pattern, stack in STACKS.items():
            # The tables `an` and `na` have every adjective next to a noun, also within phrases.
            if study.has_table(stack.pair):
                for batch in study.row_groups(stack.pair):
                    adjective, noun = phrases.ids(batch["adjective"]), phrases.ids(batch["noun"])
                    add(adjective, noun, batch["count"].to_numpy())
            # That leaves only the stacks' outer adjectives to add.
            if triples := phrases.triples.get(pattern):
                add(triples.ahead, triples.noun, triples.uses)
        self._joint_uses = Tally(wanted, joint_uses.astype(np.int64))

    def of(self, triples: Triples) -> np.ndarray:
        """Return the cue for each phrase, leaving out all uses of its three words together."""
        left_out = self._phrase_uses.get(*triples.words)
        left_out += self._phrase_uses.get(*triples.swapped().words)
        # Each use of the phrase counted the noun twice, once with each adjective.
        noun_uses = np.maximum(self._noun_uses[triples.noun] - 2 * left_out, 0)
        noun_share = noun_uses / max(self._noun_uses.sum(), 1)

        def uses_and_pmi(adjective: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            observed = np.maximum(self._joint_uses.get(adjective, triples.noun) - left_out, 0)
            expected = np.maximum(self._adjective_uses[adjective] - left_out, 0) * noun_share
            return observed, np.log((observed + 0.5) / (expected + 0.5))

        ahead_uses, ahead_pmi = uses_and_pmi(triples.ahead)
        behind_uses, behind_pmi = uses_and_pmi(triples.behind)
        has_evidence = (ahead_uses + behind_uses > 0) & (triples.noun != UNLISTED)
        return (behind_pmi - ahead_pmi) * has_evidence


class _OrderCues:
    """The two cues that come from the order of adjectives in stacks.

    `pair` is the log ratio of the numbers of nouns with which the two adjectives have each order.
    `scale` is the difference of their positions in a Bradley-Terry model. One such model is fitted
    without each fold, so that the model which judges a phrase has never seen its pair.
    """

    def __init__(self, stacks: Triples, vocabulary_size: int) -> None:
        self._stack_uses = stacks.tally()  # This merges an AAN with the NAA that mirrors it.
        ahead, behind, noun = split(self._stack_uses.keys, 3)
        distinct = Triples(ahead, behind, noun, self._stack_uses.counts)
        self._nouns_by_pair = Tally.of(key(ahead, behind))
        folds, votes = fold_of(distinct), distinct.votes()
        scales = []
        for fold in range(FOLDS):
            rows = folds != fold
            scales.append(positions(ahead[rows], behind[rows], votes[rows], vocabulary_size))
        self._scales = np.stack(scales)

    def of(self, triples: Triples, are_stacks: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the cues `pair` and `scale`. For a stack, `pair` ignores the stack's own noun."""

        def nouns_with(order: Triples) -> np.ndarray:
            nouns = self._nouns_by_pair.get(*order.adjectives)
            if are_stacks:
                nouns = nouns - (self._stack_uses.get(*order.words) > 0)
            return np.maximum(nouns, 0)

        pair = np.log((nouns_with(triples) + 0.5) / (nouns_with(triples.swapped()) + 0.5))
        folds = fold_of(triples)
        scale = self._scales[folds, triples.ahead] - self._scales[folds, triples.behind]
        return pair, scale
