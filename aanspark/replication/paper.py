"""The figures published by Vecchi, Zamparelli and Baroni (2013), under our names."""

import math

LANGUAGE = "English"
TOKENS = 2_800_000_000
TRAINING_ANS = 74_767
KEPT_AANS = {"flexible": 621, "rigid": 817}
GOLD_AANS = {"flexible": 152, "rigid": 168}
"""The AANs whose neighbours were rated above the median. The paper's tests are of these."""

USES_ABOVE = {"flexible": 10, "rigid": 20}
"""An AAN of each class had more uses than this. A flexible one had them in both orders."""

LFM_EXAMPLES = 100
"""The training ANs that an adjective needed for the lexical function model, `lfm`."""

MODELS = ("wadd", "fadd", "mult", "lfm")
COSINES = ("cos_ax", "cos_ay", "cos_n", "cos_axn", "cos_ayn")

SIMILARITY = {"corp": 0.41, "wadd": 0.41, "fadd": 0.40, "mult": 0.33, "lfm": 0.40}
"""Spearman's rho with Mitchell and Lapata's ratings."""

APPROXIMATION = {
    "wadd": {"all": 0.565, "flexible": 0.572, "rigid": 0.558},
    "fadd": {"all": 0.618, "flexible": 0.622, "rigid": 0.614},
    "mult": {"all": 0.424, "flexible": 0.468, "rigid": 0.384},
    "lfm": {"all": 0.655, "flexible": 0.675, "rigid": 0.637},
}
"""The mean cosine of composed with corpus AAN vectors."""


def _by_measure(delta_pmi: float, **models: tuple[float, ...]) -> dict[tuple[str, str], float]:
    """Key the figures by (model, measure). Each model's are given in the order of `COSINES`."""
    cosines = {
        (model, measure): t
        for model, values in models.items()
        for measure, t in zip(COSINES, values, strict=True)
    }
    return cosines | {("corp", "delta_pmi"): delta_pmi}


FLEXIBLE_VS_RIGID = _by_measure(
    corp=(2.5, -4.3, 4.7, 5.9, 2.0),
    wadd=(4.8, -1.1, 1.1, 1.1, 0.6),
    fadd=(2.1, -1.5, 4.5, -0.4, 2.3),
    mult=(3.8, -0.5, 5.1, 4.4, 3.9),
    lfm=(-1.6, -1.3, 5.5, 3.3, 4.2),
    delta_pmi=8.7,
)
"""The t of flexible minus rigid AANs, to one decimal. These rows are one family of tests."""

ATTESTED_VS_UNATTESTED = _by_measure(
    wadd=(-7.8, 7.9, 2.4, -5.5, 3.6),
    fadd=(-8.4, 6.5, -1.9, -3.6, -2.2),
    mult=(-5.1, 5.1, 0.0, -0.6, 0.6),
    lfm=(-7.5, 7.2, -2.2, -5.8, 0.8),
    delta_pmi=-11.4,
)
"""The t of a rigid AAN minus its reverse, to one decimal. These rows are another family."""

SIGNIFICANT_T = 3.1
"""The t from which a row of those two tables is significant, after Bonferroni's correction."""

_EFFECT_PER_T = math.sqrt(sum(1 / count for count in GOLD_AANS.values()))
CLASS_EFFECTS = {key: t * _EFFECT_PER_T for key, t in FLEXIBLE_VS_RIGID.items()}
"""The effect size (Cohen's d) that each t between the classes implies."""
ORDER_EFFECTS = {
    key: t / math.sqrt(GOLD_AANS["rigid"]) for key, t in ATTESTED_VS_UNATTESTED.items()
}
"""The effect size that each paired t between the two orders implies."""

GRADED = {
    *((model, "approximation") for model in MODELS),
    *(
        key
        for key, t in FLEXIBLE_VS_RIGID.items()
        if key[1] in ("cos_n", "cos_axn", "cos_ay") and abs(t) >= SIGNIFICANT_T
    ),
    ("corp", "delta_pmi_free"),
    ("corp", "pmi_gap"),
}
"""The graded tests that decide the claims about flexible phrases. They are one family."""
