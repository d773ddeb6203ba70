"""What each language's patterns find in phrases of our own, in each kind of tagged file."""

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.reading import read
from aanspark.phrases.matcher import Matcher
from aanspark.phrases.runs import find_pairs
from aanspark.settings.loading import load_settings
from tests.corpus.samples import source_of, write

TAGSETS = {
    "universal": "N:NOUN A:ADJ P:VERB V:VERB X:ADP D:ADJ",
    "itwac": "N:NOUN A:ADJ P:VER:ppast V:VER:fin X:ARTPRE",
    "treetagger-it": "N:NOM A:ADJ P:VER:pper V:VER:pres X:PRE:det",
    "treetagger-fr": "N:NOM A:ADJ P:VER:pper V:VER:pres X:PRP:det",
    "treetagger-es": "N:NC A:ADJ P:VLadj V:VLfin X:PREP",
    "stts": "N:NN A:ADJA D:ADJD V:VVFIN X:ART",
}
USED = {
    "it": ["universal", "itwac", "treetagger-it"],
    "fr": ["universal", "treetagger-fr"],
    "es": ["universal", "treetagger-es"],
    "de": ["universal", "stts"],
}
# A word is form/lemma/class. `+` marks a use that is only in `occurrences`.
CASES = [
    ("it", "nuove/nuovo/A case/casa/N rosse/rosso/A", "an na ana"),
    ("it", "libri/libro/N antichi/antico/A rari/raro/A", "na naa"),
    ("it", "bella/bello/A piccola/piccolo/A casa//N", "an aan"),
    ("it", "case/casa/N di//X legno//N rosse/rosso/A", ""),
    ("it", "crisi//N gravi/grave/A", "na"),
    ("it", "città//N blu//A", "na"),
    ("it", "problema//N serio//A", "na"),
    ("it", "foto//N vecchie/vecchio/A", "na"),
    ("it", "case//N rosse//A", "na"),  # The tagger knew neither lemma.
    ("it", "beni/bene/N storici/storico/A presenti/presente/A sul/su il/X", "na"),
    ("it", "beni/bene/N storici/storico/A presenti/presente/A", "na naa"),
    ("it", "libri/libro/N antichi/antico/A rari/raro/A del/di il/X", "na naa"),
    ("it", "casa//N grande//A ed/e/X antica/antico/A", "na coordinated"),
    ("it", "grande//A e//X antica/antico/A casa//N", "an coordinated"),
    ("it", "case/casa/N alte/alto/A e//X nuove/nuovo/A vie/via/N", "an na"),
    ("it", "leggi/legge/N nuove/nuovo/A approvate/approvare/P", "na +naa"),
    ("it", "leggi/legge/N nuove/nuovo/A approvate/approvare/P dal/da il/X", "na"),
    ("it", "legge//N nuova/nuovo/A resta/restare/V", "na"),
    ("es", "nuevas/nuevo/A casas/casa/N rojas/rojo/A", "an na ana"),
    ("es", "casas/casa/N de//X madera//N rojas/rojo/A", ""),
    ("es", "crisis//N graves/grave/A", "na"),
    ("es", "agua//N fría/frío/A", "na"),
    ("es", "mano//N derecha/derecho/A", "na"),
    ("es", "ley//N nueva/nuevo/A aprobada/aprobado/A por//X", "na"),
    ("es", "ley//N nueva/nuevo/A aprobada/aprobar/P", "na +naa"),
    ("es", "vida//N social//A e//X íntima/íntimo/A", "na coordinated"),
    ("fr", "petites/petit/A maisons/maison/N rouges/rouge/A", "an na ana"),
    ("fr", "maisons/maison/N de//X pierre//N rouges/rouge/A", ""),
    ("fr", "ONG//N locales/local/A", "na"),
    ("fr", "toute/tout/A petite/petit/A porte//N", "an"),
    ("fr", "prix//N bas//A", "na"),
    ("fr", "loi//N locale/local/A relative/relatif/A aux/à/X", "na"),
    ("fr", "loi//N locale/local/A adoptée/adopter/P", "na +naa"),
    ("de", "alte/alt/A rote/rot/A Häuser/Haus/N", "an aan"),
    ("de", "gutem/gut/A alten/alt/A Wein//N", "an aan"),
    ("de", "schnell//D wachsende/wachsend/A Städte/Stadt/N", "an"),
    ("de", "schneller/schnell/D wachsende/wachsend/A Städte/Stadt/N", "an"),
    ("de", "offen//D gezeigten/gezeigt/A Zorn//N", "an"),
    ("de", "andern/ander/A dunkeln/dunkel/A Augen/Auge/N", "an aan"),
    ("de", "alte/alt/A Berliner//A Häuser/Haus/N", "an aan"),
    ("de", "neue/neu/A lila//A Hose//N", "an aan"),
    ("de", "alte/alt/A und//X neue/neu/A Häuser/Haus/N", "an coordinated"),
]


def source_for(folder, code, text, tagset="universal", **reading):
    tags = dict(pair.split(":", 1) for pair in TAGSETS[tagset].split())
    words = [word.split("/") for word in text.replace(" il/", "_il/").split()]
    rows = "".join(
        f"{w}\t{tags[tag]}\t{(lemma or w).replace('_', ' ')}\n" for w, lemma, tag in words
    )
    file = write(folder, rows)
    return source_of(file, language=code, tagset=tagset, columns="word tag lemma", **reading)


@pytest.mark.parametrize("code", USED)
def test_the_phrases_of(tmp_path, code):
    patterns = load_settings(None, {"reading.language": code}).counted_patterns
    rules = [rule for pattern in patterns.values() for rule in (pattern.rule, pattern.wider_rule)]
    for text, expected in (case[1:] for case in CASES if case[0] == code):
        for tagset in USED[code]:
            source = source_for(tmp_path, code, text, tagset)
            matcher, found = Matcher(next(read(source)).sentences, source.language, rules), []
            for name, pattern in patterns.items():
                strict = find_pairs(matcher, pattern).strict
                found += [name if own else f"+{name}" for own in strict]
            assert (tagset, text, sorted(found)) == (tagset, text, sorted(expected.split()))


@pytest.mark.parametrize(
    ("code", "text", "adjectives"),
    [
        ("it", "leggi/legge/N approvate/approvare/P", "approvato"),
        ("it", "la/il/X citata/citare/P legge//N", "citato"),
        ("it", "ha/avere/V approvato/approvare/P leggi/legge/N", ""),
        ("it", "governo//N permette/permettere/V", ""),
        ("es", "cartas/carta/N escritas/escribir/P", "escrito"),
        ("fr", "mesures/mesure/N prises/prendre/P", "pris"),
        ("fr", "accords/accord/N conclus/conclure/P", "conclu"),
        ("fr", "lois/loi/N adoptées/adopter/P", "adopté"),
    ],
)
def test_a_participle_is_spelt_as_an_adjective(tmp_path, code, text, adjectives):
    text = next(read(source_for(tmp_path, code, text, participles=True))).sentences
    words = zip(text.column("lemma")[0], text.column("pos")[0], strict=True)
    assert " ".join(lemma for lemma, pos in words if pos == 2) == adjectives


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("agree", "case", "agreement in case, but Italian declares number and gender"),
        ("unless", "third:adj of", "no slot third"),
        ("unless", "adj of", "Name one or more of the pattern's slots"),
        ("unless", "second:adj nothing", "nothing, which is not a kind"),
        (
            "words",
            ["noun:noun first:adj second:adj", "noun:noun second:adj first:adj"],
            "same order",
        ),
    ],
)
def test_a_bad_pattern_is_refused(key, value, message):
    with pytest.raises(InputError, match=message):
        load_settings(None, {"reading.language": "it", f"patterns.naa.{key}": value})
