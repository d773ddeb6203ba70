"""The parser's F and speed on test sentences of up to 40 words, on one core.

    python -m benchmarks.parser TRAIN TEST [--every N]

The peer is the same model and decoder without the span classifier: Collins's beam search alone.
"""

import argparse
import time
from dataclasses import replace

from aanspark.base.files.storage import Location
from aanspark.wow.parser.parser import Parser, SearchSettings
from aanspark.wow.scoring import LENGTH_LIMIT, score_parse, summary
from aanspark.wow.treebank import read_and_tell
from aanspark.wow.trees import Tree, parse_tree


def without_span_classifier(parser: Parser) -> Parser:
    """A parser whose guide finds every phrase as likely as any other."""
    spans = replace(parser.guide.spans, weights=parser.guide.spans.weights * 0)
    members = parser.guide.members * 0 + 0.5
    return replace(parser, guide=replace(parser.guide, spans=spans, members=members))


def measure(parser: Parser, search: SearchSettings, golds: list[Tree]) -> tuple[dict, int, float]:
    sentences = [gold.words() for gold in golds]
    started = time.process_time()
    parses = [parser.parse(words, search) for words in sentences]
    speed = len(golds) / (time.process_time() - started)
    figures = summary(score_parse(g, p.tree) for g, p in zip(golds, parses, strict=True))
    return figures, sum(parse.failed for parse in parses), speed


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train")
    options.add_argument("test")
    options.add_argument("--every", type=int, default=1, help="parse only every Nth sentence")
    given = options.parse_args()
    training, testing = (read_and_tell(Location.of(path)) for path in (given.train, given.test))
    golds = [parse_tree(sentence.brackets) for sentence in testing.sentences]
    golds = [gold for gold in golds if len(gold.tokens()) <= LENGTH_LIMIT][:: given.every]

    Parser.train(golds[:1]).parse(golds[0].words(), SearchSettings())  # Compiles the kernels.
    started = time.process_time()
    parser = Parser.train(parse_tree(sentence.brackets) for sentence in training.sentences)
    print(f"Trained in {time.process_time() - started:.0f} s of CPU; {len(golds):,} test sentences")
    print(f"{'':<22}{'F':>7}{'recall':>8}{'prec.':>7}{'tags':>7}{'flat':>6}{'a second':>10}  ratio")
    peer_speed = 0.0
    for name, each, search in (
        ("beam search alone", without_span_classifier(parser), SearchSettings(guide_weight=0)),
        ("guide only prunes", parser, SearchSettings(guide_weight=0)),
        ("default", parser, SearchSettings()),
    ):
        figures, failed, speed = measure(each, search, golds)
        peer_speed = peer_speed or speed
        print(
            f"{name:<22}{figures['f1']:>7.2f}{figures['recall']:>8.2f}{figures['precision']:>7.2f}"
            f"{figures['tagging_accuracy']:>7.2f}{failed:>6}"
            f"{speed:>10.0f}{speed / peer_speed:>7.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
