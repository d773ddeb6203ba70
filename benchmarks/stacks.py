"""Precision and recall of the column `stack` against a treebank's arcs, from raw text.

    python -m benchmarks.stacks TREEBANK... [--corpus more-text.jsonl]

A treebank is a CoNLL-U file, or a folder of English trees in Penn brackets. Its text is studied as
any raw corpus is, with any further `--corpus` as evidence. A true pair is two neighbouring
adjectives that are both the `amod` of one word. A row of `occurrences` is scored if its modifiers
are neighbours that the tagger takes for adjectives or quantifiers. The intervals are Wilson's.

Treebanks often split a word such as *long-term*, which aanspark keeps whole. So there are two
precisions. The first leaves out the rows with such a word, and the second counts them all as wrong.
"""

import argparse
import gzip
import lzma
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from scipy.stats import binomtest

from aanspark.base.spark.tasks import Cluster
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from benchmarks.penn import parsed_trees
from benchmarks.phrases import Word, parsed

Pair = tuple[int, str, str]
"""The number of a sentence, and two forms in it."""

_USES = """
    select (uses.line - 1) // 2 as sentence, first_form, second_form, head, strict, stack
    from {occurrences} as uses join {documents} using (document)
    where file like '%treebank.txt' and pattern = {pattern} and "between" = 0
        and first_kind in ('adjective', 'quantifier') and second_kind in ('adjective', 'quantifier')
"""
_WAYS = {"every use": None, "strict uses": "strict", "true stacks": "stack"}


def true_pairs(sentences: list[list[Word]]) -> Iterator[Pair]:
    for number, words in enumerate(sentences):
        for index, (one, other) in enumerate(pairwise(words)):
            are_modifiers = all(w.tag == "ADJ" and w.relation[:4] == "amod" for w in (one, other))
            is_part = any(word.form == "-" for word in words[max(index - 1, 0) : index + 3])
            if are_modifiers and one.head == other.head and not is_part:
                yield number, one.form, other.form


def studied(
    treebanks: list[Path], corpora: list[str], reading: dict, cluster: Cluster | None = None
) -> tuple[list[list[Word]], list[dict]]:
    """Return the treebanks' sentences, and the uses that a study of their text finds."""
    text, sentences = bytearray(), []
    for path in treebanks:
        if path.is_dir():
            sentences += parsed_trees(path, text)
            continue
        opener = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)
        with opener(path, "rt", encoding="utf-8") as conllu:
            sentences += parsed(conllu.read(), text)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "treebank.txt")).write_bytes(text)
        paths = [{"path": path} for path in (str(file), *corpora)]
        settings = load_settings(None, {"reading": reading, "corpora": paths})
        study = run_study(settings, Path(folder, "study"), until="frequencies", cluster=cluster)
        return sentences, study.query(_USES, pattern=settings.stack.name).to_pylist()


def _percent(right: int, total: int) -> str:
    low, high = binomtest(right, total).proportion_ci(method="wilson")
    return f"{100 * right / total:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def print_scores(sentences: list[list[Word]], uses: list[dict]) -> None:
    true = Counter(true_pairs(sentences))
    print(f"{true.total():,} true pairs")
    print(f"{'':14}{'precision':>22}{'recall':>22}{'with split words':>22}")
    for way, column in _WAYS.items():
        rows = [use for use in uses if column is None or use[column]]
        found = Counter((row["sentence"], row["first_form"], row["second_form"]) for row in rows)
        unsplit = sum(
            count
            for (number, *forms), count in found.items()
            if set(forms) <= {word.form for word in sentences[number]}
        )
        right = (found & true).total()
        cells = (_percent(right, total) for total in (unsplit, true.total(), found.total()))
        print(f"{way:14}" + "".join(f"{cell:>22}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+", help="CoNLL-U files, or Penn folders")
    parser.add_argument("--corpus", action="append", default=[], help="further text, as evidence")
    parser.add_argument("--language", default="en")
    parser.add_argument("--tagger", help="a model, for a language that ships none")
    given = parser.parse_args()
    reading = {"language": given.language, "tagger": given.tagger}
    print_scores(*studied(given.treebanks, given.corpus, reading))


if __name__ == "__main__":
    main()
