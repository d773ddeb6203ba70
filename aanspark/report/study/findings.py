"""The paper's twelve claims, each with the table and the rule that judge it.

The rules are in `verdicts.py`. In the names of measures, `ax` is the outer adjective, `ay` the
inner one and `n` the noun. So `cos_axn` is a phrase's cosine with "outer adjective + noun".
"""

from collections.abc import Mapping
from dataclasses import dataclass

from aanspark.base.wording import Row
from aanspark.report.study.result_tables import CONTROLLED
from aanspark.report.study.verdicts import (
    HIGHER,
    LOWER,
    Judgement,
    Verdict,
    judge_above_chance,
    judge_across_models,
    judge_association_is_strongest,
    judge_flexible_share,
    judge_inner_binding,
    judge_lfm_is_best,
)

Tables = Mapping[str, list[Row]]
"""The rows of each result table, by the table's name."""

_ORDER_TESTS = "attested_vs_unattested"
_NO_TABLE = "The study lacks the table that judges this. Run `aanspark run` on it again."


@dataclass(frozen=True)
class Finding:
    """One line of the list that opens the report."""

    claim: str
    """The paper's claim, or the same as a question for a language that the paper did not study."""
    verdict: Verdict
    evidence: str
    table: str
    """The name of the table that the verdict rests on, to which the report links."""


@dataclass(frozen=True)
class _JudgedClaim:
    statement: str
    question: str
    table: str
    judgement: Judgement


def examples_per_adjective(composition_facts: Row) -> float:
    """Return the mean number of training ANs for each adjective."""
    return composition_facts["training_ans"] / max(composition_facts["adjectives"], 1)


def findings(tables: Tables, examples: float, as_claims: bool = True) -> list[Finding]:
    """Judge each of the paper's claims, and return the findings in the report's order.

    `tables` comes from `result_rows`, and `examples` from `examples_per_adjective`. Unless
    `as_claims` is true, each claim is put as a question and the paper's share is not cited.
    """
    claims = [
        _claim_on_frequency(tables, cite_paper=as_claims),
        *_claims_on_composition(tables, examples),
        *_claims_on_classes(tables),
        *_claims_on_orders(tables[_ORDER_TESTS]),
    ]
    return [
        Finding(
            claim.statement if as_claims else claim.question,
            claim.judgement.verdict,
            claim.judgement.evidence,
            claim.table,
        )
        for claim in claims
    ]


def _claim_on_frequency(tables: Tables, cite_paper: bool) -> _JudgedClaim:
    intervals = tables.get("flexible_share", [])  # A study of format 1 has no such table.
    return _JudgedClaim(
        "Flexible order is nearly as common as rigid.",
        "Is flexible order nearly as common as rigid?",
        "growth",
        judge_flexible_share(tables["growth"], intervals, cite_paper),
    )


def _claims_on_composition(tables: Tables, examples: float) -> list[_JudgedClaim]:
    """Judge the claims on how closely composed vectors approximate those from the corpus."""
    approximation = tables["approximation"]
    return [
        _JudgedClaim(
            "Models trained on two-word phrases predict the vectors of three-word ones.",
            "Do models trained on two-word phrases predict the vectors of three-word ones?",
            "approximation",
            judge_above_chance(approximation),
        ),
        _JudgedClaim(
            "Of the paper's models, lfm predicts them best.",
            "Does lfm predict them better than wadd, fadd and mult?",
            "approximation",
            judge_lfm_is_best(approximation, tables["model_comparisons"], examples),
        ),
    ]


def _claims_on_classes(tables: Tables) -> list[_JudgedClaim]:
    """Judge the claims on flexible and rigid phrases. `HIGHER` means higher in flexible ones.

    Only the tests that control for frequency decide. The paper's own table, `flexible_vs_rigid`,
    ignores frequency and counts a flexible triple in both orders, which cancel out.
    """
    tests = tables.get(CONTROLLED, [])
    claims = [
        (
            "Flexible phrases are predicted better than rigid ones.",
            "Are flexible phrases predicted better than rigid ones?",
            lambda: judge_across_models(tests, "approximation", HIGHER),
        ),
        (
            "Flexible phrases stay closer to the noun.",
            "Do flexible phrases stay closer to the noun?",
            lambda: judge_across_models(tests, "cos_n", HIGHER),
        ),
        (
            "Flexible phrases stay closer to outer adjective + noun.",
            "Do flexible phrases stay closer to the noun with the outer adjective?",
            lambda: judge_across_models(tests, "cos_axn", HIGHER),
        ),
        (
            "Rigid phrases lie closer to the inner adjective.",
            "Do rigid phrases lie closer to the inner adjective?",
            lambda: judge_across_models(tests, "cos_ay", LOWER),
        ),
        (
            "In rigid phrases the inner adjective is more tightly bound to the noun.",
            "Is the inner adjective more tightly bound to the noun in rigid phrases?",
            lambda: judge_inner_binding(tests),
        ),
    ]
    if CONTROLLED not in tables:  # The study is of format 1.
        untested = Judgement(Verdict.UNTESTED, _NO_TABLE)
        return [
            _JudgedClaim(statement, question, "flexible_vs_rigid", untested)
            for statement, question, _ in claims
        ]
    return [
        _JudgedClaim(statement, question, CONTROLLED, judge())
        for statement, question, judge in claims
    ]


def _claims_on_orders(tests: list[Row]) -> list[_JudgedClaim]:
    """Judge the claims on a rigid phrase's two orders. `HIGHER` means higher when attested."""
    return [
        _JudgedClaim(
            "The attested order is closer to its inner adjective.",
            "Is the attested order closer to its inner adjective?",
            _ORDER_TESTS,
            judge_across_models(tests, "cos_ay", HIGHER),
        ),
        _JudgedClaim(
            "The attested order is further from its outer adjective.",
            "Is the attested order further from its outer adjective?",
            _ORDER_TESTS,
            judge_across_models(tests, "cos_ax", LOWER),
        ),
        _JudgedClaim(
            "The attested order is further from outer adjective + noun.",
            "Is the attested order further from the noun with the outer adjective?",
            _ORDER_TESTS,
            judge_across_models(tests, "cos_axn", LOWER),
        ),
        _JudgedClaim(
            "Association with the noun is the strongest cue to the attested order.",
            "Is association with the noun the strongest cue to the attested order?",
            _ORDER_TESTS,
            judge_association_is_strongest(tests),
        ),
    ]
