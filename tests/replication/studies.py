"""Small made-up studies, counted already, on which the mathematical stages can run."""

from importlib import import_module
from itertools import permutations

import numpy as np

from aanspark.base.files.storage import Location
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import FinishedStage, Manifest
from aanspark.study.output import StageOutput

ADJECTIVES = ["big", "old", "red", "good", "dry", "warm", "odd"]
NOUNS = ["barn", "cart", "door", "field", "gate", "hat", "jar", "well"]
CONTEXTS = 40


def vocabulary(*, ans=True, aans=True):
    """`odd` has only two training ANs, and `well` is an adverb too."""
    items = [{"item": a, "kind": "adj", "role": "core"} for a in ADJECTIVES]
    items += [{"item": n, "kind": "noun", "role": "core"} for n in NOUNS]
    for adjective in ADJECTIVES if ans else []:
        for place, noun in enumerate(NOUNS):
            trained = place < (2 if adjective == "odd" else 7)
            items.append(_phrase(None, adjective, noun, trained=trained))
    for place, (first, second) in enumerate(permutations(ADJECTIVES, 2) if aans else []):
        if "big" in (first, second):
            items.append(_phrase(first, second, "barn", order_class="flexible"))
        if first < second:
            items.append(_phrase(first, second, NOUNS[1 + place % 7], order_class="rigid"))
    items.append({"item": "well", "kind": "adv", "role": "extra"})
    items.append({"item": "mend", "kind": "verb", "role": "extra"})
    random = np.random.default_rng(1)
    for row, item in enumerate(items):
        low = {"an": 30, "aan": 3, "adv": 10}.get(item["kind"], 500)
        item |= {"id": row, "count": int(random.integers(low, 3 * low))}
        item.setdefault("trained", False)
        item["sentences"] = item["count"]
    return items


def _phrase(first, second, noun, trained=False, order_class=None):
    return {
        "item": " ".join(filter(None, (first, second, noun))),
        "kind": "aan" if first else "an",
        "role": "phrase" if trained or first else "extra",
        "trained": trained,
        "order_class": order_class,
        "first": first,
        "second": second,
        "noun": noun,
    }


def counts_of(items, empty=()):
    """A phrase's contexts are a mixture of its words'."""
    random = np.random.default_rng(2)
    profiles = {w: random.gamma(0.5, 8, CONTEXTS) for w in [*ADJECTIVES, *NOUNS, "mend"]}
    rates = [np.mean([profiles[w] for w in item["item"].split()], axis=0) for item in items]
    counts = random.poisson(rates)
    counts[[item["item"] in empty for item in items]] = 0
    return counts


def counted(folder, items, counts, items_per_group=9):
    root = Location.of(folder)
    output = StageOutput(root)
    output.write_table("vocabulary", items)
    output.write_table("contexts", [{"id": column} for column in range(counts.shape[1])])
    parts = []
    for start in range(0, max(len(items), 1), items_per_group):
        block = counts[start : start + items_per_group]
        rows, columns = np.nonzero(block)
        part = StageOutput(output.parts_folder("cooccurrence") / f"{start:04}")
        cells = {"item_id": rows + start, "context_id": columns, "count": block[rows, columns]}
        part.write_table("cooccurrence", cells)
        parts.append(f"{start:04}/cooccurrence.parquet")
    output.keep_parts("cooccurrence", parts)
    facts = {"thresholds": {"part_min": 2}}
    stage = FinishedStage(fingerprint="", seconds=0, outputs=output.outputs, facts=facts)
    return StudyFolder(root, Manifest(stages={"cooccurrence": stage}))


def run(study, until="analysis", **sections):
    sections["space"] = {"dimensions": 6} | sections.get("space", {})
    settings = Settings.model_validate({"analysis": {"resamples": 200}} | sections)
    for name in ("space", "composition", "analysis"):
        module, output = import_module(f"aanspark.pipeline.stages.{name}"), StageOutput(study.root)
        inputs = module.inputs(settings, study)
        facts = module.run(
            Job(settings, inputs, study, output, lambda share: None, None, None, None)
        )
        stage = FinishedStage(fingerprint="", seconds=0, outputs=output.outputs, facts=facts)
        study.manifest.stages[name] = stage
        if name == until:
            break
    study.manifest.write(study.root)
    return study


def analysed(folder, items=None, empty=(), **sections):
    items = vocabulary() if items is None else items
    return run(counted(folder, items, counts_of(items, empty)), **sections)
