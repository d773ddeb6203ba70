"""How fast tagged files are read, against a Python line loop and against `gzip -dc`.

python -m benchmarks.verticals TREEBANK.conllu.gz [--tokens N] [--folder DIR]

The treebank's sentences are drawn at random and written in each format. One token in thirty
becomes a made-up word from a long-tailed distribution, so the vocabulary keeps growing.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from aanspark.corpus.listing import list_files
from aanspark.corpus.probing import probe
from aanspark.corpus.reading import read
from aanspark.corpus.tagsets import built_in
from aanspark.language.loading import load_language
from aanspark.language.sentences import WORD_CLASSES, Sentences
from aanspark.settings.corpus import Corpus, Reading

Sentence = list[tuple[str, str, str]]
BNC_FILE_SENTENCES = 1500
CLAWS = {"NN": "NN1", "NNS": "NN2", "NNP": "NP0", "JJ": "AJ0", "RB": "AV0", "VB": "VVI"}


def batches(path: Path, encoding: str = "utf-8") -> Iterator[Sentences]:
    for file in list_files([Corpus(path=str(path))]).files:
        for batch in read(probe(file, Reading(encoding=encoding), load_language())):
            yield batch.sentences


def synthetic(treebank: Path, tokens: int) -> Iterator[Sentence]:
    real = [
        list(zip(*columns, strict=True))
        for batch in batches(treebank)
        for columns in zip(*map(batch.column, ("form", "tag", "lemma")), strict=True)
    ]
    rng = np.random.default_rng(0)
    while tokens > 0:
        sentence = real[rng.integers(len(real))] + real[rng.integers(len(real))]
        for place in np.flatnonzero(rng.random(len(sentence)) < 1 / 30):
            word = "w" + np.base_repr(int(np.exp(rng.uniform(8, 17))), 36).lower() + "ish"
            sentence[place] = (word, sentence[place][1], word)
        tokens -= len(sentence)
        yield sentence


def write_corpora(treebank: Path, tokens: int, folder: Path) -> None:
    (folder / "bnc").mkdir(parents=True)
    with (
        open(folder / "ukwac.vert", "w", encoding="latin-1", errors="replace") as three,
        open(folder / "pukwac.vert", "w", encoding="utf-8") as six,
        open(folder / "treebank.conllu", "w", encoding="utf-8") as conllu,
    ):
        document = []
        for number, sentence in enumerate(synthetic(treebank, tokens), 1):
            rows = list(enumerate(sentence, 1))
            three.write("".join(["<s>\n", *(f"{w}\t{t}\t{b}\n" for w, t, b in sentence), "</s>\n"]))
            if number % 4:
                continue
            parsed = (f"{w}\t{b}\t{t}\t{i}\t{i // 3}\tNMOD\n" for i, (w, t, b) in rows)
            six.write("".join(["<s>\n", *parsed, "</s>\n"]))
            parsed = (f"{i}\t{w}\t{b}\tX\t{t}\t_\t{i // 3}\tdep\t_\t_\n" for i, (w, t, b) in rows)
            conllu.write("".join([f"# sent_id = {number}\n", *parsed, "\n"]))
            words = "".join(
                f'<w c5="{CLAWS.get(t, "UNC")}" hw={quoteattr(b)} pos="SUBST">{escape(w)} </w>'
                for w, t, b in sentence
            )
            document.append(f'<s n="{number}">{words}</s>\n')
            if len(document) == BNC_FILE_SENTENCES:
                text = f"<bncDoc><wtext>{''.join(document)}</wtext></bncDoc>"
                (folder / "bnc" / f"{number}.xml").write_text(text, "utf-8")
                document.clear()
    subprocess.run(["gzip", "-k", folder / "ukwac.vert", folder / "pukwac.vert"], check=True)


def line_loop(path: Path) -> Iterator[list[tuple[str, str, str, str]]]:
    """What one would write first. It keeps no sentence, which spares it garbage collection."""
    penn = built_in()["penn"]
    classes = {tag: WORD_CLASSES[penn.word_class(tag)] for tag in penn.inventory}
    sentence = []
    with open(path, encoding="latin-1", newline="\n") as file:
        for line in file:
            fields = line.rstrip("\r\n").split("\t")
            if len(fields) >= 3:
                form, tag, lemma = fields[:3]
                if lemma in ("<unknown>", "@card@", "_", ""):
                    lemma = form
                elif "|" in lemma and "|" not in form:
                    lemma = lemma.partition("|")[0]
                sentence.append((form, lemma.lower(), tag, classes.get(tag, "other")))
            elif fields[0] in ("<s>", "</s>") and sentence:
                yield sentence
                sentence = []


def check_agreement(path: Path) -> None:
    first = next(batches(path, "latin-1"))
    first = first.select(np.arange(len(first)) < 10_000)
    columns = zip(*map(first.column, ("form", "lemma", "tag", "pos")), strict=True)
    for (forms, lemmas, tags, pos), expected in zip(columns, line_loop(path), strict=False):
        classes = [WORD_CLASSES[number] for number in pos]
        assert list(zip(forms, lemmas, tags, classes, strict=True)) == expected


def timed(work: Callable[[], int], repeats: int = 3) -> tuple[float, int]:
    """The least time that the work takes, and its result."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        runs.append((time.perf_counter() - start, result))
    return min(runs)


def compare(folder: Path) -> None:
    def ours(name: str) -> tuple[float, int]:
        encoding = "latin-1" if name.startswith("ukwac") else "utf-8"
        seconds, tokens = timed(
            lambda: sum(len(b.tokens) for b in batches(folder / name, encoding))
        )
        print(f"{name:<20}{tokens:>12,} tokens {1e9 * seconds / tokens:>7.1f} ns each")
        return seconds, tokens

    plain = folder / "ukwac.vert"
    check_agreement(plain)
    seconds, tokens = ours(plain.name)
    peer, peer_tokens = timed(lambda: sum(map(len, line_loop(plain))), repeats=1)
    assert tokens == peer_tokens
    print(f"  {peer / seconds:.1f} times as fast as a Python line loop")
    for name in ("ukwac.vert.gz", "pukwac.vert.gz"):
        seconds, _ = ours(name)
        command = ["gzip", "-dc", str(folder / name)]
        peer, _ = timed(lambda c=command: subprocess.call(c, stdout=subprocess.DEVNULL), repeats=2)
        print(f"  {seconds / peer:.2f} times the time of gzip -dc")
    ours("treebank.conllu")
    ours("bnc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file with Penn tags")
    parser.add_argument("--tokens", type=int, default=12_000_000)
    parser.add_argument("--folder", type=Path, help="keep the generated files here, for next time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        if not (folder / "pukwac.vert.gz").exists():
            write_corpora(arguments.treebank, arguments.tokens, folder)
        compare(folder)


if __name__ == "__main__":
    main()
