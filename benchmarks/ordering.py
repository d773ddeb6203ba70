"""The order predictor of a study, on data from outside its corpus.

A table of orders has the columns `first`, `second`, `noun` and `count`. Accuracy is by token, a
tie is half right, and rows with one adjective twice are left out. A pair is unseen if the study's
`aan` table has it in neither order.
"""

import argparse
import json
import subprocess
import time

import numpy as np
from scipy.special import expit

from aanspark.base.files.sheets import read_sheet
from aanspark.predictor.evaluation import baselines, seen_pairs
from aanspark.predictor.evidence import UNKNOWN, PhraseIds
from aanspark.predictor.features import FAMILIES
from aanspark.predictor.model import Predictor
from aanspark.predictor.norms import Norms
from aanspark.predictor.questions.scale import learned_scale, r_squared
from aanspark.study.folder import StudyFolder

GPT2, SAMPLE = "openai-community/gpt2", 1500
SCORING = """
import json, sys, torch
from transformers import AutoModelForCausalLM, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32).eval()
texts = [tokenizer.encode(tokenizer.bos_token + "The " + text) for text in json.load(sys.stdin)]
scores = [0.0] * len(texts)
for length in set(map(len, texts)):
    rows = [row for row, text in enumerate(texts) if len(text) == length]
    for start in range(0, len(rows), 64):
        ids = torch.tensor([texts[row] for row in rows[start : start + 64]])
        with torch.inference_mode():
            logits = model(ids[:, :-1], logits_to_keep=length - 2).logits
        sums = logits.log_softmax(-1).gather(2, ids[:, 2:, None]).sum((1, 2))
        for row, value in zip(rows[start : start + 64], sums.tolist()):
            scores[row] = value
json.dump(scores, sys.stdout)
"""


def score_orders(
    study: StudyFolder,
    predictor: Predictor,
    path: str,
    python: str | None,
    model: str = GPT2,
    parts: bool = True,
) -> None:
    """`python` has torch, to run the language `model`. `parts` adds baselines and ablations."""
    names, evidence = ("first", "second", "noun"), predictor.evidence
    rows = [
        r for r in read_sheet(path, (*names, "count")).rows if r.get("first") != r.get("second")
    ]
    columns = [[row.text(name) for row in rows] for name in names]
    counts = np.array([int(row.number("count")) for row in rows])
    pairs = set(zip(*study.table("aan", ["first", "second"]).to_pydict().values(), strict=True))
    seen = np.array([(x, y) in pairs or (y, x) in pairs for x, y, _ in zip(*columns, strict=True)])
    nouns = np.array([evidence.noun_id(noun) for noun in columns[2]])
    phrases = PhraseIds(*map(evidence.adjective_ids, columns[:2]), nouns)

    def show(name: str, scores: np.ndarray, weights: np.ndarray = counts) -> None:
        right = (np.sign(scores) + 1) / 2
        shares = [right @ (weights * part) / (weights * part).sum() for part in (1, seen, ~seen)]
        print(f"  {name:<34}", *(f"{100 * share:6.1f}" for share in shares), f"{weights.sum():7,}")

    print(f"{path}: {counts @ ~seen / counts.sum():.0%} of tokens have an unseen pair")
    print(f"  {'':<34}    all   seen unseen  tokens")
    started = time.process_time()
    log_odds = predictor.log_odds(*columns)
    seconds = time.process_time() - started
    show("predictor", log_odds)
    if parts:
        unknown = (phrases.first == UNKNOWN) | (phrases.second == UNKNOWN)
        for name, part in (
            ("in no stack of the corpus", ~seen_pairs(evidence, phrases, "aan")),
            ("an unknown adjective", unknown),
        ):
            with np.errstate(invalid="ignore"):
                show(f"  {name}", log_odds, counts * part)
        lengths = np.array([len(y) - len(x) for x, y, _ in zip(*columns, strict=True)])
        for name, scores in (baselines(evidence, phrases, "aan") | {"length": lengths}).items():
            show(name, scores)
        for name in ("own_uses", *FAMILIES):
            show(f"without {name}", predictor.log_odds(*columns, without=[name]))
    if python:
        tokens = np.random.default_rng(0).permutation(np.repeat(np.arange(len(rows)), counts))
        sample = np.bincount(tokens[:SAMPLE], minlength=len(rows))
        show("predictor, on the sample", log_odds, sample)
        scores = model_scores(python, model, columns, np.flatnonzero(sample))
        show(f"{model.rpartition('/')[2]}, on the sample", scores, sample)
    confidence = np.average(expit(np.abs(log_odds)), weights=counts)
    print(f"  mean confidence {100 * confidence:.1f}; {len(rows) / seconds:,.0f} rows a second")


def model_scores(python: str, model: str, columns: list[list[str]], rows: np.ndarray) -> np.ndarray:
    """The log probability of "The x y n" less that of "The y x n"."""
    x, y, n = columns
    texts = [f"{a[row]} {b[row]} {n[row]}" for a, b in ((x, y), (y, x)) for row in rows]
    output = subprocess.check_output(
        [python, "-c", SCORING, model], input=json.dumps(texts), text=True
    )
    scores = np.zeros(len(x))
    scores[rows] = np.subtract(*np.reshape(json.loads(output), (2, -1)))
    return scores


def score_naturalness(predictor: Predictor, path: str) -> None:
    """Naturalness is a mean over partners from other classes, with the experiment's nouns. The
    predictor is given no nouns."""
    names = ("experiment", "adjective", "class", "subjectivity", "first_position_naturalness")
    every = read_sheet(path, names).rows
    scale = learned_scale(predictor, Norms({row.text("adjective"): [] for row in every}, {}))
    for experiment in sorted({row.text("experiment") for row in every}):
        rows = [row for row in every if row.text("experiment") == experiment]
        words, classes = ([row.text(name) for row in rows] for name in ("adjective", "class"))
        firsts = [word for word in words for _ in words]
        before = predictor.probabilities(firsts, words * len(words), [""] * len(firsts))
        apart = np.not_equal.outer(classes, classes)
        cues = {
            "predictor": before.reshape(apart.shape).mean(axis=1, where=apart),
            "scale": [scale[word] for word in words],
            "subjectivity": [row.number("subjectivity") for row in rows],
        }
        rated = [row.number("first_position_naturalness") for row in rows]
        found = [f"{k} {r_squared(np.column_stack([v, rated])):.2f}" for k, v in cues.items()]
        print(f"experiment {experiment}, {len(rows)} adjectives, r2:", ", ".join(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--orders", nargs="+", default=[], metavar="TABLE")
    parser.add_argument("--gpt2", metavar="PYTHON", help="one that has torch and transformers")
    parser.add_argument("--naturalness", metavar="TABLE", help="Scontras and others' adjectives")
    arguments = parser.parse_args()
    study = StudyFolder.open(arguments.study)
    predictor = Predictor.load(study)
    for path in arguments.orders:
        score_orders(study, predictor, path, arguments.gpt2)
    if arguments.naturalness:
        score_naturalness(predictor, arguments.naturalness)


if __name__ == "__main__":
    main()
