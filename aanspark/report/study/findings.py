"""The paper's twelve claims, each with the table and the rule that judge it.

The rules are in `verdicts.py`. In the names of measures, `ax` is the outer adjective, `ay` the
inner one and `n` the noun. So `cos_axn` is a phrase's cosine with "outer adjective + noun".
"""

from collections.abc import Mapping
from typing import NamedTuple

from aanspark.base.wording import Row
from aanspark.replication import paper
from aanspark.replication.aans import Key
from aanspark.report.study.outcomes import Judgement, Verdict
from aanspark.report.study.result_tables import deciding_table, graded_paper_effects
from aanspark.report.study.verdicts import (
    HIGHER,
    LOWER,
    Corpus,
    judge_above_chance,
    judge_across_models,
    judge_association_is_strongest,
    judge_flexible_share,
    judge_inner_binding,
    judge_lfm_is_best,
)
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.results import FREQUENT

Tables = Mapping[str, list[Row]]
"""The rows of each result table, by the table's name."""

_NO_TABLE = "The study lacks the table that judges this. Run `aanspark run` on it again."


class Finding(NamedTuple):
    """One line of the report's list of the paper's claims."""

    claim: str
    """The paper's claim, or the same as a question for a language that the paper did not study."""
    verdict: Verdict
    evidence: str
    table: str
    """The name of the table that the verdict rests on, to which the report links."""


class _Claim(NamedTuple):
    statement: str
    question: str
    table: str
    judgement: Judgement


def corpus_of(study: StudyFolder, beside_paper: bool) -> Corpus:
    composition = study.facts("composition")
    examples = composition["training_ans"] / max(composition["adjectives"], 1)
    return Corpus(study.facts("frequencies")["tokens"], examples, beside_paper)


def findings(tables: Tables, corpus: Corpus) -> list[Finding]:
    """Judge each of the paper's claims, in the report's order. `tables` is from `result_rows`."""
    shares = (tables.get(name, []) for name in ("flexible_share", FREQUENT["flexible_share"]))
    claims = [
        _Claim(
            "Flexible order is nearly as common as rigid.",
            "Is flexible order nearly as common as rigid?",
            "growth",
            judge_flexible_share(next(shares), next(shares), corpus),
        ),
        *_claims_on_composition(tables, corpus),
        *_claims_on_flexibility(tables, corpus),
        *_claims_on_orders(tables, corpus),
    ]
    return [
        Finding(c.statement if corpus.beside_paper else c.question, *c.judgement, c.table)
        for c in claims
    ]


def _claims_on_composition(tables: Tables, corpus: Corpus) -> list[_Claim]:
    """Judge the claims on how closely composed vectors approximate those from the corpus."""
    name = deciding_table(tables, "approximation")
    comparisons = tables[deciding_table(tables, "model_comparisons")]
    return [
        _Claim(
            "Models trained on two-word phrases predict the vectors of three-word ones, more "
            "closely than 99% of random pairs of phrases match.",
            "Do models trained on two-word phrases predict the vectors of three-word ones, more "
            "closely than 99% of random pairs of phrases match?",
            "approximation",
            judge_above_chance(tables[name], corpus, is_frequent=name in FREQUENT.values()),
        ),
        _Claim(
            "Of the paper's models, lfm predicts them best.",
            "Does lfm predict them better than wadd, fadd and mult?",
            "approximation",
            judge_lfm_is_best(tables[name], comparisons, corpus),
        ),
    ]


def _claims_on_flexibility(tables: Tables, corpus: Corpus) -> list[_Claim]:
    """Judge the claims on flexible phrases by the graded tests. `HIGHER` means higher if freer."""
    tests = tables.get("graded_tests", [])
    papers = {key: size for key, size in graded_paper_effects(tests).items() if key in paper.GRADED}
    claims = [
        (
            "Flexible phrases are predicted better than rigid ones.",
            "Are flexible phrases predicted better than rigid ones?",
            judge_across_models(tests, "approximation", HIGHER, papers, corpus),
        ),
        (
            "Flexible phrases stay closer to the noun.",
            "Do flexible phrases stay closer to the noun?",
            judge_across_models(tests, "cos_n", HIGHER, papers, corpus),
        ),
        (
            "Flexible phrases stay closer to outer adjective + noun.",
            "Do flexible phrases stay closer to the noun with the outer adjective?",
            judge_across_models(tests, "cos_axn", HIGHER, papers, corpus),
        ),
        (
            "Rigid phrases lie closer to the inner adjective.",
            "Do rigid phrases lie closer to the inner adjective?",
            judge_across_models(tests, "cos_ay", LOWER, papers, corpus),
        ),
        (
            "In rigid phrases the inner adjective is more tightly bound to the noun.",
            "Is the inner adjective more tightly bound to the noun in rigid phrases?",
            judge_inner_binding(tests, corpus),
        ),
    ]
    untested = Judgement(Verdict.UNTESTED, _NO_TABLE)
    return [
        _Claim(statement, question, "graded_tests", judgement if tests else untested)
        for statement, question, judgement in claims
    ]


def _claims_on_orders(tables: Tables, corpus: Corpus) -> list[_Claim]:
    """Judge the claims on a rigid phrase's two orders. `HIGHER` means higher when attested."""
    name = "attested_vs_unattested"
    tests = tables[deciding_table(tables, name)]
    papers: dict[Key, float] = {
        key: size
        for key, size in paper.ORDER_EFFECTS.items()
        if abs(paper.ATTESTED_VS_UNATTESTED[key]) >= paper.SIGNIFICANT_T
    }
    return [
        _Claim(
            "The order that people use is closer to its inner adjective than the reverse is.",
            "Is the order that people use closer to its inner adjective than the reverse is?",
            name,
            judge_across_models(tests, "cos_ay", HIGHER, papers, corpus),
        ),
        _Claim(
            "The order that people use is further from its outer adjective.",
            "Is the order that people use further from its outer adjective?",
            name,
            judge_across_models(tests, "cos_ax", LOWER, papers, corpus),
        ),
        _Claim(
            "The order that people use is further from outer adjective + noun.",
            "Is the order that people use further from the noun with the outer adjective?",
            name,
            judge_across_models(tests, "cos_axn", LOWER, papers, corpus),
        ),
        _Claim(
            "Association with the noun is the strongest cue to that order.",
            "Is association with the noun the strongest cue to that order?",
            name,
            judge_association_is_strongest(tests, corpus),
        ),
    ]
