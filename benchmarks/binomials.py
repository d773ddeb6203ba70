"""The joint model of a study's binomials, beside a table of binomials with coded constraints.

python -m benchmarks.binomials STUDY binomials.csv

The study needs the stage `frequencies`, with `patterns.binomial.enabled`. The table has `WordA` and
`WordB`, the share of that order (`RelFreq`), a model's preference for it (`GenPref`), and how far
`Freq`, `Len`, `Lapse` and `*BStress` favour it.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit

from aanspark.study.folder import StudyFolder
from aanspark.variation.regression import logistic
from aanspark.variation.regression.joint import joint_model
from aanspark.variation.regression.observations import Observations

CODED = {"log_frequency": "Freq", "syllables": "Len", "lapse": "Lapse", "final_stress": "*BStress"}
FEWEST_USES = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("table")
    given = parser.parse_args()
    observations = Observations(StudyFolder.open(given.study), "binomial", {})
    sample = observations.table(observations.sample)
    model = joint_model(observations, sample)
    print(model.facts)
    if model.facts["reason"]:
        return
    coefficients = pd.DataFrame(model.coefficients).set_index("predictor")
    print(coefficients[["estimate", "low", "high"]].round(3))
    print(pd.DataFrame(model.accuracy).round(3).to_string())

    theirs = pd.read_csv(given.table, keep_default_na=False)
    uses = pd.concat(piece.to_pandas() for piece in observations.of_uses())
    columns = [f"diff_{name}" for name in coefficients.index[1:]]
    # The table has forms, whose alphabetical order need not be that of their lemmas.
    turned = uses.assign(a_form=uses.b_form, b_form=uses.a_form, alphabetical=~uses.alphabetical)
    turned[columns] *= -1
    groups = pd.concat([uses.assign(sign=1), turned.assign(sign=-1)]).groupby(["a_form", "b_form"])
    ours = groups[["alphabetical", "sign", *columns]].mean().assign(uses=groups.size())
    both = theirs.join(ours, on=["WordA", "WordB"], how="inner")
    print(f"{len(both)} of the table's {len(theirs)} binomials are in the corpus")
    common = both[both.uses >= FEWEST_USES]
    print(
        f"{len(common)} have {FEWEST_USES} uses: r of shares",
        r(common.alphabetical, common.RelFreq),
    )
    for name, coded in CODED.items():
        print(f"r of diff_{name} with {coded}", r(both[f"diff_{name}"], both[coded]))

    rows = sample.to_pandas()
    listed = set(map(frozenset, zip(both.WordA, both.WordB, strict=True)))
    rows = rows[
        [frozenset(pair) not in listed for pair in zip(rows.a_form, rows.b_form, strict=True)]
    ]
    x = np.column_stack([np.ones(len(rows)), rows[columns].fillna(0)])
    weights = logistic.fit(x, rows.alphabetical.to_numpy())
    predicted = expit(np.column_stack([both.sign, both[columns].fillna(0)]) @ weights)
    print("Fitted without the table's pairs: r with GenPref", r(predicted, both.GenPref))
    decided = (both.RelFreq != 0.5).to_numpy()
    for name, values in (("ours", predicted), ("GenPref", both.GenPref.to_numpy())):
        right = np.mean(((values > 0.5) == (both.RelFreq > 0.5))[decided])
        print(f"{name}: r with RelFreq {r(values, both.RelFreq)}, commoner order right {right:.1%}")


def r(first, second):
    return round(pd.DataFrame(np.column_stack([first, second])).corr().iloc[0, 1], 2)


if __name__ == "__main__":
    main()
