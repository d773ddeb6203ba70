"""How well `check` does, and whether the probability of a longer order means what it says.

A phrase is a run of two or more words that the tagger takes for adjectives, before a noun. Every
flag on the text as it stands is counted as false, in such a phrase or not. Then the last two
adjectives of each phrase are swapped, and the text is tagged afresh. A swap is caught if a flag
there puts the two back in their order.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aanspark.base.files.sheets import read_sheet
from aanspark.cli.options import open_folder
from aanspark.cli.predictors import predictor_of
from aanspark.phrases.matcher import Matcher
from aanspark.predictor.advice.answers import OrderProblem
from aanspark.predictor.advice.checking import FLAG_BELOW, check, judge_of
from aanspark.predictor.advice.lexicon import Lexicon, Modifier
from aanspark.predictor.advice.prose import Prose, read_prose
from aanspark.predictor.advice.tokens import TaggedText
from aanspark.predictor.model import Predictor

LEARNERS = Path(__file__).with_name("data") / "learners.tsv"
_GRADING = {"more", "most", "less", "least", "much", "very"}
_BANDS = (0, 0.5, 0.7, 0.9, 1.01)


def phrases(tokens: TaggedText, lexicon: Lexicon) -> Iterator[range]:
    """The places of each one's adjectives, after any that may grade the next."""
    rule = lexicon.language.predictor.run_rule
    runs = Matcher(tokens.sentences, lexicon.language, [rule]).find(rule).slots
    for start, noun in zip(runs["adjectives"].tolist(), runs["noun"].tolist(), strict=True):
        start = max([start, *(at + 1 for at in range(start, noun) if tokens.keys[at] in _GRADING)])
        if noun - start > 1:
            yield range(start, noun)


def swapped(tokens: TaggedText, found: list[range]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and in it where the two words of each swap start."""
    parts, swaps, done, text = [], [], 0, tokens.text
    for *_, first, second in found:
        x, y, start = tokens.forms[first], tokens.forms[second], tokens.starts[first]
        if x != y and text.startswith(f"{x} {y}", start):
            changed = f"{y} {x}"
            if x[0].isupper() and text[max(start - 20, 0) : start].rstrip()[-1:] in '.!?"':
                changed = changed.capitalize()
            parts += [text[done:start], changed]
            done = start + len(changed)
            swaps.append((start, start + len(y) + 1))
    return "".join(parts) + text[done:], swaps


def score_prose(predictor: Predictor, prose: Prose, limits: list[float]) -> None:
    lexicon = Lexicon(predictor)
    tokens = TaggedText(prose.visible, lexicon.language)
    found = list(phrases(tokens, lexicon))
    text, swaps = swapped(tokens, found)
    again = TaggedText(text, lexicon.language)
    judges = judge_of(tokens, lexicon), judge_of(again, lexicon)
    print(f"{prose.name}: {len(found):,} phrases, {len(swaps):,} swaps")
    for below in limits:
        flagged, faults = (list(j.faults(math.log(below / (1 - below)))) for j in judges)
        places = {
            again.starts[token]: (fault.start, place)
            for fault in faults
            for place, token in enumerate(fault.better)
        }
        caught = sum(
            y in places and x in places and places[x][0] == places[y][0] and places[x] < places[y]
            for y, x in swaps
        )
        shares = f"flags {len(flagged) / len(found):.2%}, catches {caught / len(swaps):.1%}"
        print(f"  below {below}: {shares}")


def learner_results(predictor: Predictor, path: Path = LEARNERS) -> dict[str, list[str]]:
    """The sentences by outcome. One with no `corrected` is hard: right, but like an error."""
    results: dict[str, list[str]] = defaultdict(list)
    rows = read_sheet(path, ("sentence", "corrected")).rows
    sentences = [text for row in rows for text in (row.text("sentence"), row.get("corrected"))]
    found = {f.line // 2: f for f in check(predictor, Prose("\n\n".join(sentences))).findings}
    for at, sentence in enumerate(sentences):
        finding, right = found.get(at), sentences[at | 1]
        mended = finding and sentence.replace(finding.phrase, finding.suggestion)
        if sentence == right or not right:
            outcome = ("twins" if right else "hard ones") + (" flagged" if finding else " passed")
        else:
            outcome = "corrected" if mended == right else "caught" if finding else "missed"
        if sentence:
            results[outcome].append(f"{sentence} -> {mended}" if finding else sentence)
    return results


def score_learners(predictor: Predictor, path: Path) -> None:
    results = learner_results(predictor, path)
    print(f"{path.name}:", ", ".join(f"{len(own)} {name}" for name, own in results.items()))
    for outcome in ("missed", "caught", "twins flagged", "hard ones flagged"):
        for sentence in results[outcome]:
            print(f"  {outcome}: {sentence}")


def long_orders(predictor: Predictor, prose: Prose) -> Iterator[tuple[OrderProblem, list[int]]]:
    """Each run of three or four different modifiers, sorted, with the order that was written."""
    lexicon = Lexicon(predictor)
    tokens = TaggedText(prose.visible, lexicon.language)
    rule = lexicon.language.predictor.mixed_rule
    runs = Matcher(tokens.sentences, lexicon.language, [rule]).find(rule)
    seen = set()
    for start, noun in zip(runs.slots["modifiers"], runs.slots["noun"], strict=True):
        written = tuple(tokens.keys[start : noun + 1])
        words = sorted(written[:-1])
        has_adjectives = tokens.kinds["adj"][tokens.sentences.tokens[start:noun]].sum() > 1
        if len(set(words)) == len(words) in (3, 4) and has_adjectives and written not in seen:
            seen.add(written)
            question = OrderProblem(lexicon, [*map(Modifier.of, words)], written[-1])
            yield question, [words.index(word) for word in written[:-1]]


def score_calibration(predictor: Predictor, texts: list[Prose]) -> None:
    rows = []
    for question, written in (run for prose in texts for run in long_orders(predictor, prose)):
        order, _, probability = question.best()
        rows.append((len(order), probability, order == written))
    sizes, stated, right = np.array(rows).T
    for size in (3, 4):
        print(f"{size} modifiers: phrases, mean probability of the best order, share written so")
        bands = np.digitize(stated, _BANDS) - 1
        parts = {f"from {low}": bands == at for at, low in enumerate(_BANDS[:-1])} | {"all": True}
        for name, part in parts.items():
            if (own := (sizes == size) & part).any():
                print(f"  {name:<9}{own.sum():6,}{stated[own].mean():7.1%}{right[own].mean():7.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", help="in place of the built-in model")
    parser.add_argument("--prose", nargs="+", default=[], metavar="TEXT", help="edited English")
    parser.add_argument("--below", nargs="+", type=float, default=[FLAG_BELOW], metavar="P")
    parser.add_argument("--calibration", nargs="+", default=[], metavar="TEXT")
    parser.add_argument("--learners", type=Path, default=LEARNERS, metavar="TABLE")
    arguments = parser.parse_args()
    predictor = predictor_of(arguments.study and open_folder(arguments.study))
    score_learners(predictor, arguments.learners)
    for prose in read_prose(arguments.prose):
        score_prose(predictor, prose, arguments.below)
    if arguments.calibration:
        score_calibration(predictor, list(read_prose(arguments.calibration)))


if __name__ == "__main__":
    main()
