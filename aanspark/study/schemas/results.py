"""The tables of the vectors and the tests. Where a figure is null, the row's `note` says why."""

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
        "This table has the vector of each item of `vocabulary`, in the same order. The vector is "
        "all zeros if the item has no context of positive weight.",
        id=(ID, "The item's row in `vocabulary`."),
        item=(TEXT, "Its lemmas in written order, joined by spaces."),
        kind=(TEXT, "A word's class, or a phrase's pattern."),
        vector=(pa.list_(pa.float32()), "Its vector."),
    ),
    "kept_aans": table(
        "analysis",
        "Each row is a kept AAN. `compared` says whether it enters the approximation table and the "
        "tables of tests. If it does not, `dropped` says why.",
        **_AAN, id=ID, item=TEXT, count=COUNT, reverse_count=COUNT, compared=FLAG, dropped=TEXT,
    ),
    "measures": table(
        "analysis",
        "This table has the measures of each kept AAN that every model can compose. It also has "
        "those of each rigid AAN's reverse, for which `attested` is false and there is no corpus "
        "vector. If there is a gold standard, `compared` is false for the AANs outside it.",
        **_AAN, attested=FLAG, model=TEXT, measure=TEXT, value=REAL, compared=FLAG,
    ),
    "similarity": table(
        "analysis",
        "`rho` is Spearman's correlation between a model's similarities and Mitchell and Lapata's "
        "single `ratings`. It is measured on the `pairs` of ANs that all models cover, out of "
        "`total_pairs`. `p` allows for a pair's many ratings and for shared words, and `p_plain` "
        "does not. `rho_low` and `rho_high` are a 95% interval that makes the same allowance.",
        model=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, ratings=COUNT, note=TEXT,
        p_plain=REAL, rho_low=REAL, rho_high=REAL,
    ),
    "word_similarity": table(
        "analysis",
        "There is a row for each `benchmark` that was given (`men`, `simlex`, `wordsim`). `rho` is "
        "Spearman's correlation on the `pairs` whose words both have a vector, and `coverage` is "
        "their share of `total_pairs`. `core_rho` is measured on the `core_pairs`, in which "
        "neither word is a projected extra. `p` allows for shared words, and `p_plain` does not.",
        benchmark=TEXT, rho=REAL, p=REAL, pairs=COUNT, total_pairs=COUNT, coverage=REAL,
        core_rho=REAL, core_pairs=COUNT, note=TEXT, p_plain=REAL, rho_low=REAL, rho_high=REAL,
    ),
    "neighbours": table(
        "analysis",
        "This table lists the other items that are nearest to each kept AAN, by corpus vectors. "
        "The nearest has `rank` 1.",
        item=TEXT, rank=ID, neighbour=TEXT, cosine=REAL, item_id=ID, neighbour_id=ID,
        neighbour_kind=TEXT,
    ),
    "approximation": table(
        "analysis",
        "This table gives each model's mean cosine between the composed and the corpus vectors of "
        "AANs, with a 95% interval for `all`. `t` is Welch's t for flexible minus rigid AANs, and "
        "its test is adjusted over the models. `random_99th` is the 99th percentile of the cosines "
        "of random pairs of corpus AAN vectors. The columns of the test are as in "
        "`flexible_vs_rigid`.",
        model=TEXT, all=REAL, flexible=REAL, rigid=REAL, all_low=REAL, all_high=REAL,
        flexible_items=COUNT, rigid_items=COUNT, **_TEST, random_99th=REAL, note=TEXT, **_ROBUST,
    ),
    "approximation_by_aan": table(
        "analysis",
        "This table gives the cosine between the composed and the corpus vector, for each attested "
        "AAN of `measures`.",
        **_AAN, model=TEXT, cosine=REAL, compared=FLAG,
    ),
    "model_comparisons": table(
        "analysis",
        "Each row is a paired t-test between two models' approximations. `difference` is the mean "
        "of `model` minus `other`, with a 95% interval from `low` to `high`. `family` is `paper` "
        "if both models are the paper's, and otherwise `added`. The columns of the test are as in "
        "`flexible_vs_rigid`.",
        model=TEXT, other=TEXT, difference=REAL, **_TEST, family=TEXT, items=COUNT, note=TEXT,
        **_ROBUST, low=REAL, high=REAL,
    ),
    "flexible_vs_rigid": table(
        "analysis",
        "Each row tests one measure with Welch's `t`, which is positive if flexible AANs have the "
        "larger mean. `t`, `df` and `p_plain` treat AANs as independent, as the paper does. "
        "`t_robust`, `df_robust` and `p` allow for shared adjectives, pairs and nouns. "
        "`p_adjusted` is Bonferroni's correction of `p` within a `family`, which is either the "
        "`paper`'s 26 rows or those `added`. `effect` is Cohen's d, with a 95% interval that "
        "excludes 0 when `p` is below .05. A row is `firm` if it is significant with room to spare "
        "for [another NMF](method.md#how-stable-the-space-is).",
        **_CLASSES,
    ),
    "flexible_vs_rigid_controlled": table(
        "analysis",
        "This table compares flexible and rigid AANs more fairly. It takes each triple once, in "
        "its commoner order, and holds frequency fixed ([method](method.md#the-controlled-table)). "
        "`effect` is flexible minus rigid at equal frequency, divided by the residuals' standard "
        "deviation. The two means are not adjusted. The `family` called `paper` is the 31 rows "
        "that bear on the paper's claims. The other columns are as in `flexible_vs_rigid`.",
        **_CLASSES,
    ),
    "attested_vs_unattested": table(
        "analysis",
        "Each row tests one measure on rigid AANs with a paired t, for the attested order minus "
        "its reverse. The `family` called `paper` has 21 rows. `effect` is the mean difference "
        "divided by its standard deviation. The other columns are as in `flexible_vs_rigid`.",
        model=TEXT, measure=TEXT, **_TEST, family=TEXT, **_EFFECT, attested_mean=REAL,
        unattested_mean=REAL, items=COUNT, note=TEXT, **_ROBUST,
    ),
    "graded_tests": table(
        "analysis",
        "The verdicts on flexible phrases rest on these [graded "
        "tests](method.md#the-graded-tests). Each asks whether one measure goes with how often a "
        "triple is reversed, at equal frequency. `effect` is the gap between a triple of free "
        "order and one of fixed order, in standard deviations, and `deviation` is that unit. "
        "`items` counts the triples, and `reversed_items` those that are ever reversed. The "
        "`family` called `paper` is the 14 rows that decide a claim. The other columns are as in "
        "`flexible_vs_rigid`.",
        model=TEXT, measure=TEXT, **_TEST, family=TEXT, **_EFFECT, deviation=REAL, items=COUNT,
        reversed_items=COUNT, note=TEXT, **_ROBUST,
    ),
    "by_frequency": table(
        "analysis",
        "This table repeats the main figures for the AANs that have from `least` to `most` uses. "
        "`value` is the mean cosine if the `measure` is `approximation`, and otherwise the "
        "`effect` of `attested_vs_unattested`. `low` and `high` are its 95% interval.",
        least=COUNT, most=COUNT, model=TEXT, measure=TEXT, value=REAL, low=REAL, high=REAL,
        items=COUNT,
    ),
    "flexible_share": table(
        "analysis",
        "The one row gives the `share` of all kept AANs that are flexible, with a 95% interval "
        "that allows for shared words.",
        share=REAL, share_low=REAL, share_high=REAL, items=COUNT, note=TEXT,
    ),
    "placebo": table(
        "analysis",
        "`rate` is the rate of false findings: the share of random relabellings, by `pair` or by "
        "`adjective`, in which any row of that `table` comes out significant. `draws` counts the "
        "relabellings that could be tested. `rate_plain` is the rate that `p_plain` would give.",
        table=TEXT, relabelling=TEXT, rate=REAL, rate_plain=REAL, draws=COUNT, note=TEXT,
    ),
}  # fmt: skip

FREQUENT = {
    name: f"{name}_frequent"
    for name in ("flexible_share", "approximation", "model_comparisons", "attested_vs_unattested")
}
"""The tables that are repeated for the AANs at the paper's frequencies, and their new names."""
TABLES |= {
    repeated: table(
        "analysis",
        f"This is `{name}` for just the AANs that are [as frequent as the "
        "paper's](method.md#phrases-at-the-papers-frequencies).",
        **{field.name: field.type for field in TABLES[name].schema},
    )
    for name, repeated in FREQUENT.items()
}
