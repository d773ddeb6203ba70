"""The methods paragraphs that reports offer for a paper, made from a run's settings and counts."""

from collections.abc import Sequence

from aanspark import __version__
from aanspark.base.wording import Row, counted, large, listed, whole
from aanspark.report.study.method import whole_counts
from aanspark.report.study.subject import PATTERN_DESCRIPTIONS
from aanspark.study import migrations
from aanspark.study.folder import StudyFolder
from aanspark.variation.comparing.comparison import Comparison
from aanspark.variation.comparing.grouping import Question
from aanspark.variation.reviewing.precision import Precision

_WEIGHTINGS = {
    "ppmi": "positive pointwise mutual information",
    "epmi": "exponential pointwise mutual information",
    "plmi": "positive local mutual information",
    "plog": "their logarithm",
}
_REDUCTIONS = {"nmf": "non-negative matrix factorisation", "svd": "singular value decomposition"}
_TOOL = f"aanspark {__version__}"


def study_methods(study: StudyFolder) -> str:
    """Describe how a study's corpus was read, and how its vectors and tests were made."""
    settings, stack = study.settings, study.settings.stack
    space, kept = study.facts("space"), study.facts("analysis")["kept"]
    least = whole_counts(study.facts("cooccurrence")["thresholds"])
    unit = "distinct sentence" if settings.counting.distinct_sentences else "use"
    sentences = [f"We analysed the corpus with {_TOOL}.", *_on_corpus(study, stack.name)]
    if {"flexible_above", "rigid_above"} <= least.keys():
        ceiling = f" and at most {whole(least['rigid_below'])}" if "rigid_below" in least else ""
        sentences.append(
            "Following Vecchi, Zamparelli and Baroni (2013), and after their filters, we called a "
            f"phrase flexible if each order had at least {counted(least['flexible_above'], unit)}, "
            f"and rigid if it had at least {whole(least['rigid_above'])}{ceiling} and was never "
            f"reversed. This gave {whole(kept['flexible'])} flexible and "
            f"{counted(kept['rigid'], 'rigid phrase')}."
        )
    window = settings.counting.window
    reach = f"within {counted(window, 'token')} on each side" if window else "in the same sentence"
    vectors = (
        f"Vectors were made from counts of {counted(space['contexts'], 'context word')} {reach}"
    )
    if weighting := _WEIGHTINGS.get(settings.space.weighting):
        vectors += f", weighted by {weighting}"
    if reduction := _REDUCTIONS.get(settings.space.reduction):
        vectors += f", and reduced to {counted(space['dimensions'], 'dimension')} by {reduction}"
    composition = study.facts("composition")
    sentences.append(f"{vectors}.")
    if models := [m for m in settings.composition.models if m not in composition["skipped"]]:
        sentences.append(
            f"We fitted the composition models {listed(models)} to "
            f"{whole(composition['training_ans'])} phrases of one adjective and a noun."
        )
    if study.facts("analysis")["ratings_used"]:
        compared = sum(study.facts("analysis")["compared"].values())
        sentences.append(f"The paper's tests used the {whole(compared)} phrases rated best.")
    graded = study.table("graded_tests").to_pylist() if study.has_table("graded_tests") else []
    if tested := [row for row in graded if row["p"] is not None]:
        sentences.append(
            "We also regressed each measure on how often a triple is reversed, holding frequency "
            f"fixed, for {whole(tested[0]['items'])} triples."
        )
    if study.has_table("placebo"):
        sentences.append(
            "Standard errors came from a multiway cluster jackknife over adjectives, pairs and "
            "nouns. Tests were two-sided, with Bonferroni's correction at a level of "
            f"{settings.analysis.significance:g}."
        )
    return " ".join(sentences)


def comparison_methods(
    studies: Sequence[StudyFolder], question: Question, comparison: Comparison
) -> str:
    """Describe the corpora of a comparison, its groups and its test."""
    groups, selection = comparison.groups.to_pylist(), question.selection
    sentences = [f"We compared word order with {_TOOL}."]
    for study in studies:
        sentences += _on_corpus(study, selection.pattern, "The" if len(studies) == 1 else "One")
    if question.where:
        sentences.append(f"We kept the documents with {listed(question.where)}.")
    documents, uses = (
        sum(group[name] or 0 for group in groups) for name in ("documents", "phrases")
    )
    kinds = (
        f", each word being of the kind {' or '.join(selection.kinds)}" if selection.kinds else ""
    )
    sentences += [
        f"We divided {counted(documents, 'document')} into {counted(len(groups), 'group')} by "
        f"{question.by or 'corpus'}, and counted {counted(uses, 'use')} of the pattern "
        f"{selection.pattern}{kinds}.",
        "Flexibility is the probability that another text has the two words of a use in the "
        "opposite order.",
    ]
    if comparison.size:
        sentences.append(
            f"It is given at an equal size of {counted(comparison.size, 'use')}, with each pair "
            "counted once in each text."
        )
    sentences.append(
        "We tested whether each group departs from the usual order more often than the others do, "
        "with the words held fixed and texts as the independent units. Tests were two-sided, with "
        "Bonferroni's correction for the number of groups at a level of 0.05."
    )
    return " ".join(sentences)


def mirror_methods(scales: dict[str, list[Row]], fewest_phrases: int, has_norms: bool) -> str:
    """Describe how the `scales` of adjectives, given by name, were fitted and compared."""
    sizes = [f"{name} ({counted(len(rows), 'adjective')})" for name, rows in scales.items()]
    against = (
        "with each other, and with ratings of subjectivity," if has_norms else "with each other"
    )
    return (
        f"With {_TOOL} we fitted a Bradley-Terry scale of adjectives to the order of the distinct "
        f"phrases of each pattern: {listed(sizes or ['none had enough'])}. An adjective needed "
        f"{fewest_phrases} phrases. We compared the scales {against} by Spearman's correlation, "
        "matching languages by model-labelled English glosses. Tests were two-sided, with "
        "Bonferroni's correction at a level of 0.05."
    )


def _on_corpus(study: StudyFolder, pattern: str, article: str = "The") -> list[str]:
    """Return sentences on a corpus's size, its tags, and which of its uses count."""
    read, settings = study.facts("tokenize"), study.settings
    size = f"{large(study.facts('frequencies')['tokens'])} tokens of {study.language.name}"
    if read["documents"]:
        size += f" in {counted(read['documents'], 'document')}"
    if settings.reading.sample < 1:
        size += f", a random sample of {100 * settings.reading.sample:g}%"
    left_out = [
        f"{counted(read[name], 'document')} {why}"
        for name, why in (("copies", "as exact copies"), ("foreign", "as foreign"))
        if read[name]
    ]
    if read["malformed"]:
        left_out.append(f"{counted(read['malformed'], 'record')} as malformed")
    sentences = [f"{article} corpus has {size}."]
    if left_out:
        sentences.append(f"We had left out {listed(left_out)}.")
    if not read["tagged_by_us"]:
        sentences.append("We used its own tags and lemmas.")
    else:
        part = "It was" if read["tagged_by_us"] == read["files"] else "Its raw text was"
        sentences.append(f"{part} tagged and lemmatised automatically by aanspark.")
    how = "dependency arcs" if settings.reading.arcs else "the tags of neighbouring words"
    about = PATTERN_DESCRIPTIONS.get(pattern, f"the pattern {pattern}")
    sentences.append(f"We found the uses of {about} by {how}.")
    has_stacks = study.has_table("occurrences") and migrations.records_stacks(
        study.stored_columns("occurrences")
    )
    if has_stacks and settings.vocabulary.true_stacks and pattern in ("aan", "ana", "naa"):
        sentences.append(
            "Statistics on order leave out fixed terms, and uses in which one word modifies the "
            "other."
        )
    if settings.counting.distinct_sentences or settings.counting.skip_duplicates:
        sentences.append("A repeated sentence counts once in them.")
    if precision := Precision.of(study, pattern):
        sentences.append(str(precision))
    return sentences
