"""The tokenizer knows only the words that a language lists."""

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.tagger import Tagger
from aanspark.language.loading import load_language
from aanspark.language.schema.raw_text import RawTextData


def tokens(text, **lists):
    language = load_language().model_copy(update={"raw_text": RawTextData(**lists)})
    found = Tagger.load(language).tag(text.encode(), sentence_per_line=True)
    return " ".join(found.sentences.column("form")[0])


@pytest.mark.parametrize(
    ("lists", "text", "expected"),
    [
        ({}, "Dr. I. cannot don't", "Dr . I. cannot don't"),
        ({"titles": "Sig", "abbreviations": "éd"}, "Sig. sig. éd.", "Sig. sig . éd."),
        ({"abbreviations": "abcdefg"}, "abcdefg. xabcdefg.", "abcdefg. xabcdefg ."),
        ({"not_initials": "A Z"}, "A. I. Z.", "A . I. Z ."),
        ({"clitics": "-il -t-il"}, "a-t-il DIT-IL", "a -t-il DIT -IL"),
        ({"clitics": "que"}, "que senatusque virumque,", "que senatus que virum que ,"),
        ({"fused": "gon|na de|l"}, "Gonna del model del.", "Gon na de l model de l ."),
    ],
)
def test_lists_decide_the_tokens(lists, text, expected):
    assert tokens(text, **lists) == expected


@pytest.mark.parametrize(
    ("key", "word"),
    [
        ("abbreviations", "abcdefgh"),
        ("abbreviations", "стр"),
        ("titles", "Dr."),
        ("not_initials", "i"),
        ("clitics", "'abcdefg"),
        ("fused", "cannot"),
        ("fused", "abcd|efgh"),
    ],
)
def test_a_word_that_cannot_work_is_refused(key, word):
    with pytest.raises(InputError, match=f"raw_text.{key}") as refusal:
        tokens("", **{key: word})
    assert word in str(refusal.value)
