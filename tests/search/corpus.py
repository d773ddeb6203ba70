"""A small corpus with documents, and the naive twin of a search in it."""

import random
import re
from typing import NamedTuple

import aanspark
from aanspark.pipeline.planning import run_study
from tests.corpora import PENN, UPOS, InProcess, generate, small_settings


class Token(NamedTuple):
    word: str
    lemma: str
    pos: str
    tag: str


class Sentence(NamedTuple):
    tokens: list[Token]
    document: int
    genre: str


def token(word, lemma, pos):
    return Token(word, lemma, pos, PENN[pos] + "S" * (word.lower() == lemma + "s"))


def other(text):
    return [token(word, word.lower(), "other") for word in text.split()]


def sentences():
    """Thirty documents in three genres. One sentence recurs, and a few words are rare."""
    rng, result = random.Random(3), []
    for number, words in enumerate(generate(300)):
        forms = [lemma + "s" * (pos == "noun" and rng.random() < 0.3) for lemma, pos in words]
        forms[0] = forms[0].capitalize()
        tokens = [token(form, *word) for form, word in zip(forms, words, strict=True)]
        result.append(Sentence(tokens, number // 10, ["news", "=1+1", "tales"][number // 10 % 3]))
    extra = {
        5: [token("Mice", "mouse", "noun"), *other("do n't eat"), token("Émile", "émile", "propn")],
        150: other("dell' anno \" a.b -x"),
        151: [
            token("bigger", "big", "adj"),
            token("old", "old", "adj"),
            token("car", "car", "noun"),
        ],
        295: [token("big", "big", "adj")] * 150 + [token("mouse", "mouse", "noun")],
        **dict.fromkeys([20, 21, 200], other("see the end")),
    }
    return [s._replace(tokens=extra.get(number, s.tokens)) for number, s in enumerate(result)]


SENTENCES = sentences()


def study_in(folder, **changes):
    """Run a study of `SENTENCES`, from three files and a copy of the first document."""
    (folder / "corpus").mkdir()
    for name, part in enumerate(
        (SENTENCES[:100], SENTENCES[100:200], SENTENCES[200:] + SENTENCES[:10])
    ):
        lines, previous = [], None
        for tokens, document, genre in part:
            if document != previous:
                lines += [f"# newdoc id = d{document}", f"# meta::genre = {genre}"]
                lines += [f"# meta::year = {1990 + document}", "# meta::match = ours"]
            previous = document
            for number, t in enumerate(tokens, 1):
                lines.append(
                    f"{number}\t{t.word}\t{t.lemma}\t{UPOS[t.pos]}\t{t.tag}\t_\t0\tdep\t_\t_"
                )
            lines.append("")
        (folder / "corpus" / f"{name}.conllu").write_text("\n".join(lines) + "\n", "utf-8")
    settings = small_settings(folder / "corpus", **{"spark__partitions": 3} | changes)
    run_study(settings, folder / "study", until="frequencies", cluster=InProcess())
    return aanspark.open_study(folder / "study")


def has(attribute, expression, flags=0):
    return lambda token: bool(re.fullmatch(expression, getattr(token, attribute), flags))


def stops(items, tokens, starts):
    """Return every place that some items can reach from these places.

    An item is (content, least, most). Its content is a test of one token, or a list of
    alternatives, each a list of items.
    """
    for content, least, most in items:
        reached, starts = starts, set() if least else set(starts)
        for count in range(1, (most or len(tokens) + least) + 1):
            if callable(content):
                reached = {at + 1 for at in reached if at < len(tokens) and content(tokens[at])}
            else:
                reached = set().union(*(stops(one, tokens, reached) for one in content))
            if count >= least:
                starts |= reached
            if not reached:
                break
    return starts


def naive_hits(items, among=SENTENCES):
    """Return the sentence's index, the start and the stop of the longest match at each token."""
    hits = []
    for number, (tokens, *_) in enumerate(among):
        longest = {}
        for start in range(len(tokens)):
            for stop in stops(items, tokens, {start}) - {start}:
                longest.setdefault(stop, start)
        hits += [(number, longest[stop], stop) for stop in sorted(longest)]
    return hits


def spans(result):
    return [
        (hit.sentence_number, hit.position, hit.position + len(hit.match.split()))
        for hit in result.hits
    ]
