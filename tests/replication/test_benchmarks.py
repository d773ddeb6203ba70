import pytest

from aanspark.base.errors import InputError
from aanspark.replication.benchmarks import (
    RatedPair,
    read_phrase_ratings,
    read_word_ratings,
    wanted_items,
    word_benchmarks,
)
from aanspark.settings.models import Evaluation

PHRASES = """participant type ver s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating
p1 verbobjects 0 gate mend jar fill 2
p1 adjectivenouns 0 older barn Red cart 5
"""


def saved(tmp_path, text):
    (tmp_path / "ratings").write_bytes(text.encode())
    return str(tmp_path / "ratings")


@pytest.mark.parametrize(
    "text",
    [
        "barn-n red-j 7.500000\n",
        "word1\tword2\tscore\r\nBarn-n\tred-j\t7,5\r\n",
        "Our pairs 2024\nbarn-n;red-j;7,5\nbarn-n;red-j;7,5\n",
    ],
)
def test_suffixes_give_the_word_class(tmp_path, text):
    expected = RatedPair((("barn", "noun"),), (("red", "adj"),), 7.5)
    assert set(read_word_ratings(saved(tmp_path, text))) == {expected}


def test_simlex_gives_the_class_in_a_column(tmp_path):
    text = "word1\tword2\tPOS\tSimLex999\tSD(SimLex)\r\nmend\tfix\tV\t9.1\t0.4\r\n"
    expected = RatedPair((("mend", "verb"),), (("fix", "verb"),), 9.1)
    assert read_word_ratings(saved(tmp_path, text)) == [expected]


def test_wordsim_words_may_be_of_any_class(tmp_path):
    (pair,) = read_word_ratings(saved(tmp_path, "Word 1,Word 2,Human (mean)\r\nLeeds,x-ray,3\r\n"))
    assert {("leeds", "propn"), ("leeds", "noun")} < set(pair.left)
    assert {lemma for lemma, _ in pair.right} == {"x-ray"}


def test_comparatives_are_wanted_in_both_forms(tmp_path):
    words, ans = wanted_items(Evaluation(similarity=saved(tmp_path, PHRASES)))
    assert ans == {("older", "barn"), ("old", "barn"), ("red", "cart")}
    assert words == {(a, "adj") for a, _ in ans} | {("barn", "noun"), ("cart", "noun")}
    assert wanted_items(Evaluation()) == (set(), set())


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_phrase_ratings, PHRASES.replace("adjectivenouns", "other"), "no row has the type"),
        (read_phrase_ratings, PHRASES.replace(" 5", " five"), "line 3: `rating` is 'five'"),
        (read_phrase_ratings, "barn-n red-j 7.5", "found no header"),
        (read_word_ratings, PHRASES, "found no header"),
        (read_word_ratings, "word1,word2,score\n", "no pairs"),
        (read_word_ratings, "word1,word2,pos,score\na,b,Q,1", "line 2: `POS` is 'Q'"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(saved(tmp_path, text))


def test_the_files_as_distributed(reference_data):
    files = {"men": "MEN_dataset_lemma_form_full", "simlex": "SimLex-999.txt"}
    files |= {"wordsim": "wordsim353.csv", "similarity": "mitchell_data.txt"}
    evaluation = Evaluation(**{key: str(reference_data / "eval" / n) for key, n in files.items()})
    assert [len(pairs) for pairs in word_benchmarks(evaluation).values()] == [3000, 999, 353]
    assert len(read_phrase_ratings(evaluation.similarity)) == 108 * 18
