"""Each of the paper's claims, and what this study's numbers say about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from aanspark.report.tables import CONTROLLED
from aanspark.report.verdicts import (
    Verdict,
    above_chance,
    best_model,
    binding,
    by_model,
    judge_share,
    of_measure,
    strongest_cue,
)
from aanspark.report.wording import Row

Tables = Mapping[str, list[Row]]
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
    classes, orders = tables.get(CONTROLLED), tables["attested_vs_unattested"]

    def of_classes(claim: str, measure: str, sign: int) -> Finding:
        if classes is None:
            return Finding(claim, Verdict.UNTESTED, _NO_TABLE, "flexible_vs_rigid")
        if measure == "delta_pmi_free":
            return Finding(claim, *binding(classes), CONTROLLED)
        return Finding(claim, *by_model(of_measure(classes, measure), sign), CONTROLLED)

    def of_orders(claim: str, measure: str, sign: int) -> Finding:
        return Finding(
            claim, *by_model(of_measure(orders, measure), sign), "attested_vs_unattested"
        )

    found = [
        Finding(
            "Flexible order is nearly as common as rigid.",
            *judge_share(tables["growth"], tables.get("flexible_share", []), as_claims),
            "growth",
        ),
        Finding(
            "Models trained on two-word phrases predict the vectors of three-word ones.",
            *above_chance(tables["approximation"]),
            "approximation",
        ),
        Finding(
            "Of the paper's models, lfm predicts them best.",
            *best_model(tables["approximation"], tables["model_comparisons"], examples),
            "approximation",
        ),
        of_classes("Flexible phrases are predicted better than rigid ones.", "approximation", +1),
        of_classes("Flexible phrases stay closer to the noun.", "cos_n", +1),
        of_classes("Flexible phrases stay closer to outer adjective + noun.", "cos_axn", +1),
        of_classes("Rigid phrases lie closer to the inner adjective.", "cos_ay", -1),
        of_classes(
            "In rigid phrases the inner adjective is more tightly bound to the noun.",
            "delta_pmi_free",
            +1,
        ),
        of_orders("The attested order is closer to its inner adjective.", "cos_ay", +1),
        of_orders("The attested order is further from its outer adjective.", "cos_ax", -1),
        of_orders("The attested order is further from outer adjective + noun.", "cos_axn", -1),
        Finding(
            "Association with the noun is the strongest cue to the attested order.",
            *strongest_cue(orders),
            "attested_vs_unattested",
        ),
    ]
    if as_claims:
        return found
    return [replace(own, claim=asked) for own, asked in zip(found, _QUESTIONS, strict=True)]


_QUESTIONS = (
    "Is flexible order nearly as common as rigid?",
    "Do models trained on two-word phrases predict the vectors of three-word ones?",
    "Does lfm predict them better than wadd, fadd and mult?",
    "Are flexible phrases predicted better than rigid ones?",
    "Do flexible phrases stay closer to the noun?",
    "Do flexible phrases stay closer to the noun with the outer adjective?",
    "Do rigid phrases lie closer to the inner adjective?",
    "Is the inner adjective more tightly bound to the noun in rigid phrases?",
    "Is the attested order closer to its inner adjective?",
    "Is the attested order further from its outer adjective?",
    "Is the attested order further from the noun with the outer adjective?",
    "Is association with the noun the strongest cue to the attested order?",
)
"""In the order of `findings`."""
