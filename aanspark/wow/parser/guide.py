"""The guide: a tagger and a span classifier, which tell the decoder where to look.

Both are trained on the same trees as the grammar, and need only the words of a new sentence. The
span classifier predicts a span's *chain*: the labels of the phrases that cover exactly that span,
from the lowest up, such as VP and then S. The empty chain means that the span is no phrase.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from aanspark.wow.parser.classifier import Classifier, fit
from aanspark.wow.parser.encoding import Encoded
from aanspark.wow.parser.features import (
    PADDING,
    TAG_TEMPLATES,
    WORD_TEMPLATES,
    TokenAttributes,
    span_features,
)

_KINDS = (
    "-LRB- -LSB-",
    "-RRB- -RSB-",
    "`` '' \"",
    ",",
    ": .",
    "CC",
    "VBD VBZ VBP MD BES HVS",
    "VB VBG VBN",
    "IN TO",
    "WDT WP WRB WP$",
)
"""Groups of tags that describe a span's make-up. `span_features` expects the brackets and quotes to
come first, to test whether they pair up.
"""

_CHAINS = 24
"""How many chains of several labels get a class of their own. A rarer one joins the class of its
top label.
"""

_SAMPLED = 2.0
"""Most spans are no phrase, so training samples those: one of n words with probability 2 / n."""


@dataclass(frozen=True)
class Guide:
    """The trained classifiers.

    Attributes:
        first_tagger: Predicts tags from words alone.
        second_tagger: Also sees the first tagger's tags for the neighbouring words.
        spans: Predicts the class of a span. Class 0 is "no phrase".
        kinds: For each tag, the number of its group in `_KINDS`, from 1; or 0.
        members: By class and label, the share of the class's training spans that have the label.
    """

    first_tagger: Classifier
    second_tagger: Classifier
    spans: Classifier
    kinds: np.ndarray
    members: np.ndarray

    def advise(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities of tags, by word and tag, and of phrases, by start, end and
        label.
        """
        tokens = TokenAttributes.of([words])
        tokens.set_tags(self.first_tagger.probabilities(tokens.features(WORD_TEMPLATES)).argmax(1))
        tags = self.second_tagger.probabilities(tokens.features(TAG_TEMPLATES))
        tokens.set_tags(tags.argmax(1))
        first, last = np.triu_indices(len(words))
        classes = self.spans.probabilities(
            span_features(tokens.attributes, self.kinds, first + PADDING, last + PADDING)
        )
        # Training saw only a sample of the spans that are no phrase, so scale their odds back up.
        classes[:, 0] /= _sampling_rate(last - first + 1)
        classes /= classes.sum(1, keepdims=True)
        phrases = np.zeros((len(words), len(words) + 1, self.members.shape[1]), np.float32)
        phrases[first, last + 1] = classes @ self.members
        return tags, phrases


def train_guide(trees: Encoded) -> Guide:
    """Train the three classifiers in turn, each on the tags that the one before it guessed."""
    tokens = TokenAttributes.of(trees.sentences)
    first_tagger, guesses = fit(tokens.features(WORD_TEMPLATES), trees.tags, trees.tag_count, 2)
    tokens.set_tags(guesses)
    second_tagger, guesses = fit(tokens.features(TAG_TEMPLATES), trees.tags, trees.tag_count, 3)
    tokens.set_tags(guesses)
    kind_of = {tag: kind for kind, tags in enumerate(_KINDS, 1) for tag in tags.split()}
    kinds = np.array([kind_of.get(tag, 0) for tag in trees.labels[: trees.tag_count]], np.int64)
    starts, ends, answers, members = _span_examples(trees)
    features = span_features(
        tokens.attributes, kinds, tokens.columns[starts], tokens.columns[ends - 1]
    )
    spans, _ = fit(features, answers, len(members), 2)
    return Guide(first_tagger, second_tagger, spans, kinds, members)


def _sampling_rate(length: np.ndarray) -> np.ndarray:
    return np.minimum(1, _SAMPLED / length)


def _span_examples(trees: Encoded) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the span classifier's training examples: starts, ends, classes, and `Guide.members`.

    The examples are all phrases, and a sample of the other spans.
    """
    chains: dict[tuple[int, int], tuple[int, ...]] = {}
    phrases = trees.nodes[trees.nodes["head_child"] >= 0]
    for start, end, label in phrases[["start", "end", "label"]].tolist():
        chains[start, end] = (*chains.get((start, end), ()), label)
    stacks = Counter(chain for chain in chains.values() if len(chain) > 1)
    common = {chain for chain, _ in stacks.most_common(_CHAINS)}
    classes: dict[tuple[int, ...], int] = {(): 0}
    answers = [
        classes.setdefault(chain if chain in common else chain[-1:], len(classes))
        for chain in chains.values()
    ]
    # A class stands for rare chains too, so it has their lower labels some of the time.
    members = np.zeros((len(classes), len(trees.labels)), np.float32)
    for (answer, chain), count in Counter(zip(answers, chains.values(), strict=True)).items():
        members[answer, list(set(chain))] += count
    members /= np.maximum(np.bincount(answers, minlength=len(classes)), 1)[:, None]

    starts, ends = np.array(list(chains), np.int64).reshape(-1, 2).T
    other_starts, other_ends = _sample_spans([len(words) for words in trees.sentences])
    is_other = ~np.isin(other_starts << 32 | other_ends, starts << 32 | ends)
    return (
        np.concatenate([starts, other_starts[is_other]]),
        np.concatenate([ends, other_ends[is_other]]),
        np.concatenate([answers, np.zeros(is_other.sum())]).astype(np.int64),
        members,
    )


def _sample_spans(lengths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Draw random spans within sentences of these `lengths`, and return their starts and ends."""
    generator = np.random.default_rng(0)
    sentence_end = np.repeat(np.cumsum(lengths), lengths)
    possible = np.arange(len(sentence_end))
    starts, ends = [], []
    for length in range(1, max(lengths) + 1):
        possible = possible[possible + length <= sentence_end[possible]]
        starts.append(possible[generator.random(len(possible)) < _sampling_rate(np.array(length))])
        ends.append(starts[-1] + length)
    return np.concatenate(starts), np.concatenate(ends)
