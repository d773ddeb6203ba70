"""Noisy and foreign raw text gives the same study however the work is divided."""

import gzip
import json
from random import Random

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats import text as plain
from aanspark.corpus.tagger import Tagger
from aanspark.pipeline.planning import run_study
from benchmarks.noise import LOSSES, NOISES
from tests.corpora import InProcess, small_settings
from tests.corpus.samples import gather, source_of, vertical, write
from tests.tagger.test_noise import PROSE

ENGLISH = "\n\n".join(PROSE)
ITALIAN = (
    "La vecchia casa rossa si trova alla fine della strada, vicino al piccolo ponte di pietra. "
    "Ogni mattina la proprietaria apre le finestre e guarda il fiume che scende dalle montagne."
)
FOREIGN = [
    ITALIAN,
    ITALIAN.upper(),
    "Das alte Haus steht am Ende der Straße, und jeden Morgen öffnet die Besitzerin ihre Fenster, "
    "weil sie den Fluss sehen möchte, der aus den Bergen kommt.",
    "Старый красный дом стоит в конце улицы, рядом с маленьким каменным мостом.",
    "那座古老的红房子在街道的尽头，靠近一座小石桥。",
]
ODD = [
    "omg sooo gooood lol #blessed @ann https://t.co/xyz 😀",
    "Giuseppe Verdi, Gioachino Rossini, Vincenzo Bellini, Gaetano Donizetti, Giacomo Puccini",
    "Phosphorylated kinesin colocalizes with acetylated tubulin in kinetochores of oocytes.",
    "NASA ESA JAXA ISRO",
    "12 34 56",
    "",
]


def records(texts):
    return "".join(json.dumps({"text": text, "n": n}) + "\n" for n, text in enumerate(texts))


def study_of(folder, files, cluster=None, **changes):
    (folder / "corpus").mkdir()
    for name, content in files.items():
        write(folder / "corpus", content, name)
    settings = small_settings(folder / "corpus", **changes)
    return run_study(settings, folder / "out", until="tokenize", cluster=cluster or InProcess())


@pytest.mark.parametrize("settings", [{}, {"sample": 0.5}], ids=str)
def test_noisy_text_can_be_cut_anywhere(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 500)
    texts = [noise(PROSE[:2], Random(0)) for noise in (NOISES | LOSSES).values()]
    texts += [NOISES["Hard wrapping"](PROSE, Random(0)).replace(". The ", ".\nThe ")]
    texts.insert(3, ITALIAN)
    source = source_of(write(tmp_path, "\n\n".join(texts)), format="text", **settings)
    whole = gather(source)
    assert gather(source, range(0, source.file.size, 700)) == whole
    assert gather(source, batch_bytes=1500) == whole


def test_foreign_documents_are_left_out_and_odd_ones_kept(tmp_path):
    source = source_of(write(tmp_path, records([*FOREIGN, *ODD, ENGLISH])))
    first = len(FOREIGN) + 1
    assert sorted(set(gather(source)[1])) == [first + n for n in (0, 1, 2, 3, 4, 6)]


@pytest.mark.parametrize("partitions", [1, 9])
def test_a_study_says_what_it_cleaned_and_left_out(tmp_path, partitions):
    english = [f"<b>{text}</b>[1]" for text in PROSE]
    files = {
        "a.jsonl": records([*english[:6], ITALIAN, *english[6:]]),
        "b.txt": "A note on this edition.\n\n" + f"{ITALIAN}\n\n" * 12,
        "c.txt": "\n".join([*PROSE[:3], ITALIAN, *PROSE[3:]]),
    }
    study = study_of(tmp_path, files, **{"spark.partitions": partitions})
    facts = study.facts("tokenize")
    assert facts["cleaned"] == {"markup tags": 16, "citation and footnote marks": 8}
    assert (facts["foreign"], facts["foreign_passages"], facts["documents"]) == (2, 1, 9)
    assert facts["tokens"] == 2 * len(Tagger.load().tag(ENGLISH.encode()).starts)
    listed = study.table("foreign").to_pylist()
    assert [(row["source"].rsplit("/")[-1], row["line"]) for row in listed] == [
        ("a.jsonl", 7),
        ("b.txt", 1),
        ("c.txt", 4),
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_foreign_preface_does_not_lose_a_file(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(plain, "_HEAD_BYTES", len(ITALIAN))
    assert len(gather(source_of(write(tmp_path, pack(f"{ITALIAN}\n\n{ENGLISH}".encode()))))[0]) > 30


class Unused(InProcess):
    def map(self, *_):
        raise AssertionError("The corpus was read.")


@pytest.mark.parametrize(
    ("files", "cluster"),
    [
        ({"a.txt": ITALIAN}, Unused()),
        ({"a.jsonl": records(ITALIAN.split(", "))}, Unused()),
        ({"a.jsonl": records([ENGLISH, *[ITALIAN] * 20])}, None),
    ],
)
def test_a_corpus_mostly_in_another_language_is_refused(tmp_path, files, cluster):
    with pytest.raises(InputError, match=r"not in English.*--language"):
        study_of(tmp_path, files, cluster)


def test_tagged_files_count_as_the_language(tmp_path):
    study = study_of(tmp_path, {"a.txt": ITALIAN, "b.vrt": vertical() * 20})
    assert study.facts("tokenize")["foreign"] == 1


def test_the_check_can_be_turned_off(tmp_path):
    study = study_of(tmp_path, {"a.txt": ITALIAN}, **{"reading.check_language": False})
    assert study.facts("tokenize")["sentences"] == 2


def test_a_file_that_turns_foreign_after_its_start_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(plain, "_HEAD_BYTES", 1000)
    monkeypatch.setattr("aanspark.corpus.small_files.is_small", lambda *_: False)
    with pytest.raises(InputError, match=r"line 16: .*not in English"):
        study_of(tmp_path, {"a.txt": ENGLISH + f"\n{ITALIAN}" * 40})
