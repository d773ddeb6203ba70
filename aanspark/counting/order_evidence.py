"""Evidence of adjective order that ANs and AANs miss: whole runs, other modifiers, lone uses."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, flags
from aanspark.counting.sums import Column, Uses, lemmas_at
from aanspark.language.grammar import Rule
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas.ordering import KINDS, LONGEST_RUN

_LONE = Rule.of("adjective:adj", "adj", "adj")
_NONE = np.empty(0, np.int64)
_NUMBERS, _FLAGS = pa.array(map(str, range(LONGEST_RUN + 1))), pa.array(["false", "true"])


def evidence_rules(data: PredictorData) -> list[Rule]:
    return [_LONE, data.run_rule, data.mixed_rule, data.alone_rule, data.around_rule]


def _every_two(starts: Positions, lengths: Positions) -> tuple[Positions, Positions, Positions]:
    """For each two words of a run that is not too long: its row, and their positions."""
    pairs = [
        (np.flatnonzero((j < lengths) & (lengths <= LONGEST_RUN)), i, j)
        for j in range(1, LONGEST_RUN)
        for i in range(j)
    ]
    return (
        np.concatenate([some for some, _, _ in pairs]),
        np.concatenate([starts[some] + i for some, i, _ in pairs]),
        np.concatenate([starts[some] + j for some, _, j in pairs]),
    )


class OrderEvidence:
    """A method for each table."""

    def __init__(self, matcher: Matcher, data: PredictorData) -> None:
        self._matcher, self._data = matcher, data
        self._text, self._kinds = matcher.text, matcher.kinds
        classes = self._kinds.classes
        self._kind_of_type = np.where(classes <= VERB, classes, KINDS.index("number"))

    def stacks(self) -> Uses:
        runs = self._matcher.find(self._data.run_rule)
        starts, nouns = runs.slots["adjectives"], runs.slots["noun"]
        lengths = runs.slot_stops["adjectives"] - starts
        sentences = self._text.sentence_of(nouns)
        classes = [self._near(nouns, n, self._kinds.classes, VERB, sentences) for n in range(3)]
        compound = (
            (lengths == 2) & (classes[0] == NOUN) & (classes[1] == NOUN) & (classes[2] > PROPN)
        )
        rows, first, second = _every_two(starts, lengths)
        columns = self._pair(first, second) | {
            "noun": lemmas_at(self._matcher, nouns[rows]),
            "head": lemmas_at(self._matcher, np.where(compound, nouns + 1, -1)[rows]),
            "adjectives": Column(_NUMBERS, lengths[rows]),
        }
        return Uses.at(self._text, first, columns)

    def modifiers(self) -> Uses:
        starts, lengths, nouns = self._mixed_runs
        rows, first, second = _every_two(starts, lengths)
        kinds = self._kind_of_type[self._text.tokens[np.stack([first, second])]]
        mixed = (kinds != ADJ).any(axis=0)
        rows, first, second = rows[mixed], first[mixed], second[mixed]
        columns = self._pair(first, second) | {
            "first_kind": Column(pa.array(KINDS), kinds[0, mixed]),
            "second_kind": Column(pa.array(KINDS), kinds[1, mixed]),
            "noun": lemmas_at(self._matcher, nouns[rows]),
            "modifiers": Column(_NUMBERS, lengths[rows]),
        }
        return Uses.at(self._text, first, columns)

    def lone_modifiers(self) -> Uses:
        at, nouns = self._slots(self._data.alone_rule, "modifier", "noun")
        columns = {
            "modifier": lemmas_at(self._matcher, at),
            "form": self._forms(at),
            "kind": Column(pa.array(KINDS), self._kind_of_type[self._text.tokens[at]]),
            "noun": lemmas_at(self._matcher, nouns),
        }
        return Uses.at(self._text, at, columns)

    def lone_adjectives(self) -> Uses:
        at = self._matcher.find(_LONE).start
        types, before, after = (
            self._text.tokens[at],
            self._data.labels_before,
            self._data.labels_after,
        )
        sentences = self._text.sentence_of(at)
        preceding = self._near(at, -1, self._labels(before), len(before) - 1, sentences)
        following = self._near(at, 1, self._labels(after), len(after) - 1, sentences)
        later = self._near(at, 2, self._kinds.classes, VERB, sentences)
        following[(following == after.index("noun")) & (later <= PROPN)] = after.index("compound")
        capitalised = flags(pc.not_equal(self._kinds.written, pc.utf8_lower(self._kinds.written)))
        capitalised = capitalised[types] & (at > self._text.offsets[sentences])
        columns = {
            "adjective": lemmas_at(self._matcher, at),
            "form": self._forms(at),
            "capitalised": Column(_FLAGS, capitalised.view(np.int8)),
            "before": Column(pa.array(before), preceding),
            "after": Column(pa.array(after), following),
            "accompanied": Column(_FLAGS, self._accompanied()[at].view(np.int8)),
        }
        return Uses.at(self._text, at, columns)

    @cached_property
    def _mixed_runs(self) -> tuple[Positions, Positions, Positions]:
        """Where each starts, its length, and where its noun is."""
        if not self._data.modifiers.runs:
            return _NONE, _NONE, _NONE
        runs = self._matcher.find(self._data.mixed_rule)
        starts = runs.slots["modifiers"]
        return starts, runs.slot_stops["modifiers"] - starts, runs.slots["noun"]

    def _accompanied(self) -> np.ndarray:
        """For each token, whether it is one of several modifiers of a noun."""
        found = np.zeros(len(self._text.tokens), bool)
        starts, lengths, _ = self._mixed_runs
        for step in range(lengths.max(initial=0)):
            found[starts[lengths > step] + step] = True
        found[np.concatenate(self._slots(self._data.around_rule, "first", "second"))] = True
        return found

    def _slots(self, rule: Rule, *names: str) -> list[Positions]:
        slots = self._matcher.find(rule).slots if rule.alternatives else {}
        return [slots.get(name, _NONE) for name in names]

    def _forms(self, at: Positions) -> Column:
        """Null where the form is the lemma."""
        types = self._text.tokens[at]
        wanted = np.zeros(len(self._kinds.classes), bool)
        wanted[types] = True
        wanted &= self._kinds.inflected
        rows = np.where(wanted, np.cumsum(wanted) - 1, -1)
        return Column(self._kinds.forms.take(np.flatnonzero(wanted)), rows[types])

    def _labels(self, names: Sequence[str]) -> np.ndarray:
        """Each type's place among `names`, whose last stands for the rest. A kind comes before a
        class, and a participle is no verb."""
        labels = np.full(len(self._kinds.classes), len(names) - 1, np.int8)
        for name in sorted(
            names[:-1], key=lambda name: name not in ("noun", "propn", "verb", "adv")
        ):
            labels[self._kinds[name] & ~self._kinds["participle_form"]] = names.index(name)
        return labels

    def _near(
        self,
        at: Positions,
        step: int,
        of_type: np.ndarray,
        outside: int,
        sentences: Positions,
    ) -> np.ndarray:
        """A value of the token so many steps on, if that is in the same sentence."""
        bound = self._text.offsets[sentences + (step >= 0)]
        inside = at + step < bound if step >= 0 else at + step >= bound
        return np.where(inside, of_type[self._text.tokens.take(at + step, mode="clip")], outside)

    def _pair(self, first: Positions, second: Positions) -> dict[str, Column]:
        columns = {}
        for name, at in (("first", first), ("second", second)):
            columns[name] = lemmas_at(self._matcher, at)
            columns[f"{name}_form"] = self._forms(at)
        return columns
