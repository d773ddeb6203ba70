"""The model and the decoder again, with dictionaries and exhaustive recursion."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from math import inf, log

FLOOR = 1e-9
ROLES = {None: "adjacent", "CC": "conjunction", ",": "comma", ".": "mark"}


def head_contexts(parent, tag, word):
    return [("head", parent), ("head", parent, tag), ("head", parent, tag, word)]


def frame_contexts(side, parent, head, tag, word):
    plain = ("frame", side, parent, head)
    return [plain, (*plain, tag), (*plain, tag, word)]


def modifier_contexts(side, parent, head, tag, word, frame, previous, verb):
    loose = ("modifier", side, parent, frame, ROLES.get(previous, "other"))
    tagged = (*loose, head, verb, tag, previous)
    return [loose, (*loose, head, verb), tagged, (*tagged, word)]


def word_contexts(side, parent, head, tag, word, modifier):
    plain = ("word", side, parent, modifier)
    return [plain, (*plain, head, tag), (*plain, head, tag, word)]


def tag_contexts(tag):
    return [("unigram",), ("unigram", tag)]


def without(frame, label):
    at = frame.index(label)
    return frame[:at] + frame[at + 1 :]


class SlowParser:
    def __init__(self, encoded, words):
        self.seen = defaultdict(Counter)
        self.attaches = set()
        self.names = encoded.labels
        self.nodes = [dict(zip(encoded.nodes.dtype.names, n, strict=True)) for n in encoded.nodes]
        self.tokens = [(self.names[t], w) for t, w in zip(encoded.tags, words, strict=True)]
        for node in self.nodes:
            self.learn(node)

    def count(self, contexts, outcome):
        for context in contexts:
            self.seen[context][outcome] += 1

    def p(self, contexts, outcome, estimate=FLOOR):
        for context in contexts:
            if seen := self.seen.get(context):
                weight = seen.total() / (seen.total() + 5 * len(seen))
                estimate = weight * seen[outcome] / seen.total() + (1 - weight) * estimate
        return estimate

    def p_word(self, contexts, tag, word):
        return self.p(contexts, word, self.p(tag_contexts(tag), word))

    def sisters(self, node, side):
        return [] if node[side] < 0 else [n := self.nodes[node[side]], *self.sisters(n, side)]

    def has_verb(self, node):
        label = self.names[node["label"]]
        if node["head_child"] < 0 or label == "NPB":
            return label.startswith("VB")
        head = self.nodes[node["head_child"]]
        children = [head, *self.sisters(head, "left"), *self.sisters(head, "right")]
        return any(map(self.has_verb, children))

    def learn(self, node):
        parent, (tag, word) = self.names[node["label"]], self.tokens[node["head"]]
        if node["parent"] < 0:
            self.count([("root",)], (parent, tag))
            self.count(word_contexts(*[None] * 5, (parent, False, tag)), word)
        if node["head_child"] < 0:
            self.count(tag_contexts(tag), word)
            return
        child = self.nodes[node["head_child"]]
        self.count(head_contexts(parent, tag, word), self.names[child["label"]])
        for side in ("left", "right"):
            sisters = self.sisters(child, side)
            frame = tuple(sorted(self.names[n["label"]] for n in sisters if n["is_argument"]))
            given = (self.names[child["label"]], tag, word)
            self.count(frame_contexts(side, parent, *given), frame)
            previous, verb = None, False
            for sister in sisters:
                label, own = self.names[sister["label"]], self.tokens[sister["head"]]
                outcome = (label, bool(sister["is_argument"]), own[0])
                self.attaches.add((side, parent, *outcome[:2]))
                self.count(modifier_contexts(side, parent, *given, frame, previous, verb), outcome)
                self.count(word_contexts(side, parent, *given, outcome), own[1])
                frame, previous = without(frame, label) if outcome[1] else frame, label
                if parent == "NPB":
                    given = (label, *own)
                else:
                    verb = verb or self.has_verb(sister)
            self.count(modifier_contexts(side, parent, *given, frame, previous, verb), "stop")

    def best(self, words, tags):
        """The log probability of the best derivation, given the tags allowed for each word."""

        @cache
        def grow(side, parent, start, end, given, frame, previous, verb):
            """The best score of modifiers that fill a span and stop, with and without a verb."""
            contexts = modifier_contexts(side, parent, *given, frame, previous, verb)
            if start == end:
                return {} if frame else {verb: log(self.p(contexts, "stop"))}
            found = defaultdict(lambda: -inf)
            for cut in range(start + 1, end + 1) if side == "right" else range(start, end):
                near, far = ((start, cut), (cut, end))[:: 1 if side == "right" else -1]
                for (label, tag, word, has_verb), inside in phrases(*near, 4).items():
                    for is_argument in {False, label in frame}:
                        if (side, parent, label, is_argument) not in self.attaches:
                            continue
                        outcome = (label, is_argument, tag)
                        lexical = word_contexts(side, parent, *given, outcome)
                        step = log(self.p(contexts, outcome) * self.p_word(lexical, tag, word))
                        following = (label, tag, word) if parent == "NPB" else given
                        rest = without(frame, label) if is_argument else frame
                        crossed = parent != "NPB" and (verb or has_verb)
                        tails = grow(side, parent, *far, following, rest, label, crossed)
                        for ending, tail in tails.items():
                            found[ending] = max(found[ending], inside + step + tail)
            return found

        def one_side(side, parent, start, end, given):
            contexts = frame_contexts(side, parent, *given)
            return [
                (verb, log(self.p(contexts, frame)) + score)
                for frame in self.seen.get(contexts[0], ())
                for verb, score in grow(side, parent, start, end, given, frame, None, False).items()
            ]

        @cache
        def phrases(start, end, unaries):
            found = defaultdict(lambda: -inf)
            if end == start + 1:
                found.update({(t, t, words[start], t.startswith("VB")): 0.0 for t in tags[start]})
            for a, z in combinations(range(start, end + 1), 2):
                depth = unaries - 1 if (a, z) == (start, end) else 4
                for (*given, verb), inside in phrases(a, z, depth).items() if depth >= 0 else ():
                    for parent in self.names:
                        head = log(self.p(head_contexts(parent, *given[1:]), given[0]))
                        for v1, left in one_side("left", parent, start, a, tuple(given)):
                            for v2, right in one_side("right", parent, z, end, tuple(given)):
                                key = (parent, *given[1:], parent != "NPB" and (verb or v1 or v2))
                                found[key] = max(found[key], inside + head + left + right)
            return found

        return max(
            (
                inside
                + log(self.p([("root",)], (label, tag)))
                + log(self.p_word(word_contexts(*[None] * 5, (label, False, tag)), tag, word))
                for (label, tag, word, _), inside in phrases(0, len(words), 4).items()
            ),
            default=-inf,
        )
