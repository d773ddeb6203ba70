"""Settle one lemma for each form and tag, and turn those into the lemmatiser's endings.

The sources disagree and make mistakes, so each use of a word counts as a vote for a lemma.
`settle_lemmas` decides, and `build_endings` compresses the result into rules that also serve for
unknown words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aanspark.corpus.tagger.characters import Bytes, key_of
from aanspark.corpus.tagger.forms import JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import build_table
from aanspark.corpus.tagger.lemmas import SEED_STEP
from aanspark.corpus.tagger.model import Tags, stem_of
from aanspark.corpus.tagger.training.examples import TrainingExamples
from aanspark.corpus.tagger.training.labelled import Label, shared_length
from aanspark.corpus.tagger.training.labelling import PipelineKnowledge
from aanspark.corpus.tagger.training.lexicon import Counts
from aanspark.corpus.tagger.training.morphology import chosen_lemmas, listed_lemmas
from aanspark.corpus.tagger.training.vocabulary import TrainingVocabulary
from aanspark.language.schema.raw_text import Training
from aanspark.language.sentences import WORD_CLASSES

_SURE = 3
"""A lemma with this many votes is trusted."""
_HEAD_BYTES = 5

Votes = dict[str, dict[str, Counter[str]]]
"""For each tag without its features, and each form, how often it has each lemma."""

Edit = tuple[int, bytes]
"""How many bytes to cut, and what to add."""

_KEEP: Edit = (0, b"")
_MIN_RULE = 3
"""An ending says something about unknown words only if this many known words have it."""
_LONGEST_WORD = 60


class Lemmas(NamedTuple):
    """The known lemmas of the forms that have one tag."""

    pairs: dict[str, str]
    """The lemma of each form."""
    voters: set[str]
    """The forms that may serve as a pattern for unknown words."""
    head_bytes: int = _LONGEST_WORD
    """An ending of this length is a rule even if only one word has it, since it may be the head of
    a compound."""


def no_votes() -> Votes:
    return defaultdict(lambda: defaultdict(Counter))


def add_votes(
    votes: Votes, labelled: TrainingExamples, labels: Sequence[Label], tagset: Tags
) -> None:
    """Add a vote for the lemma of each labelled token."""
    has_lemma = labelled.labels >= 0
    # Pack each token's form, label and tag into one integer, so that they can be counted at once.
    cells = (
        labelled.forms.ids.astype(np.int64) * len(labels) + labelled.labels
    ) * 64 + labelled.tags
    keys, stems = labelled.forms.keys.strings(), [*map(stem_of, tagset.names)]
    distinct, counts = np.unique(cells[has_lemma], return_counts=True)
    for cell, count in zip(distinct.tolist(), counts.tolist(), strict=True):
        form, label = divmod(cell // 64, len(labels))
        # A contraction has the lemma of its first word.
        lemma = key_of(labels[label].lemma).partition(" ")[0].partition("|")[0]
        if any(map(str.isalpha, lemma)) and any(map(str.isalpha, keys[form])):
            votes[stems[cell % 64]][keys[form]][lemma] += count


def _by_rules(
    training: Training, lists: PipelineKnowledge, votes: Votes, counts: Counts, tagset: Tags
) -> dict[str, Lemmas]:
    """Take lemmas from a pipeline's word lists and the language's rules of inflection.

    The votes overrule the lists where they are sure, and fill their gaps.
    """

    def frequency(word: str, tag: str | None) -> float:
        if word not in counts or (tag and tag not in tagset.names):
            return 0
        return (counts[word][:, tagset.names.index(tag)] if tag else counts[word]).sum()

    by_tag = {}
    for rule in training.inflections:
        listed = listed_lemmas(lists, rule, frequency)
        for tag in rule.tags:
            pairs = {form: lemma for form, lemma in listed.items() if "-" not in form}
            for form, form_votes in votes[tag].items():
                lemma, count = form_votes.most_common(1)[0]
                if (form + lemma).isalpha() and (count >= _SURE or form not in pairs):
                    pairs[form] = lemma
            # Words that only look inflected, such as *clever*, seldom get a verb's or an
            # adjective's inflected tag. So only among nouns are they a pattern for unknown words.
            voters = {f for f, lemma in pairs.items() if f != lemma or rule.part == "noun"}
            by_tag[tag] = Lemmas(pairs, voters)
    return by_tag


def _by_votes(
    training: Training, votes: Votes, checked: Votes, vocabulary: TrainingVocabulary, tagset: Tags
) -> dict[str, Lemmas]:
    """Take lemmas from the votes, weighed against the language's `endings` where it has those."""
    by_tag = {}
    for tag, word_class in tagset.classes.items():
        if (stem := stem_of(tag)) in by_tag or word_class == "propn":
            continue
        is_open = word_class in ("noun", "adj", "verb")
        if rules := training.endings.get(stem):
            pairs = chosen_lemmas(rules, votes[stem], vocabulary, WORD_CLASSES.index(word_class))
        else:
            # Leave out a rare form whose lemma is no word. It will follow the words that end like
            # it.
            best = {form: form_votes.most_common(1)[0] for form, form_votes in votes[stem].items()}
            pairs = {
                form: lemma
                for form, (lemma, count) in best.items()
                if lemma in vocabulary.rows or count >= _SURE or not is_open
            }
        pairs |= {
            form: form_votes.most_common(1)[0][0] for form, form_votes in checked[stem].items()
        }
        by_tag[stem] = Lemmas(pairs, {*pairs} if is_open else set(), _HEAD_BYTES)
    return by_tag


def settle_lemmas(
    training: Training,
    word_knowledge: PipelineKnowledge | TrainingVocabulary,
    votes: Votes,
    checked: Votes,
    counts: Counts,
    tagset: Tags,
) -> dict[int, Lemmas]:
    """Return the lemmas for the number of each tag in `tagset.stems`.

    If `word_knowledge` is a pipeline's word lists, the lemmas come from rules. Otherwise they come
    from `votes`, and the `checked` votes, which are a treebank's, overrule those. The lemmas that
    the language lists overrule everything.
    """
    if isinstance(word_knowledge, TrainingVocabulary):
        by_tag = _by_votes(training, votes, checked, word_knowledge, tagset)
    else:
        by_tag = _by_rules(training, word_knowledge, votes, counts, tagset)
    for tag, written in training.lemmas.items():
        pairs = by_tag.setdefault(tag, Lemmas({}, set())).pairs
        listed = {key_of(form): key_of(lemma) for form, lemma in written.items()}
        # A listed word may be a form, or a wrong lemma that is corrected wherever it was given.
        pairs.update(
            {form: listed[lemma] for form, lemma in pairs.items() if lemma in listed} | listed
        )
    stems = [*map(stem_of, tagset.names)]
    return {stems.index(tag): lemmas for tag, lemmas in by_tag.items() if tag in stems}


def _edit(form: str, lemma: str) -> Edit:
    shared = shared_length(form, lemma)
    return len(form[shared:].encode()), lemma[shared:].encode()


def _grow(
    words: list[tuple[bytes, Edit, bool]], depth: int, inherited: Edit, head_bytes: int
) -> Iterator[tuple[bytes, Edit]]:
    """Yield the endings longer than `depth` bytes that are needed to get all these words right.

    This grows a trie of suffixes. Each word comes with its edit and with whether it is a voter, and
    all of them end in the same `depth` bytes, whose edit is `inherited`. A branch stops once all
    its words need the edit that they inherit. Otherwise its ending takes the edit of a word that is
    just that ending, or else that of a clear majority of its voters, or else the inherited one.
    """
    branches = defaultdict(list)
    for word in words:
        if len(word[0]) > depth:
            branches[word[0][-depth - 1 :]].append(word)
    for ending, members in sorted(branches.items()):
        if all(edit == inherited for _, edit, _ in members):
            continue
        edit = inherited
        if exact := [word_edit for word, word_edit, _ in members if word == ending]:
            edit = exact[0]
        elif votes := Counter(
            word_edit
            for _, word_edit, is_voter in members
            if is_voter and word_edit[0] <= len(ending)
        ):
            best, count = votes.most_common(1)[0]
            is_rule = count >= _MIN_RULE or len(ending) >= head_bytes
            if is_rule and count > votes[inherited] and 2 * count > votes.total():
                edit = best
        yield ending, edit
        yield from _grow(members, depth + 1, edit, head_bytes)


def build_endings(lemmas: dict[int, Lemmas]) -> tuple[Longs, Bytes]:
    """Return the model's `endings` and `edits`, given the lemmas for each tag's number."""
    seeds, endings, values = [], [], []
    numbers: dict[Edit, int] = {}
    for tag, (pairs, voters, head_bytes) in sorted(lemmas.items()):
        words = [
            (f"-{form}".encode(), _edit(form, lemma), form in voters)
            for form, lemma in sorted(pairs.items())
            if lemma and max(len(form), len(lemma)) <= _LONGEST_WORD
        ]
        for ending, edit in _grow(words, 0, _KEEP, head_bytes):
            seeds.append(SEED_STEP * tag)
            endings.append(ending + b"\n")
            values.append(numbers.setdefault(edit, len(numbers) + 1))
    longest = max((len(added) for _, added in numbers), default=0)
    edits = np.zeros((len(numbers) + 1, 2 + longest), np.uint8)
    for (cut, added), number in numbers.items():
        edits[number, : len(added) + 1] = [cut, *added]
    table = JoinedStrings.split(b"".join(endings))
    return build_table(np.array(seeds, np.int64), *table, np.array(values, np.int64)), edits
