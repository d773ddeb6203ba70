"""Find the passives in a tree, and remove their morphology.

The treebanks write *was seen* as `(VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1))))`: an auxiliary,
a past participle, and a *trace* where the object would be. Without its morphology this is *saw*.
"""

import re
from dataclasses import dataclass
from functools import cache

from aanspark.wow.trees import EMPTY, Tree, category, parse_tree

_AUXILIARIES = frozenset(
    {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"}
    | {"get", "gets", "got", "gotten", "getting"}
)
_TENSES = {tag: tag for tag in ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")} | {"BES": "VBZ"}
_TRACE = re.compile(r"\*(-\d+)?")
_LEMMAS = {"born": "bear", "bound": "bind", "found": "find", "ground": "grind", "wound": "wind"}
"""Participles that are also the plain form of another verb, or that the dictionary lacks."""


@dataclass
class Passive:
    """The nodes of one passive construction, within their tree.

    Attributes:
        clause: The lowest node above the auxiliary that is not a VP or a coordination (UCP).
        parent: The auxiliary's parent.
        auxiliary: The leaf with the form of *be* or *get*.
        phrases: The auxiliary's sister VPs that are passive.
        traces: The leaves that are the traces of their objects.
    """

    clause: Tree
    parent: Tree
    auxiliary: Tree
    phrases: list[Tree]
    traces: list[Tree]


def find_passives(tree: Tree) -> list[Passive]:
    """Find each form of *be* or *get* with a later sister VP that has a participle and a trace.

    Reduced relatives (*the kite seen here*) do not count, since they have no auxiliary. Nor do
    prepositional passives (*was laughed at*), since the trace is not the verb's own object.
    """
    passives: list[Passive] = []

    def visit(node: Tree, clause: Tree) -> None:
        if node.category not in ("VP", "UCP"):
            clause = node
        auxiliary = None
        for child in node.children:
            if child.word:
                if child.category in _TENSES:
                    is_auxiliary = child.word.lower().replace("’", "'") in _AUXILIARIES
                    auxiliary = child if is_auxiliary else auxiliary
                continue
            if auxiliary and child.category == "VP" and (traces := _traces(child)):
                with_same_auxiliary = [
                    passive for passive in passives if passive.auxiliary is auxiliary
                ]
                if with_same_auxiliary:
                    with_same_auxiliary[0].phrases.append(child)
                    with_same_auxiliary[0].traces.extend(traces)
                else:
                    passives.append(Passive(clause, node, auxiliary, [child], traces))
            visit(child, clause)

    visit(tree, tree)
    return passives


def is_passive(brackets: str) -> bool:
    """Return whether a tree, given in brackets, has any passive."""
    # Most sentences have no participle, and need not be parsed to see it.
    return "VBN" in brackets and bool(find_passives(parse_tree(brackets)))


def remove_morphology(passive: Passive) -> None:
    """Take the auxiliary out of the tree, and give its tense to the verbs it governed."""
    tense = _TENSES[passive.auxiliary.category]
    for phrase in passive.phrases:
        for verb in _participles(phrase):
            verb.label, verb.word = tense, inflect(verb.word, tense)
    children = [child for child in passive.parent.children if child is not passive.auxiliary]
    if passive.parent.category == "VP" and len(passive.phrases) == 1:
        # The auxiliary's VP has lost its head, so the verb's own takes its place.
        (phrase,) = passive.phrases
        flattened = []
        for child in children:
            if child is phrase:
                flattened.extend(child.children)
            else:
                flattened.append(child)
        children = flattened
    passive.parent.children = children


@cache
def inflect(participle: str, tense: str) -> str:
    """Return the form of a past participle's verb for the Penn tag `tense`, in the same case.

    For example, *Taken* with VBZ gives *Takes*. A verb that cannot be inflected stays as it is.
    """
    from lemminflect import getInflection, getLemma  # Loads its dictionary, which takes a second.

    if tense == "VBN" or (tense == "VBD" and participle.lower().endswith("ed")):
        return participle
    prefix, hyphen, verb = participle.rpartition("-")
    if not verb.isalpha():
        return participle
    lemma = _LEMMAS.get(verb.lower()) or getLemma(verb.lower(), upos="VERB")[0]
    forms = getInflection(lemma, tag="VB" if tense == "VBP" else tense) if lemma else ()
    if not forms:
        return participle
    form = verb.lower() if tense == "VBD" and verb.lower() in forms else forms[0]
    if verb.isupper():
        form = form.upper()
    elif verb[0].isupper():
        form = form.capitalize()
    return prefix + hyphen + form


def _conjuncts(phrase: Tree) -> list[Tree]:
    """Return the VP itself or, if it has no verb of its own, the VPs that it coordinates."""
    if any(child.word and child.category in _TENSES for child in phrase.children):
        return [phrase]
    inner = [child for child in phrase.children if child.category == "VP"]
    return [conjunct for child in inner for conjunct in _conjuncts(child)]


def _participles(phrase: Tree) -> list[Tree]:
    return [
        child
        for conjunct in _conjuncts(phrase)
        for child in conjunct.children
        if child.word and child.category == "VBN"
    ]


def _traces(phrase: Tree) -> list[Tree]:
    """Return the first object trace of each conjunct that has a participle."""
    traces = []
    for conjunct in _conjuncts(phrase):
        if _participles(conjunct):
            objects = [_object(child) for child in conjunct.children]
            traces += [node.children[0] for node in objects if _is_trace(node)][:1]
    return traces


def _object(node: Tree) -> Tree:
    """Return the node that may be a verb's object: this child of the VP, or its subject.

    In *named her director*, the treebanks make *her* the subject of a clause without a verb.
    """
    if node.category == "S" and node.children:
        labels = [child.label for child in node.children]
        if any("-PRD" in label for label in labels) and "VP" not in map(category, labels):
            return node.children[0]
    return node


def _is_trace(node: Tree) -> bool:
    if node.category != "NP" or len(node.children) != 1:
        return False
    (leaf,) = node.children
    return leaf.label == EMPTY and _TRACE.fullmatch(leaf.word) is not None
