"""The rules of docs/stacks.md as slow, obvious Python on strings."""

from collections import Counter
from functools import cache

from aanspark.language.loading import load_language


@cache
def _lists(code):
    data = load_language(code).stacks
    return [{tuple(line.split()) for line in t.split("\n")} for t in (data.terms, data.compounds)]


class Twin:
    """Judges rows of `occurrences`, given as dicts, in a corpus of under 40M tokens.

    `words` counts each (lemma, class), and `lone` each (adjective, noun) outside stacks.
    """

    def __init__(self, code, words, lone, rows):
        self.words = words
        self.data, (self.terms, self.compounds) = load_language(code).stacks, _lists(code)
        self.lone = Counter({phrase: count for phrase, count in lone.items() if count >= 3})
        self.uses = Counter(
            frozenset(self.modifiers(row))
            for row in rows
            if row["pattern"] in ("aan", "naa") and not row["between"]
        )

    def modifiers(self, row):
        return [row.get(f"{slot}_graded") or row[slot] for slot in ("first", "second")]

    def count(self, word, pos):
        return count if (count := self.words[word, pos]) >= 3 else 0

    def is_in(self, items, word, is_graded=False):
        endings = tuple(item[1:] for item in items if item[0] == "-") if is_graded else ()
        return word in items or word.endswith(endings)

    def is_term(self, one, other, noun):
        if {(one, noun), (other, noun), (one, other, noun), (other, one, noun)} & self.terms:
            return True
        for word in (one, other):
            uses, a, n = self.lone[word, noun], self.count(word, "adj"), self.count(noun, "noun")
            is_close = uses >= 10 and a and n and 2 * uses >= 0.08 * (a + n)
            if is_close and uses * self.words.total() >= 30 * a * n:
                return True
        return False

    def is_listed(self, one, other):
        """Each is a word and whether it is graded."""
        return any(
            (x[0], y[0]) in self.terms
            or (x[0], y[0]) in self.compounds
            or any(
                self.is_in(left, *x) and self.is_in(right, *y) for left, right in self.data.units
            )
            for x, y in ((one, other), (other, one))
        )

    def as_one(self, one, other):
        total = 0
        for x, y in {(one, other), (other, one)}:
            classes = ("noun", "propn", "adj", "verb", "adv", "other")
            total += sum(self.count(f"{x}-{y}", pos) for pos in classes)
            if self.count(y, "noun") > self.count(y, "adj") and not self.is_in(self.data.free, y):
                total += self.lone[x, y]
        return total

    def is_stack(self, row):
        if row["pattern"] not in ("aan", "naa", "ana"):
            return True
        one, other = self.modifiers(row)
        both = [(one, bool(row.get("first_graded"))), (other, bool(row.get("second_graded")))]
        named = {"none": [], "noun": ["noun"], "all": ["noun", "first", "second"]}[self.data.names]
        if named and row["position"] and all(row[f"{slot}_form"][0].isupper() for slot in named):
            return False
        if any(self.is_in(self.data.fragments, *word) for word in both):
            return False
        if self.is_term(one, other, row["noun"]):
            return False
        if row["pattern"] == "ana":
            return True
        if not row["between"] and (
            self.is_listed(*both)
            or 2 * self.as_one(one, other) >= self.uses[frozenset([one, other])]
        ):
            return False
        inwards = row["phrase"].split()[:: 1 if row["pattern"] == "aan" else -1]
        if len(inwards) > 3 and not row["strict"]:
            word = inwards[row["between"] + 2]
            if self.is_term(one, other, word) or self.is_in(self.data.fragments, word):
                return False
            if any(self.is_listed(modifier, (word, False)) for modifier in both):
                return False
        first_noun, *others = row["head"].split()
        if not others:
            return True
        if self.is_term(one, other, first_noun):
            return False
        nouns = {(first_noun, row["noun"]), (row["noun"], first_noun)}
        margin = 0 if nouns & self.terms or nouns & self.compounds else 1
        return all(
            self.is_in(self.data.free, *word)
            or self.lone[row[slot], row["noun"]] >= self.lone[row[slot], first_noun] + margin
            for slot, word in zip(("first", "second"), both, strict=True)
        )
