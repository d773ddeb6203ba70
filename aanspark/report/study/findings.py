"""Each of the paper's claims, and what this study's numbers say about it."""

from collections.abc import Mapping
from dataclasses import dataclass

from aanspark.base.wording import Row
from aanspark.report.study.results import CONTROLLED
from aanspark.report.study.verdicts import (
    Verdict,
    above_chance,
    best_model,
    binding,
    by_model,
    judge_share,
    of_measure,
    strongest_cue,
)

Tables = Mapping[str, list[Row]]
_Judged = tuple[Verdict, str, str]
"""The last three fields of a `Finding`."""
_ORDERS = "attested_vs_unattested"
_NO_TABLE = "The study lacks the table that judges this. Run `aanspark run` on it again."


@dataclass(frozen=True)
class Finding:
    claim: str
    """Or the question, for a language that the paper did not study."""
    verdict: Verdict
    evidence: str
    table: str
    """The table that it rests on."""


def examples_per_adjective(composition: Row) -> float:
    """From the facts of that stage."""
    return composition["training_ans"] / max(composition["adjectives"], 1)


def findings(tables: Tables, examples: float, as_claims: bool = True) -> list[Finding]:
    """`tables` has the rows of the result tables, and `examples` is `examples_per_adjective`."""
    return [
        Finding(claim if as_claims else question, *judged)
        for claim, question, judged in _claims(tables, examples, as_claims)
    ]


def _claims(tables: Tables, examples: float, beside: bool) -> list[tuple[str, str, _Judged]]:
    """Each as the paper makes it, and as a question."""
    predicted, orders = tables["approximation"], tables[_ORDERS]
    share = judge_share(tables["growth"], tables.get("flexible_share", []), beside)
    return [
        (
            "Flexible order is nearly as common as rigid.",
            "Is flexible order nearly as common as rigid?",
            (*share, "growth"),
        ),
        (
            "Models trained on two-word phrases predict the vectors of three-word ones.",
            "Do models trained on two-word phrases predict the vectors of three-word ones?",
            (*above_chance(predicted), "approximation"),
        ),
        (
            "Of the paper's models, lfm predicts them best.",
            "Does lfm predict them better than wadd, fadd and mult?",
            (*best_model(predicted, tables["model_comparisons"], examples), "approximation"),
        ),
        (
            "Flexible phrases are predicted better than rigid ones.",
            "Are flexible phrases predicted better than rigid ones?",
            _of_classes(tables, "approximation", +1),
        ),
        (
            "Flexible phrases stay closer to the noun.",
            "Do flexible phrases stay closer to the noun?",
            _of_classes(tables, "cos_n", +1),
        ),
        (
            "Flexible phrases stay closer to outer adjective + noun.",
            "Do flexible phrases stay closer to the noun with the outer adjective?",
            _of_classes(tables, "cos_axn", +1),
        ),
        (
            "Rigid phrases lie closer to the inner adjective.",
            "Do rigid phrases lie closer to the inner adjective?",
            _of_classes(tables, "cos_ay", -1),
        ),
        (
            "In rigid phrases the inner adjective is more tightly bound to the noun.",
            "Is the inner adjective more tightly bound to the noun in rigid phrases?",
            _of_classes(tables, "delta_pmi_free", +1),
        ),
        (
            "The attested order is closer to its inner adjective.",
            "Is the attested order closer to its inner adjective?",
            _of_orders(tables, "cos_ay", +1),
        ),
        (
            "The attested order is further from its outer adjective.",
            "Is the attested order further from its outer adjective?",
            _of_orders(tables, "cos_ax", -1),
        ),
        (
            "The attested order is further from outer adjective + noun.",
            "Is the attested order further from the noun with the outer adjective?",
            _of_orders(tables, "cos_axn", -1),
        ),
        (
            "Association with the noun is the strongest cue to the attested order.",
            "Is association with the noun the strongest cue to the attested order?",
            (*strongest_cue(orders), _ORDERS),
        ),
    ]


def _of_classes(tables: Tables, measure: str, sign: int) -> _Judged:
    if CONTROLLED not in tables:
        return Verdict.UNTESTED, _NO_TABLE, "flexible_vs_rigid"
    if measure == "delta_pmi_free":
        return *binding(tables[CONTROLLED]), CONTROLLED
    return *by_model(of_measure(tables[CONTROLLED], measure), sign), CONTROLLED


def _of_orders(tables: Tables, measure: str, sign: int) -> _Judged:
    return *by_model(of_measure(tables[_ORDERS], measure), sign), _ORDERS
