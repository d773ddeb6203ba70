"""Renew the record of what each stage writes for two small corpora.

    python -m tests.pipeline.stage_outputs

It refuses to record a changed output unless the version of that stage, or of one before it, has
been raised in `aanspark/pipeline/versions.py`. The corpora are our own: sentences filled in from
templates, and for English also the tagger's test prose.

An output is recorded as named summaries, such as one for each column of a table. Text and integers
are hashed. Floating-point numbers differ a little between machines, so they are recorded as a
sketch (their norm and a few random projections), which is compared with a tolerance.
"""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark import __version__
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import STAGES
from aanspark.pipeline.versions import VERSIONS
from aanspark.predictor.training import train
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from tests.corpora import InProcess, small_settings

FIXTURES = Path(__file__).parents[1] / "fixtures" / "stage_outputs"
RECORD = FIXTURES / "record.json"
CORPORA = {"en": FIXTURES / "english.txt.gz", "it": FIXTURES / "italian.conllu.gz"}
COMMAND = "python -m tests.pipeline.stage_outputs"

_TOLERANCE, _TRAINING_TOLERANCE = 1e-3, 0.05
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:e-?\d+)?")
_DURATION = re.compile(r">[\d.]+ (?:s|min|h)<")

Record = dict[str, dict[str, Any]]
"""For each stage, its `version`, and its `outputs` as summaries by name."""


def settings_for(language: str) -> Settings:
    quick = {"analysis__resamples": 100, "analysis__random_pairs": 100}
    return small_settings(CORPORA[language], reading__language=language, **quick)


def run_studies(folder: Path) -> dict[str, StudyFolder]:
    with (
        mock.patch("aanspark.predictor.training._FEWEST_STEPS", 1),
        mock.patch("aanspark.predictor.fitting.train", _train_repeatably),
    ):
        return {
            language: run_study(settings_for(language), folder / language, cluster=InProcess())
            for language in CORPORA
        }


def _train_repeatably(*arguments: Any, **named: Any) -> dict[str, np.ndarray]:
    """Train the predictor's network, but return fixed weights in place of the trained ones.

    Gradient descent magnifies rounding errors, so two machines train different networks, and every
    table and page made from those differs too. The real weights, after only a few steps, are stored
    under `trained` and are compared more loosely.
    """
    trained = train(*arguments, **named)
    weights = {"trained": np.concatenate([trained[name].ravel() for name in sorted(trained)])}
    for name, values in trained.items():
        fixed = (_random_bytes(name, values.size) - 127.5) / 1024
        weights[name] = fixed.reshape(values.shape).astype(values.dtype)
    return weights


def _random_bytes(seed: str, count: int) -> np.ndarray:
    """Unlike numpy's generators, this gives the same numbers in every release."""
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(count), np.uint8)


def record_of(studies: dict[str, StudyFolder]) -> Record:
    record: Record = {}
    for stage in STAGES:
        outputs = {
            f"{language} {name}": summary
            for language, study in studies.items()
            for name, summary in _summaries(study, stage)
        }
        record[stage] = {"version": VERSIONS[stage], "outputs": outputs}
    return record


def changed_outputs(old: Record, new: Record, stage: str) -> list[str]:
    """Return the names of a stage's summaries that differ between two records."""
    before, after = old[stage]["outputs"], new[stage]["outputs"]
    names = sorted(before.keys() | after.keys())
    return [name for name in names if not _agree(name, before.get(name), after.get(name))]


def unannounced_changes(old: Record, new: Record) -> list[str]:
    """Describe each stage whose output has changed although users' studies would not redo it."""
    redone, problems = set(), []
    for stage, needs in STAGES.items():
        if stage not in old or new[stage]["version"] > old[stage]["version"] or redone & {*needs}:
            redone.add(stage)
        elif changed := changed_outputs(old, new, stage):
            problems.append(
                f"The output of {stage} has changed ({', '.join(changed[:12])}). Undo that, or "
                f"raise its number in aanspark/pipeline/versions.py and run `{COMMAND}`."
            )
            redone.add(stage)  # Raising this number will answer for the later stages too.
    return problems


def renew(file: Path, new: Record) -> None:
    """Write the record, or exit with a message if that would hide an unannounced change."""
    if file.exists():
        old = json.loads(file.read_text())
        if problems := unannounced_changes(old, new):
            sys.exit("\n".join(problems))
        for stage in old.keys() & new.keys():  # Keep rounding errors out of the diff.
            before, after = old[stage]["outputs"], new[stage]["outputs"]
            for name in after:
                if _agree(name, before.get(name), after[name]):
                    after[name] = before[name]
    file.write_text(json.dumps(new, indent=1, sort_keys=True) + "\n")


def _summaries(study: StudyFolder, stage: str) -> Iterator[tuple[str, str]]:
    root = Path(study.root.path)
    if stage != "report":  # Its only fact is the page's size, which depends on the timings.
        # `evidence` is a fingerprint, which depends on where the corpus lies.
        facts = {name: fact for name, fact in study.facts(stage).items() if name != "evidence"}
        yield from _of_values("facts", [facts])
    files = [root / name for name in study.stage(stage).outputs]
    if stage == "tokenize":  # The shards are not among the manifest's outputs.
        files += sorted({file.parent for file in root.glob("corpus/*/*.parquet")})
    for file in files:
        name = file.relative_to(root).as_posix()
        if file.is_dir() or file.suffix == ".parquet":
            yield from _of_table(name, pq.read_table(file))
        elif file.suffix == ".npz":
            yield from _of_arrays(name, file)
        else:
            text = _DURATION.sub("><", file.read_text("utf-8")).replace(__version__, "")
            yield name, _hash(_NUMBER.sub("0", text))
            numbers = [float(n.replace(",", "")) for n in _NUMBER.findall(text) if n.count(".") < 2]
            # The logarithm keeps a few large numbers from hiding changes to all the others.
            yield f"{name} numbers", _sketch(np.log1p(numbers))


def _of_table(name: str, table: pa.Table) -> Iterator[tuple[str, str]]:
    """Summarise a table whatever the order of its rows and the names of its parts."""
    columns = [column for column in table.column_names if column != "shard"]
    rows = table.select(columns).to_pylist()
    rows.sort(key=lambda row: repr(_without_floats(row, [])))
    yield name, _hash([table.schema.names, table.schema.types, _without_floats(rows, [])])
    for column in columns:
        floats: list[float] = []
        _without_floats([row[column] for row in rows], floats)
        if floats:
            yield f"{name} {column}", _sketch(np.array(floats))


def _of_arrays(name: str, file: Path) -> Iterator[tuple[str, str]]:
    """Summarise a model. Numbered arrays, such as one for each adjective, share a summary."""
    groups: dict[str, list[Any]] = {}
    with np.load(file) as arrays:
        for key in sorted(arrays):
            array = arrays[key]
            group = groups.setdefault(re.sub(r"\d+", "N", key), [])
            group.append([key, array.shape, array.ravel().tolist()])
    for key, values in groups.items():
        yield from _of_values(f"{name} {key}", values)


def _of_values(name: str, values: list[Any]) -> Iterator[tuple[str, str]]:
    floats: list[float] = []
    yield name, _hash(_without_floats(values, floats))
    if floats:
        yield f"{name} numbers", _sketch(np.array(floats))


def _without_floats(value: Any, floats: list[float]) -> Any:
    """Move the finite floats in nested values to `floats`, and cut the folders from paths."""
    if isinstance(value, float) and np.isfinite(value):
        floats.append(value)
        return "float"
    if isinstance(value, dict):
        return {key: _without_floats(value[key], floats) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return [_without_floats(item, floats) for item in value]
    if isinstance(value, str) and FIXTURES.name in value:
        return Path(value).name
    return value


def _hash(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _sketch(values: np.ndarray) -> str:
    """Return the norm and three random projections, which move about as far as the values do."""
    signs = np.where(_random_bytes("signs", 3 * len(values)) < 128, -1, 1).reshape(3, -1)
    return "~ " + " ".join(f"{number:.6g}" for number in (np.linalg.norm(values), *signs @ values))


def _agree(name: str, old: str | None, new: str | None) -> bool:
    if not (old and new and old.startswith("~") and new.startswith("~")):
        return old == new
    before, after = np.array(old.split()[1:], float), np.array(new.split()[1:], float)
    tolerance = _TRAINING_TOLERANCE if "weights.trained" in name else _TOLERANCE
    return bool(np.abs(after - before).max() <= tolerance * before[0] + 1e-6)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        renew(RECORD, record_of(run_studies(Path(folder))))


if __name__ == "__main__":
    main()
