"""What a report is about: its language and its stack, and whether those are the paper's."""

from collections import Counter
from dataclasses import dataclass

from aanspark.base.wording import Row
from aanspark.language.schema import Language
from aanspark.replication import paper
from aanspark.settings.patterns import STUDIED
from aanspark.settings.shapes import Stack, noun_last
from aanspark.study.folder import StudyFolder

_DOMINANT, _FEWEST = 0.15, 10
PATTERNS = {
    "an": "an adjective before a noun",
    "na": "an adjective after a noun",
    "aan": "two adjectives before a noun",
    "ana": "two adjectives around a noun",
    "naa": "two adjectives after a noun",
    "coordinated": "two coordinated adjectives",
    "binomial": "binomials",
}


@dataclass(frozen=True)
class Subject:
    language: Language
    stack: Stack

    @classmethod
    def of(cls, study: StudyFolder) -> "Subject":
        return cls(study.language, study.settings.stack)

    @property
    def is_the_papers(self) -> bool:
        """Only then are the paper's figures shown, and its claims judged."""
        return self.language.name == paper.LANGUAGE and self.stack.name == "aan"

    @property
    def example(self) -> Row | None:
        """The language's own phrase of the stack, and its words."""
        words = self.language.examples.get(self.stack.name, "").split()
        if len(words) != 3:
            return None
        first, second, noun = noun_last(self.stack.name, *words)
        outer, inner = self.stack.turned(first, second)
        return {"text": " ".join(words), "outer": outer, "inner": inner, "noun": noun}


def pattern_counts(study: StudyFolder) -> list[Row]:
    facts, examples = study.facts("frequencies"), study.language.examples
    return [
        {"name": name, "about": PATTERNS[name], "example": examples.get(name, "")}
        | {"uses": facts["occurrences"][name], "distinct": facts["distinct"][name]}
        for name in STUDIED
        if name in facts["distinct"]
    ]


def dominant_adjective(phrases: list[Row]) -> Row | None:
    """One that is in so many of the compared `phrases` that it weakens every robust test."""
    compared = [row for row in phrases if row["compared"]]
    counts = Counter(row[slot] for row in compared for slot in ("first", "second"))
    for word, count in counts.most_common(1):
        if count >= max(_DOMINANT * len(compared), _FEWEST):
            return {"word": word, "share": count / len(compared)}
    return None
