"""The share of a corpus's documents, paragraphs and sentences that pass for another language.

Each paragraph and sentence is judged as if it were a document.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from aanspark.corpus.foreign import SURE, judge
from aanspark.corpus.tagger import Tagger
from benchmarks.tagger import add_language_options, corpus_documents, language_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines in one language")
    parser.add_argument("--megabytes", type=float, default=1.5, help="how much of each")
    add_language_options(parser)
    options = parser.parse_args()
    tagger = Tagger.load(language_of(options))

    size = int(options.megabytes * 1e6)
    texts = [text.encode() for path in options.corpora for text in corpus_documents(path, size)]
    for name, end in (("documents", rb"\Z"), ("paragraphs", b"\n\n"), ("sentences", rb"\.\s")):
        parts = [part for text in texts for part in re.split(end, text) if part.strip()]
        left_out = np.count_nonzero(judge(tagger, parts) >= SURE)
        print(f"{left_out:9,} of {len(parts):9,} {name:11}{left_out / len(parts):9.3%}")


if __name__ == "__main__":
    main()
