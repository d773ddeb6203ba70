"""Precision and recall of two-modifier stacks in raw text, against a treebank's arcs.

A stack is true if both its words modify its noun, or a later word of the compound that ends in it.
Sentences with a hyphenated word are left out, as in `benchmarks.tagger`.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

from aanspark.corpus.tagger import Tagger
from aanspark.counting.occurrences import pairs_of
from aanspark.language.loading import load_language
from aanspark.phrases.matcher import Matcher
from aanspark.settings.loading import load_settings
from benchmarks.tagger import unhyphenated
from benchmarks.treebank import Sentence

Stacks = dict[tuple[int, ...], bool]
"""The byte offsets of two modifiers and their noun, and whether they are a strict AAN."""

_NOUNS = ("NOUN", "PROPN")
_MODIFYING = ("amod", "compound", "nmod")


def true_stacks(sentence: Sentence, shift: int) -> Stacks:
    words, found = sentence.words, {}
    for noun, word in enumerate(words):
        if word.universal not in _NOUNS or (word.relation == "compound" and word.head > noun):
            continue
        start = noun
        while start and words[start - 1].relation in _MODIFYING:
            if not start < words[start - 1].head <= noun + 1:
                break
            start -= 1
        for first, second in combinations(range(start, noun), 2):
            classes = [words[at].universal for at in (first, second, noun)]
            if words[first].head > second + 1 and not {*classes[:2]} <= {*_NOUNS}:
                places = tuple(shift + words[at].start for at in (first, second, noun))
                found[places] = noun - first == 2 and classes == ["ADJ", "ADJ", "NOUN"]
    return found


def found_stacks(text: bytes) -> Stacks:
    tagged, pattern = Tagger.load().tag(text), load_settings().patterns["aan"]
    matcher = Matcher(tagged.sentences, load_language(), [pattern.rule, pattern.wider_rule])
    pairs = pairs_of(matcher, pattern)
    places = tagged.starts[np.stack(pairs[:3], axis=1)].tolist()
    return dict(zip(map(tuple, places), pairs.strict.tolist(), strict=True))


def both_stacks(sentences: list[Sentence], between: bytes) -> tuple[Stacks, Stacks]:
    """Those that are found, and the true ones."""
    true: Stacks = {}
    shift = 0
    for sentence in sentences:
        true |= true_stacks(sentence, shift)
        shift += len(sentence.text) + len(between)
    return found_stacks(between.join(sentence.text for sentence in sentences)), true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="CoNLL-U, plain or .gz")
    sentences = unhyphenated(parser.parse_args().treebank)
    print(f"{'':32}{'found':>7}{'false':>7}{'true':>7}{'precision':>11}{'recall':>8}")
    for layout, between in (("a paragraph", b"\n\n"), ("a line", b"\n")):
        found, true = both_stacks(sentences, between)
        for name, strict in (("strict", True), ("wider", False)):
            ours, theirs = ({at for at in own if own[at] == strict} for own in (found, true))
            false = len(ours - true.keys())
            recalled = len(theirs & (ours if strict else found.keys()))
            print(
                f"{f'{name}, a sentence {layout}':32}{len(ours):7}{false:7}{len(theirs):7}"
                f"{100 - 100 * false / len(ours):11.1f}{100 * recalled / len(theirs):8.1f}"
            )


if __name__ == "__main__":
    main()
