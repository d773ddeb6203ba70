"""The built-in tagger's accuracy and speed, beside spaCy's in the same run.

Accuracy is the F1 of the adjective-noun phrases (ANs) found in the raw text of a treebank's
sentences, against those of its own tags and lemmas. Sentences with a hyphenated word are left
out, because treebanks split such words and we do not.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from aanspark.corpus.formats.foreign import judge
from aanspark.corpus.tagger import Tagger
from aanspark.language.sentences import WORD_CLASSES
from benchmarks.treebank import Sentence, read_treebank

Tagging = list[tuple[str, str]]
"""A sentence, as each token's lemma and word class."""

SPACY = """
import json, sys, time, spacy
nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
sentences, paragraphs = json.load(sys.stdin)
tagged = [[(t.lemma_.lower(), t.pos_.lower()) for t in doc] for doc in nlp.pipe(sentences)]
start = time.process_time()
for _ in nlp.pipe(paragraphs, batch_size=32):
    pass
json.dump([tagged, time.process_time() - start], sys.stdout)
"""
SPACY_SAMPLE_BYTES = 300_000
ALTERED = {
    "capitals": bytes.upper,
    "lower case": bytes.lower,
    "no punctuation": lambda text: re.sub(rb'[.,;:!?]+(?!\w)|[()"]', b" ", text),
}


def phrases(sentence: Tagging) -> Counter[tuple[str, str]]:
    words = [*sentence, ("", "other")]
    return Counter(
        (first[0], second[0])
        for first, second, third in zip(words, words[1:], words[2:], strict=False)
        if first[1] == "adj" and second[1] == "noun" and third[1] not in ("noun", "propn")
    )


def unhyphenated(path: Path) -> list[Sentence]:
    return [s for s in read_treebank(path) if not re.search(r"\w-\w", s.text.decode())]


def our_taggings(tagger: Tagger, sentences: list[Sentence]) -> list[Tagging]:
    """Each sentence goes in as a paragraph. If we split it, no phrase crosses the split."""
    found = tagger.tag(b"\n\n".join(sentence.text for sentence in sentences)).sentences
    taggings: list[Tagging] = [[] for _ in sentences]
    for line, lemmas, classes in zip(
        found.lines, found.column("lemma"), found.column("pos"), strict=True
    ):
        taggings[line // 2] += [*zip(lemmas, (WORD_CLASSES[c] for c in classes), strict=True)]
        taggings[line // 2].append(("", "other"))
    return taggings


def accuracy(taggings: list[Tagging], sentences: list[Sentence]) -> tuple[float, float, float]:
    """Precision, recall and F1, in percent."""
    found = [phrases(tagging) for tagging in taggings]
    gold = [phrases([(w.lemma.lower(), w.universal.lower()) for w in s.words]) for s in sentences]
    right = sum((ours & theirs).total() for ours, theirs in zip(found, gold, strict=True))
    proposed, wanted = (sum(counts.total() for counts in side) for side in (found, gold))
    return 100 * right / proposed, 100 * right / wanted, 200 * right / (proposed + wanted)


def corpus_documents(path: Path, size: int) -> list[str]:
    with pa.input_stream(path) as stream:
        return [json.loads(line)["text"] for line in stream.read(size).split(b"\n")[:-1]]


def corpus_paragraphs(path: Path, size: int) -> list[str]:
    return [part for text in corpus_documents(path, size) for part in text.split("\n\n")]


def our_speed(tagger: Tagger, documents: list[str]) -> tuple[int, float]:
    """Tokens, and the median of five runs' processor seconds, with the check of the language."""
    texts = [document.encode() for document in documents]
    text, seconds = b"\n\n".join(texts), []
    for _ in range(5):
        start = time.process_time()
        judge(tagger, texts)
        tokens = len(tagger.tag(text).starts)
        seconds.append(time.process_time() - start)
    return tokens, float(np.median(seconds))


def run_spacy(python: str, sentences: list[Sentence], sample: list[str]) -> tuple[list, float]:
    request = json.dumps([[sentence.text.decode() for sentence in sentences], sample])
    one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    reply = subprocess.check_output([python, "-c", SPACY], input=request, text=True, env=one_core)
    return json.loads(reply)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="CoNLL-U, plain or .gz")
    parser.add_argument("--corpus", type=Path, help="JSON Lines to time (default: the treebank)")
    parser.add_argument("--megabytes", type=float, default=16, help="how much of the corpus")
    parser.add_argument("--spacy", metavar="PYTHON", help="an interpreter with en_core_web_sm")
    options = parser.parse_args()

    tagger = Tagger.load()
    sentences = unhyphenated(options.treebank)
    documents = ["\n\n".join(sentence.text.decode() for sentence in sentences)]
    if options.corpus:
        documents = corpus_documents(options.corpus, int(options.megabytes * 1e6))
    paragraphs = [part for text in documents for part in text.split("\n\n")]
    results = {"aanspark": accuracy(our_taggings(tagger, sentences), sentences)}
    tokens, seconds = our_speed(tagger, documents)
    speeds = {"aanspark": tokens / seconds}
    if options.spacy:
        sample = paragraphs[:: 1 + sum(map(len, paragraphs)) // SPACY_SAMPLE_BYTES]
        taggings, seconds = run_spacy(options.spacy, sentences, sample)
        results["spaCy"] = accuracy(taggings, sentences)
        # Both speeds are in our tokens, so their ratio is that of the times for the same text.
        speeds["spaCy"] = our_speed(tagger, sample)[0] / seconds

    for name, change in ALTERED.items():
        altered = [sentence._replace(text=change(sentence.text)) for sentence in sentences]
        results[name] = accuracy(our_taggings(tagger, altered), sentences)

    print(f"{len(sentences):,} sentences scored, {tokens:,} tokens timed")
    print(f"{'':16}{'precision':>10}{'recall':>8}{'F1':>8}{'tokens/s':>14}")
    for name, (precision, recall, f1) in results.items():
        speed = f"{speeds[name]:14,.0f}" if name in speeds else ""
        print(f"{name:16}{precision:10.1f}{recall:8.1f}{f1:8.1f}{speed}")
    if options.spacy:
        print(f"aanspark is {speeds['aanspark'] / speeds['spaCy']:,.0f} times as fast")


if __name__ == "__main__":
    main()
