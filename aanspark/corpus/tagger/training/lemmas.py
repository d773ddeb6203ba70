"""Settle one lemma for each form and tag, from sources that disagree and err."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from aanspark.corpus.tagger.characters import key_of
from aanspark.corpus.tagger.model import Tags, stem_of
from aanspark.corpus.tagger.training.choosing import chosen_lemmas
from aanspark.corpus.tagger.training.endings import Lemmas
from aanspark.corpus.tagger.training.examples import Examples
from aanspark.corpus.tagger.training.labelled import Label
from aanspark.corpus.tagger.training.labelling import Knowledge
from aanspark.corpus.tagger.training.lexicon import Counts
from aanspark.corpus.tagger.training.morphology import listed_lemmas
from aanspark.corpus.tagger.training.vocabulary import Vocabulary
from aanspark.language.schema.raw_text import Training
from aanspark.language.sentences import WORD_CLASSES

_SURE = 3
_HEAD_BYTES = 5

Votes = dict[str, dict[str, Counter[str]]]
"""For each tag without its features, and each form, how often it has each lemma."""


def no_votes() -> Votes:
    return defaultdict(lambda: defaultdict(Counter))


def add_votes(votes: Votes, found: Examples, labels: Sequence[Label], tagset: Tags) -> None:
    known = found.labels >= 0
    cells = (found.forms.ids.astype(np.int64) * len(labels) + found.labels) * 64 + found.tags
    keys, stems = found.forms.keys.strings(), [*map(stem_of, tagset.names)]
    distinct, counts = np.unique(cells[known], return_counts=True)
    for cell, count in zip(distinct.tolist(), counts.tolist(), strict=True):
        form, label = divmod(cell // 64, len(labels))
        # A contraction has the lemma of its first word.
        lemma = key_of(labels[label].lemma).partition(" ")[0].partition("|")[0]
        if any(map(str.isalpha, lemma)) and any(map(str.isalpha, keys[form])):
            votes[stems[cell % 64]][keys[form]][lemma] += count


def _by_rules(
    data: Training, lists: Knowledge, votes: Votes, counts: Counts, tagset: Tags
) -> dict[str, Lemmas]:
    """Tagged files overrule the lists where they are sure, and fill their gaps."""

    def frequency(word: str, tag: str | None) -> float:
        if word not in counts or (tag and tag not in tagset.names):
            return 0
        return (counts[word][:, tagset.names.index(tag)] if tag else counts[word]).sum()

    found = {}
    for rule in data.inflections:
        listed = listed_lemmas(lists, rule, frequency)
        for tag in rule.tags:
            pairs = {form: lemma for form, lemma in listed.items() if "-" not in form}
            for form, own in votes[tag].items():
                lemma, count = own.most_common(1)[0]
                if (form + lemma).isalpha() and (count >= _SURE or form not in pairs):
                    pairs[form] = lemma
            # A verb or adjective with such a tag is seldom one of the look-alikes.
            voters = {f for f, lemma in pairs.items() if f != lemma or rule.part == "noun"}
            found[tag] = Lemmas(pairs, voters)
    return found


def _by_votes(
    data: Training, votes: Votes, checked: Votes, vocabulary: Vocabulary, tagset: Tags
) -> dict[str, Lemmas]:
    found = {}
    for tag, name in tagset.classes.items():
        if (stem := stem_of(tag)) in found or name == "propn":
            continue
        is_open = name in ("noun", "adj", "verb")
        if rules := data.endings.get(stem):
            pairs = chosen_lemmas(rules, votes[stem], vocabulary, WORD_CLASSES.index(name))
        else:
            # A rare form whose lemma is no word had better follow the words that end like it.
            best = {form: own.most_common(1)[0] for form, own in votes[stem].items()}
            pairs = {
                form: lemma
                for form, (lemma, count) in best.items()
                if lemma in vocabulary.rows or count >= _SURE or not is_open
            }
        pairs |= {form: own.most_common(1)[0][0] for form, own in checked[stem].items()}
        found[stem] = Lemmas(pairs, {*pairs} if is_open else set(), _HEAD_BYTES)
    return found


def settle_lemmas(
    data: Training,
    known: Knowledge | Vocabulary,
    votes: Votes,
    checked: Votes,
    counts: Counts,
    tagset: Tags,
) -> dict[int, Lemmas]:
    """For the number of each of `tagset.stems`. The `checked` votes are a treebank's, and stand."""
    if isinstance(known, Vocabulary):
        found = _by_votes(data, votes, checked, known, tagset)
    else:
        found = _by_rules(data, known, votes, counts, tagset)
    for tag, written in data.lemmas.items():
        own = found.setdefault(tag, Lemmas({}, set())).pairs
        listed = {key_of(form): key_of(lemma) for form, lemma in written.items()}
        own.update({form: listed[lemma] for form, lemma in own.items() if lemma in listed} | listed)
    stems = [*map(stem_of, tagset.names)]
    return {stems.index(tag): lemmas for tag, lemmas in found.items() if tag in stems}
