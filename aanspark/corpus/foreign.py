"""Tell whether a text is in the study's language.

Every test here sorts a text into a native and a foreign part, adds them up in a `Tally`, and
compares the foreign share with a threshold. `refusal` words the error for text that fails.
`language_checks` reads a corpus's files and applies the tests to them.

There are two kinds of evidence:

- Raw text is read by the tagger, so every word can be looked up in the tagger's lexicon. That is
  sharp enough to judge one paragraph, and foreign documents and passages are left out one by one.
- Tagged files need no tagger, and most languages have none. Nor is there one yet for the text that
  a tagger is trained on. There the only evidence is each language's short list of function words
  (articles, pronouns, prepositions and conjunctions). That needs far more text, so a file is
  accepted or refused as a whole.

This module must not import the tagger, so that a tagged corpus never pays for loading it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.errors import InputError
from aanspark.language.loading import built_in_languages
from aanspark.language.schema import Language

if TYPE_CHECKING:
    from aanspark.corpus.source import Remarks
    from aanspark.corpus.tagger import Tagged, Tagger
    from aanspark.corpus.tagsets import Tagset

SURE = 12
"""A raw document or passage is left out if its `foreignness` is at least this."""

# The weights of words in `foreignness`. An unknown word weighs more than a known one, because
# other languages have many words that look like known ones.
_UNKNOWN_WEIGHT, _KNOWN_WEIGHT, _FUNCTION_WORD_WEIGHT = 2, 1, 3
_UNKNOWN_WORDS_IN_A_STRANGER = 2

_WINDOW_BYTES = 200
_FIRST_WINDOWS, _SECOND_WINDOWS = 3, 150
_BYTES_IN_A_TOKEN = 5

# A word of up to six letters that fills a column, and does not start with a capital as tags do.
_SHORT_WORD = re.compile(r"""(?<![^\s,;>"])(?![A-Z])[^\W\d_]{1,6}(?![^\s,;<"])""")
_GLANCE_CHARACTERS = 1 << 13

Text = bytes | memoryview


class Tally(NamedTuple):
    """How much of a text, in bytes or in words, is in the expected language and in another."""

    native: int
    foreign: int
    is_enough: bool
    """Whether there is enough evidence for a verdict."""

    @property
    def foreign_share(self) -> float:
        """The foreign part as a share of both, or 0 if there is too little evidence."""
        return self.foreign / (self.foreign + self.native) if self.is_enough else 0


def refusal(finding: str, language: Language, remedy: str) -> InputError:
    """Return the error for text that is not in `language`, with the way to turn the check off."""
    return InputError(
        f"{finding}. {remedy}. If it is a kind of {language.name} after all, give "
        "--set reading.check_language=false."
    )


# Evidence from the tagger's lexicon


class FormEvidence(NamedTuple):
    """What the tagger recognises in a text. Each array has an item for each distinct form."""

    unknown_words: NDArray[np.int64]
    """How many unknown words the form is. Scripts without spaces can have several in one."""
    is_known: NDArray[np.bool_]
    is_function_word: NDArray[np.bool_]
    is_stranger: NDArray[np.bool_]
    """Whether it is a function word of another language, and not of this one."""
    has_lower_case: NDArray[np.bool_]
    has_capitals: NDArray[np.bool_]


def foreignness(
    forms: FormEvidence, sum_by_text: Callable[[NDArray[np.int64]], NDArray[np.int64]]
) -> NDArray[np.int64]:
    """Score each of some texts by how much its unknown words outweigh its known ones.

    An unknown word with a capital may be a name, so it does not count. Nor does one that is all in
    capitals, unless nearly the whole text is.

    `sum_by_text` takes a value for each form, and returns the sum over each text's tokens.
    """
    unknown = np.where(forms.is_stranger, _UNKNOWN_WORDS_IN_A_STRANGER, forms.unknown_words)
    native = np.where(forms.is_function_word, _FUNCTION_WORD_WEIGHT, _KNOWN_WEIGHT * forms.is_known)
    native[forms.is_stranger] = 0
    in_lower_case = forms.has_lower_case & ~forms.has_capitals
    in_capitals = forms.has_capitals & ~forms.has_lower_case

    def two_sums(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sum both in one pass over the tokens, as the halves of a 64-bit integer."""
        sums = sum_by_text(low + (high.astype(np.int64) << 32))
        return sums & 0xFFFFFFFF, sums >> 32

    capital_words, other_words = two_sums(in_capitals, forms.has_lower_case)
    unknown_in_capitals, scores = two_sums(
        unknown * in_capitals, _UNKNOWN_WEIGHT * unknown * in_lower_case - native
    )
    is_text_in_capitals = capital_words > 4 * other_words
    return scores + np.where(is_text_in_capitals, _UNKNOWN_WEIGHT * unknown_in_capitals, 0)


def judge(tagger: "Tagger", texts: Sequence[Text]) -> NDArray[np.int64]:
    """Return the `foreignness` of each raw document, from excerpts of it.

    A short excerpt clears most documents, and only the rest get a long one. A document is judged
    by its own bytes alone, before it is sampled, cut or tagged. So every task that reads a part
    of it comes to the same verdict.
    """
    scores = tagger.foreignness([_excerpt(text, _FIRST_WINDOWS) for text in texts])
    has_more = np.fromiter(map(len, texts), np.int64) > _FIRST_WINDOWS * _WINDOW_BYTES
    doubtful = np.flatnonzero(has_more & (scores > -3 * SURE))
    if len(doubtful):
        excerpts = [_excerpt(texts[number], _SECOND_WINDOWS) for number in doubtful.tolist()]
        scores[doubtful] = tagger.foreignness(excerpts)
    return scores


def _excerpt(text: Text, window_count: int) -> bytes:
    """Return evenly spread windows of a text, or all of it if it is no longer than they are."""
    if len(text) <= window_count * _WINDOW_BYTES:
        return bytes(text)
    step = len(text) // window_count
    windows = []
    for start in range((step - _WINDOW_BYTES) // 2, step * window_count, step):
        window = bytes(text[start : start + _WINDOW_BYTES])
        # Drop the first and the last word, which may have been cut.
        windows.append(window.split(b" ", 1)[-1].rsplit(b" ", 1)[0])
    return b" ".join(windows).decode(errors="ignore").encode()


def weighed(scores: NDArray[np.int64], sizes: NDArray[np.int64]) -> Counter[str]:
    """Return the sums by which a whole raw corpus is judged, for documents of these scores.

    `other` is the bytes of the documents that score above 0, `evidence` the sum of their scores,
    and `own` the bytes of the rest. So a foreign corpus is noticed even if each of its documents
    is too short to reach `SURE`.
    """
    leans_foreign = scores > 0
    return Counter(
        own=int(sizes[~leans_foreign].sum()),
        other=int(sizes[leans_foreign].sum()),
        evidence=int(scores[leans_foreign].sum()),
    )


def own_sentences(
    tagged: "Tagged", lines: NDArray[np.int64], remarks: "Remarks"
) -> NDArray[np.bool_]:
    """Return which sentences lie outside foreign passages, and note those passages in `remarks`.

    Passages are judged as well as documents, because one plain file may hold many texts. `lines`
    has the line on which each sentence starts.
    """
    is_foreign = tagged.foreignness >= SURE
    token_counts = np.diff(tagged.sentences.offsets[tagged.passages])
    size = int(token_counts[is_foreign].sum()) * _BYTES_IN_A_TOKEN
    evidence = int(tagged.foreignness[is_foreign].sum())
    # Their bytes were counted with their document's, so they move from one sum to the other.
    remarks.language.update(own=-size, other=size, evidence=evidence)
    remarks.foreign += [(line, False) for line in lines[tagged.passages[:-1][is_foreign]].tolist()]
    return np.repeat(~is_foreign, np.diff(tagged.passages))


def raw_tally(sums: Counter[str], tagged_tokens: int = 0) -> Tally:
    """Return the tally of the sums from `weighed`. The tokens of tagged files count as native."""
    native = max(sums["own"], 0) + _BYTES_IN_A_TOKEN * tagged_tokens
    return Tally(native, sums["other"], is_enough=sums["evidence"] >= SURE)


# Evidence from lists of function words


class Misfit(NamedTuple):
    """The verdict that a tagged file is not in the study's language."""

    nearest: Language | None
    """A built-in language that fits far better, if there is one."""


def misfit(
    language: Language, tagset: "Tagset", words: Counter[str], most_unlisted: float = 0.6
) -> Misfit | None:
    """Judge a tagged file by the counts of its function words. Return None if it passes.

    It fails if the words of another built-in language far outnumber those of `language`. Text in
    a language that we have no list for fails if more than the share `most_unlisted` of its words
    is missing from the list of `language`, unless its tagset belongs to `language`. Made-up text
    has too few distinct words for either test, and passes.
    """
    listed = set(language.function_words)
    if not listed:
        return None
    rival = _nearest_language(words)
    rival_listed = set(rival.function_words)
    only_rival = rival_listed - listed
    rival_uses = _uses(only_rival, words)
    is_enough = rival_uses >= 10 and len(only_rival & words.keys()) >= 3
    if Tally(_uses(listed - rival_listed, words), rival_uses, is_enough).foreign_share >= 0.8:
        return Misfit(rival if _uses(rival_listed, words) > words.total() / 2 else None)
    listed_uses = _uses(listed, words)
    is_enough = words.total() >= 100 and len(words) >= 20
    unlisted = Tally(listed_uses, words.total() - listed_uses, is_enough)
    if unlisted.foreign_share > most_unlisted and tagset.language != language.code:
        return Misfit(None)
    return None


def is_in_doubt(language: Language, tagset: "Tagset", head: str) -> bool:
    """Return whether the start of a tagged file looks foreign, without parsing its columns.

    Only such a file needs to be read and judged properly. This glance counts short content words
    and labels too, so it allows many more unlisted words.
    """
    words = Counter(_SHORT_WORD.findall(head[:_GLANCE_CHARACTERS]))
    return misfit(language, tagset, words, most_unlisted=0.9) is not None


def likelier_language(language: Language, text: str) -> Language | None:
    """Return a built-in language that fits a tagger's training text clearly better, if any does."""
    if not language.function_words:
        return None
    words = Counter(text.lower().split())
    rival = _nearest_language(words)
    rival_uses = _uses(rival.function_words, words)
    is_enough = rival_uses > words.total() / 10
    tally = Tally(_uses(language.function_words, words), rival_uses, is_enough)
    return rival if tally.foreign_share > 0.6 else None


def _nearest_language(words: Counter[str]) -> Language:
    """Return the built-in language whose function words are used most."""
    return max(built_in_languages(), key=lambda language: _uses(language.function_words, words))


def _uses(listed: Iterable[str], words: Counter[str]) -> int:
    return sum(words[word] for word in set(listed))
