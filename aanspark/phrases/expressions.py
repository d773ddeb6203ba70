"""Turn a regular expression over tokens into the alternatives of a `Rule`.

The matcher knows sequences of steps, each of which repeats one choice of words, and whose last step
is not optional. A query may also have groups, alternatives within it, and an optional end. Those
are multiplied out here: `a (b c | d)?` becomes the three sequences `a b c`, `a d` and `a`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from aanspark.language.grammar import UNLIMITED, Choice, Step, Steps

MOST_SEQUENCES, MOST_STEPS = 500, 100


class Item(NamedTuple):
    """One token of a query, or a group of alternative sequences, repeated so many times."""

    content: "Choice | Alternatives"
    least: int = 1
    most: int = 1
    label: str | None = None


Alternatives = tuple[tuple[Item, ...], ...]


def labels_in(alternatives: Alternatives) -> list[str]:
    """Return the labels of all items, at any depth, in written order."""
    labels = []
    for items in alternatives:
        for item in items:
            labels += [item.label] if item.label else []
            labels += labels_in(item.content) if isinstance(item.content, tuple) else []
    return list(dict.fromkeys(labels))


def multiplied_out(alternatives: Alternatives, label: str | None) -> tuple[Steps, ...]:
    """Return sequences that together match the same spans, except for the empty one.

    Each step within an item that has this `label` gets a slot of its own, and no other step has a
    slot. Raise `ValueError` if the sequences would be too many or too long.
    """
    sequences = []
    for steps in _of_group(alternatives, label, False):
        steps = tuple(s._replace(slot=s.slot and str(n)) for n, s in enumerate(steps))
        while steps:
            *earlier, last = steps
            sequences.append((*earlier, last._replace(least=max(last.least, 1))))
            steps = () if last.least else tuple(earlier)
    if not sequences:
        raise ValueError("It asks for no token. Give at least one")
    return tuple(_limited(sequences))


def _of_group(alternatives: Alternatives, label: str | None, is_labelled: bool) -> list[Steps]:
    sequences: list[Steps] = []
    for items in alternatives:
        heads: list[Steps] = [()]
        for item in items:
            heads = _joined(heads, _of_item(item, label, is_labelled))
        sequences = _limited(sequences + heads)
    # Alternatives of one token each are one choice, which can be repeated without limit.
    shapes = {tuple((step.slot, step.least, step.most) for step in steps) for steps in sequences}
    if shapes in ({((None, 1, 1),)}, {((label, 1, 1),)}):
        choice = frozenset().union(*(steps[0].choice for steps in sequences))
        return [(sequences[0][0]._replace(choice=choice),)]
    return sequences


def _of_item(item: Item, label: str | None, is_labelled: bool) -> list[Steps]:
    is_labelled |= label is not None and item.label == label
    if not item.most:
        return [()]
    if isinstance(item.content, frozenset):
        return [(Step(label if is_labelled else None, item.content, item.least, item.most),)]
    once = _of_group(item.content, label, is_labelled)
    if len(once) == len(once[0]) == 1 and (step := once[0][0]).least <= 1:
        most = min(step.most * item.most, UNLIMITED)
        return [(step._replace(least=step.least * item.least, most=most),)]
    if item.most == UNLIMITED:
        raise ValueError(
            "A group of several tokens cannot be repeated without limit. Give it one, with {0,3} "
            "in place of *, or {1,3} in place of +"
        )
    repeated: list[Steps] = [()]
    sequences = [] if item.least else repeated
    for count in range(1, item.most + 1):
        repeated = _joined(repeated, once)
        if count >= item.least:
            sequences = _limited(sequences + repeated)
    return sequences


def _joined(heads: list[Steps], tails: list[Steps]) -> list[Steps]:
    return _limited(head + tail for head in heads for tail in tails)


def _limited(sequences: Iterable[Steps]) -> list[Steps]:
    """Return the distinct sequences, or raise `ValueError` as soon as they pass a limit."""
    distinct: dict[Steps, None] = {}
    for steps in sequences:
        distinct[steps] = None
        if len(distinct) > MOST_SEQUENCES or len(steps) > MOST_STEPS:
            raise ValueError(
                f"It is too large. With its groups written out, a query may have {MOST_SEQUENCES} "
                f"alternatives of {MOST_STEPS} tokens each. Shorten it, or repeat groups less often"
            )
    return list(distinct)
