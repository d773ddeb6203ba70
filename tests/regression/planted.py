"""Build corpora of made-up words, with a planted effect on order or with none.

They have every trait that could leak the written order into a predictor.
"""

import random
from math import exp
from typing import NamedTuple

from aanspark.pipeline.planning import run_study
from tests.corpora import InProcess, small_settings

_STEMS = [c + v + e for c in ("bl", "dr", "kl", "st", "m") for v in "aiu" for e in ("nt", "mbor")]
BASES = [stem + "k" for stem in _STEMS[:12]]
REAL = "big old red green yellow alive severe polite happy beautiful expensive other many".split()  # noqa: SIM905
ADJECTIVES = [*REAL, *_STEMS, *(base + "ic" for base in BASES), "well-known", "=odd"]
NOUNS = [*BASES, *(stem + "p" for stem in _STEMS)]
PATTERNS = {
    "patterns__binomial__enabled": True,
    "patterns__mixed__words": "'mix' one:adj|noun two:adj|noun noun:noun",
    "patterns__after__words": "'see' noun:noun one:adj two:adj",
    "patterns__bare__words": "'say' one:any two:any",
}


class Use(NamedTuple):
    pattern: str
    first: str
    second: str
    noun: str

    def swapped(self):
        return self._replace(first=self.second, second=self.first)


def uses(count, patterns=("aan",), shorter_first=0.0, seed=0):
    """Yield random uses. `shorter_first` favours the shorter word, in log odds for each letter."""
    rng = random.Random(seed)
    for _ in range(count):
        pattern = rng.choice(patterns)
        words = {"binomial": NOUNS, "bare": [*REAL, "a"]}.get(pattern, ADJECTIVES)
        use = Use(pattern, *rng.sample(words, 2), rng.choice(NOUNS))
        odds = shorter_first * (len(use.second) - len(use.first))
        yield use if rng.random() < 1 / (1 + exp(-odds)) else use.swapped()


def sentence(use, number):
    """Return a sentence around a use, as (form, lemma, tag). Its number keeps it from repeating.

    The capital, the form of the article and, in `mixed`, the tags all depend on the order.
    """
    pattern, first, second, noun = use
    x, y, n = (first, "ADJ"), (second, "ADJ"), (noun, "NOUN")
    article = [("a", "DET")] if number % 2 else []
    words = {
        "an": [x, n],
        "aan": [*article, x, y, n],
        "coordinated": [x, ("and", "CCONJ"), y, n],
        "binomial": [(first, "NOUN"), ("and", "CCONJ"), (second, "NOUN")],
        "mixed": [("mix", "VERB"), x, (second, "NOUN"), n],
        "after": [("see", "VERB"), n, x, y],
        "bare": [("say", "VERB"), (first, "X"), (second, "X")],
    }[pattern] + [("near", "ADP"), (NOUNS[number % len(NOUNS)], "NOUN"), (str(number), "NUM")]
    forms = [f"{lemma}s" if lemma == noun and number % 5 == 0 else lemma for lemma, _ in words]
    for place, form in enumerate(forms[:-1]):
        if form == "a" and forms[place + 1][0] in "aeiou":
            forms[place] = "an"
    forms[0] = forms[0].capitalize()
    return [(form, lemma, tag) for form, (lemma, tag) in zip(forms, words, strict=True)]


def lone(count):
    """Return random uses of a single adjective with a noun."""
    return [use._replace(pattern="an") for use in uses(count, seed=99)]


def study_of(folder, phrases, *, until="frequencies", extra=(), **changes):
    """Run a study of these uses and the `extra` sentences, in documents of 40 sentences."""
    folder.mkdir(exist_ok=True)
    sentences = [*(sentence(use, number) for number, use in enumerate(phrases)), *extra]
    with open(folder / "corpus.conllu", "w", encoding="utf-8") as file:
        for number, tokens in enumerate(sentences):
            if number % 40 == 0:
                genre = ("news", "=1+1")[number // 40 % 2]
                file.write(f"# newdoc id = d{number}\n# meta::genre = {genre}\n")
                file.write("# meta::Alphabetical = no\n")
            for place, (form, lemma, tag) in enumerate(tokens, 1):
                file.write(f"{place}\t{form}\t{lemma}\t{tag}\t_\t_\t0\tdep\t_\t_\n")
            file.write("\n")
    settings = small_settings(folder / "corpus.conllu", **PATTERNS | changes)
    run_study(settings, folder / "study", until=until, cluster=InProcess())
    return folder / "study"
