"""The tables of the ordering."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, ID, REAL, SUMS, TEXT, table

LONGEST_RUN = 5
PREDICTOR_KINDS = ("noun", "propn", "adj", "participle", "number")
"""The kinds of modifier in `modifiers` and `lone_modifiers`, which the predictor tells apart."""

TABLES = {
    "stacks": table(
        "frequencies",
        f"Every two adjectives, adjacent or not, of a run of 2 to {LONGEST_RUN} `adjectives` that "
        "stands directly before a noun or name. `noun` is the first word after the run. A form is "
        "lower-cased, and null if it is the lemma: *best* is `good` with the form `best`. `head` "
        "is the second noun of an A A N N phrase, and otherwise null.",
        first=TEXT, first_form=TEXT, second=TEXT, second_form=TEXT, noun=TEXT, head=TEXT,
        adjectives=pa.int8(), **SUMS,
    ),
    "modifiers": table(
        "frequencies",
        f"Every two words, adjacent or not, of a run of 2 to {LONGEST_RUN} `modifiers` before its "
        "`noun`, unless both are adjectives: *blue leather* in *blue leather jacket*. A kind is "
        "`noun`, `propn`, `adj`, `participle` or `number`, and forms are as in `stacks`.",
        first=TEXT, first_form=TEXT, second=TEXT, second_form=TEXT, first_kind=TEXT,
        second_kind=TEXT, noun=TEXT, modifiers=pa.int8(), **SUMS,
    ),
    "lone_modifiers": table(
        "frequencies",
        "A `noun` with just one `modifier` before it, which is no adjective: *leather jacket*. "
        "`form` and `kind` are as in `modifiers`.",
        modifier=TEXT, form=TEXT, kind=TEXT, noun=TEXT, **SUMS,
    ),
    "lone_adjectives": table(
        "frequencies",
        "Adjectives with no adjective next to them, by the kind of word `before` and `after`. "
        "`capitalised` is false at the start of a sentence. `form` is as in `stacks`. One that is "
        "`accompanied` shares its noun with another modifier.",
        adjective=TEXT, form=TEXT, capitalised=FLAG, before=TEXT, after=TEXT, accompanied=FLAG,
        **SUMS,
    ),
    "order_accuracy": table(
        "ordering",
        "For each `pattern` of two adjectives, the commonest first, the share of its held-out "
        "`tokens` whose order a `method` gets right; a tie is half right. `seen` and `unseen` "
        "split them by whether the two adjectives have that pattern, either way, in the rest of "
        "the corpus. `by_phrase` counts each triple once. `kind` is `predictor`, `baseline`, or "
        "`without` for the predictor with one family of features withheld.",
        kind=TEXT, method=TEXT, description=TEXT, all=REAL, seen=REAL, unseen=REAL, by_phrase=REAL,
        log_loss=REAL, pattern=TEXT, tokens=COUNT,
    ),
    "order_further": table(
        "ordering",
        "The predictor's `accuracy` and mean `confidence` on held-out `phrases`, each counted "
        "once, for each further `question` that the corpus can test: `mixed` (modifiers of other "
        "kinds), `placement` (before or after the noun) and `arrangement` (pattern and order).",
        question=TEXT, description=TEXT, phrases=COUNT, accuracy=REAL, confidence=REAL,
        baseline=REAL, baseline_description=TEXT,
    ),
    "order_cosines": table(
        "ordering",
        "What the paper's five cosines under each `model` tell of order, on the held-out `phrases` "
        "that it can compose: their accuracy `alone`, the `predictor`'s, and that of `both` joined "
        "by logistic regression.",
        model=TEXT, phrases=COUNT, alone=REAL, predictor=REAL, both=REAL,
    ),
    "order_calibration": table(
        "ordering",
        "Held-out `phrases` by the probability of the order that the predictor prefers, from `low` "
        "to `high`: the mean probability `predicted`, and the share of uses `observed` in it. "
        "`pattern` may also be `placement` or `arrangement`, as in `order_further`.",
        low=REAL, high=REAL, phrases=COUNT, predicted=REAL, observed=REAL, pattern=TEXT,
    ),
    "adjective_scale": table(
        "ordering",
        "The commonest adjectives, and those of the norms, from outermost to innermost. `position` "
        "is the mean log odds of standing further from the noun than a common adjective, in the "
        "commoner of AAN and NAA. `cluster` numbers the bands of the scale from 1, the outermost. "
        "`first` and `second` count that pattern's distinct phrases in which it is written there.",
        adjective=TEXT, position=REAL, cluster=ID, first=COUNT, second=COUNT, classes=TEXT,
        subjectivity=REAL,
    ),
    "scale_classes": table(
        "ordering",
        "With `ordering.classes`: the mean `position` of each class, and its standard deviation.",
        name=TEXT, adjectives=COUNT, position=REAL, deviation=REAL,
    ),
    "scale_norms": table(
        "ordering",
        "For each `norm` that was given, the share of the scale's variance it explains (`r2`), "
        "and the share expected by `chance`. On the held-out `phrases` whose adjectives it both "
        "covers: the `accuracy` of ordering by it, and by the scale.",
        norm=TEXT, adjectives=COUNT, r2=REAL, chance=REAL, phrases=COUNT, accuracy=REAL,
        scale_accuracy=REAL,
    ),
    "coordination": table(
        "ordering",
        "Each `measure` for stacked and for coordinated pairs, counting each triple once. "
        "`baseline` is what a random order would give.",
        measure=TEXT, description=TEXT, stacked=REAL, coordinated=REAL, baseline=REAL,
    ),
    "compounds": table(
        "ordering",
        "The commonest A A N N phrases, in a language that writes compounds as two words. "
        "`attachment` says whether the second adjective belongs to "
        "the `first_noun` or the `compound`, by which noun it modifies more readily when alone; "
        "`margin` is the difference in smoothed PMI. `attested` is the corpus's own answer, where "
        "it has just one: `first_noun` if the two are also written with a hyphen, `compound` if "
        "another adjective is also seen between the adjective and these nouns.",
        first=TEXT, second=TEXT, noun=TEXT, head=TEXT, count=COUNT, attachment=TEXT, margin=REAL,
        attested=TEXT,
    ),
    "compound_accuracy": table(
        "ordering",
        "Agreement of a `method` with `compounds.attested`, over distinct A N N `phrases`: in "
        "`all`, for each answer, and as the mean of those two (`balanced`).",
        method=TEXT, phrases=COUNT, all=REAL, first_noun=REAL, compound=REAL, balanced=REAL,
    ),
    "joint_coefficients": table(
        "ordering",
        "The [joint model](regression.md) of each `pattern`. `estimate` is the change in the log "
        "odds of `alphabetical` for one unit of the observations' column `diff_` + `predictor`. "
        "Its standard `error`, 95% interval and `p`, by a t with `df` degrees of freedom, allow "
        "for shared words and documents. That column is `known` in a share of the rows, and "
        "`scale` is its root mean square there.",
        pattern=TEXT, predictor=TEXT, family=TEXT, description=TEXT, estimate=REAL, error=REAL,
        df=REAL, low=REAL, high=REAL, p=REAL, scale=REAL, known=REAL,
    ),
    "joint_accuracy": table(
        "ordering",
        "The joint model's accuracy and log loss on held-out pairs, with some predictors `alone` "
        "and with them `withheld`; the intercept always stays. `kind` is `predictor`, `family`, "
        "or `model` for all of them. `alone_differing` is `alone` on just the rows in which they "
        "are known and tell the two words apart.",
        pattern=TEXT, kind=TEXT, name=TEXT, alone=REAL, alone_differing=REAL, withheld=REAL,
        log_loss_alone=REAL, log_loss_withheld=REAL,
    ),
    "adjective_affinity": table(
        "ordering",
        "For the `outer` and the `inner` `adjective`, the distinct `phrases` in which the other "
        "has a base noun: its mean PMI with that and with the phrase's noun, and the share in "
        "which the former is higher (`with_other`). See [regression.md](regression.md).",
        adjective=TEXT, phrases=COUNT, with_other=REAL, base_pmi=REAL, noun_pmi=REAL, examples=TEXT,
    ),
}  # fmt: skip
