"""Generated corpora, and settings small enough for them."""

import random

from aanspark.base.files.storage import Location
from aanspark.counting.order_evidence import count_evidence
from aanspark.settings.loading import load_settings
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import FinishedStage, Manifest
from aanspark.study.output import StageOutput, write_parquet
from aanspark.study.schemas import TABLES

UPOS = {"noun": "NOUN", "propn": "PROPN", "adj": "ADJ", "verb": "VERB", "adv": "ADV", "other": "X"}
PENN = {"noun": "NN", "propn": "NNP", "adj": "JJ", "verb": "VB", "adv": "RB", "other": "DT"}

ADJECTIVES = [
    "big",
    "old",
    "red",
    "new",
    "naïve",
    "quiet",
    "wooden",
    "light",
    "odd",
    "calm",
    "young",
    "tall",
    "other",
    "rare",
]
NOUNS = [
    "house",
    "light",
    "car",
    "idea",
    "tree",
    "café",
    "road",
    "song",
    "boat",
    "plan",
    "town",
    "hall",
    "cup",
    "door",
    "hill",
    "zoo",
]
VERBS = ["see", "light", "build", "like", "find", "plan", "sell", "paint", "want", "keep"]
OTHERS = [("the", "other"), ("a", "other"), ("often", "adv"), ("oslo", "propn"), ("and", "other")]
LINKS = [[","], ["and"], ["or"], [",", "and"], [",", "or"]]

SMALL = {
    "vocabulary.stop_words": 2,
    "vocabulary.commonest_ans": 3,
    "vocabulary.phrase_nouns": 14,
    "vocabulary.min_word_count": 2,
    "space.dimensions": 6,
}


def small_settings(*paths, **changes):
    """Write a setting's dot as two underscores."""
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return load_settings(None, SMALL | {"corpora": [{"path": str(p)} for p in paths]} | changes)


def generate(sentences, seed=0):
    """Adjectives mostly keep the order of their list, so that both classes of AAN occur."""
    rng = random.Random(seed)

    def some(words, count):
        return rng.choices(words, [1 / (rank + 3) for rank in range(len(words))], k=count)

    def phrase():
        adjectives = some(ADJECTIVES, rng.choice([0, 1, 1, 1, 2, 2, 3]))
        if rng.random() < 0.7:
            adjectives.sort(key=ADJECTIVES.index)
        words = [(adjective, "adj") for adjective in adjectives]
        if len(words) > 1 and rng.random() < 0.08:
            words[-1:-1] = [(link, "other") for link in rng.choice(LINKS)]
        return words + [(noun, "noun") for noun in some(NOUNS, rng.choice([0, 1, 1, 1, 1, 2]))]

    def sentence():
        words = phrase()
        for _ in range(rng.randrange(1, 4)):
            words += [(some(VERBS, 1)[0], "verb"), *rng.sample(OTHERS, rng.randrange(2)), *phrase()]
            words += rng.sample(OTHERS, rng.randrange(2))
        return words

    return [sentence() for _ in range(sentences)]


def write_conllu(path, sentences):
    with open(path, "w", encoding="utf-8") as file:
        for sentence in sentences:
            for number, (lemma, pos) in enumerate(sentence, 1):
                file.write(
                    f"{number}\t{lemma}\t{lemma}\t{UPOS[pos]}\t{PENN[pos]}\t_\t0\tdep\t_\t_\n"
                )
            file.write("\n")
    return path


def stored_tables(folder, **tables):
    """A study that has just these tables, each given as a list of its parts."""
    stages = {}
    for name, parts in tables.items():
        names = [f"{number}.parquet" for number in range(len(parts))]
        for file, part in zip(names, parts, strict=True):
            write_parquet(Location.of(folder / f"{name}.parquet" / file), part)
        blank = FinishedStage(fingerprint="", seconds=0, outputs={}, facts={})
        stages.setdefault(TABLES[name].stage, blank).outputs[f"{name}.parquet"] = names
    return StudyFolder(Location.of(folder), Manifest(stages=stages))


class InProcess:
    """Stands in for Spark where a test runs many small studies. It runs the same tasks, in turn."""

    cores = 3

    class broadcast:
        def __init__(self, value):
            self.value = value

        def unpersist(self):
            pass

    def map(self, function, items, advance):
        return [function(item) for item in items]

    def run(self, items, scatter, *shuffles, advance):
        results = [result for item in items for result in scatter(item)]
        for buckets, gather in shuffles:
            values = [[v for key, v in reversed(results) if key == b] for b in range(buckets)]
            assert sum(map(len, values)) == len(results)
            results = [result for b in range(buckets) for result in gather(b, values[b])]
        return results


def with_evidence(study, folder):
    """A study that has reached `frequencies`, with the predictor's tables written to `folder`."""
    output, partitions = StageOutput(Location.of(folder)), study.settings.spark.partitions
    study = StudyFolder(study.root, study.manifest)
    return count_evidence(InProcess(), study, output, partitions, lambda _: None)
