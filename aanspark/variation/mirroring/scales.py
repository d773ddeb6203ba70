"""A scale of adjectives for each pattern of a study, fitted to that pattern's phrases alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from aanspark.base.arrays import strings
from aanspark.predictor.ranking import positions
from aanspark.study.folder import StudyFolder
from aanspark.variation.bracketing.triples import read_phrases

FEWEST_PHRASES = 5


@dataclass(frozen=True)
class Scale:
    study: str
    language: str
    pattern: str
    positions: dict[str, float]
    """Of the adjectives in enough phrases. Higher is further out or, in an ANA, before the noun."""
    phrases: dict[str, int]
    glosses: dict[str, str]

    def glossed(self) -> dict[str, float]:
        """By English word. Adjectives that share one would otherwise pass for independent."""
        members = defaultdict(list)
        for word, position in self.positions.items():
            if word in self.glosses:
                members[self.glosses[word]].append(position)
        return {gloss: fmean(values) for gloss, values in members.items()}


def scales_of(study: StudyFolder, name: str, glosses: Mapping[str, str] | None) -> Iterator[Scale]:
    """With no `glosses`, each word is its own. Quantifiers and other excluded words are left out,
    since their place is a matter of grammar."""
    phrases = read_phrases(study, study.settings.counting.evidence)
    excluded = phrases.ids(strings(study.settings.vocabulary.excluded_adjectives))
    for pattern, triples in phrases.triples.items():
        own = triples.telling()
        own = own.at(~np.isin(own.ahead, excluded) & ~np.isin(own.behind, excluded))
        votes, size = own.votes(), len(phrases.words)
        scale = positions(own.ahead, own.behind, votes, size)
        counts = np.rint(np.bincount(np.concatenate(own[:2]), np.tile(votes, 2), size)).astype(int)
        rows = np.flatnonzero(counts >= FEWEST_PHRASES)
        rows = rows[np.argsort(-scale[rows], kind="stable")]
        words = phrases.words.take(rows).to_pylist()
        yield Scale(
            name,
            study.language.name,
            pattern,
            dict(zip(words, scale[rows].tolist(), strict=True)),
            dict(zip(words, counts[rows].tolist(), strict=True)),
            {word: word for word in words} if glosses is None else dict(glosses),
        )
