"""Evidence of adjective order that ANs and AANs miss: whole runs, other modifiers, lone uses."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.sentences import ADJ, NOUN, OTHER, PROPN, VERB, WORD_CLASSES
from aanspark.counting.phrases import Positions
from aanspark.counting.text import Text
from aanspark.study.schemas.ordering import AFTER, BEFORE, KINDS, LONGEST_RUN

Matches = dict[str, Positions | pa.Array]
"""A table's columns but `count`, with a row for each occurrence. Positions stand for the lemmas of
their tokens (-1 for null); Arrow arrays stand for themselves."""

# Function words are known by their lemmas, which all tagsets share.
FUNCTION_WORDS = {
    "a": "a an",
    "the": "the",
    "determiner": "this these those my your his her its our their whose 's any some no every each",
    "copula": "be seem become look feel remain",
    "intensifier": "very so too quite really extremely rather pretty fairly how",
    "degree": "more most less least",
    "comma": ",",
    "conjunction": "and or but",
    "preposition": "of in on at by for from with without into to as than between",
}
_ROLES = (*WORD_CLASSES, "participle", *FUNCTION_WORDS, "edge")
_PARTICIPLE, _EDGE = _ROLES.index("participle"), _ROLES.index("edge")
_LEMMAS = {word: _ROLES.index(role) for role, ws in FUNCTION_WORDS.items() for word in ws.split()}

Codes = NDArray[np.int8]


@dataclass(frozen=True)
class _Roles:
    own: Codes
    """Each token's place in `_ROLES`."""
    before: Codes
    after: Codes
    """Its neighbours', inside the sentence."""
    adjectives: Positions
    forms: pa.Array
    """By type: an adjective's or participle's lower-cased form, where that is not the lemma."""
    capitalised: NDArray[np.bool_]


def _roles(text: Text) -> _Roles:
    if "roles" not in vars(text):  # Kept on the text as `cached_property` would.
        vars(text)["roles"] = _find_roles(text)
    return vars(text)["roles"]


def _find_roles(text: Text) -> _Roles:
    classes, lemmas = text.class_of_type, text.types["lemma"]
    rows = np.flatnonzero((classes == ADJ) | (classes == VERB))
    written = text.types["form"].take(rows).combine_chunks()
    forms = pc.utf8_lower(written)
    inflected = np.asarray(pc.not_equal(forms, lemmas.take(rows)))
    endings = pc.utf8_slice_codeunits(forms, -2)
    participle = inflected & np.asarray(pc.is_in(endings, pa.array(["ed", "en", "wn", "ng"])))

    role_of_type = classes.copy()
    role_of_type[rows[participle & (classes[rows] == VERB)]] = _PARTICIPLE
    rest = np.flatnonzero(classes > ADJ)
    listed = pc.index_in(lemmas.take(rest), pa.array(list(_LEMMAS))).fill_null(-1).to_numpy()
    role_of_type[rest[listed >= 0]] = np.array(list(_LEMMAS.values()))[listed[listed >= 0]]

    places, capitalised = np.full(len(classes), -1), np.zeros(len(classes), bool)
    places[rows[inflected]] = np.flatnonzero(inflected)
    capitalised[rows] = np.asarray(pc.not_equal(forms, written))
    own = role_of_type[text.tokens]
    before, after = np.roll(own, 1), np.roll(own, -1)
    before[text.offsets[:-1]] = after[text.offsets[1:] - 1] = _EDGE
    form_of_type = forms.take(pa.array(places, mask=places < 0))
    return _Roles(own, before, after, np.flatnonzero(own == ADJ), form_of_type, capitalised)


def _is_noun(roles: Codes) -> NDArray[np.bool_]:
    return roles <= PROPN


def _named(codes: NDArray[np.integer], names: tuple[str, ...]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int8), pa.array(names))


def _pair(text: Text, first: Positions, second: Positions) -> Matches:
    forms = _roles(text).forms
    return {
        "first": first,
        "first_form": forms.take(text.tokens[first]),
        "second": second,
        "second_form": forms.take(text.tokens[second]),
    }


def stacks(text: Text) -> Matches:
    roles = _roles(text)
    before, after = roles.before[roles.adjectives] == ADJ, roles.after[roles.adjectives] == ADJ
    starts, lasts = roles.adjectives[after & ~before], roles.adjectives[before & ~after]
    keep = _is_noun(roles.after[lasts]) & (lasts - starts < LONGEST_RUN)
    starts, lengths = starts[keep], (lasts - starts + 1)[keep]
    pairs = [
        (np.flatnonzero(lengths > j), i, j) for j in range(1, LONGEST_RUN) for i in range(j)
    ]  # fmt: skip
    runs = np.concatenate([found for found, _, _ in pairs])
    first = np.concatenate([starts[found] + i for found, i, _ in pairs])
    second = np.concatenate([starts[found] + j for found, _, j in pairs])
    nouns = (starts + lengths)[runs]
    compound = (lengths[runs] == 2) & (roles.own[nouns] == NOUN) & (roles.after[nouns] == NOUN)
    compound &= ~_is_noun(roles.after.take(nouns + 1, mode="clip"))
    return _pair(text, first, second) | {
        "noun": nouns,
        "head": np.where(compound, nouns + 1, -1),
        "adjectives": pa.array(lengths[runs].astype(np.int8)),
    }


def modifiers(text: Text) -> Matches:
    roles = _roles(text)
    can_modify = (roles.own <= ADJ) | (roles.own == _PARTICIPLE)
    second = np.flatnonzero(
        can_modify & _is_noun(roles.after) & ((roles.before <= ADJ) | (roles.before == _PARTICIPLE))
    )
    first = second - 1
    outer, inner, earlier = roles.own[first], roles.own[second], roles.before[first]
    articles = [_ROLES.index(role) for role in ("a", "the", "determiner")]
    keep = np.select(
        [outer == ADJ, outer == _PARTICIPLE],
        # An adjective of a stack is counted there alone, so that it can be held out.
        [(inner != ADJ) & (earlier != ADJ), np.isin(earlier, articles)],
        inner != _PARTICIPLE,
    )
    return _pair(text, first[keep], second[keep]) | {
        "first_kind": _named(np.minimum(outer[keep], 3), KINDS),
        "second_kind": _named(np.minimum(inner[keep], 3), KINDS),
    }


def lone_adjectives(text: Text) -> Matches:
    roles = _roles(text)
    at = roles.adjectives
    before, after = roles.before[at], roles.after[at]
    alone = (before != ADJ) & (after != ADJ)
    at, before, after = at[alone], before[alone], after[alone]
    following = _renamed(AFTER)[after]
    compound = (after == NOUN) & _is_noun(roles.after.take(at + 1, mode="clip"))
    following[compound] = AFTER.index("compound")
    types = text.tokens[at]
    return {
        "adjective": at,
        "form": roles.forms.take(types),
        "capitalised": pa.array(roles.capitalised[types] & (before != _EDGE)),
        "before": _named(_renamed(BEFORE)[before], BEFORE),
        "after": _named(following, AFTER),
    }


def _renamed(names: tuple[str, ...]) -> Codes:
    """Each role's place among `names`, which lump the rest as `other`."""
    other = WORD_CLASSES[OTHER]
    return np.array([names.index(role if role in names else other) for role in _ROLES], np.int8)
