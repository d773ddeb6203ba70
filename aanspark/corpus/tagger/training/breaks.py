"""Learn the sentence ends that no mark shows.

Labelled text has no headings, lists or wrapped lines. So its sentences are laid out at random as
such pages, and as text without punctuation. The true ends are known there, and a logistic
regression learns them from the features in `tagger.breaks`.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.breaks import inner_gaps, line_ends
from aanspark.corpus.tagger.characters import LF
from aanspark.corpus.tagger.forms import distinct_forms
from aanspark.corpus.tagger.model import BREAK_BITS, TaggerModel
from aanspark.corpus.tagger.rules import TokenizerRules
from aanspark.corpus.tagger.tokens import BREAK, padded, tokenize
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.traits import describe

_START = "\0"
"""This is put before each true sentence. The tokenizer takes it for a space."""
_BULLETS = ["- ", "* ", "• ", "+ ", "{}. ", "{}) ", "({}) ", "– "]
_LETTERS = np.frombuffer(b"NNJxxg", np.uint8)
"""A letter for each word class, so that `_PHRASE` can match noun phrases: N for a noun or name, J
for an adjective, g for a function word, and x for the rest and for punctuation."""
_PHRASE = re.compile(rb"J*N+J*(?:gg?J*N+J*)?")
_PUNCTUATION = re.compile(r"[^\w\s'’-]|(?<!\w)['’-]|['’-](?!\w)")


class ProseSentence(NamedTuple):
    """A sentence to be laid out. Its `length` is in tokens."""

    text: bytes
    length: int
    phrases: list[tuple[int, int]]
    """The byte spans of what may be its noun phrases."""


def prose(source: Labelled, count: int) -> list[ProseSentence]:
    """Return the first `count` sentences of a source, with their likely noun phrases."""
    letters = _LETTERS[[label.word_class for label in source.labels]]
    letters[[not label.lemma[:1].isalnum() for label in source.labels]] = ord("x")
    classes, sentences = letters[source.ids].tobytes(), []
    for first, last in pairwise(source.offsets[: count + 1].tolist()):
        start = source.starts[first]
        spans = [match.span() for match in _PHRASE.finditer(classes, first, last)]
        phrases = [
            (source.starts[begin] - start, source.ends[end - 1] - start) for begin, end in spans
        ]
        sentences.append(
            ProseSentence(source.text[start : source.ends[last - 1]], last - first, phrases)
        )
    return sentences


def _wrapped(text: str, width: int, ragged: float, random: Random) -> str:
    """Wrap a text at `width` characters. A line may fall short by up to the share `ragged`."""
    lines, room = [""], width
    for word in text.split(" "):
        if lines[-1] and len(lines[-1]) + len(word) > room:
            lines.append("")
            room = round(width * (1 - ragged * random.random()))
        lines[-1] += word + " "
    return "\n".join(line.rstrip() for line in lines)


def _item(sentence: ProseSentence, as_phrase: bool, random: Random) -> str:
    """Return a heading or list item: a sentence without its final mark, or a noun phrase of it."""
    if as_phrase and sentence.phrases:
        start, end = max(random.choices(sentence.phrases, k=2), key=lambda span: span[1] - span[0])
        return sentence.text[start:end].decode()
    return sentence.text.decode().rstrip(".!? ") or "x"


def _recased(text: str, random: Random, share: float) -> str:
    """With the probability `share`, put the text all in lower case or in capitals."""
    draw = random.random() / share
    return text.lower() if draw < 0.7 else text.upper() if draw < 1 else text


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _small(text: str) -> str:
    return text[:1].lower() + text[1:]


def _pages(sentences: list[ProseSentence], random: Random) -> Iterator[str]:
    """Yield pages of paragraphs, wrapped or not, among headings and lists, with no blank lines."""
    short = [sentence for sentence in sentences if sentence.length < 11] or sentences
    used = 0
    while used < len(sentences):
        width = random.choice([random.randint(10, 60), *random.choices(range(55, 101), k=2), 9999])
        case: Callable[[str], str]
        ragged, parts = random.choice([0, 0, 0, 0, 0.1, 0.15, 0.3, 0.7]), []
        for kind in random.choices(["prose", "heading", "list"], [6, 2, 1], k=random.randint(1, 3)):
            if kind == "list":
                bullet = random.choice(_BULLETS) if random.random() < 0.3 else ""
                as_phrase = random.random() < 0.5
                case = random.choice([_capitalised] * 3 + [_small])
                for number in range(1, random.randint(3, 7)):
                    sentence = random.choice(random.choice([short, short, sentences]))
                    parts.append(_START + bullet.format(number))
                    parts[-1] += case(_item(sentence, as_phrase, random))
                continue
            if kind == "heading":
                case = random.choice([_capitalised] * 4 + [str.title, str.title, str.upper])
                as_phrase, mark = random.random() < 0.6, random.choice([""] * 8 + ["# ", "## "])
                item = _item(random.choice(sentences if as_phrase else short), as_phrase, random)
                parts.append(_START + mark + case(item))
            paragraph = sentences[used : used + random.randint(1, 4)]
            used += len(paragraph)
            text = " ".join(_START + sentence.text.decode() for sentence in paragraph)
            if random.random() < 0.05:
                text = text.rstrip(".")
            elif random.random() < 0.04:
                text = " ".join(_PUNCTUATION.sub(" ", text.replace(_START, "")).lower().split())
                text = _START + text
            parts.append(_wrapped(text, width, ragged, random))
        yield _recased("\n".join(parts), random, 0.1)


def _unpunctuated_texts(sentences: list[ProseSentence], random: Random) -> Iterator[str]:
    """Yield texts of one or more sentences without their punctuation."""
    used = 0
    while used < len(sentences):
        group = sentences[used : used + random.choice([1, 1, 3, 8, 20])]
        used += len(group)
        words = (_PUNCTUATION.sub(" ", sentence.text.decode()).split() for sentence in group)
        yield _recased(
            " ".join(_START + " ".join(sentence_words) for sentence_words in words), random, 0.7
        )


@kernel
def _learn(
    rows: NDArray, truth: NDArray, order: NDArray, weights: NDArray, squared_errors: NDArray
) -> None:
    """Make one pass of stochastic gradient descent on the logistic loss, with AdaGrad's steps.

    `rows[gap]` has the indices of a gap's features in `weights`, and `truth[gap]` says whether a
    sentence ends there. `squared_errors` sums each weight's squared gradients, so that the steps
    shrink for features that have often been updated.
    """
    for gap in order:
        score = 0.0
        for row in rows[gap]:
            score += weights[row]
        error = truth[gap] - 1 / (1 + np.exp(-score))
        for row in rows[gap]:
            squared_errors[row] += error * error
            weights[row] += 0.15 * error / np.sqrt(squared_errors[row])


def fit_breaks(
    sentences: list[ProseSentence], rules: TokenizerRules, model: TaggerModel, seed: int
) -> NDArray[np.int8]:
    """Return the model's `breaks`: the weights after three passes, rounded to eight bits."""
    random, training_sets = Random(seed), []
    pages = [page for _ in range(3) for page in _pages(sentences, random)]
    for texts in (pages, list(_unpunctuated_texts(sentences, random))):
        text = padded("\n\n".join(texts).encode())
        tokens = tokenize(text, rules, False)
        forms = distinct_forms(text, tokens)
        traits = describe(forms, model)
        if texts is pages:
            feeds = np.flatnonzero(text == LF)
            positions, rows = line_ends(forms.ids, traits, tokens, feeds)
        else:
            offsets = np.append(np.flatnonzero(tokens.gaps == BREAK), len(forms.ids))
            positions, rows = inner_gaps(forms.ids, traits, offsets, np.diff(offsets) > 0)
        training_sets.append(
            (np.stack(list(rows), axis=1), text[tokens.starts[positions] - 1] == ord(_START))
        )
    weights, squared_errors = np.zeros(1 << BREAK_BITS), np.ones(1 << BREAK_BITS)
    shuffle = np.random.default_rng(seed).permutation
    for table, truth in training_sets * 3:
        _learn(table, truth, shuffle(len(truth)), weights, squared_errors)
    return np.clip(np.rint(weights * 24), -127, 127).astype(np.int8)
