"""Learn the lemmatiser's endings from WordNet's words and a treebank's lemmas."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from aanspark.corpus.tagger.characters import Bytes, key_of
from aanspark.corpus.tagger.forms import JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import build_table
from aanspark.corpus.tagger.lemmas import SEED_STEP
from aanspark.corpus.tagger.model import TAGS
from training.lexicon import Counts
from training.treebank import Sentence

WordNet = dict[str, dict[str, Any]]
Lemmas = dict[str, dict[str, str]]
"""For each tag, the lemma of each form."""
Edit = tuple[int, bytes]

_INFLECTIONS = {
    "NNS": ("noun", "s"),
    "VBZ": ("verb", "s"),
    "VBD": ("verb", "ed"),
    "VBN": ("verb", "ed"),
    "VBG": ("verb", "ing"),
    "JJR": ("adj", "er"),
    "JJS": ("adj", "est"),
    "RBR": ("adj", "er"),
    "RBS": ("adj", "est"),
}
_KEEP: Edit = (0, b"")
_MIN_RULE = 3
"""An ending says something about unknown words only if this many known words have it."""


def _inflect(base: str, ending: str) -> Iterator[str]:
    """The regular spellings. WordNet lists doubled consonants among its exceptions."""
    if re.search("[^aeiou]y$", base) and ending != "ing":
        yield base[:-1] + ("ies" if ending == "s" else "i" + ending)
    elif ending == "s":
        yield base + ("es" if re.search("(s|x|z|sh|ch)$", base) else "s")
        if base.endswith(("o", "ch")):
            yield base + ("es" if base.endswith("o") else "s")
        if base.endswith("man"):
            yield base[:-2] + "en"
    elif base.endswith("e") and not (ending == "ing" and base.endswith(("ee", "oe", "ye"))):
        yield base[:-1] + ending
    else:
        yield base + ending


def _bases(wordnet: WordNet, part: str) -> set[str]:
    return {word for word in wordnet["lemma_index"][part] if re.fullmatch("[a-z-]{2,}", word)}


def _candidates(wordnet: WordNet, tag: str) -> dict[str, list[str]]:
    """Each inflected form's possible lemmas; an irregular form has only those WordNet gives."""
    part, ending = _INFLECTIONS[tag]
    found = defaultdict(list)
    for base in sorted(_bases(wordnet, part)):
        # Long adjectives take "more", and a final consonant after one short vowel is doubled.
        long = part == "adj" and len(re.findall("[aeiouy]+", base.rstrip("ey"))) > 2
        doubles = ending != "s" and re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", base)
        for form in () if long else _inflect(base, ending):
            found[base + base[-1] + ending if doubles else form].append(base)
    for form, bases in wordnet["lemma_exc"][part].items():
        kind = re.search("(ing|s)$" if part == "verb" else "(est|er)$", form)
        if form.isalpha() and (part == "noun" or (kind[0] if kind else "ed") == ending):
            regular = found[form] if part == "noun" and form.endswith("s") else []
            found[form] = [*bases, *regular]
    return found


def dictionary_bits(wordnet: WordNet, attested: set[str]) -> dict[str, int]:
    """For each word, a bit for each base form and inflection that it can be."""
    groups: list[Iterable[str]] = [_bases(wordnet, part) for part in ("adj", "noun", "verb", "adv")]
    groups += [_candidates(wordnet, tag) for tag in ("NNS", "VBZ", "VBD", "VBG")]
    groups += [attested.intersection(_candidates(wordnet, tag)) for tag in ("JJR", "JJS")]
    bits: dict[str, int] = defaultdict(int)
    for bit, group in enumerate(groups):
        for word in group:
            bits[word] |= 1 << bit
    return bits


def known_lemmas(
    wordnet: WordNet, treebank: list[Sentence], counts: Counts, listed: Lemmas
) -> Lemmas:
    def frequency(word: str, tag: str) -> float:
        return counts[word][:, TAGS.index(tag)].sum() if word in counts else 0

    def is_base(form: str, base: str, tag: str) -> bool:
        """For a word that WordNet allows to be either: upper is not up, nor physics physic."""
        if tag == "NNS":
            return form.endswith("ics") and frequency(form, tag) > 4 * frequency(base, "NN")
        return tag[0] != "V" and frequency(form, "JJ") > 4 * frequency(form, "JJ" + tag[2])

    lemmas: Lemmas = defaultdict(dict)
    for tag, (part, ending) in _INFLECTIONS.items():
        # A base form that only looks inflected (clever, modest, physics) is its own lemma.
        lemmas[tag] = {word: word for word in _bases(wordnet, part) if word.endswith(ending)}
        for form, bases in _candidates(wordnet, tag).items():
            best = max(bases, key=lambda base: frequency(base, tag[:2].replace("RB", "JJ")))
            if form in lemmas[tag] and is_base(form, best, tag):
                continue
            if form in counts or (part != "adj" and form not in lemmas[tag]):
                lemmas[tag][form] = best
    votes = Counter(
        (word.tag, key_of(word.form), key_of(word.lemma))
        for sentence in treebank
        for word in sentence.words
        if word.tag in _INFLECTIONS and word.form.isalpha() and not word.misspelt
    )
    for (tag, form, lemma), count in reversed(votes.most_common()):
        if lemma.isalpha() and (count >= 3 or form not in lemmas[tag]):
            lemmas[tag][form] = lemma
    for tag, pairs in listed.items():
        lemmas[tag].update(pairs)
    return lemmas


def _edit(form: bytes, lemma: bytes) -> Edit:
    shared = max(size for size in range(len(form) + 1) if lemma.startswith(form[:size]))
    return len(form) - shared, lemma[shared:]


def _grow(
    words: list[tuple[bytes, Edit, bool]], depth: int, inherited: Edit, general: bool
) -> Iterator[tuple[bytes, Edit]]:
    """The endings longer than `depth` that are needed to get every one of these words right."""
    branches = defaultdict(list)
    for word in words:
        if len(word[0]) > depth:
            branches[word[0][-depth - 1 :]].append(word)
    for ending, members in sorted(branches.items()):
        if all(edit == inherited for _, edit, _ in members):
            continue
        votes = Counter(edit for _, edit, votes in members if votes and edit[0] <= len(ending))
        edit = inherited
        if ending.startswith(b"-"):
            edit = members[0][1]
        elif general and votes:
            best, count = votes.most_common(1)[0]
            if count >= _MIN_RULE and count > votes[inherited] and 2 * count > votes.total():
                edit = best
        yield ending, edit
        yield from _grow(members, depth + 1, edit, general)


def build_endings(lemmas: Lemmas) -> tuple[Longs, Bytes]:
    """The model's `endings` and `edits`."""
    seeds, endings, values = [], [], []
    numbers: dict[Edit, int] = {}
    for tag, pairs in sorted(lemmas.items()):
        # Look-alikes get no vote on -er and -est: a word with such a tag is seldom one of them.
        words = [
            (
                f"-{form}".encode(),
                _edit(form.encode(), lemma.encode()),
                form != lemma or tag == "NNS",
            )
            for form, lemma in sorted(pairs.items())
            if "-" not in form
        ]
        for ending, edit in _grow(words, 0, _KEEP, tag in _INFLECTIONS):
            seeds.append(SEED_STEP * TAGS.index(tag))
            endings.append(ending + b"\n")
            values.append(numbers.setdefault(edit, len(numbers) + 1))
    edits = np.zeros((len(numbers) + 1, 2 + max(len(added) for _, added in numbers)), np.uint8)
    for (cut, added), number in numbers.items():
        edits[number, : len(added) + 1] = [cut, *added]
    return build_table(
        np.array(seeds), *JoinedStrings.split(b"".join(endings)), np.array(values)
    ), edits
