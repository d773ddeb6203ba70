"""The tables of the vectors and the results. A figure that is null has a `note` saying why."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, ID, REAL, TEXT, table

_AAN = {"first": TEXT, "second": TEXT, "noun": TEXT, "order_class": TEXT}
_TEST = {"t": REAL, "p": REAL, "p_adjusted": REAL, "significant": FLAG, "df": REAL}
_ROBUST = {"p_plain": REAL, "t_robust": REAL, "df_robust": REAL, "firm": FLAG}
_EFFECT = {"effect": REAL, "effect_low": REAL, "effect_high": REAL}
_CLASSES = {
    "model": TEXT, "measure": TEXT, **_TEST, "family": TEXT, **_EFFECT, "flexible_mean": REAL,
    "rigid_mean": REAL, "flexible_items": COUNT, "rigid_items": COUNT, "note": TEXT, **_ROBUST,
}  # fmt: skip

TABLES = {
    "vectors": table(
        "space",
        "The vector of each item of `vocabulary`, in the same order. It is all zeros for an item "
        "that has no context of positive weight.",
        id=ID, item=TEXT, kind=TEXT, vector=pa.list_(pa.float32()),
    ),
    "kept_aans": table(
        "analysis",
        "Every kept AAN. `compared` says whether it enters the approximation table and the "
        "tables of tests, and `dropped` why it does not.",
        **_AAN, id=ID, item=TEXT, count=COUNT, reverse_count=COUNT, compared=FLAG, dropped=TEXT,
    ),
    "measures": table(
        "analysis",
        "The measures of each kept AAN that every model can compose, and of each rigid one's "
        "reverse, which has `attested` false and no corpus vector. `compared` is false for those "
        "outside the gold standard, if there is one.",
        **_AAN, attested=FLAG, model=TEXT, measure=TEXT, value=REAL, compared=FLAG,
    ),
    "similarity": table(
        "analysis",
        "Spearman's rho between each model's similarities and Mitchell and Lapata's single "
        "`ratings`, on the `pairs` of ANs, out of `total_pairs`, that all models cover. `p` "
        "allows for a pair's many ratings and for shared words, and `p_plain` does not.",
        model=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, ratings=COUNT, note=TEXT,
        p_plain=REAL,
    ),
    "word_similarity": table(
        "analysis",
        "Spearman's rho for each `benchmark` given (`men`, `simlex`, `wordsim`), on the `pairs` "
        "whose words both have a vector; `coverage` is their share of `total_pairs`. `core_rho` "
        "is for the `core_pairs`, in which neither word is a projected extra. `p` allows for "
        "shared words, and `p_plain` does not.",
        benchmark=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, coverage=REAL,
        core_rho=REAL, core_pairs=COUNT, note=TEXT, p_plain=REAL,
    ),
    "neighbours": table(
        "analysis",
        "The nearest other items to each kept AAN, from `rank` 1, by corpus vectors.",
        item=TEXT, rank=ID, neighbour=TEXT, cosine=REAL, item_id=ID, neighbour_id=ID,
        neighbour_kind=TEXT,
    ),
    "approximation": table(
        "analysis",
        "The mean cosine of composed with corpus AAN vectors, with a 95% interval for "
        "`all`. `t` is Welch's, flexible minus rigid, adjusted over the models. `random_99th` is "
        "the 99th percentile of the cosines of random pairs of corpus AAN vectors. The columns of "
        "the test are as in `flexible_vs_rigid`.",
        model=TEXT, all=REAL, flexible=REAL, rigid=REAL, all_low=REAL, all_high=REAL,
        flexible_items=COUNT, rigid_items=COUNT, **_TEST, random_99th=REAL, note=TEXT, **_ROBUST,
    ),
    "approximation_by_aan": table(
        "analysis",
        "The cosine of the composed with the corpus vector, for each attested AAN of `measures`.",
        **_AAN, model=TEXT, cosine=REAL, compared=FLAG,
    ),
    "model_comparisons": table(
        "analysis",
        "Paired t-tests between models' approximations. `difference` is the mean of `model` minus "
        "`other`. `family` is `paper` for two of the paper's models, else `added`. The columns of "
        "the test are as in `flexible_vs_rigid`.",
        model=TEXT, other=TEXT, difference=REAL, **_TEST, family=TEXT, items=COUNT, note=TEXT,
        **_ROBUST,
    ),
    "flexible_vs_rigid": table(
        "analysis",
        "Welch's `t` for each measure, positive when flexible AANs' mean is the larger. It, `df` "
        "and `p_plain` treat AANs as independent, as the paper does. `t_robust`, `df_robust` and "
        "`p` allow for shared adjectives, pairs and nouns. `p_adjusted` is Bonferroni's correction "
        "of `p` within a `family`: the `paper`'s 26 rows, or those `added`. `effect` is Cohen's d, "
        "with a 95% interval that excludes 0 when `p` is below .05. A row is `firm` if it is "
        "significant with room for [another NMF](method.md#how-stable-the-space-is).",
        **_CLASSES,
    ),
    "flexible_vs_rigid_controlled": table(
        "analysis",
        "What the verdicts on flexible and rigid AANs rest on: each triple once, in its commoner "
        "order, with frequency held fixed ([method](method.md#the-controlled-table)). `effect` is "
        "flexible minus rigid at equal frequency, over the residuals' standard deviation; the two "
        "means are not adjusted. The `paper`'s `family` is the 31 rows that bear on its claims. "
        "The other columns are as in `flexible_vs_rigid`.",
        **_CLASSES,
    ),
    "attested_vs_unattested": table(
        "analysis",
        "Paired t for each measure on rigid AANs, the attested order minus its reverse. The "
        "`paper`'s `family` has 21 rows. `effect` is the mean difference over its standard "
        "deviation. The other columns are as in `flexible_vs_rigid`.",
        model=TEXT, measure=TEXT, **_TEST, family=TEXT, **_EFFECT, attested_mean=REAL,
        unattested_mean=REAL, items=COUNT, note=TEXT, **_ROBUST,
    ),
    "flexible_share": table(
        "analysis",
        "One row: the `share` of all kept AANs that are flexible, with a 95% interval that allows "
        "for shared words.",
        share=REAL, share_low=REAL, share_high=REAL, items=COUNT, note=TEXT,
    ),
    "placebo": table(
        "analysis",
        "The `rate` of false findings: the share of random relabellings, by `pair` or by "
        "`adjective`, in which any row of that `table` comes out significant. `draws` counts those "
        "that could be tested. `rate_plain` is the rate that `p_plain` would give.",
        table=TEXT, relabelling=TEXT, rate=REAL, rate_plain=REAL, draws=COUNT, note=TEXT,
    ),
}  # fmt: skip
