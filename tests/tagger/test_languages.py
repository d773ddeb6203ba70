"""Tokens and sentences in the languages that ship, and the German model."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.kernels import compiling
from aanspark.corpus.foreign import SURE
from aanspark.corpus.tagger import Tagger
from aanspark.language.loading import load_language


def split(code, text):
    """With the language's rules. No model has a part in them but for the sentence's openers."""
    model = Tagger.load(load_language("de")).model
    sentences = Tagger.of(model, load_language(code)).tag(text.encode()).sentences
    return " | ".join(map(" ".join, sentences.column("form")))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (
            "it",
            "L'uomo dell’antica città, un po' d' acqua",
            "L' uomo dell’ antica città , un po' d' acqua",
        ),
        (
            "it",
            "Vedi l'on. Rossi all'art. 5 e 'casa' sua",
            "Vedi l' on. Rossi all' art. 5 e ' casa ' sua",
        ),
        ("it", "«Vieni!» Poi tacque.—Andiamo.", "« Vieni ! » | Poi tacque . | — Andiamo ."),
        (
            "fr",
            "Qu’il vienne aujourd'hui jusqu'à l'«île»",
            "Qu’ il vienne aujourd'hui jusqu' à l' « île »",
        ),
        ("fr", "Oui, dit-il, a-t-elle un rendez-vous", "Oui , dit -il , a -t-elle un rendez-vous"),
        ("fr", "« Viens ! » M. Blanc rit. « Non. »", "« Viens ! » | M. Blanc rit . | « Non . »"),
        (
            "es",
            "Calla.—¿Vienes? —dijo la Sra. Gil. ¡No!",
            "Calla . | — ¿ Vienes ? — dijo la Sra. Gil . | ¡ No !",
        ),
        ("de", "Am 3. Oktober 1990. Wir gehen.", "Am 3. Oktober 1990 . | Wir gehen ."),
        ("de", "Er wurde 3. Das ist z. B. gut.", "Er wurde 3. | Das ist z. B. gut ."),
        ("de", "„Komm!“ rief er. »Geht's?« Nein.", "„ Komm ! “ rief er . | » Geht 's ? « | Nein ."),
    ],
)
def test_tokens_and_sentences(code, text, expected):
    assert split(code, text) == expected
    with compiling.uncompiled():
        assert split(code, text) == expected


@given(st.lists(st.sampled_from([*"lLax '", "qu"]), max_size=20).map("".join))
def test_elision_equals_a_regular_expression(text):
    for code, elided in (("fr", "(?:l|qu)'"), ("it", r"\w+'(?=\w)|[la]'")):
        expected = re.findall(rf"(?i){elided}|\w+(?:'\w+)*|'+", text)
        assert split(code, text).replace("|", "").split() == expected


def test_the_german_model_gives_base_forms():
    text = "Die alten Häuser der kleineren Städte haben hohe, schnörkelige Dachfenster."
    found = Tagger.load(load_language("de")).tag(text.encode()).sentences
    words = zip(*found.column("lemma"), *found.column("tag"), strict=True)
    assert [f"{lemma}/{tag}" for lemma, tag in words if tag in ("ADJA", "NN")] == (
        [
            "alt/ADJA",
            "haus/NN",
            "klein/ADJA",
            "stadt/NN",
            "hoch/ADJA",
            "schnörkelig/ADJA",
            "dachfenster/NN",
        ]
    )


def test_the_german_model_tells_other_languages_from_old_and_long_words():
    texts = [
        "Er that, als wäre die rothgestrichene Gartenthür eigenthümlich werthvoll geworden.",
        "Die verkehrswegeplanungsbeschleunigende Wirkung ist haushaltsrechtlich umstritten.",
        "The house of my father stood at the end of the road, and it was older than the church.",
        "La casa di mio padre era in fondo alla strada, ed era più vecchia della chiesa del paese. "
        "Nessuno di noi sapeva chi l'avesse costruita, e non si parlava mai della sua storia.",
    ]
    scores = Tagger.load(load_language("de")).foreignness([text.encode() for text in texts])
    assert np.array_equal(scores >= SURE, [False, False, True, True])
