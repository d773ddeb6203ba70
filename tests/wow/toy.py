"""A generated treebank: a small English with passives, coordination and ambiguous attachment."""

import random

NOUNS = ["otter", "baker", "kite", "ladder", "river", "saw", "watch", "lamp"]
VERBS = [("painted", "painted"), ("saw", "seen"), ("took", "taken"), ("watched", "watched")]


def noun_phrase(draw, label="NP", depth=0):
    roll = draw.random()
    if roll < 0.15:
        return f"({label} (PRP it))"
    if roll < 0.3 and depth < 2:
        return f"({label} {noun_phrase(draw, depth=2)} {prepositional(draw, depth + 1)})"
    if roll < 0.37 and depth < 2:
        return f"({label} {noun_phrase(draw, depth=2)} (CC and) {noun_phrase(draw, depth=2)})"
    adjectives = "".join(f"(JJ {draw.choice(['old', 'red'])}) " for _ in range(draw.randrange(3)))
    return f"({label} (DT {draw.choice(['the', 'a'])}) {adjectives}(NN {draw.choice(NOUNS)}))"


def prepositional(draw, depth=1):
    return f"(PP (IN {draw.choice(['near', 'with'])}) {noun_phrase(draw, depth=depth)})"


def verb_phrase(draw, depth):
    past, participle = draw.choice(VERBS)
    extra = prepositional(draw) if draw.random() < 0.3 else ""
    roll = draw.random()
    if roll < 0.4:
        return f"(VP (VBD was) (VP (VBN {participle}) (NP (-NONE- *-1)) {extra}))"
    if roll < 0.5 and depth < 2:
        return f"(VP (VBD said) (SBAR (IN that) {clause(draw, depth + 1)}) {extra})"
    if roll < 0.6:
        inner = f"(VP (TO to) (VP (VB watch) {noun_phrase(draw)}))"
        return f"(VP (VBD tried) (S (NP-SBJ (-NONE- *)) {inner}))"
    return f"(VP (VBD {past}) {noun_phrase(draw)} {extra})"


def clause(draw, depth=0):
    opening = "(NP-TMP (NN today)) (, ,)" if draw.random() < 0.15 else ""
    closing = "" if depth else "(. .)"
    return f"(S {opening} {noun_phrase(draw, 'NP-SBJ-1')} {verb_phrase(draw, depth)} {closing})"


def toy_trees(count, seed):
    draw = random.Random(seed)
    return [f"(TOP {clause(draw)})" for _ in range(count)]
