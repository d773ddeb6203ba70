"""`check`, with the built-in model."""

import io
import json

import pytest

import aanspark
from aanspark.predictor.builtin import builtin_predictor
from benchmarks.checking import learner_results

MARKDOWN = """\
---
title: a red big ball
---
# The red big
ball

A *wooden* **small** [boat](http://example.org/red-big-ball "a red big ball") and `a red big ball`.

```text
a red big ball
```

    a red big ball

<!-- a red big ball -->
- Café 😀: an [Italian][it] old
  car.

> ``a red ` big ball``, but a red `x` big ball

[it]: /cars "a red big ball"
"""


def test_learners_errors_are_corrected_and_right_sentences_left_alone():
    results = learner_results(builtin_predictor())
    errors = sum(len(results[outcome]) for outcome in ("corrected", "caught", "missed"))
    assert errors >= 150
    assert len(results["corrected"]) >= 0.9 * errors
    assert results["twins flagged"] == []
    assert len(results["hard ones flagged"]) <= 3  # Such as "Japanese young people".


@pytest.mark.parametrize(
    ("text", "phrase", "suggestion"),
    [
        ("I have a leather black jacket.", "a leather black jacket", "a black leather jacket"),
        ("Red big fire trucks are loud.", "Red big fire trucks", "Big red fire trucks"),
        ("Italian old cars are rare.", "Italian old cars", "Old Italian cars"),
        ("An Italian big car came.", "An Italian big car", "A big Italian car"),
        ("He said: “Red big cars are rare.”", "Red big cars", "Big red cars"),
        ("It is a wooden 8-inch spoon.", "a wooden 8-inch spoon", "an 8-inch wooden spoon"),
        ("We saw big three dogs.", "big three dogs", "three big dogs"),
        ("It is a red, big ball.", "a red, big ball", "a big red ball"),
        ("It is a red very big ball.", "a red very big ball", "a very big red ball"),
        ("See the boys' Italian old car.", "Italian old car", "old Italian car"),
        ("It is a red brand new car.", "a red brand new car", "a brand new red car"),
        ("Last year red big cars sold well.", "red big cars", "big red cars"),
        ("I SAW A RED BIG CAR.", "A RED BIG CAR", "A BIG RED CAR"),
    ],
)
def test_the_whole_phrase_is_corrected(text, phrase, suggestion):
    [found] = aanspark.check(text)
    assert (found.phrase, found.suggestion) == (phrase, suggestion)
    assert text[found.column - 1 : found.end_column - 1] == phrase


def test_bound_words_superlatives_and_titles_are_left_alone():
    text = "We saw white and green little houses, and a very religious Danish village. "
    text += "The oldest three children came.\n\nSCIENTIFIC AMERICAN NEWS SERVICE"
    assert aanspark.check(text) == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_markdown_and_places(command, tmp_path, end, mark):
    (tmp_path / "page.md").write_bytes((mark + MARKDOWN.replace("\n", end)).encode())
    found = json.loads(command("check", "page.md", "--json"))
    places = [[f[k] for k in ("line", "column", "end_line", "end_column")] for f in found]
    assert places == [[7, 1, 7, 27], [16, 11, 17, 6]]
    assert [f["suggestion"] for f in found] == ["A small wooden boat", "an old Italian car"]
    (tmp_path / "one.txt").write_bytes(f"{mark}A red big car.".encode())
    assert command("check", "one.txt").startswith("one.txt:1:1: A red big car -> A big red car (")


def test_indented_text_is_code_only_in_markdown():
    text = "    I have a red big car.\n"
    assert [len(aanspark.check(text, markdown=m)) for m in (None, False, True)] == [1, 1, 0]
    ruled = "---\nI have a red big car.\n\nNote: none\n\n---\n"
    assert len(aanspark.check(ruled)) == 1


def test_files_folders_and_standard_input(command, tmp_path, monkeypatch):
    for name in ("a.txt", "site/b.md", "site/in/c.TXT", "site/.git/d.md", "site/e.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("I have a red big car.")
    (tmp_path / "site/manifest.json").write_text('{"name": "A web page"}')
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\nA red big car.")))
    printed = command("check", "site", "a.txt", "-", "a.txt")
    places = [line.split()[0] for line in printed.splitlines()]
    assert places == ["site/b.md:1:8:", "site/in/c.TXT:1:8:", "a.txt:1:8:", "-:2:1:"]
    assert len(aanspark.check(tmp_path / "site")) == 2


def test_statuses(command, tmp_path):
    (tmp_path / "bad.txt").write_text("I have a red big car.")
    (tmp_path / "good.txt").write_text("I have a big red car.")
    (tmp_path / "out").mkdir()
    assert "big red car" in command("check", "bad.txt", "--fail", status=1)
    assert command("check", "good.txt", "--fail") == ""
    assert "no such file" in command("check", "out/stduy", "bad.txt", status=2)
    assert "not a study" in command("check", "out", "bad.txt", status=2)
    assert "--below 0.7" in command("check", "bad.txt", "--below", 0.7, status=2)
