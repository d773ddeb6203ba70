"""Lemmas from a pipeline's lists of base forms and a language's rules of inflection."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from aanspark.corpus.tagger.training.labelling import Knowledge
from aanspark.language.schema.raw_text import Inflection

Frequency = Callable[[str, str | None], float]
"""How often a word has a tag, or any."""


def _inflect(base: str, rule: Inflection) -> list[str]:
    for expression, endings in rule.spellings:
        if found := re.search(expression, base):
            return [base[: found.start()] + found.expand(ending) for ending in endings]
    return [base + rule.ending]


def _bases(lists: Knowledge, part: str) -> set[str]:
    words = lists.bases.get(part, ())
    return {w for w in words if len(w) > 1 and w.islower() and w.replace("-", "").isalpha()}


def _candidates(lists: Knowledge, rule: Inflection) -> dict[str, list[str]]:
    """Each inflected form's possible lemmas; an irregular form has only those that are listed."""
    found = defaultdict(list)
    for base in sorted(_bases(lists, rule.part)):
        for form in _inflect(base, rule):
            found[form].append(base)
    for form, bases in lists.irregular.get(rule.part, {}).items():
        if form.isalpha() and re.search(rule.irregular, form):
            found[form] = [*bases, *(found[form] if re.search(rule.also_regular, form) else [])]
    return found


def dictionary_bits(
    lists: Knowledge, rules: Iterable[Inflection], attested: set[str]
) -> dict[str, int]:
    """For each word, a bit for each of `lists.bases`, and for each inflection, that it can be."""
    groups: list[Iterable[str]] = [_bases(lists, part) for part in lists.bases]
    for rule in rules:
        forms = _candidates(lists, rule)
        groups.append(attested.intersection(forms) if rule.attested else forms)
    bits: dict[str, int] = defaultdict(int)
    for bit, group in enumerate(groups):
        for word in group:
            bits[word] |= 1 << bit % 12
    return bits


def listed_lemmas(lists: Knowledge, rule: Inflection, frequency: Frequency) -> dict[str, str]:
    # A base form that only looks inflected (clever, modest, physics) is its own lemma.
    lemmas = {word: word for word in _bases(lists, rule.part) if word.endswith(rule.ending)}
    for form, bases in _candidates(lists, rule).items():
        best = max(bases, key=lambda base: frequency(base, rule.base_tag))
        uses = frequency(form, None)
        # For a word that the lists allow to be either: upper is not up, nor physics physic.
        is_base = re.search(rule.lookalikes, form) and uses > 4 * frequency(best, rule.base_tag)
        if (uses and not is_base) if form in lemmas else (uses or not rule.attested):
            lemmas[form] = best
    return lemmas
