"""Tagged corpora in other languages: their tagsets, and the check of the stated language."""

import random

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.language_checks import check_tagged
from tests.corpus.samples import gather, source_of, write

# Each word is form/tag/lemma/class.
SAMPLES = {
    ("de", "stts"): """Die/ART/die/other alte/ADJA/alt/adj Mühle/NN/Mühle/noun von/APPR/von/other
        Anna/NE/Anna/propn ist/VAFIN/sein/verb nicht/PTKNEG/nicht/other sehr/ADV/sehr/adv
        groß/ADJD/groß/adj und/KON/und/other leer/ADJD/leer/adj ./$././other""",
    ("it", "itwac"): """Il/ART/il/other vino/NOUN/vino/noun rosso/ADJ/rosso/adj di/PRE/di/other
        Anna/NPR/Anna/propn che/CHE/che/other
        non/NEG/non/other può/VER2:fin/potere/verb essere/AUX:infi/essere/verb
        bevuto/VER:ppast/bere/verb lentamente/ADV:mente/lentamente/adv ./SENT/./other""",
    ("it", "treetagger-it"): """Il/DET:def/il/other vino/NOM/vino/noun rosso/ADJ/rosso/adj
        della/PRE:det/del/other casa/NOM/casa/noun di/PRE/di/other Anna/NPR/Anna/propn
        che/PRO:rela/che/other piace/VER:pres/piacere/verb molto/ADV/molto/adv ./SENT/./other""",
    ("fr", "treetagger-fr"): """Le/DET:ART/le/other vin/NOM/vin/noun rouge/ADJ/rouge/adj
        du/PRP:det/du/other village/NOM/village/noun et/KON/et/other Anne/NAM/Anne/propn
        qui/PRO:REL/qui/other dort/VER:pres/dormir/verb bien/ADV/bien/adv ./SENT/./other""",
    ("es", "treetagger-es"): """El/ART/el/other vino/NC/vino/noun tinto/ADJ/tinto/adj
        del/PDEL/del/other pueblo/NC/pueblo/noun y/CC/y/other Ana/NP/Ana/propn por/PREP/por/other
        fin/NC/fin/noun llegan/VLfin/llegar/verb hoy/ADV/hoy/adv ./FS/./other""",
    ("en", "penn"): """The/DT/the/other red/JJ/red/adj wine/NN/wine/noun of/IN/of/other
        Anna/NNP/Anna/propn and/CC/and/other her/PRP$/her/other aunt/NN/aunt/noun ./././other""",
}  # fmt: skip


def words_of(sample):
    return [word.split("/") for word in sample.split()]


def vertical(sample, times=8, marks=("<s>\n", "</s>\n")):
    rows = "".join("\t".join(word[:3]) + "\n" for word in words_of(sample))
    return (marks[0] + rows + marks[1]) * times


@pytest.mark.parametrize("marks", [("<s>\n", "</s>\n"), ("", "")])
@pytest.mark.parametrize(("language", "tagset"), SAMPLES)
def test_the_tagset_is_recognised(tmp_path, language, tagset, marks):
    sample = SAMPLES[language, tagset]
    source = source_of(write(tmp_path, vertical(sample, marks=marks)), language=language)
    assert source.layout.tagset.name == tagset
    expected = [(form, lemma.lower(), pos) for form, _, lemma, pos in words_of(sample)]
    assert gather(source)[0] == [expected] * 8


@pytest.mark.parametrize(("language", "tagset"), SAMPLES)
def test_only_the_right_language_is_accepted(tmp_path, language, tagset):
    file = write(tmp_path, vertical(SAMPLES[language, tagset]))
    check_tagged([source_of(file, language=language)])
    for other in {code for code, _ in SAMPLES} - {language}:
        with pytest.raises(InputError, match=f"is not in .* give --language {language}\\."):
            check_tagged([source_of(file, language=other)])
        check_tagged([source_of(file, language=other, check_language=False)])


def made_up(tags):
    rng = random.Random(0)
    small = [first + vowel + "k" for first in "bdgpt" for vowel in "aeiou"]
    line = "{}\t{}\nhouse\t{}\n\n".format
    return "".join(line(rng.choice(small), *tags) for _ in range(300))


def test_a_language_that_is_none_of_ours_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"not in English.*Name its language"):
        check_tagged([source_of(write(tmp_path, made_up(["ADP", "NOUN"])))])
    check_tagged([source_of(write(tmp_path, made_up(["IN", "NN"])))])  # Such tags are English.


def test_a_foreign_start_does_not_condemn_a_file(tmp_path):
    german = SAMPLES["de", "stts"]
    start = "".join(f"{word[0]}\tFW\t{word[2]}\n" for word in words_of(german)) * 60
    text = "old\tJJ\told\n" + start + vertical(SAMPLES["en", "penn"], 400)
    source = source_of(write(tmp_path, text))
    assert source.in_doubt
    check_tagged([source])


@pytest.mark.parametrize(("times", "refused"), [(100, True), (2000, False)])
def test_one_foreign_file_among_others(tmp_path, times, refused):
    files = [
        write(tmp_path, vertical(SAMPLES["en", "penn"], times), "a"),
        write(tmp_path, vertical(SAMPLES["de", "stts"]), "b"),
    ]
    sources = [source_of(file) for file in files]
    if refused:
        with pytest.raises(InputError, match=r"/b: this file is not in English.*--exclude"):
            check_tagged(sources)
    else:
        assert sources[1].in_doubt
        check_tagged(sources)
