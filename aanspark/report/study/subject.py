"""What a report is about: a language, and the side of the noun on which the adjectives stand."""

from dataclasses import dataclass

from aanspark.base.wording import Row
from aanspark.language.schema import Language
from aanspark.replication import paper
from aanspark.settings.patterns import STUDIED
from aanspark.settings.shapes import Stack, noun_last
from aanspark.study.folder import StudyFolder

PATTERN_DESCRIPTIONS = {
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
    """A study's language and its stack, which is the pattern that it tests: AAN or NAA."""

    language: Language
    stack: Stack

    @classmethod
    def of(cls, study: StudyFolder) -> "Subject":
        return cls(study.language, study.settings.stack)

    @property
    def is_the_papers(self) -> bool:
        """Whether the study is of English AANs, as the paper is.

        Only then does the report show the paper's figures and judge its claims. For any other
        subject it puts those claims as questions.
        """
        return self.language.name == paper.LANGUAGE and self.stack.name == "aan"

    @property
    def example(self) -> Row | None:
        """The language's example of the stack and the role of each word, if it has an example."""
        words = self.language.examples.get(self.stack.name, "").split()
        if len(words) != 3:
            return None
        first, second, noun = noun_last(self.stack.name, *words)
        outer, inner = self.stack.turned(first, second)
        return {"text": " ".join(words), "outer": outer, "inner": inner, "noun": noun}


def pattern_counts(study: StudyFolder) -> list[Row]:
    """Return a row for each built-in pattern that the study counted, with its totals."""
    facts = study.facts("frequencies")
    return [
        {
            "name": name,
            "about": PATTERN_DESCRIPTIONS[name],
            "example": study.language.examples.get(name, ""),
            "uses": facts["occurrences"][name],
            "distinct": facts["distinct"][name],
        }
        for name in STUDIED
        if name in facts["distinct"]
    ]
