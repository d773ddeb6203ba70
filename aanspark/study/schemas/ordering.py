"""The tables of the order predictor and the joint model: their evidence and their results."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, ID, REAL, SUMS, TEXT, table

LONGEST_RUN = 5
PREDICTOR_KINDS = ("noun", "propn", "adj", "participle", "number")
"""The kinds of modifier in `modifiers` and `lone_modifiers`, which the predictor tells apart."""
EVIDENCE_TABLES = ("stacks", "modifiers", "lone_modifiers", "lone_adjectives")
"""The large tables of counts from which the predictor learns. The others hold results."""

TABLES = {
    "stacks": table(
        "ordering",
        f"This table counts every two adjectives, adjacent or not, in a run of 2 to {LONGEST_RUN} "
        "adjectives that stands directly before a noun or name. `adjectives` is the length of the "
        "run, and `noun` is the first word after it. A form is lower-cased, and is null if it "
        "equals the lemma: *best* is `good` with the form `best`. `head` is the second noun of an "
        "A A N N phrase, and is otherwise null.",
        first=TEXT, first_form=TEXT, second=TEXT, second_form=TEXT, noun=TEXT, head=TEXT,
        adjectives=pa.int8(), **SUMS,
    ),
    "modifiers": table(
        "ordering",
        f"This table counts every two words, adjacent or not, in a run of 2 to {LONGEST_RUN} "
        "modifiers before a `noun`, unless both are adjectives. An example is *blue leather* in "
        "*blue leather jacket*. `modifiers` is the length of the run. A kind is `noun`, `propn`, "
        "`adj`, `participle` or `number`. Forms are as in `stacks`.",
        first=TEXT, first_form=TEXT, second=TEXT, second_form=TEXT, first_kind=TEXT,
        second_kind=TEXT, noun=TEXT, modifiers=pa.int8(), **SUMS,
    ),
    "lone_modifiers": table(
        "ordering",
        "This table counts each `noun` that has just one `modifier` before it, where that is not "
        "an adjective, as in *leather jacket*. `form` and `kind` are as in `modifiers`.",
        modifier=TEXT, form=TEXT, kind=TEXT, noun=TEXT, **SUMS,
    ),
    "lone_adjectives": table(
        "ordering",
        "This table counts adjectives that have no adjective next to them, by the kind of word "
        "`before` and `after` them. `capitalised` is false at the start of a sentence. `form` is "
        "as in `stacks`. `accompanied` is true if the adjective shares its noun with another "
        "modifier.",
        adjective=TEXT, form=TEXT, capitalised=FLAG, before=TEXT, after=TEXT, accompanied=FLAG,
        **SUMS,
    ),
    "order_accuracy": table(
        "ordering",
        "There is a row for each `method` and each `pattern` of two adjectives, with the commonest "
        "pattern first. `all` is the share of the pattern's held-out `tokens` whose order the "
        "method gets right. A tie counts as half right. `seen` and `unseen` split the tokens by "
        "whether the two adjectives have that pattern, in either order, in the rest of the corpus. "
        "`by_phrase` counts each triple once. `kind` is `predictor`, `baseline`, or `without` for "
        "the predictor with one family of features withheld.",
        kind=TEXT, method=TEXT, description=TEXT, all=REAL, seen=REAL, unseen=REAL, by_phrase=REAL,
        log_loss=REAL, pattern=TEXT, tokens=COUNT,
    ),
    "order_further": table(
        "ordering",
        "This table gives the predictor's `accuracy` and mean `confidence` on held-out `phrases`, "
        "each counted once. There is a row for each further `question` that the corpus can test: "
        "`mixed` (the order of modifiers of other kinds), `placement` (before or after the noun) "
        "and `arrangement` (both pattern and order).",
        question=TEXT, description=TEXT, phrases=COUNT, accuracy=REAL, confidence=REAL,
        baseline=REAL, baseline_description=TEXT,
    ),
    "order_cosines": table(
        "ordering",
        "This table shows how well the paper's five cosines predict order under each `model`, on "
        "the held-out `phrases` that the model can compose. It gives the accuracy of the cosines "
        "`alone`, of the `predictor`, and of `both` joined by logistic regression.",
        model=TEXT, phrases=COUNT, alone=REAL, predictor=REAL, both=REAL,
    ),
    "order_calibration": table(
        "ordering",
        "Each row is a bin of held-out `phrases`, for which the predictor gives its preferred "
        "order a probability from `low` to `high`. `predicted` is the mean of that probability, "
        "and `observed` is the share of uses that are in that order. `pattern` may also be "
        "`placement` or `arrangement`, as in `order_further`.",
        low=REAL, high=REAL, phrases=COUNT, predicted=REAL, observed=REAL, pattern=TEXT,
    ),
    "adjective_scale": table(
        "ordering",
        "This table ranks the commonest adjectives, and those of the norms, from outermost to "
        "innermost. `position` is the mean log odds of standing further from the noun than a "
        "common adjective does, in whichever of AAN and NAA is commoner. `cluster` numbers the "
        "bands of the scale from 1, the outermost. `first` and `second` count the distinct phrases "
        "of that pattern in which the adjective is written first and second.",
        adjective=TEXT, position=REAL, cluster=ID, first=COUNT, second=COUNT, classes=TEXT,
        subjectivity=REAL,
    ),
    "scale_classes": table(
        "ordering",
        "If `ordering.classes` is set, this table gives the mean `position` of each class of "
        "adjectives, and its standard `deviation`.",
        name=TEXT, adjectives=COUNT, position=REAL, deviation=REAL,
    ),
    "scale_norms": table(
        "ordering",
        "There is a row for each `norm` that was given. `r2` is the share of the scale's variance "
        "that the norm explains, and `chance` is the share expected by chance. `accuracy` is that "
        "of ordering by the norm, and `scale_accuracy` that of ordering by the scale. Both are "
        "measured on the held-out `phrases` whose two adjectives the norm covers.",
        norm=TEXT, adjectives=COUNT, r2=REAL, chance=REAL, phrases=COUNT, accuracy=REAL,
        scale_accuracy=REAL,
    ),
    "coordination": table(
        "ordering",
        "This table gives each `measure` for stacked and for coordinated pairs, counting each "
        "triple once. `baseline` is what a random order would give.",
        measure=TEXT, description=TEXT, stacked=REAL, coordinated=REAL, baseline=REAL,
    ),
    "compounds": table(
        "ordering",
        "This table lists the commonest A A N N phrases, in a language that writes compounds as "
        "two words. `attachment` says whether the second adjective belongs to the `first_noun` or "
        "to the `compound`, going by which noun it modifies more readily when alone. `margin` is "
        "the difference in smoothed PMI. `attested` is the corpus's own answer, if it gives just "
        "one. That is `first_noun` if the two words are also written with a hyphen, and `compound` "
        "if another adjective is also seen between the adjective and these nouns.",
        first=TEXT, second=TEXT, noun=TEXT, head=TEXT, count=COUNT, attachment=TEXT, margin=REAL,
        attested=TEXT,
    ),
    "compound_accuracy": table(
        "ordering",
        "This table shows how often each `method` agrees with `compounds.attested`, over distinct "
        "A N N `phrases`. It gives the agreement on `all` of them, on those with each of the two "
        "answers, and the mean of those two (`balanced`).",
        method=TEXT, phrases=COUNT, all=REAL, first_noun=REAL, compound=REAL, balanced=REAL,
    ),
    "joint_coefficients": table(
        "ordering",
        "Each row is a coefficient of the [regression of order](regression.md) on its predictors. "
        "The error, interval and `p` allow for shared words and documents.",
        pattern=(TEXT, "The pattern to which the model was fitted."),
        predictor=(TEXT, "The predictor. In the observations its column starts with `diff_`."),
        family=(TEXT, "The group of related predictors that it belongs to."),
        description=(TEXT, "The predictor in words."),
        estimate=(REAL, "The change in the log odds of standing first, for one unit more."),
        error=(REAL, "The estimate's standard error."),
        df=(REAL, "The degrees of freedom of its t distribution."),
        low=(REAL, "The lower end of its 95% interval."),
        high=(REAL, "The upper end of that interval."),
        p=(REAL, "The two-sided p-value."),
        scale=(REAL, "A typical difference between two words: the root mean square where known."),
        known=(REAL, "The share of rows in which the predictor is known."),
    ),
    "joint_accuracy": table(
        "ordering",
        "This table gives the joint model's accuracy and log loss on held-out pairs, with some "
        "predictors `alone` and with them `withheld`. The intercept always stays. `kind` says "
        "whether the row is about one `predictor`, a `family` of them, or all of them (`model`). "
        "`alone_differing` is `alone` on just the rows in which those predictors are known and "
        "tell the two words apart.",
        pattern=TEXT, kind=TEXT, name=TEXT, alone=REAL, alone_differing=REAL, withheld=REAL,
        log_loss_alone=REAL, log_loss_withheld=REAL,
    ),
    "adjective_affinity": table(
        "ordering",
        "There is a row for the `outer` and for the `inner` `adjective`. `phrases` counts the "
        "distinct phrases in which the other adjective has a base noun, among at most "
        "500,000 random ones. `base_pmi` is this "
        "adjective's mean PMI with that base noun, and `noun_pmi` with the phrase's noun. "
        "`with_other` is the share of phrases in which the former is higher. See "
        "[regression.md](regression.md).",
        adjective=TEXT, phrases=COUNT, with_other=REAL, base_pmi=REAL, noun_pmi=REAL, examples=TEXT,
    ),
}  # fmt: skip
