"""Escapes and markers in exported text, and German's gender marks, old print and ordinals."""

import pytest

from aanspark.corpus.tagger import Tagger
from aanspark.language.loading import load_language


def tagged(text, code="en"):
    return Tagger.load(load_language(code)).tag(text.encode())


def seen(text, code="en", column="form"):
    return " | ".join(map(" ".join, tagged(text, code).sentences.column(column)))


LINES = "Fresh fruit\n\nWe ate a beauti-\nful pear.\nnice people\tgood bread\nthe end"


@pytest.mark.parametrize(
    ("line_end", "tab"),
    [
        (r"\n", r"\t"),
        (r"\r\n", r"\t"),
        (r"\\n", r"\\t"),
        ("_x000D_\n", "_x0009_"),
        ("_x000d_\r\n", "\t"),
        ("_x000D__x000A_", "\t"),
        ("_x000D_", "\t"),
    ],
)
def test_escaped_line_ends_are_read_as_real_ones(line_end, tab):
    assert seen(LINES.replace("\n", line_end).replace("\t", tab)) == seen(LINES)


def test_escapes_keep_offsets_and_lines_and_are_counted():
    text = r"It rained.\n\nA caf\u00e9 shut."
    result = tagged(text)
    assert "".join(text[start] for start in result.starts) == "Ir.Acs."
    assert result.sentences.lines.tolist() == [1, 1]
    assert result.cleaned == {"escaped characters": 3}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a \"big\" dog isn\'t here", 'a " big " dog is n\'t here'),
        (r"caf\u00e9 caf\xc3\xa9 caf\xe9 \ud83d\ude00 \ud83d", "café café café 😀 \ufffd"),
        (r"see C:\new\table now", r"see C : \ new \ table now"),
        (r"Plan B:\n\nwe ate .\nthe end", "Plan B : | we ate . | the end"),
        (r"two \times three \text{a}", r"two \ times three \ text { a }"),
        ("a red<|endoftext|>ball<|eot_id|>fell", "a red | ball | fell"),
        ("<|im_start|>user\nred<|im_end|><|im_start|>assistant\ncars", "red | cars"),
        ("[INST] red [/INST] cars [SEP] big<｜end▁of▁sentence｜>dogs", "red | cars | big | dogs"),
        ("a big [MASK] dog", "a big \ufffd dog"),
        ('<u who="A">so cold</u> <u who="B">people <u>left</u> us</u>', "so cold | people left us"),
        ("his/her plan(s) and/in", "his / her plan ( s ) and / in"),
    ],
)
def test_what_is_seen_in_exported_text(text, expected):
    assert seen(text) == expected


@pytest.mark.parametrize(
    "ending", ["*innen", ":innen", "/innen", "/-innen", "_innen", "(innen)", "·innen", "*Innen"]
)
def test_a_gender_mark_does_not_cut_its_word(ending):
    lemmas = seen(f"Die neuen Lehrer{ending} und Kund{ending} warten.", "de", "lemma")
    assert lemmas == seen("Die neuen Lehrerinnen und Kundinnen warten.", "de", "lemma")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("jede*r gute:r Ärzt:in", "jeder guter Ärztin"),
        ("ein Bürger*innenrat, die Kund:innen-Karte", "ein Bürgerinnenrat , die Kundinnen-Karte"),
        ("Hinweis:in der Stadt außen/innen er/es", "Hinweis : in der Stadt außen / innen er / es"),
        ("das ſchoͤ⸗\nne Nord⸗Meer", "das ſchoͤne Nord-Meer"),
        (
            "Ludwig XIV. baute es. Im XIX. Jahrhundert fiel es.",
            "Ludwig XIV . baute es . | Im XIX . Jahrhundert fiel es .",
        ),
        ("Vom 3.-5. Mai bis 07.10. blieb er.", "Vom 3.-5 . Mai bis 07.10 . blieb er ."),
        ("Zum 100. Geburtstag kam er.", "Zum 100 . Geburtstag kam er ."),
        ("Das war Ludwig II. Seine Frau ging.", "Das war Ludwig II . | Seine Frau ging ."),
        ("Wir kamen am 7.10. Der Wagen stand.", "Wir kamen am 7.10 . | Der Wagen stand ."),
        (
            "Es waren 100. Kinder kamen 1990. Hunde auch.",
            "Es waren 100 . | Kinder kamen 1990 . | Hunde auch .",
        ),
    ],
)
def test_what_is_seen_in_german(text, expected):
    assert seen(text, "de") == expected


def test_old_print_has_the_tags_and_lemmas_of_modern_print():
    old = "Die ſchoͤnſten Haͤuſer ſtehen uͤber der Straße. Aͤltere Leute ſind muͤde."
    modern = "Die schönsten Häuser stehen über der Straße. Ältere Leute sind müde."
    for column in ("tag", "lemma"):
        assert seen(old, "de", column) == seen(modern, "de", column)
    assert seen("The ſmall houſes ſtood.", column="lemma") == "the small house stand ."
