"""Evidence of adjective order that ANs and AANs miss: whole runs, other modifiers, lone uses."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.counting.sums import Column, Uses, lemmas_at
from aanspark.io.arrays import Positions, flags
from aanspark.language.grammar import Rule
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas.ordering import KINDS, LONGEST_RUN

_LONE = Rule.of("adjective:adj", "adj", "adj")


def evidence_rules(data: PredictorData) -> list[Rule]:
    return [_LONE, data.run_rule, *data.mixed_rules]


class OrderEvidence:
    """A method for each table."""

    def __init__(self, matcher: Matcher, data: PredictorData) -> None:
        self._matcher, self._data = matcher, data
        self._text, self._kinds = matcher.text, matcher.kinds
        # An adjective's or verb's form, where that is not its lemma.
        rows = np.flatnonzero((self._kinds["adj"] | self._kinds["verb"]) & self._kinds.inflected)
        self._forms, self._form_of_type = (
            self._kinds.forms.take(rows),
            np.full(len(self._kinds.classes), -1),
        )
        self._form_of_type[rows] = np.arange(len(rows))

    def stacks(self) -> Uses:
        runs = self._matcher.find(self._data.run_rule)
        starts, nouns = runs.slots["adjectives"], runs.slots["noun"]
        lengths = runs.slot_stops["adjectives"] - starts
        classes = [self._near(nouns, step, self._kinds.classes, VERB) for step in range(3)]
        compound = (
            (lengths == 2) & (classes[0] == NOUN) & (classes[1] == NOUN) & (classes[2] > PROPN)
        )
        pairs = [
            (np.flatnonzero((j < lengths) & (lengths <= LONGEST_RUN)), i, j)
            for j in range(1, LONGEST_RUN)
            for i in range(j)
        ]
        rows = np.concatenate([some for some, _, _ in pairs])
        first = np.concatenate([starts[some] + i for some, i, _ in pairs])
        second = np.concatenate([starts[some] + j for some, _, j in pairs])
        columns = self._pair(first, second) | {
            "noun": lemmas_at(self._matcher, nouns[rows]),
            "head": lemmas_at(self._matcher, np.where(compound, nouns + 1, -1)[rows]),
            "adjectives": Column(pa.array(map(str, range(LONGEST_RUN + 1))), lengths[rows]),
        }
        return Uses.at(self._text, first, columns)

    def modifiers(self) -> Uses:
        found = [self._matcher.find(rule).slots for rule in self._data.mixed_rules]
        first, second = (
            np.concatenate([np.empty(0, np.int64), *(slots[name] for slots in found)])
            for name in ("first", "second")
        )
        kinds = np.minimum(self._kinds.classes, ADJ + 1)  # The last of `KINDS` is for verbs.
        columns = self._pair(first, second) | {
            "first_kind": Column(pa.array(KINDS), kinds[self._text.tokens[first]]),
            "second_kind": Column(pa.array(KINDS), kinds[self._text.tokens[second]]),
        }
        return Uses.at(self._text, first, columns)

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
            "form": Column(self._forms, self._form_of_type[types]),
            "capitalised": Column(pa.array(["false", "true"]), capitalised.view(np.int8)),
            "before": Column(pa.array(before), preceding),
            "after": Column(pa.array(after), following),
        }
        return Uses.at(self._text, at, columns)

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
        sentences: Positions | None = None,
    ) -> np.ndarray:
        """A value of the token so many steps on, if that is in the same sentence."""
        sentences = self._text.sentence_of(at) if sentences is None else sentences
        bound = self._text.offsets[sentences + (step >= 0)]
        inside = at + step < bound if step >= 0 else at + step >= bound
        return np.where(inside, of_type[self._text.tokens.take(at + step, mode="clip")], outside)

    def _pair(self, first: Positions, second: Positions) -> dict[str, Column]:
        columns = {}
        for name, at in (("first", first), ("second", second)):
            columns[name] = lemmas_at(self._matcher, at)
            columns[f"{name}_form"] = Column(self._forms, self._form_of_type[self._text.tokens[at]])
        return columns
