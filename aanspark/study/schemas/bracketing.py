"""The tables on the bracketing of ANAs, in languages that have them."""

from aanspark.study.schemas.table import COUNT, REAL, TEXT, table

CUES = {
    "meaning": "The phrase's vector is closer to it",
    "association": "It goes more with the noun elsewhere",
    "pair": "It is the inner one when these two stand on one side",
    "scale": "It is more often the inner one beside other adjectives",
}
"""What speaks for an adjective's being the inner one."""
ALL, ALWAYS_SECOND = "all", "always_second"

TABLES = {
    "bracketing": table(
        "ordering",
        "Each ANA, in languages that have them. `inner` is `second` for A[NA] and `first` for "
        "[AN]A, and `probability` is that of this answer: 0.5 where no cue speaks. The four cues "
        "are positive for `second`, and null where they have nothing to go on. There is no gold "
        "standard: see [bracketing](method.md#bracketing).",
        first=TEXT, noun=TEXT, second=TEXT, inner=TEXT, probability=REAL, count=COUNT,
        meaning=REAL, association=REAL, pair=REAL, scale=REAL,
    ),
    "bracketing_checks": table(
        "ordering",
        "Each `cue`, and `all` together, on distinct `phrases` of a one-sided `pattern` with their "
        "order hidden: the `accuracy` on those that it `answered`, with its 95% interval. Guessing "
        "gives 0.5. `expected` is the mean probability of the joined cues' answers.",
        pattern=TEXT, cue=TEXT, phrases=COUNT, answered=COUNT, accuracy=REAL, low=REAL, high=REAL,
        expected=REAL,
    ),
    "bracketing_agreement": table(
        "ordering",
        "The `agreement` of two cues on the distinct ANAs that both answer, what their leanings "
        "alone would give (`chance`), and Cohen's `kappa`. `always_second` is the baseline that "
        "always chooses A[NA].",
        cue=TEXT, other=TEXT, phrases=COUNT, agreement=REAL, chance=REAL, kappa=REAL,
    ),
}  # fmt: skip
