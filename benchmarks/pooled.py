"""How well each model approximates corpus AAN vectors, on each half of a study's AANs.

    python -m benchmarks.pooled STUDY

The form of `pooled` was chosen on the first half of the reference corpus. AANs with the same two
adjectives are in the same half. The models are then fitted again without the AxN and AyN of the
half being scored: AyN's sentences include the AAN's own, which flatters a model that remembers
its examples.
"""

import argparse
import zlib
from dataclasses import replace

import numpy as np

from aanspark.composition import Examples
from aanspark.composition.stored import load_models
from aanspark.pipeline.stages.composition import fit_model, training_examples
from aanspark.replication.aans import AAN, kept_aans, measure, obstacle
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder


def half_of(aan: AAN) -> int:
    return zlib.crc32(" ".join(sorted((aan.first, aan.second))).encode()) % 2


def without_parts(examples: Examples, aans: list[AAN]) -> Examples:
    parts = {(adjective, aan.noun) for aan in aans for adjective in (aan.first, aan.second)}
    keep = np.array([
        (examples.adjectives.lemmas[adjective], examples.nouns.lemmas[noun]) not in parts
        for adjective, noun in zip(examples.adjective_rows, examples.noun_rows, strict=True)
    ])  # fmt: skip
    return replace(
        examples,
        adjective_rows=examples.adjective_rows[keep],
        noun_rows=examples.noun_rows[keep],
        phrases=examples.phrases[keep],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", help="a study folder, finished up to `composition` at least")
    study = StudyFolder.open(parser.parse_args().study)
    space, fitted = StoredSpace(study), load_models(study)
    examples, _ = training_examples(space)

    print(f"{'':<28} {'AANs':>6}", *(f"{name:>8}" for name in fitted))
    for half, label in enumerate(("first half", "second half")):
        aans = [aan for aan in kept_aans(space) if half_of(aan) == half]
        fewer = without_parts(examples, aans)
        refitted = {name: fit_model(name, fewer, study.settings.composition) for name in fitted}
        for title, models in ((label, fitted), (f"{label}, parts withheld", refitted)):
            usable = [aan for aan in aans if obstacle(space, models, aan) is None]
            cosines = measure(space, models, usable).approximation.values()
            print(f"{title:<28} {len(usable):>6}", *(f"{c.mean():8.3f}" for c in cosines))


if __name__ == "__main__":
    main()
