"""The rules that find a phrase's head child and its arguments (Collins 1999, 2003)."""

from collections.abc import Sequence

_LEFT, _RIGHT = False, True

# For each parent: the end to search from, and the categories to look for, best first.
_RULES = {
    parent: (end, tuple(wanted.split()))
    for parent, (end, wanted) in {
        "ADJP": (_LEFT, "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB"),
        "ADVP": (_RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
        "CONJP": (_RIGHT, "CC RB IN"),
        "FRAG": (_RIGHT, ""),
        "LST": (_RIGHT, "LS :"),
        "NAC": (_LEFT, "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW"),
        "PP": (_LEFT, "IN TO VBG VBN RP FW PP"),
        "PRT": (_RIGHT, "RP"),
        "QP": (_LEFT, "$ IN NNS NN JJ RB DT CD QP JJR JJS"),
        "RRC": (_RIGHT, "VP NP ADVP ADJP PP"),
        "S": (_LEFT, "TO IN VP S SBAR ADJP UCP NP"),
        "SBAR": (_LEFT, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"),
        "SBARQ": (_LEFT, "SQ S SINV SBARQ FRAG"),
        "SINV": (_LEFT, "VBZ VBD VBP VB MD VP S SINV ADJP NP"),
        "SQ": (_LEFT, "VBZ VBD VBP VB MD VP SQ"),
        "UCP": (_LEFT, ""),
        "VP": (_LEFT, "TO VBD VBN MD VBZ VB VBG VBP BES HVS VP ADJP NN NNS NP"),
        "WHADJP": (_LEFT, "CC WRB JJ ADJP"),
        "WHADVP": (_RIGHT, "CC WRB"),
        "WHNP": (_LEFT, "WDT WP WP$ WHADJP WHPP WHNP"),
        "WHPP": (_RIGHT, "IN TO FW"),
    }.items()
}
_NOMINAL = frozenset({"NP", "NML", "NX"})
_NOUN_RULES = (
    (_RIGHT, frozenset({"NN", "NNP", "NNPS", "NNS", "NX", "POS", "JJR"})),
    (_LEFT, frozenset({"NP"})),
    (_RIGHT, frozenset({"NML"})),
    (_RIGHT, frozenset({"$", "ADJP", "PRN"})),
    (_RIGHT, frozenset({"CD"})),
    (_RIGHT, frozenset({"JJ", "JJS", "RB", "QP"})),
)
"""The rules for noun phrases, in order. Each takes the first child from its end that is in its set.
"""

MARKS = frozenset(
    {",", ":", ".", "``", "''", '"', "-LRB-", "-RRB-", "-LSB-", "-RSB-", "HYPH", "NFP", "SU", "WOW"}
)
"""The tags of punctuation and of the marker. They head a phrase only if it has nothing else."""

# For each parent, the categories that are arguments unless they have an adverbial function tag.
_ARGUMENTS = {"S": {"NP", "SBAR", "S"}, "VP": {"NP", "SBAR", "S", "VP"}, "SBAR": {"S"}}
_ARGUMENTS |= {"SQ": {"NP", "VP"}, "SINV": {"NP"}}
_ADVERBIAL = frozenset({"ADV", "VOC", "BNF", "DIR", "EXT", "LOC", "MNR", "TMP", "CLR", "PRP"})


def find_head(parent: str, children: Sequence[str]) -> int:
    """Return the index of the head child, given the categories of the parent and its children."""
    if len(children) == 1:
        return 0
    head = _search(parent, children)
    # The first conjunct heads a coordination, except among the bare words of a noun phrase.
    is_second_conjunct = head >= 2 and children[head - 1] == "CC"
    if is_second_conjunct and (parent not in _NOMINAL or children[head] in _NOMINAL):
        before = [index for index in range(head - 1) if children[index] not in MARKS]
        return before[-1] if before else head
    return head


def find_arguments(
    parent: str, children: Sequence[str], labels: Sequence[str], head: int
) -> set[int]:
    """Return the indices of the children that the head requires, as opposed to adjuncts.

    `children` holds their bare categories, and `labels` the same with function tags, as in NP-TMP.
    """
    if parent == "PP":
        after = [index for index in range(head + 1, len(children)) if children[index] not in MARKS]
        return set(after[:1]) if children[head] != "PP" else set()
    if children[head] == parent:  # Coordination or adjunction.
        return set()
    return {
        index
        for index, child in enumerate(children)
        if index != head
        and child in _ARGUMENTS.get(parent, ())
        and _ADVERBIAL.isdisjoint(labels[index].split("-")[1:])
    }


def _search(parent: str, children: Sequence[str]) -> int:
    """Apply the head rules. If none matches, take the first child from that end that is no mark."""
    order = {_LEFT: range(len(children)), _RIGHT: range(len(children) - 1, -1, -1)}
    if parent in _NOMINAL:
        for end, nouns in _NOUN_RULES:
            for index in order[end]:
                if children[index] in nouns:
                    return index
        end = _RIGHT
    else:
        end, wanted = _RULES.get(parent, (_LEFT, ()))
        for category in wanted:
            if category in children:
                return next(index for index in order[end] if children[index] == category)
    return next((index for index in order[end] if children[index] not in MARKS), order[end][0])
