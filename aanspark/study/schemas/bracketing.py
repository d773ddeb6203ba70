"""The tables on the bracketing of ANAs, in languages that have them."""

from aanspark.study.schemas.table import COUNT, REAL, TEXT, table

CUES = {
    "meaning": "The phrase's vector is closer to it",
    "association": "It goes more with the noun elsewhere",
    "pair": "It is the inner one when these two stand on one side",
    "scale": "It is more often the inner one beside other adjectives",
}
"""The cues to bracketing, each with the sign that an adjective is the inner one."""
ALL, ALWAYS_SECOND = "all", "always_second"

TABLES = {
    "bracketing": table(
        "ordering",
        "Each row is an ANA, in languages that have them. `inner` is `second` for A[NA] and "
        "`first` for [AN]A. `probability` is the probability of this answer, which is 0.5 if no "
        "cue applies. The last four columns are the cues. A cue is positive if it favours "
        "`second`, and null if it has nothing to go on. There is no gold standard: see "
        "[bracketing](method.md#bracketing).",
        first=TEXT, noun=TEXT, second=TEXT, inner=TEXT, probability=REAL, count=COUNT,
        meaning=REAL, association=REAL, pair=REAL, scale=REAL,
    ),
    "bracketing_checks": table(
        "ordering",
        "This table tests each `cue`, and `all` of them together, on distinct `phrases` of a "
        "one-sided `pattern` whose order is hidden. `accuracy` is measured on the phrases that the "
        "cue `answered`, and has a 95% interval. Guessing gives 0.5. `expected` is the mean "
        "probability that the joined cues give to their answers.",
        pattern=TEXT, cue=TEXT, phrases=COUNT, answered=COUNT, accuracy=REAL, low=REAL, high=REAL,
        expected=REAL,
    ),
    "bracketing_agreement": table(
        "ordering",
        "Each row compares two cues on the distinct ANAs that both answer. It gives their "
        "`agreement`, the agreement that their leanings alone would give (`chance`), and Cohen's "
        "`kappa`. `always_second` is the baseline that always chooses A[NA].",
        cue=TEXT, other=TEXT, phrases=COUNT, agreement=REAL, chance=REAL, kappa=REAL,
    ),
}  # fmt: skip
