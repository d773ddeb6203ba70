"""Sentences of the stored corpus in which a word or phrase occurs."""

from contextlib import closing
from dataclasses import dataclass, fields

import numpy as np
import pyarrow.compute as pc

from aanspark.api.lookup import among, flags, in_turn, numbers, taken
from aanspark.api.parsing import Word
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import SENTENCES, TOKENS, TYPES, Shard, read_file, shard_file, shards


@dataclass(frozen=True)
class Example:
    text: str
    """The sentence's tokens, joined by spaces."""
    start: int
    end: int
    """The phrase is `text[start:end]`."""
    source: str
    line: int


def stored_examples(study: StudyFolder, item: str) -> list[Example]:
    """The first few of a kept AAN, which the study has found already."""
    table = study.table("examples")
    rows = table.filter(among(table["item"], [item])).select([f.name for f in fields(Example)])
    return [Example(**row) for row in rows.to_pylist()]


def search(study: StudyFolder, words: list[Word], limit: int, total: int | None) -> list[Example]:
    """The first `limit` distinct sentences. The search ends once it has met all `total`
    occurrences, if their number is known."""
    found: dict[str, Example] = {}
    met = 0
    if total == 0 or limit < 1:
        return []
    with closing(in_turn(lambda shard: _in_shard(shard, words, limit), shards(study))) as results:
        for occurrences, examples in results:
            met += occurrences
            for example in examples:
                found.setdefault(example.text, example)
            if len(found) >= limit or met == total:
                break
    return list(found.values())[:limit]


def _in_shard(shard: Shard, words: list[Word], limit: int) -> tuple[int, list[Example]]:
    """How often the words occur, and their first distinct sentences."""
    types = read_file(shard_file(shard.root, TYPES, shard.name), ["form", "lemma", "pos"])
    fitting = [
        flags(pc.and_(among(types["lemma"], [w.lemma]), among(types["pos"], [w.word_class or ""])))
        for w in words
    ]
    if not all(fits.any() for fits in fitting):
        return 0, []
    tokens = numbers(read_file(shard_file(shard.root, TOKENS, shard.name))["type"])
    sentences = read_file(shard_file(shard.root, SENTENCES, shard.name), ["start", "line"])
    offsets = np.append(numbers(sentences["start"]), len(tokens))
    nominal = flags(among(types["pos"], ["noun", "propn"]))
    starts, rows = _matches(tokens, offsets, fitting, nominal)
    if shard.duplicates and shard.skip_duplicates:
        counted = ~np.isin(rows, numbers(read_file(shard.duplicates)["row"]))
        starts, rows = starts[counted], rows[counted]

    lines, all_forms = numbers(sentences["line"]), types["form"].combine_chunks()
    examples: dict[str, Example] = {}
    for start, row, run in zip(starts, rows, shard.run_of(rows), strict=True):
        forms = taken(all_forms, tokens[offsets[row] : offsets[row + 1]]).to_pylist()
        place, text = start - offsets[row], " ".join(forms)
        begin = sum(len(form) + 1 for form in forms[:place])
        end = begin + len(" ".join(forms[place : place + len(words)]))
        line = int(lines[row] + shard.lines_before[run])
        examples.setdefault(text, Example(text, begin, end, shard.sources[run], line))
        if len(examples) == limit:
            break
    return len(starts), list(examples.values())


def _matches(
    tokens: np.ndarray, offsets: np.ndarray, fitting: list[np.ndarray], nominal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each match starts, and its sentence. It agrees with `corpus.phrases`, which finds
    no longer phrases, and whose kernels take longer to load than this takes to run."""
    first_types = np.flatnonzero(fitting[0]).astype(tokens.dtype)
    starts = np.flatnonzero(np.isin(tokens, first_types, kind="sort"))
    rows = np.searchsorted(offsets, starts, side="right") - 1
    room = offsets[rows + 1] - starts
    keep = room >= len(fitting)
    for step, fits in enumerate(fitting):
        keep &= fits[tokens.take(starts + step, mode="clip")]
    if len(fitting) > 1:  # *Old town hall* holds no AN.
        keep &= (room == len(fitting)) | ~nominal[tokens.take(starts + len(fitting), mode="clip")]
    return starts[keep], rows[keep]
