"""Train the tagger's model from a treebank and the output of `training.label`."""

import argparse
import json
from itertools import islice
from pathlib import Path

import numpy as np

from aanspark.corpus.tagger.characters import stand_ins
from aanspark.corpus.tagger.model import Model
from aanspark.corpus.tagger.rules import rules_of
from aanspark.language.loading import load_language
from training.breaks import fit_breaks
from training.examples import corrected, examples, some, unpunctuated
from training.lexicon import MIN_FREQUENT, Counts, add_counts, build_lexicon
from training.morphology import build_endings, dictionary_bits, known_lemmas
from training.perceptron import fit
from training.treebank import read_treebank

TREEBANK_WEIGHT = 5
"""How many times the treebank counts: people checked its tags, and spaCy makes mistakes."""
LAID_OUT = 50_000
"""Model-labelled sentences from which sentence ends are learned."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="CoNLL-U with Penn tags, plain or .gz")
    parser.add_argument("labels", type=Path, help="the folder that training.label wrote")
    parser.add_argument("--out", type=Path, required=True, help="the model file to write")
    options = parser.parse_args()

    language = load_language()
    rules, listed = rules_of(language, stand_ins()), language.raw_text
    treebank = list(read_treebank(options.treebank))
    checked = examples(treebank, rules, listed.prefixes)
    labelled = examples(read_treebank(options.labels / "labelled.conllu"), rules, listed.prefixes)
    wordnet = json.loads((options.labels / "wordnet.json").read_text(encoding="utf-8"))
    dictionary = dictionary_bits(wordnet, {*labelled.forms.keys.strings()})
    labelled = corrected(labelled, dictionary)

    counts: Counts = {}
    add_counts(counts, labelled)
    add_counts(counts, checked)
    frequent = {word for word, row in counts.items() if row.sum() >= MIN_FREQUENT}
    lexicon = build_lexicon(counts, frequent, dictionary, listed)
    endings = build_endings(known_lemmas(wordnet, treebank, counts, listed.lemmas))
    model = Model(
        rules.stand_ins, *lexicon, np.zeros((0, 0), np.int8), *endings, np.zeros(0, np.int8)
    )
    sources = [
        (labelled, 1, False),
        (checked, TREEBANK_WEIGHT, False),
        (some(labelled, 3), 1, True),
        (checked, 2, True),
        (unpunctuated(some(labelled, 12, 1), 2), 1, True),
        (unpunctuated(checked, 2), 1, True),
        (unpunctuated(some(labelled, 24, 2), 1), 1, False),
    ]
    prose = [*islice(read_treebank(options.labels / "labelled.conllu"), LAID_OUT), *treebank * 2]
    model = model._replace(weights=fit(sources, model), breaks=fit_breaks(prose, rules, model))
    np.savez_compressed(options.out, **model._asdict())


if __name__ == "__main__":
    main()
