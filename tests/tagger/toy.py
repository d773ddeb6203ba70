"""A made-up language in Cyrillic letters, with plurals, a contraction and an ambiguous word."""

import random
from itertools import product

LANGUAGE = """
name = "Toy"
[defaults.patterns.an]
words = "adjective:adj noun:noun"
[defaults.patterns.aan]
words = "first:adj second:adj noun:noun"
[defaults.patterns.coordinated]
words = "first:adj ',' second:adj noun:noun"
"""
_STEMS = ["".join(letters) for letters in product("бвгкл", "аоу", "мнр")]
PENN = {"DET": "DT", "ADJ": "JJ", "NOUN": "NN", "VERB": "VB", "ADP": "IN", "PUNCT": "."}


def sentences(count=500):
    """Each word's form, lemma and universal tag."""
    rng = random.Random(0)

    def phrase():
        plural = rng.random() < 0.5
        adjective, noun = rng.sample(_STEMS, 2)
        words = [(adjective + ("ные" if plural else "ный"), f"{adjective}ный", "ADJ")]
        head = (f"{noun}ок" + "и" * plural, f"{noun}ок", "NOUN")
        if rng.random() < 0.1:
            head = ("печь", "печь", "NOUN")
        return [("та", "та", "DET"), *words[: rng.randrange(3)], head]

    for _ in range(count):
        verb = "печь" if rng.random() < 0.1 else f"{rng.choice(_STEMS)}ать"
        link = [("из", "из", "ADP")] * rng.randrange(2)
        yield [*phrase(), (verb, verb, "VERB"), *link, *phrase(), (".", ".", "PUNCT")]


def text_of(sentence):
    return " ".join(form for form, _, _ in sentence).replace(" .", ".").capitalize()


def conllu(count=500):
    """Ten sentences are a document, and *из та* is written *иста*."""
    lines = []
    for number, sentence in enumerate(sentences(count)):
        lines += [f"# newdoc id = {number}"] * (number % 10 == 0)
        for at, (form, lemma, tag) in enumerate(sentence, 1):
            if form == "из":
                lines.append(f"{at}-{at + 1}\tиста" + "\t_" * 8)
            form = form.capitalize() if at == 1 else form
            glued = "SpaceAfter=No" if at == len(sentence) - 1 else "_"
            lines.append(f"{at}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t{glued}")
        lines.append("")
    return "\n".join(lines) + "\n"


def vertical(count=500):
    rows = (
        "".join(f"{w}\t{PENN[tag]}\t{lemma}\n" for w, lemma, tag in s) for s in sentences(count)
    )
    return "".join(f"<s>\n{own}</s>\n" for own in rows)
