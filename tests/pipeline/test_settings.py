import pytest

from aanspark.base.errors import InputError
from aanspark.settings.loading import load_settings, parse_changes

TOML = """\
[vocabulary]
nouns = 50
excluded_nouns = ["Café"]

[space]
dimensions = 7
"""


def load(tmp_path, data, *changes):
    (tmp_path / "s.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_settings(str(tmp_path / "s.toml"), parse_changes(list(changes)))


def test_the_papers_settings_are_the_defaults_but_count_repeats():
    paper = load_settings("paper")
    assert len(paper.corpora) == 3
    changes = {"counting.distinct_sentences": False, "counting.skip_copies": False}
    changes |= {"vocabulary.min_documents": 1, "vocabulary.true_stacks": False}
    expected = load_settings(None, changes)
    assert paper.model_copy(update={"corpora": []}) == expected


@pytest.mark.parametrize(
    "data",
    [
        TOML,
        TOML.replace("\n", "\r\n"),
        "\ufeff" + TOML,
        TOML.rstrip(),
        TOML.replace("é", "e\u0301"),
        "# My study\n\n" + TOML,
        TOML.replace("[space]", "[Space]").replace("excluded_nouns", "Excluded-Nouns"),
        TOML.replace("50", '"50"').replace('["Café"]', '"Café"'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    settings = load(tmp_path, data)
    assert (settings.vocabulary.nouns, settings.space.dimensions) == (50, 7)
    assert settings.vocabulary.excluded_nouns == ["café"]


def test_changes_overlay_the_file(tmp_path):
    changes = "vocabulary.an_min=2.5", "space.dimensions = 9", "counting.skip_duplicates=True"
    settings = load(tmp_path, TOML, *changes)
    assert (settings.vocabulary.nouns, settings.vocabulary.an_min) == (50, 2.5)
    assert (settings.space.dimensions, settings.counting.skip_duplicates) == (9, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [('["b", "A"]', ["a", "b"]), ("b, A", ["a", "b"]), ("[]", []), ("", []), ("a", ["a"])],
)
def test_a_list_of_words_can_be_set(text, words):
    settings = load_settings(None, parse_changes([f"vocabulary.excluded_nouns={text}"]))
    assert settings.vocabulary.excluded_nouns == words


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("space.dimension", "space.dimensions"),
        ("spcae.dimensions", "space.dimensions"),
        ("dimensions", "space.dimensions"),
        ("vocabulary.stopwords", "vocabulary.stop_words"),
    ],
)
def test_a_misspelt_key_names_the_nearest(tmp_path, typed, meant):
    with pytest.raises(
        InputError, match=f"--set: there is no setting {typed}. Did you mean {meant}"
    ):
        load_settings(None, {typed: "3"})
    with pytest.raises(InputError, match=f"s.toml: there is no setting {typed}.*mean {meant}"):
        load(tmp_path, f"{typed} = 3")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("[space]\ndimensions = 0", "space.dimensions is 0.*greater than or equal to 1"),
        ("[space]\ndimensions = true", "space.dimensions is True"),
        ("[space]\ndimensions = 1,000", "s.toml.*line 2"),
        ("[[corpora]]\nencoding = 'latin-1'", "corpora.0.path is missing"),
        (TOML.encode("latin-1"), "s.toml, line 3: this is not UTF-8"),
        (TOML.encode("utf-16"), "s.toml, line 1: this is not UTF-8"),
        (TOML + "Dimensions = 8", "space.dimensions is given twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, data)


def test_a_missing_file_is_refused():
    with pytest.raises(InputError, match=r"no such settings file.*demo, large, paper"):
        load_settings("dmeo")
