"""Sentences of the stored corpus in which a word or phrase occurs."""

from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial

from aanspark.api.lookup import in_turn
from aanspark.api.parsing import Word
from aanspark.io.arrays import among, flags
from aanspark.language.grammar import Rule, Step
from aanspark.phrases.matcher import Matcher
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import TYPES, Shard, read_file, shard_file, shards
from aanspark.study.text import ShardText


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
    with closing(in_turn(partial(_in_shard, study, words, limit), shards(study))) as results:
        for occurrences, examples in results:
            met += occurrences
            for example in examples:
                found.setdefault(example.text, example)
            if len(found) >= limit or met == total:
                break
    return list(found.values())[:limit]


def _rule(study: StudyFolder, words: list[Word]) -> tuple[Rule, list[str]]:
    """What finds the words, and the slots that they fill. More adjectives extend the AAN."""
    if len(words) == 1:
        return Rule.of(f"word:{words[0].word_class}"), ["word"]
    pattern = study.settings.patterns["an" if len(words) == 2 else "aan"]
    outer = [f"outer{number}" for number in range(len(words) - 3)]
    more = tuple(Step(slot, frozenset(["adj"]), 1, 1) for slot in outer)
    alternatives = tuple(more + steps for steps in pattern.rule.alternatives)
    return pattern.rule._replace(alternatives=alternatives), [*outer, *pattern.slots]


def _in_shard(
    study: StudyFolder, words: list[Word], limit: int, shard: Shard
) -> tuple[int, list[Example]]:
    """How often the words occur, and their first distinct sentences."""
    lemmas = read_file(shard_file(shard.root, TYPES, shard.name), ["lemma"])["lemma"]
    fitting = [flags(among(lemmas, [word.lemma])) for word in words]
    if not all(fits.any() for fits in fitting):
        return 0, []
    text, (rule, slots) = ShardText.load(shard), _rule(study, words)
    found = Matcher(text, study.language, [rule]).find(rule)
    for slot, fits in zip(slots, fitting, strict=True):
        found = found.at(fits[text.tokens[found.slots[slot]]])
    examples: dict[str, Example] = {}
    for start, stop, row in zip(
        found.start, found.stop, text.sentence_of(found.start), strict=True
    ):
        quote = text.quote(row, start - text.offsets[row], stop - text.offsets[row])
        examples.setdefault(quote["text"], Example(**quote))
        if len(examples) == limit:
            break
    return len(found.start), list(examples.values())
