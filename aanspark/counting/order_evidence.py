"""Evidence of adjective order that ANs and AANs miss: whole runs, other modifiers, lone uses."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.formats.lexicon import lower
from aanspark.corpus.phrases import Positions
from aanspark.counting.tally import Column, Uses
from aanspark.counting.text import Text
from aanspark.kernels.compiling import kernel
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB, WORD_CLASSES
from aanspark.study.schemas.ordering import AFTER, BEFORE, KINDS, LONGEST_RUN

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
class _Adjectives:
    """Every adjective of a text, in order."""

    at: Positions
    near: Codes
    """Five rows: the roles of the two tokens before each and the three after, up to an edge."""
    forms: Column
    """By type: an adjective's or verb's lower-cased form, where that is not the lemma."""
    capitalised: NDArray[np.bool_]


def _adjectives(text: Text) -> _Adjectives:
    if "adjectives" not in vars(text):  # Kept on the text as `cached_property` would.
        roles, forms, capitalised = _describe_types(text)
        found = _surroundings(text.tokens, text.offsets, roles)
        vars(text)["adjectives"] = _Adjectives(*found, forms, capitalised)
    return vars(text)["adjectives"]


def _describe_types(text: Text) -> tuple[Codes, Column, NDArray[np.bool_]]:
    classes, lemmas = text.class_of_type, text.types["lemma"]
    rows = np.flatnonzero((classes == ADJ) | (classes == VERB))
    written = text.types["form"].take(rows).combine_chunks()
    forms = lower(written)
    inflected = np.asarray(pc.not_equal(forms, lemmas.take(rows)))
    verbs = np.flatnonzero(inflected & (classes[rows] == VERB))
    participle = pc.match_substring_regex(forms.take(verbs), "(ed|en|wn|ng)$")

    roles = classes.copy()
    roles[rows[verbs[np.asarray(participle)]]] = _PARTICIPLE
    rest = np.flatnonzero(classes > ADJ)
    listed = pc.index_in(lemmas.take(rest), pa.array(list(_LEMMAS))).fill_null(-1).to_numpy()
    roles[rest[listed >= 0]] = np.array(list(_LEMMAS.values()))[listed[listed >= 0]]

    places, capitalised = np.full(len(classes), -1), np.zeros(len(classes), bool)
    places[rows[inflected]] = np.flatnonzero(inflected)
    capitalised[rows] = np.asarray(pc.not_equal(forms, written))
    return roles, Column(forms, places), capitalised


@kernel
def _surroundings(
    tokens: NDArray[np.int32], offsets: Positions, roles: Codes
) -> tuple[Positions, Codes]:
    at, found = np.empty(len(tokens) + 1, np.int64), 0
    for position in range(len(tokens)):
        at[found] = position
        found += roles[tokens[position]] == ADJ
    near, sentence = np.empty((5, found), np.int8), 0
    for row in range(found):
        while offsets[sentence + 1] <= at[row]:
            sentence += 1
        for place in range(5):
            position = at[row] + place - 2 + (place >= 2)
            inside = offsets[sentence] <= position < offsets[sentence + 1]
            near[place, row] = roles[tokens[position]] if inside else _EDGE
    return at[:found].copy(), near


def _is_noun(roles: Codes) -> NDArray[np.bool_]:
    return roles <= PROPN


def _named(codes: NDArray[np.integer], names: tuple[str, ...]) -> Column:
    return Column(pa.array(names), codes)


def lemmas_at(text: Text, positions: Positions) -> Column:
    """Null where a position is -1."""
    return Column(text.lemmas, np.where(positions < 0, -1, text.tokens[positions]))


def _forms_at(text: Text, positions: Positions) -> Column:
    forms = _adjectives(text).forms
    return Column(forms.values, forms.rows[text.tokens[positions]])


def _pair(text: Text, first: Positions, second: Positions) -> dict[str, Column]:
    return {
        "first": lemmas_at(text, first),
        "first_form": _forms_at(text, first),
        "second": lemmas_at(text, second),
        "second_form": _forms_at(text, second),
    }


def stacks(text: Text) -> Uses:
    found = _adjectives(text)
    _, before, after, second_after, third_after = found.near
    starts = found.at[(before != ADJ) & (after == ADJ)]
    lasts = np.flatnonzero((before == ADJ) & (after != ADJ))
    lengths = found.at[lasts] - starts + 1
    keep = _is_noun(after[lasts]) & (lengths <= LONGEST_RUN)
    starts, lasts, lengths = starts[keep], lasts[keep], lengths[keep]
    compound = (lengths == 2) & (after[lasts] == NOUN) & (second_after[lasts] == NOUN)
    compound &= ~_is_noun(third_after[lasts])
    pairs = [(np.flatnonzero(lengths > j), i, j) for j in range(1, LONGEST_RUN) for i in range(j)]
    runs = np.concatenate([some for some, _, _ in pairs])
    first = np.concatenate([starts[some] + i for some, i, _ in pairs])
    second = np.concatenate([starts[some] + j for some, _, j in pairs])
    nouns = (starts + lengths)[runs]
    columns = _pair(text, first, second) | {
        "noun": lemmas_at(text, nouns),
        "head": lemmas_at(text, np.where(compound[runs], nouns + 1, -1)),
        "adjectives": _named(lengths[runs], tuple(map(str, range(LONGEST_RUN + 1)))),
    }
    return Uses.at(text, nouns, columns)


def modifiers(text: Text) -> Uses:
    found = _adjectives(text)
    earlier, before, after, later, _ = found.near
    determined = (earlier >= _ROLES.index("a")) & (earlier <= _ROLES.index("determiner"))
    # An adjective of a stack is counted there alone, so that it can be held out.
    outer = (before != ADJ) & (_is_noun(after) | (after == _PARTICIPLE)) & _is_noun(later)
    inner = (_is_noun(before) | ((before == _PARTICIPLE) & determined)) & _is_noun(after)
    outers, inners = np.flatnonzero(outer), np.flatnonzero(inner)
    first = np.concatenate([found.at[outers], found.at[inners] - 1])
    kinds = _renamed(KINDS)
    columns = _pair(text, first, first + 1) | {
        "first_kind": _named(kinds[np.append(np.full(len(outers), ADJ), before[inners])], KINDS),
        "second_kind": _named(kinds[np.append(after[outers], np.full(len(inners), ADJ))], KINDS),
    }
    return Uses.at(text, first, columns)


def lone_adjectives(text: Text) -> Uses:
    found = _adjectives(text)
    lone = (found.near[1] != ADJ) & (found.near[2] != ADJ)
    at, (_, before, after, later, _) = found.at[lone], found.near[:, lone]
    following = _renamed(AFTER).take(after)
    following[(after == NOUN) & _is_noun(later)] = AFTER.index("compound")
    capitalised = found.capitalised.take(text.tokens[at]) & (before != _EDGE)
    columns = {
        "adjective": lemmas_at(text, at),
        "form": _forms_at(text, at),
        "capitalised": _named(capitalised.astype(np.int8), ("false", "true")),
        "before": _named(_renamed(BEFORE).take(before), BEFORE),
        "after": _named(following, AFTER),
    }
    return Uses.at(text, at, columns)


def _renamed(names: tuple[str, ...]) -> Codes:
    """Each role's place among `names`, whose last stands for the rest."""
    return np.array([names.index(r) if r in names else len(names) - 1 for r in _ROLES], np.int8)
