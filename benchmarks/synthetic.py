"""Write a synthetic ukWaC-style corpus of any size, for timing. It is no evidence about English.

    python -m benchmarks.synthetic STUDY OUT --tokens 2.8e9

Sentences are drawn from the tokenized corpus of STUDY and then changed, so that new words, phrases
and co-occurrences keep turning up as they do in real text. Plain repetition would hide their cost.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from aanspark.base.arrays import spans
from aanspark.base.kernels.strings import StringTable
from aanspark.counting.vocabulary.candidates import ranked
from aanspark.language.sentences import ADJ, NOUN, OTHER, VERB
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import shards
from aanspark.study.text import ShardText

# Of the nouns, names, adjectives and verbs: the shares that become an invented word, and that
# become another word with the same tag.
INVENTED, REDRAWN = 0.04, 0.06
# Of two adjectives in a row: the shares whose first is redrawn, and that change places.
OUTER_REDRAWN, SWAPPED = 0.7, 0.003
# An invented word is a number, spelt in syllables, that exceeds n * TAIL with probability n^-0.5.
TAIL = 50_000
BLOCK_TOKENS = 4_000_000
TREETAGGER = {"NNP": "NP", "NNPS": "NPS", "PRP": "PP", "PRP$": "PP$", ".": "SENT"}
TREETAGGER |= {"-LRB-": "(", "-RRB-": ")", "HYPH": ":", "NFP": "SYM", "ADD": "NN", "XX": "FW"}
# This share of ANs gives way to one of the real corpus's commonest, all equally likely, so that as
# many pass the paper's threshold as in its own corpus.
LEVELLED, LEVELLED_ANS = 0.15, 150_000
TEXT_SENTENCES = 30
MARKUP = ["<s>\n", "</s>\n", '<text id="http://example.org/page">\n', "</text>\n"]
OPEN, CLOSE, OPEN_TEXT, CLOSE_TEXT = range(len(MARKUP))
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeio"]


class Generator:
    """Holds the real corpus as a stream of line numbers, markup included."""

    def __init__(self, study: StudyFolder) -> None:
        lines, tags, streams, classes = StringTable(), StringTable(), [], []
        lines.add(pa.array(MARKUP))
        for shard in shards(study):
            text = ShardText.load(shard)
            pairs = zip(text.types["tag"].to_pylist(), text.types["lemma"].to_pylist(), strict=True)
            tag = pa.array([_treetagger(tag, lemma) for tag, lemma in pairs])
            lemma = pc.binary_join_element_wise(text.types["lemma"], "", "\n")
            ids = lines.add(pc.binary_join_element_wise(text.types["form"], tag, lemma, "\t"))
            classes.append((ids, text.types["pos"].to_numpy(), tags.add(tag)))
            places = np.repeat(text.offsets, 2)[1:-1]
            streams.append(np.insert(ids[text.tokens], places, [OPEN, CLOSE] * len(text.rows)))
        adjectives, nouns = _common_ans(study)
        self.ans = np.stack([lines.add(adjectives), lines.add(nouns)])
        self.lines, self.tags = (table.strings().cast(pa.string()) for table in (lines, tags))
        self.class_of, self.tag_of = (
            np.full(len(lines), OTHER, np.int8),
            np.zeros(len(lines), np.uint8),
        )
        for ids, word_classes, tag_ids in classes:
            self.class_of[ids], self.tag_of[ids] = word_classes, tag_ids
        self.stream = np.concatenate(streams)
        self.starts = np.append(np.flatnonzero(self.stream == OPEN), len(self.stream))
        content = self.stream[(self.class_of <= VERB)[self.stream]]
        self.by_tag = content[np.argsort(self.tag_of[content], kind="stable")]
        self.tag_starts = np.append(0, np.cumsum(np.bincount(self.tag_of[content])))

    def block(self, random: np.random.Generator, wanted: int) -> tuple[np.ndarray, int]:
        """The bytes of whole texts with at least `wanted` tokens, and how many they have."""
        pieces, tokens, sentences = [], 0, len(self.starts) - 1
        markup = np.array([[OPEN_TEXT], [CLOSE_TEXT]], np.int32)
        while tokens < wanted:
            first = int(random.integers(sentences))
            last = min(first + TEXT_SENTENCES, sentences)
            pieces += [markup[0], self.stream[self.starts[first] : self.starts[last]], markup[1]]
            tokens += len(pieces[-2]) - 2 * (last - first)
        stream = np.concatenate(pieces)
        classes = self.class_of.take(stream)

        outer = np.flatnonzero((classes[:-1] == ADJ) & (classes[1:] == ADJ))
        chance = random.random(len(outer))
        swapped, redrawn = outer[chance < SWAPPED], outer[chance > 1 - OUTER_REDRAWN]
        stream[swapped], stream[swapped + 1] = stream[swapped + 1], stream[swapped]
        stream[redrawn] = self._redrawn(random, stream[redrawn])

        content = np.flatnonzero(classes <= VERB)
        chance = random.random(len(content))
        invented, redrawn = content[chance < INVENTED], content[chance > 1 - REDRAWN]
        stream[redrawn] = self._redrawn(random, stream[redrawn])
        lines = pa.concat_arrays([self.lines, self._invented(random, stream[invented])])
        stream[invented] = np.arange(len(self.lines), len(lines))

        ans = np.flatnonzero((classes[:-1] == ADJ) & (classes[1:] == NOUN))
        ans = ans[(classes[ans - 1] != ADJ) & (random.random(len(ans)) < LEVELLED)]
        stream[ans], stream[ans + 1] = self.ans[
            :, random.integers(self.ans.shape[1], size=len(ans))
        ]
        data, _, ends = spans(lines.take(stream))
        return data[: ends[-1]], tokens

    def _redrawn(self, random: np.random.Generator, tokens: np.ndarray) -> np.ndarray:
        tags = self.tag_of[tokens]
        return self.by_tag[random.integers(self.tag_starts[tags], self.tag_starts[tags + 1])]

    def _invented(self, random: np.random.Generator, tokens: np.ndarray) -> pa.Array:
        numbers = np.minimum(TAIL / (1 - random.random(len(tokens))) ** 2, 1e14).astype(np.int64)
        syllables = pa.array([*SYLLABLES, ""])
        digits = (numbers >> shift for shift in range(0, 48, 6))
        spelt = (syllables.take(np.where(rest > 0, rest % 64, 64)) for rest in digits)
        words = pc.binary_join_element_wise(*spelt, "")
        tags = self.tags.take(self.tag_of[tokens])
        return pc.binary_join_element_wise(words, "\t", tags, "\t", words, "\n", "")


def _common_ans(study: StudyFolder) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The lines of the adjectives and the nouns of the commonest ANs of common words."""

    def common(pos: str, count: int) -> pa.ChunkedArray:
        return ranked(study.table("words", where=pc.field("pos") == pos))["lemma"][:count]

    where = pc.field("adjective").isin(common("adj", 700)) & pc.field("noun").isin(
        common("noun", 4000)
    )
    ans = ranked(study.table("an", where=where))[:LEVELLED_ANS]
    adjectives, nouns = (
        pc.binary_join_element_wise(ans[name], f"\t{tag}\t", ans[name], "\n", "")
        for name, tag in (("adjective", "JJ"), ("noun", "NN"))
    )
    return adjectives, nouns


def _treetagger(tag: str, lemma: str) -> str:
    if tag.startswith("VB") and lemma != "be":
        return ("VH" if lemma == "have" else "VV") + tag[2:]
    return TREETAGGER.get(tag, tag)


def write_file(generator: Generator, path: Path, tokens: int, seed: list[int]) -> int:
    random, written = np.random.default_rng(seed), 0
    with igzip.open(path, "wb", compresslevel=2) as file:
        while written < tokens:
            data, added = generator.block(random, min(BLOCK_TOKENS, tokens - written))
            file.write(data.data)
            written += added
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", help="a study of real text, run at least through frequencies")
    parser.add_argument("out", type=Path)
    parser.add_argument("--tokens", type=float, default=2.8e9)
    parser.add_argument("--files", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    generator, each = (
        Generator(StudyFolder.open(options.study)),
        int(options.tokens / options.files),
    )
    options.out.mkdir(parents=True, exist_ok=True)

    def write(n: int) -> int:
        return write_file(
            generator, options.out / f"synthetic-{n:04}.xml.gz", each, [options.seed, n]
        )

    with ThreadPoolExecutor(options.threads) as threads:
        print(f"{sum(threads.map(write, range(options.files))):,} tokens in {options.out}")


if __name__ == "__main__":
    main()
