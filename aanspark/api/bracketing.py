"""The stored bracketing of one ANA."""

from dataclasses import dataclass

from aanspark.settings.shapes import bracketed
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.bracketing import CUES


@dataclass(frozen=True)
class Bracketing:
    text: str
    inner: str
    """`first` or `second`."""
    probability: float
    cues: dict[str, float]
    """Those that speak: positive for `second`."""

    def __str__(self) -> str:
        if not self.cues:
            return "Bracketing: the corpus has no cue to it."
        sides = {
            label: [cue for cue, value in self.cues.items() if (value > 0) == (self.inner == side)]
            for label, side in (("For", "second"), ("Against", "first"))
        }
        said = "".join(f" {label} it: {', '.join(cues)}." for label, cues in sides.items() if cues)
        chance = f"{min(self.probability, 0.99):.2f} if ANAs are built as stacks are"
        return f"Bracketing: {self.text}, with probability {chance}.{said}"


def stored_bracketing(study: StudyFolder, *written: str) -> Bracketing | None:
    rows = study.rows_with("bracketing", {written}) if study.has_table("bracketing") else {}
    if (row := rows.get(written)) is None:
        return None
    cues = {cue: row[cue] for cue in CUES if row[cue] is not None}
    return Bracketing(bracketed(row["inner"], *written), row["inner"], row["probability"], cues)
