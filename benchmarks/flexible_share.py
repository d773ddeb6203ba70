"""What could make 43% of the kept AANs flexible, as in the paper? Try each choice of method.

    python -m benchmarks.flexible_share STUDY

STUDY is of English, and has reached `frequencies`. Each line changes one thing from the paper's own
method, and gives the flexible and rigid AANs that result. The last lines add simulated faults:
uses that are turned round at random, as by a tagging error or spun text, and sentences that are
copied many times, as boilerplate is.
"""

import argparse
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.counting.vocabulary.candidates import Candidates, ranked
from aanspark.counting.vocabulary.classes import PAPER_TOKENS, Thresholds, judge
from aanspark.settings.counting import Vocabulary
from aanspark.study.folder import StudyFolder

NOTHING = Tally(np.empty(0, np.int64), np.empty(0, np.int64))
PAPERS = Thresholds.in_force(Vocabulary(), int(PAPER_TOKENS))


def candidates(study: StudyFolder, evidence: str, true_stacks: bool, exclude: bool) -> Candidates:
    settings, words = study.settings.vocabulary, ranked(study.table("words"))

    def commonest(pos: str, number: int, excluded: list[str]) -> pa.Array:
        lemmas = words.filter(pc.field("pos") == pos)["lemma"][:number].to_pylist()
        return pa.array([lemma for lemma in lemmas if not (exclude and lemma in excluded)])

    adjectives = commonest("adj", settings.phrase_adjectives, settings.excluded_adjectives)
    nouns = commonest("noun", settings.phrase_nouns, settings.excluded_nouns)
    return Candidates(study, study.settings.stack, adjectives, nouns, 200, evidence, true_stacks)


def show(name: str, phrases: Candidates, limits: Thresholds = PAPERS, **changes) -> None:
    given = {name: getattr(phrases, name) for name in ("aan", "an", "coordinated", "commonest")}
    given |= changes
    verdicts = judge(documents=given["aan"], limits=limits, **given)
    flexible, rigid = verdicts.flexible.sum(), verdicts.rigid.sum()
    print(
        f"{flexible / max(flexible + rigid, 1):6.1%} {flexible:6,} {rigid:7,}  {name}", flush=True
    )


def turned_round(aan: Tally, share: float, random: np.random.Generator) -> Tally:
    outer, inner, noun = split(aan.keys, 3)
    turned = random.binomial(aan.counts, share)
    both = Tally.of(
        np.append(aan.keys, key(inner, outer, noun)), np.append(aan.counts - turned, turned)
    )
    return both.where(both.counts > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    study = StudyFolder.open(parser.parse_args().study)
    tokens, random = study.facts("frequencies")["tokens"], np.random.default_rng(0)
    phrases = candidates(study, "count", true_stacks=False, exclude=True)
    print(f"{tokens:,} tokens\n share   flexible  rigid\n 43.2%    621     817  The paper")
    show("The paper's method and thresholds", phrases)
    scaled = Thresholds.in_force(Vocabulary(), tokens)
    show("Thresholds scaled by the square root of the size", phrases, scaled)
    ratio = tokens / PAPER_TOKENS
    in_proportion = Thresholds(0, *(ratio * limit for limit in (10, 10, 20, 200)))
    show("Thresholds in proportion to the size", phrases, in_proportion)
    for share in (1 / 8, 1 / 4, 1 / 2):
        thinned = {}
        for name in ("aan", "an", "coordinated"):
            tally = getattr(phrases, name)
            counts = random.binomial(tally.counts, share)
            thinned[name] = Tally(tally.keys, counts).where(counts > 0)
        show(f"Only {share:.1%} of the uses", phrases, **thinned)

    show("Repeated sentences count once", candidates(study, "sentences", False, True))
    show("Only true stacks", candidates(study, "count", True, True))
    show("Quantifiers and mistags stay in", candidates(study, "count", False, False))
    show("No filter on coordination", phrases, coordinated=NOTHING)
    show("No filter on idioms", phrases, commonest=NOTHING.keys)
    show("No filter on rare parts", phrases, replace(PAPERS, part_min=0))
    for least in (30, 100):
        show(f"Each AN needs {least} uses", phrases, replace(PAPERS, part_min=least))
    for above in (5, 2, 0):
        show(f"Flexible above {above} uses", phrases, replace(PAPERS, flexible_above=above))
    for above in (50, 100):
        show(f"Rigid above {above} uses", phrases, replace(PAPERS, rigid_above=above))

    # The paper's "above 10 in both orders" might have been applied to the two orders' sum.
    outer, inner, noun = split(phrases.aan.keys, 3)
    reverse = phrases.aan.get(inner, outer, noun)
    summed = Tally(phrases.aan.keys, phrases.aan.counts + reverse)
    show("Flexible if both orders occur, with over 10 uses together", phrases, aan=summed)

    for share in (0.01, 0.03, 0.1):
        aan = turned_round(phrases.aan, share, random)
        show(f"{share:.0%} of uses turned round at random", phrases, aan=aan)
    for share in (0.01, 0.1):
        copied = 20 * random.binomial(phrases.aan.counts, share)
        aan = Tally(phrases.aan.keys, phrases.aan.counts + copied)
        show(f"{share:.0%} of uses copied 20 times", phrases, aan=aan)


if __name__ == "__main__":
    main()
