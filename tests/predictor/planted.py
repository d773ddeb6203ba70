"""A corpus whose adjectives follow a known order nine times in ten."""

import random

from aanspark.pipeline.planning import run_study
from tests.corpora import InProcess, small_settings

ORDER = "best lovely nice big small old young red blue good wooden cubic toxic sonic civic".split()  # noqa: SIM905
NOUNS = "car house box door boat cup road tree song plan hill town bed child".split()  # noqa: SIM905
NEVER_STACKED = {"lovely", "blue"}


def token(form):
    lemma = {"best": "good"}.get(form, form)
    upos = "ADJ" if form in ORDER else "NOUN" if form in NOUNS else "X"
    return form, lemma, upos


def sentences(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        adjectives = sorted(rng.sample(ORDER, rng.choice([1, 2, 2, 2, 3])), key=ORDER.index)
        if NEVER_STACKED.issubset(adjectives):
            continue
        if rng.random() < 0.1:
            adjectives.reverse()
        if len(adjectives) == 2 and rng.random() < 0.2:
            adjectives = [adjectives.pop(rng.randrange(2)), "and", adjectives[0]]
        nouns = rng.sample(NOUNS, rng.choice([1, 1, 1, 2]))
        yield [token(form) for form in ["the", *adjectives, *nouns, "near", rng.choice(NOUNS)]]


def write(path, tagged):
    """Write the sentences as CoNLL-U, with universal tags only, which do not mark degree."""
    with open(path, "w", encoding="utf-8") as file:
        for sentence in tagged:
            for number, (form, lemma, upos) in enumerate(sentence, 1):
                file.write(f"{number}\t{form}\t{lemma}\t{upos}\t_\t_\t0\tdep\t_\t_\n")
            file.write("\n")
    return path


def study_of(folder, tagged, *, files=1, until="ordering", **changes):
    tagged = list(tagged)
    folder.mkdir(exist_ok=True)
    paths = [write(folder / f"{part}.conllu", tagged[part::files]) for part in range(files)]
    settings = small_settings(*paths, **changes)
    return run_study(settings, folder / "study", until=until, cluster=InProcess())
