"""The built-in order model: its accuracy beside a language model's, and how well `check` does.

`benchmarks.ordering` and `benchmarks.checking` say how each is measured. The study only tells
which pairs count as unseen.
"""

import argparse
import time

from aanspark.language.loading import load_language
from aanspark.predictor.advice.checking import FLAG_BELOW
from aanspark.predictor.advice.prose import read_prose
from aanspark.predictor.builtin import builtin_predictor
from aanspark.study.folder import StudyFolder
from benchmarks.checking import LEARNERS, score_learners, score_prose
from benchmarks.ordering import score_orders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--orders", nargs="+", default=[], metavar="TABLE")
    parser.add_argument("--prose", nargs="+", default=[], metavar="TEXT", help="edited English")
    parser.add_argument("--torch", metavar="PYTHON", help="one that has torch and transformers")
    parser.add_argument("--language-model", default="HuggingFaceTB/SmolLM2-135M", metavar="NAME")
    arguments = parser.parse_args()
    load_language()
    started = time.process_time()
    predictor = builtin_predictor()
    print(f"loaded in {time.process_time() - started:.2f} s")
    study = StudyFolder.open(arguments.study)
    for path in arguments.orders:
        score_orders(study, predictor, path, arguments.torch, arguments.language_model, parts=False)
    for prose in read_prose(arguments.prose):
        score_prose(predictor, prose, [FLAG_BELOW])
    score_learners(predictor, LEARNERS)


if __name__ == "__main__":
    main()
