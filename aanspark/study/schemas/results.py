"""The tables of the vectors and the results. A figure that is null has a `note` saying why."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, ID, REAL, TEXT, table

_AAN = {"first": TEXT, "second": TEXT, "noun": TEXT, "order_class": TEXT}
_TEST = {"t": REAL, "p": REAL, "p_adjusted": REAL, "significant": FLAG, "df": REAL}
_EFFECT = {"effect": REAL, "effect_low": REAL, "effect_high": REAL}

TABLES = {
    "vectors": table(
        "space",
        "The vector of each item of `vocabulary`, in the same order. It is all zeros for an item "
        "that has no context of positive weight.",
        id=ID, item=TEXT, kind=TEXT, vector=pa.list_(pa.float32()),
    ),
    "kept_aans": table(
        "analysis",
        "Every kept AAN. `compared` says whether it enters the approximation table and the two "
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
        "`ratings`, on the `pairs` of ANs, out of `total_pairs`, that all models cover.",
        model=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, ratings=COUNT, note=TEXT,
    ),
    "word_similarity": table(
        "analysis",
        "Spearman's rho for each `benchmark` given (`men`, `simlex`, `wordsim`), on the `pairs` "
        "whose words both have a vector; `coverage` is their share of `total_pairs`. `core_rho` "
        "is for the `core_pairs`, in which neither word is a projected extra.",
        benchmark=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, coverage=REAL,
        core_rho=REAL, core_pairs=COUNT, note=TEXT,
    ),
    "neighbours": table(
        "analysis",
        "The nearest other items to each kept AAN, from `rank` 1, by corpus vectors.",
        item=TEXT, rank=ID, neighbour=TEXT, cosine=REAL, item_id=ID, neighbour_id=ID,
        neighbour_kind=TEXT,
    ),
    "approximation": table(
        "analysis",
        "The mean cosine of composed with corpus AAN vectors, with a 95% bootstrap interval for "
        "`all`. `t` is Welch's, flexible minus rigid, adjusted over the models. `random_99th` is "
        "the 99th percentile of the cosines of random pairs of corpus AAN vectors.",
        model=TEXT, all=REAL, flexible=REAL, rigid=REAL, all_low=REAL, all_high=REAL,
        flexible_items=COUNT, rigid_items=COUNT, **_TEST, random_99th=REAL, note=TEXT,
    ),
    "approximation_by_aan": table(
        "analysis",
        "The cosine of the composed with the corpus vector, for each attested AAN of `measures`.",
        **_AAN, model=TEXT, cosine=REAL, compared=FLAG,
    ),
    "model_comparisons": table(
        "analysis",
        "Paired t-tests between models' approximations. `difference` is the mean of `model` minus "
        "`other`. `family` is `paper` for two of the paper's models, else `added`.",
        model=TEXT, other=TEXT, difference=REAL, **_TEST, family=TEXT, items=COUNT, note=TEXT,
    ),
    "flexible_vs_rigid": table(
        "analysis",
        "Welch's t for each measure, positive when flexible AANs' mean is the larger. Bonferroni's "
        "correction is within a `family`: the `paper`'s 26 rows, or those `added`. `effect` is "
        "Cohen's d, with a 95% interval from resampling unordered pairs of adjectives.",
        model=TEXT, measure=TEXT, **_TEST, family=TEXT, **_EFFECT, flexible_mean=REAL,
        rigid_mean=REAL, flexible_items=COUNT, rigid_items=COUNT, note=TEXT,
    ),
    "attested_vs_unattested": table(
        "analysis",
        "Paired t for each measure on rigid AANs, the attested order minus its reverse. The "
        "`paper`'s `family` has 21 rows. `effect` is the mean difference over its standard "
        "deviation, with an interval as in `flexible_vs_rigid`.",
        model=TEXT, measure=TEXT, **_TEST, family=TEXT, **_EFFECT, attested_mean=REAL,
        unattested_mean=REAL, items=COUNT, note=TEXT,
    ),
}  # fmt: skip
