"""Learn the sentence ends that no mark shows, from known sentences laid out in many ways."""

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
from aanspark.corpus.tagger.model import BREAK_BITS, Model
from aanspark.corpus.tagger.rules import Rules
from aanspark.corpus.tagger.tokens import BREAK, padded, tokenize
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.traits import describe

_START = "\0"
"""Stands before each true sentence. The tokenizer takes it for a space."""
_BULLETS = ["- ", "* ", "• ", "+ ", "{}. ", "{}) ", "({}) ", "– "]
_LETTERS = np.frombuffer(b"NNJxxg", np.uint8)
"""For each word class. Punctuation is an x too."""
_PHRASE = re.compile(rb"J*N+J*(?:gg?J*N+J*)?")
_PUNCTUATION = re.compile(r"[^\w\s'’-]|(?<!\w)['’-]|['’-](?!\w)")


class Sentence(NamedTuple):
    text: bytes
    length: int
    phrases: list[tuple[int, int]]
    """The byte spans of what may be its noun phrases."""


def prose(source: Labelled, count: int) -> list[Sentence]:
    """Its first sentences."""
    letters = _LETTERS[[label.word_class for label in source.labels]]
    letters[[not label.lemma[:1].isalnum() for label in source.labels]] = ord("x")
    classes, found = letters[source.ids].tobytes(), []
    for first, last in pairwise(source.offsets[: count + 1].tolist()):
        start, spans = (
            source.starts[first],
            map(re.Match.span, _PHRASE.finditer(classes, first, last)),
        )
        phrases = [(source.starts[a] - start, source.ends[b - 1] - start) for a, b in spans]
        found.append(Sentence(source.text[start : source.ends[last - 1]], last - first, phrases))
    return found


def _wrapped(text: str, width: int, ragged: float, random: Random) -> str:
    lines, room = [""], width
    for word in text.split(" "):
        if lines[-1] and len(lines[-1]) + len(word) > room:
            lines.append("")
            room = round(width * (1 - ragged * random.random()))
        lines[-1] += word + " "
    return "\n".join(line.rstrip() for line in lines)


def _item(sentence: Sentence, as_phrase: bool, random: Random) -> str:
    """A sentence without its final mark, or one of its noun phrases."""
    if as_phrase and sentence.phrases:
        start, end = max(random.choices(sentence.phrases, k=2), key=lambda span: span[1] - span[0])
        return sentence.text[start:end].decode()
    return sentence.text.decode().rstrip(".!? ") or "x"


def _recased(text: str, random: Random, share: float) -> str:
    draw = random.random() / share
    return text.lower() if draw < 0.7 else text.upper() if draw < 1 else text


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _small(text: str) -> str:
    return text[:1].lower() + text[1:]


def _pages(sentences: list[Sentence], random: Random) -> Iterator[str]:
    """Paragraphs, wrapped or not, among headings and lists, with no blank line between them."""
    short = [sentence for sentence in sentences if sentence.length < 11] or sentences
    at = 0
    while at < len(sentences):
        width = random.choice([random.randint(10, 60), *random.choices(range(55, 101), k=2), 9999])
        case: Callable[[str], str]
        ragged, parts = random.choice([0, 0, 0, 0, 0.1, 0.15, 0.3, 0.7]), []
        for kind in random.choices(["prose", "heading", "list"], [6, 2, 1], k=random.randint(1, 3)):
            if kind == "list":
                bullet = random.choice(_BULLETS) if random.random() < 0.3 else ""
                as_phrase, case = (
                    random.random() < 0.5,
                    random.choice([_capitalised] * 3 + [_small]),
                )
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
            own = sentences[at : at + random.randint(1, 4)]
            at += len(own)
            text = " ".join(_START + sentence.text.decode() for sentence in own)
            if random.random() < 0.05:
                text = text.rstrip(".")
            elif random.random() < 0.04:
                text = " ".join(_PUNCTUATION.sub(" ", text.replace(_START, "")).lower().split())
                text = _START + text
            parts.append(_wrapped(text, width, ragged, random))
        yield _recased("\n".join(parts), random, 0.1)


def _runs(sentences: list[Sentence], random: Random) -> Iterator[str]:
    at = 0
    while at < len(sentences):
        own = sentences[at : at + random.choice([1, 1, 3, 8, 20])]
        at += len(own)
        words = (_PUNCTUATION.sub(" ", sentence.text.decode()).split() for sentence in own)
        yield _recased(" ".join(_START + " ".join(some) for some in words), random, 0.7)


@kernel
def _learn(rows: NDArray, truth: NDArray, order: NDArray, weights: NDArray, sums: NDArray) -> None:
    """One pass of logistic regression, with AdaGrad's steps."""
    for gap in order:
        score = 0.0
        for row in rows[gap]:
            score += weights[row]
        error = truth[gap] - 1 / (1 + np.exp(-score))
        for row in rows[gap]:
            sums[row] += error * error
            weights[row] += 0.15 * error / np.sqrt(sums[row])


def fit_breaks(
    sentences: list[Sentence], rules: Rules, model: Model, seed: int
) -> NDArray[np.int8]:
    random, sets = Random(seed), []
    pages = [page for _ in range(3) for page in _pages(sentences, random)]
    for texts in (pages, list(_runs(sentences, random))):
        text = padded("\n\n".join(texts).encode())
        tokens = tokenize(text, rules, False)
        forms = distinct_forms(text, tokens)
        traits = describe(forms, model)
        if texts is pages:
            feeds = np.flatnonzero(text == LF)
            at, rows = line_ends(forms.ids, traits, tokens, feeds)
        else:
            offsets = np.append(np.flatnonzero(tokens.gaps == BREAK), len(forms.ids))
            at, rows = inner_gaps(forms.ids, traits, offsets, np.diff(offsets) > 0)
        sets.append((np.stack(list(rows), axis=1), text[tokens.starts[at] - 1] == ord(_START)))
    weights, sums = np.zeros(1 << BREAK_BITS), np.ones(1 << BREAK_BITS)
    shuffle = np.random.default_rng(seed).permutation
    for table, truth in sets * 3:
        _learn(table, truth, shuffle(len(truth)), weights, sums)
    return np.clip(np.rint(weights * 24), -127, 127).astype(np.int8)
