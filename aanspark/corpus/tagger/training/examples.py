"""Carry a source's labels over to our own tokens, which keep hyphenated words whole."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Longs, distinct_forms
from aanspark.corpus.tagger.model import Tags
from aanspark.corpus.tagger.rules import TokenizerRules
from aanspark.corpus.tagger.tokens import BLANK, BREAK, padded, tokenize
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.training.tags import Namer
from aanspark.language.schema.raw_text import Compound, Correction


class TrainingExamples(NamedTuple):
    """Labelled text as our tokenizer cuts it. `offsets` has each sentence's first token."""

    forms: Forms
    gaps: Bytes
    offsets: Longs
    tags: Bytes
    """The number of the right tag, or 0 where the source gives no usable one."""
    labels: Longs
    """The row of the source's labels that has the token's lemma, or -1 if none does."""
    starts: Longs


def compound_tag(
    rules: Sequence[Compound], prefix: str, tags: list[str], before: str, after: str
) -> str:
    """Return the tag of a hyphenated word, by the first of the language's rules that fits.

    `prefix` is the word's first part, `tags` are the tags of all its parts, and `before` and
    `after` are those of its neighbours. If no rule fits, the word has the tag of its last part.
    """
    given = tags[0], tags[-1], before, after
    for rule in rules:
        wanted = rule.first, rule.last, rule.before, rule.after
        if all(map(re.fullmatch, wanted, given)) and prefix in (rule.prefixes or (prefix,)):
            return {"first": tags[0], "last": tags[-1]}.get(rule.tag, rule.tag)
    return tags[-1]


def examples(
    source: Labelled,
    rules: TokenizerRules,
    tagset: Tags,
    namer: Namer,
    compounds: Sequence[Compound],
) -> TrainingExamples:
    """Tokenize a labelled text, and give each token the tag of the source's word that starts there.

    A token that spans several of the source's words, such as *low-cost*, gets its tag from
    `compound_tag` and teaches no lemma.
    """
    numbers = {tag: number for number, tag in enumerate(tagset.names)}
    word_tags = np.array([numbers[namer(label)] for label in source.labels], np.uint8)[source.ids]
    data = padded(source.text)
    tokens = tokenize(data, rules, sentence_per_line=True)
    # Find the first and the last of the source's words that each token overlaps.
    firsts = np.searchsorted(source.starts, tokens.starts, "right") - 1
    lasts = np.searchsorted(source.starts, tokens.ends, "left") - 1
    tags = word_tags[firsts] * (source.starts[firsts] == tokens.starts)
    labels = np.where((tags > 0) & (source.ends[firsts] <= tokens.ends), source.ids[firsts], -1)
    word_tags = np.append(word_tags, 0)
    for token in np.flatnonzero(lasts > firsts):
        first, last = firsts[token], lasts[token]
        parts = source.text[tokens.starts[token] : tokens.ends[token]].decode().lower().split("-")
        if len(parts) > 1:
            before, *inner, after = (
                tagset.names[word_tags[word]] for word in range(first - 1, last + 2)
            )
            inner = inner if parts[0] else inner[-1:]  # A clitic has its own word's tag.
            tags[token] = numbers.get(compound_tag(compounds, parts[0], inner, before, after), 0)
        if not "".join(parts[:2]).replace("'", "").replace("’", "").isalpha() or len(parts) > 1:
            labels[token] = -1
    offsets = np.append(np.flatnonzero(tokens.gaps == BREAK), len(tags))
    return TrainingExamples(
        distinct_forms(data, tokens), tokens.gaps, offsets, tags, labels, tokens.starts
    )


def corrected(
    labelled: TrainingExamples, rule: Correction, words: set[str], tagset: Tags
) -> TrainingExamples:
    """Correct a common mistake of spaCy's on `words`, which can be only one part of speech."""
    if not {rule.tag, rule.to, *rule.before} <= {*tagset.names}:
        return labelled
    pairs = zip(labelled.forms.keys.strings(), labelled.forms.written.strings(), strict=True)
    is_listed = np.array([key in words and form.islower() for key, form in pairs])
    wrong = is_listed[labelled.forms.ids] & tagset.among([rule.tag])[labelled.tags]
    # The correction is safe only before these tags. Elsewhere the word list may just lack a
    # reading.
    wrong[:-1] &= tagset.among([*rule.before])[labelled.tags[1:]]
    right = np.uint8(tagset.names.index(rule.to))
    return labelled._replace(tags=np.where(wrong, right, labelled.tags))


def every_nth_sentence(source: TrainingExamples, every: int, first: int = 0) -> TrainingExamples:
    """Return every n-th sentence, starting with the one numbered `first`."""
    lengths = np.diff(source.offsets)
    return _kept(source, np.repeat(np.arange(len(lengths)) % every == first, lengths))


def unpunctuated(source: TrainingExamples, together: int) -> TrainingExamples:
    """Return the examples without punctuation, and with every `together` sentences made one.

    That imitates real unpunctuated text, in which the splitter misses many sentence ends.
    """
    marks = np.array([not any(map(str.isalnum, form)) for form in source.forms.keys.strings()])
    is_word = ~marks[source.forms.ids]
    bare = _kept(source, is_word)
    gaps = np.where(np.roll(is_word, 1)[is_word], np.minimum(bare.gaps, BLANK), np.uint8(BLANK))
    return bare._replace(gaps=gaps, offsets=np.append(bare.offsets[:-1:together], len(gaps)))


def _kept(source: TrainingExamples, keep: NDArray[np.bool_]) -> TrainingExamples:
    """Return only the tokens for which `keep` is true. Empty sentences are dropped."""
    offsets = np.unique(np.append(0, np.cumsum(keep))[source.offsets])
    forms = source.forms._replace(ids=source.forms.ids[keep])
    rest = source.tags[keep], source.labels[keep], source.starts[keep]
    return TrainingExamples(forms, source.gaps[keep], offsets, *rest)
