"""Write a synthetic ukWaC-style corpus of any size, for timing. It is no evidence about English.

    python -m benchmarks.synthetic STUDY OUT --tokens 2.8e9

Sentences are drawn from the tokenized corpus of STUDY and then changed, so that new words, phrases
and co-occurrences keep turning up as they do in real text. Plain repetition would hide their cost.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from aanspark.compiled import kernel
from aanspark.corpus.sentences import ADJ, NOUN, PROPN, VERB
from aanspark.counting.text import Text
from aanspark.strings import StringTable, spans
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import shards

# Of the nouns, names, adjectives and verbs: the shares that become an invented word, and that
# become another word with the same tag.
INVENTED, REDRAWN = 0.04, 0.06
# Of two adjectives in a row: the shares whose first is redrawn, and that change places.
OUTER_REDRAWN, SWAPPED = 0.7, 0.003
# An invented word is a number, spelt in syllables, that exceeds n * TAIL with probability n^-0.5.
TAIL = 200_000
BLOCK_TOKENS = 2_000_000
TREETAGGER = {"NNP": "NP", "NNPS": "NPS", "PRP": "PP", "PRP$": "PP$", ".": "SENT"}
TREETAGGER |= {"-LRB-": "(", "-RRB-": ")", "HYPH": ":", "NFP": "SYM", "ADD": "NN", "XX": "FW"}
OPEN_TEXT, NEXT_TEXT, OPEN, CLOSE = (
    b'<text id="http://example.org/page">\n',
    b'</text>\n<text id="http://example.org/page">\n',
    b"<s>\n",
    b"</s>\n",
)


class Model(NamedTuple):
    tokens: np.ndarray
    offsets: np.ndarray
    lines: np.ndarray
    """The bytes of each type's line, and of the markup after them."""
    starts: np.ndarray
    ends: np.ndarray
    classes: np.ndarray
    tags: np.ndarray
    by_tag: np.ndarray
    """All tokens, grouped by tag."""
    tag_starts: np.ndarray


def load(study: StudyFolder) -> Model:
    known, tokens, lengths, tables = StringTable(), [], [], []
    for shard in shards(study):
        text = Text.load(shard, forms=True)
        pairs = zip(text.types["tag"].to_pylist(), text.types["lemma"].to_pylist(), strict=True)
        tags = pa.array([_treetagger(tag, lemma) for tag, lemma in pairs])
        lemmas = pc.binary_join_element_wise(text.types["lemma"], "", "\n")
        ids = known.add(pc.binary_join_element_wise(text.types["form"], tags, lemmas, "\t"))
        tables.append((ids, text.class_of_type, tags))
        tokens.append(ids[text.tokens])
        lengths.append(np.diff(text.offsets))
    classes, tag_ids, tag_table = (
        np.zeros(len(known), np.int8),
        np.zeros(len(known), np.uint8),
        StringTable(),
    )
    for ids, class_of_type, tags in tables:
        classes[ids], tag_ids[ids] = class_of_type, tag_table.add(tags)
    known.add(pa.array([NEXT_TEXT, OPEN, CLOSE]))
    all_tokens = np.concatenate(tokens)
    token_tags = tag_ids[all_tokens]
    by_tag = np.concatenate([all_tokens[token_tags == tag] for tag in range(len(tag_table))])
    tag_starts = np.concatenate([[0], np.cumsum(np.bincount(token_tags))])
    offsets = np.concatenate([[0], np.cumsum(np.concatenate(lengths))])
    return Model(all_tokens, offsets, *spans(known.strings()), classes, tag_ids, by_tag, tag_starts)


def _treetagger(tag: str, lemma: str) -> str:
    if tag.startswith("VB") and lemma != "be":
        return ("VH" if lemma == "have" else "VV") + tag[2:]
    return TREETAGGER.get(tag, tag)


@kernel
def _copy(out, size, source, start, end):
    for i in range(end - start):
        out[np.uint64(size + i)] = source[np.uint64(start + i)]
    return size + end - start


@kernel
def _spell(out, size, number):
    while number:
        out[size] = ord("bcdfghklmnprstvz"[number % 16])
        out[size + 1] = ord("aeio"[number // 16 % 4])
        number //= 64
        size += 2
    return size


@kernel
def _redrawn(m, random, token):
    first, last = m.tag_starts[m.tags[token]], m.tag_starts[m.tags[token] + 1]
    return m.by_tag[first + int(random.random() * (last - first))]


@kernel
def _write_token(m, random, out, size, token):
    chance = 1.0
    if m.classes[token] in (NOUN, PROPN, ADJ, VERB):
        chance = random.random()
    if chance >= INVENTED:
        if chance < INVENTED + REDRAWN:
            token = _redrawn(m, random, token)
        return _copy(out, size, m.lines, m.starts[token], m.ends[token])
    number = int(min(TAIL / (1 - random.random()) ** 2, 1e15)) * 64 + m.tags[token]
    tab = m.starts[token]
    while m.lines[tab] != 9:
        tab += 1
    next_tab = tab + 1
    while m.lines[next_tab] != 9:
        next_tab += 1
    size = _spell(out, _copy(out, _spell(out, size, number), m.lines, tab, next_tab + 1), number)
    out[size] = 10
    return size + 1


@kernel
def _write_block(m, random, out, wanted):
    """Texts of 30 neighbouring sentences, up to `wanted` tokens. Returns bytes and tokens."""
    markup, size, written = len(m.starts) - 3, 0, 0
    while written < wanted and size < len(out) // 2:
        first = int(random.random() * max(len(m.offsets) - 31, 1))
        for sentence in range(first, min(first + 30, len(m.offsets) - 1)):
            words = m.tokens[m.offsets[sentence] : m.offsets[sentence + 1]].copy()
            for i in range(len(words) - 1):
                if m.classes[words[i]] == ADJ and m.classes[words[i + 1]] == ADJ:
                    chance = random.random()
                    if chance < SWAPPED:
                        words[i], words[i + 1] = words[i + 1], words[i]
                    elif chance < SWAPPED + OUTER_REDRAWN:
                        words[i] = _redrawn(m, random, words[i])
            size = _copy(out, size, m.lines, m.starts[markup + 1], m.ends[markup + 1])
            for token in words:
                size = _write_token(m, random, out, size, token)
            size = _copy(out, size, m.lines, m.starts[markup + 2], m.ends[markup + 2])
            written += len(words)
        size = _copy(out, size, m.lines, m.starts[markup], m.ends[markup])
    return size, written


def write_file(model: Model, path: Path, tokens: int, seed: list[int]) -> int:
    random, written = np.random.default_rng(seed), 0
    buffer = np.empty(BLOCK_TOKENS * 64, np.uint8)
    with igzip.open(path, "wb", compresslevel=2) as file:
        file.write(OPEN_TEXT)
        while written < tokens:
            size, added = _write_block(model, random, buffer, min(BLOCK_TOKENS, tokens - written))
            file.write(buffer[:size].data)
            written += added
        file.write(b"</text>\n")
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", help="a study of real text, run at least through tokenize")
    parser.add_argument("out", type=Path)
    parser.add_argument("--tokens", type=float, default=2.8e9)
    parser.add_argument("--files", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    model, each = load(StudyFolder.open(options.study)), int(options.tokens / options.files)
    options.out.mkdir(parents=True, exist_ok=True)

    def write(n: int) -> int:
        return write_file(model, options.out / f"synthetic-{n:04}.xml.gz", each, [options.seed, n])

    with ThreadPoolExecutor(options.threads) as threads:
        print(f"{sum(threads.map(write, range(options.files))):,} tokens in {options.out}")


if __name__ == "__main__":
    main()
