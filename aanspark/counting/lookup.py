"""Finding the vocabulary's items and contexts in a text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import index_of
from aanspark.base.kernels.tallies import key
from aanspark.language.sentences import WORD_CLASSES, Sentences
from aanspark.phrases.matcher import Matches
from aanspark.settings.shapes import PHRASE_KINDS

Ids = NDArray[np.int32]


class Lookup:
    """The `vocabulary` and `contexts` tables, in a form that is small to send to every executor."""

    def __init__(self, items: pa.Table, contexts: pa.Table) -> None:
        self.items, self.contexts = len(items), len(contexts)
        is_phrase = items["noun"].is_valid()
        words = items.filter(pc.invert(is_phrase))
        item_keys = _word_keys(words["item"], words["kind"])
        context_keys = _word_keys(contexts["lemma"], contexts["pos"])
        self._words = pa.chunked_array([item_keys, context_keys]).unique()
        self._lemmas = pa.chunked_array(
            [*words["item"].chunks, *contexts["lemma"].chunks], pa.string()
        ).unique()
        # The place after the last answers for -1, a word that is neither.
        word_ids = np.append(words["id"].to_numpy(), np.int32(-1))
        self._item_of_word = np.append(word_ids[index_of(self._words, item_keys)], np.int32(-1))
        self._context_of_word = np.append(index_of(self._words, context_keys), np.int32(-1))

        first, second, noun = (
            index_of(_word_keys(items[name], pa.scalar(pos)), self._words)
            for name, pos in (("first", "adj"), ("second", "adj"), ("noun", "noun"))
        )
        word = index_of(_word_keys(items["item"], items["kind"]), self._words)
        self.own_contexts: Ids = self._context_of_word[
            np.stack([first, second, np.maximum(noun, word)], axis=1)
        ]
        """For each item, the context ids of its words, or -1."""
        keys, kinds = key(first + 1, second + 1, noun + 1), items["kind"].to_numpy()
        ids = {kind: np.flatnonzero(kinds == kind).astype(np.int32) for kind in PHRASE_KINDS}
        self.phrases = {kind: (own, keys[own]) for kind, own in ids.items() if len(own)}
        """The ids and keys of each kind of phrase that is among the items."""
        self.is_kept = items["order_class"].is_valid().to_numpy()

    def words_in(self, text: Sentences) -> Ids:
        """For each type, its place among the words that are items or contexts, or -1."""
        words = index_of(text.types["lemma"], self._lemmas)  # Most types end here, with -1.
        rows = np.flatnonzero(words >= 0)
        types = text.types.select(["lemma", "pos"]).take(rows)
        words = np.full(len(words), -1, np.int32)
        words[rows] = index_of(
            _word_keys(types["lemma"], pa.array(WORD_CLASSES).take(types["pos"])), self._words
        )
        return words

    def item_of(self, words: Ids) -> Ids:
        return self._item_of_word[words]

    def context_of(self, words: Ids) -> Ids:
        return self._context_of_word[words]

    def phrases_in(
        self, text: Sentences, words: Ids, kind: str, found: Matches
    ) -> tuple[Ids, Matches]:
        """The item of each match of the pattern `kind` that is one, and those matches."""
        ids, keys = self.phrases[kind]
        slots = ("adjective", "noun") if "adjective" in found.slots else ("first", "second", "noun")
        places = index_of(key(*(words[text.tokens[found.slots[slot]]] + 1 for slot in slots)), keys)
        return ids[places[places >= 0]], found.at(places >= 0)


def _word_keys(lemmas: pa.ChunkedArray, classes: pa.ChunkedArray | pa.Scalar) -> pa.Array:
    return pc.binary_join_element_wise(classes, lemmas, " ").combine_chunks()
