"""Changing a study folder so that a run may die at any moment.

A stage writes into a work folder of its own, and a marker goes in last. To publish, the manifest
first says what is leaving and arriving; every later step can be repeated, and the next run does
repeat them. Nothing here needs a rename to be atomic.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aanspark.base.errors import InputError
from aanspark.base.files.storage import DRAFT, Location
from aanspark.study.folder import StudyFolder
from aanspark.study.lock import LOCK, StillHeld, locked
from aanspark.study.manifest import MANIFEST, FinishedStage, Manifest
from aanspark.study.output import StageOutput

_WORK = "_work"
_MARKER = "finished.json"
# Other tools do not read the manifest. This file, which is not Parquet, makes them fail on a
# folder of parts for as long as it is incomplete.
_INCOMPLETE = "0-incomplete.parquet"


def existing_manifest(root: Location) -> Manifest:
    """The manifest of a study, or a blank one for a new or empty folder. Refuses anything else."""
    if (root / MANIFEST).latest().exists():
        return Manifest.read(root)
    if root.info().is_file:
        raise InputError(f"{root} is a file. Give --out a new or empty folder.")
    if any(not entry.name.startswith((LOCK, DRAFT)) for entry in root.children()):
        raise InputError(
            f"{root} is not empty and is not a study. Give --out a new or empty folder."
        )
    return Manifest()


@contextmanager
def writing(root: Location) -> Iterator["StudyWriter"]:
    existing_manifest(root)  # Before the lock leaves its file in somebody's folder.
    with locked(root) as still_held:
        yield StudyWriter(root, still_held)


class StudyWriter:
    def __init__(self, root: Location, still_held: StillHeld) -> None:
        self.root = root
        self.manifest = existing_manifest(root)
        self._still_held = still_held
        self._waiting: dict[str, FinishedStage] = {}
        if not (root / MANIFEST).exists():
            self.manifest.write(root)
        self._finish_publishing()

    def view(self, settings: dict[str, Any], stages: list[str]) -> StudyFolder:
        """The study as it would be if it had these finished stages, published or not."""
        finished = {name: (self.manifest.stages | self._waiting)[name] for name in stages}
        manifest = Manifest(settings=settings, stages=finished, tokens=_tokens(finished))
        waiting = {name: self._work(name, s.fingerprint) for name, s in self._waiting.items()}
        return StudyFolder(self.root, manifest, waiting)

    def has_lost_files(self, name: str) -> bool:
        """Whether somebody has deleted some of what a published stage wrote."""
        stage = self.manifest.stages.get(name)
        for file, parts in stage.outputs.items() if stage else ():
            place = self.root / file
            if not place.exists() or (parts and set(parts) - {p.name for p in place.children()}):
                return True
        return False

    def can_resume(self, name: str, fingerprint: str) -> bool:
        return (self._work(name, fingerprint) / _MARKER).exists()

    def resume(self, name: str, fingerprint: str) -> bool:
        """Take up a stage that an earlier run finished and did not publish, if there is one."""
        if self.can_resume(name, fingerprint):
            marker = self._work(name, fingerprint) / _MARKER
            self._waiting[name] = FinishedStage.model_validate_json(marker.read_bytes())
        return name in self._waiting

    @contextmanager
    def output(self, name: str, fingerprint: str) -> Iterator[StageOutput]:
        folder = self._work(name, fingerprint)
        (folder / _MARKER).delete()
        folder.delete()
        try:
            yield StageOutput(folder)
        except BaseException:
            self._still_held()
            folder.delete()  # The disk may be full.
            raise

    def finish(self, name: str, stage: FinishedStage) -> None:
        marker = self._work(name, stage.fingerprint) / _MARKER
        marker.write_bytes(stage.model_dump_json().encode())
        self._waiting[name] = stage

    def publish(self, settings: dict[str, Any], outdated: set[str]) -> None:
        """Put the waiting stages in place of the `outdated` ones."""
        if not self._waiting:
            return
        self._still_held()
        before = self.manifest.stages
        kept = {name: stage for name, stage in before.items() if name not in outdated}
        leaving = [file for name in before.keys() - kept.keys() for file in before[name].outputs]
        self._record(settings=settings, stages=kept, leaving=leaving, arriving=self._waiting)
        self._waiting = {}
        self._finish_publishing()

    def tidy(self) -> None:
        """Remove what failed runs have left."""
        self._still_held()
        for work in (self.root / _WORK).children():
            (work / _MARKER).delete()
        (self.root / _WORK).delete()
        for entry in self.root.children():
            if entry.name.startswith(DRAFT):
                entry.delete()

    def _work(self, name: str, fingerprint: str) -> Location:
        return self.root / _WORK / f"{name}-{fingerprint[:16]}"

    def _record(self, **changes: Any) -> None:
        manifest = self.manifest.model_copy(update=changes)
        manifest.tokens = _tokens(manifest.stages)
        manifest.write(self.root)
        self.manifest = manifest

    def _finish_publishing(self) -> None:
        if self.manifest.leaving:
            for name in self.manifest.leaving:
                _remove(self.root / name)
            self._record(leaving=[])
        if arriving := self.manifest.arriving:
            for name, stage in arriving.items():
                work = self._work(name, stage.fingerprint)
                (work / _MARKER).delete()
                for file, parts in stage.outputs.items():
                    _move(work / file, self.root / file, parts)
            self._record(stages=self.manifest.stages | arriving, arriving={})


def _tokens(stages: dict[str, FinishedStage]) -> int | None:
    """The tokens counted, which are fewer than those read if duplicates are skipped."""
    stage = stages.get("frequencies") or stages.get("tokenize")
    return stage.facts["tokens"] if stage else None


def _remove(target: Location) -> None:
    if target.is_folder():
        _mark_incomplete(target)
        for part in target.children():
            if part.name != _INCOMPLETE:
                part.delete()
    target.delete()


def _move(source: Location, target: Location, parts: list[str] | None) -> None:
    if parts is not None:
        _mark_incomplete(target)
        for part in parts:
            _move(source / part, target / part, None)
        (target / _INCOMPLETE).delete()
    elif source.exists() or not target.exists():
        source.move_to(target)


def _mark_incomplete(folder: Location) -> None:
    with (folder / _INCOMPLETE).create() as stream:
        stream.write(b"This table is incomplete. Run aanspark on the study again.\n")
