"""The cues to which adjective is the inner one. None knows where either stands.

Each is positive where it points to `behind`, changes its sign with the two adjectives, and is 0
where it has nothing to go on. None may draw on the order of the phrase that it is asked about.
"""

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, scrambled, split
from aanspark.predictor.ranking import positions
from aanspark.settings.shapes import STACKS
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.variation.bracketing.triples import UNLISTED, Phrases, Triples, joined

FOLDS = 5
_COSINE_UNIT = 0.1  # So that the prior on the weights means about the same for each cue.


def fold_of(triples: Triples) -> np.ndarray:
    """The same for all phrases of two adjectives."""
    pair = np.sort(triples[:2], axis=0)
    return (scrambled(key(*pair)) * FOLDS).astype(np.int64)


def all_cues(study: StudyFolder, phrases: Phrases) -> dict[str, np.ndarray]:
    """For each pattern, a row for each phrase and a column for each of `CUES`."""
    stacks = joined([own for name, own in phrases.triples.items() if name in STACKS]).telling()
    space, association = StoredSpace(study), _Association(study, phrases)
    order = _Order(stacks, len(phrases.words))
    found = {}
    for name, own in phrases.triples.items():
        known = (own.ahead != UNLISTED) & (own.behind != UNLISTED)
        columns = (
            _meaning(space, phrases, name),
            association.of(own),
            *order.of(own, name in STACKS),
        )
        found[name] = np.column_stack(columns) * known[:, None]
    return found


def _meaning(space: StoredSpace, phrases: Phrases, name: str) -> np.ndarray:
    """The paper's `cos_ay` minus `cos_ax`, where the phrase has a vector of its own.

    Its closeness to an AN or NA would not do: only the inner one's vector has its sentences.
    """
    items = space.vocabulary.filter(np.array(space.column("kind")) == name)
    found = np.zeros(len(phrases.triples[name].noun))
    if not len(items):
        return found
    sides = [items["first"], items["second"]]
    sides = list(STACKS[name].turned(*sides)) if name in STACKS else sides
    words = ([space.word(word, "adj") or 0 for word in side.to_pylist()] for side in sides)
    own, ahead, behind = np.split(space.vectors(np.concatenate([items["id"], *words])), 3)
    gaps = similarity(own, behind) - similarity(own, ahead)
    gaps *= ahead.any(axis=1) & behind.any(axis=1)
    keys = key(*map(phrases.ids, (*sides, items["noun"])))
    places = Tally.of(keys, np.arange(1, len(keys) + 1)).get(*phrases.triples[name][:3])
    return np.append(0, gaps / _COSINE_UNIT)[places]


class _Association:
    """From every use of an adjective with a noun, on either side, next to it or one further off.
    That sum is the same whichever order a phrase has, and its own uses can be taken out exactly."""

    def __init__(self, study: StudyFolder, phrases: Phrases) -> None:
        everything, size = joined(list(phrases.triples.values())), len(phrases.words)
        self._own = everything.tally()
        wanted = np.unique([key(side, everything.noun) for side in everything[:2]])
        counts, self._adjectives, self._nouns = np.zeros(len(wanted)), *np.zeros((2, size))

        def add(adjective: np.ndarray, noun: np.ndarray, uses: np.ndarray) -> None:
            self._adjectives += np.bincount(adjective, uses, size)
            self._nouns += np.bincount(noun, uses, size)
            places = Tally(wanted, np.arange(1, len(wanted) + 1)).get(adjective, noun)
            counts[:] += np.bincount(places, uses, len(wanted) + 1)[1:]

        for name, stack in STACKS.items():
            for piece in study.row_groups(stack.pair) if study.has_table(stack.pair) else ():
                words = phrases.ids(piece["adjective"]), phrases.ids(piece["noun"])
                add(*words, piece["count"].to_numpy())
            if own := phrases.triples.get(name):
                add(own.ahead, own.noun, own.uses)
        self._pairs = Tally(wanted, counts.astype(np.int64))

    def of(self, triples: Triples) -> np.ndarray:
        own = self._own.get(*triples[:3]) + self._own.get(*triples.turned()[:3])
        share = np.maximum(self._nouns[triples.noun] - 2 * own, 0) / max(self._nouns.sum(), 1)
        met, pmi = [], []
        for side in triples[:2]:
            met.append(np.maximum(self._pairs.get(side, triples.noun) - own, 0))
            expected = np.maximum(self._adjectives[side] - own, 0) * share
            pmi.append(np.log((met[-1] + 0.5) / (expected + 0.5)))
        return (pmi[1] - pmi[0]) * (met[0] + met[1] > 0) * (triples.noun != UNLISTED)


class _Order:
    """What the stacks show of two adjectives, together and apart."""

    def __init__(self, stacks: Triples, size: int) -> None:
        self._stacks = stacks.tally()
        ahead, behind, noun = split(self._stacks.keys, 3)
        distinct = Triples(ahead, behind, noun, self._stacks.counts)
        self._pairs = Tally.of(key(distinct.ahead, distinct.behind))
        folds, votes = fold_of(distinct), distinct.votes()
        self._scales = np.stack([
            positions(*distinct.at(folds != fold)[:2], votes[folds != fold], size)
            for fold in range(FOLDS)
        ])  # fmt: skip

    def of(self, triples: Triples, hidden: bool) -> tuple[np.ndarray, np.ndarray]:
        """`hidden` says that these are among the stacks. The scale never has seen their pair."""
        nouns = []
        for order in (triples, triples.turned()):
            own = hidden & (self._stacks.get(*order[:3]) > 0)
            nouns.append(np.maximum(self._pairs.get(order.ahead, order.behind) - own, 0))
        folds = fold_of(triples)
        scale = self._scales[folds, triples.ahead] - self._scales[folds, triples.behind]
        return np.log((nouns[0] + 0.5) / (nouns[1] + 0.5)), scale
