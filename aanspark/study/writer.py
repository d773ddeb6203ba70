"""Change a study folder in such a way that a run may die at any moment.

A stage writes into a work folder of its own, under `_work`. A marker file goes in last, so a work
folder with a marker holds a finished stage, which a later run can resume. Such a stage is *waiting*
until it is *published*, which takes three steps:

1. One write of the manifest commits the change. It drops the outdated stages, lists their files as
   `leaving`, and lists the new stages as `arriving`.
2. The leaving files are deleted, and the manifest is written again without that list.
3. The arriving files are moved into place, and the manifest is written again with their stages as
   finished.

A run that dies before step 1 leaves the published stages as they were. If it dies later, the
manifest says what remains to be done, and the next run does that first: steps 2 and 3 can safely be
repeated. Readers go by the finished stages alone, and so never meet a file that is on its way.

Nothing here needs a rename to be atomic, which it is not in an object store.
"""

import uuid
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
    """Return a study's manifest, or a blank one for a new or empty folder. Refuse anything else."""
    if (root / MANIFEST).latest().exists():  # This also finds one whose write was interrupted.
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
    """Lock a study folder for the length of the block, and yield its writer."""
    # Refuse a folder that is no study before the lock leaves its file there.
    existing_manifest(root)
    with locked(root) as still_held:
        yield StudyWriter(root, still_held)


class StudyWriter:
    """Adds stages to a locked study folder. On creation it completes any interrupted publishing.

    For each stage, call `resume`, or else write it within `output` and call `finish`. Then call
    `publish`, and at the end `tidy`.
    """

    def __init__(self, root: Location, still_held: StillHeld) -> None:
        self.root = root
        self.manifest = existing_manifest(root)
        self._still_held = still_held
        self._waiting: dict[str, FinishedStage] = {}
        if not (root / MANIFEST).exists():
            self.manifest.write(root)
        self._finish_publishing()

    def view(self, settings: dict[str, Any], stages: list[str]) -> StudyFolder:
        """Return the study as it would be with just these finished stages, published or waiting."""
        finished = {name: (self.manifest.stages | self._waiting)[name] for name in stages}
        manifest = Manifest(settings=settings, stages=finished, tokens=_tokens(finished))
        waiting = {name: self._work(name, s.fingerprint) for name, s in self._waiting.items()}
        return StudyFolder(self.root, manifest, waiting)

    def has_lost_files(self, name: str) -> bool:
        """Return whether somebody has deleted any of the files of a published stage."""
        if name not in self.manifest.stages:
            return False
        for file, parts in self.manifest.stages[name].outputs.items():
            place = self.root / file
            if not place.exists() or (parts and set(parts) - {p.name for p in place.children()}):
                return True
        return False

    def can_resume(self, name: str, fingerprint: str) -> bool:
        """Return whether an earlier run finished this stage and did not publish it."""
        return (self._work(name, fingerprint) / _MARKER).exists()

    def resume(self, name: str, fingerprint: str) -> bool:
        """Take up the stage if it can be resumed. Return whether it is waiting to be published."""
        if self.can_resume(name, fingerprint):
            marker = self._work(name, fingerprint) / _MARKER
            self._waiting[name] = FinishedStage.model_validate_json(marker.read_bytes())
        return name in self._waiting

    @contextmanager
    def output(self, name: str, fingerprint: str) -> Iterator[StageOutput]:
        """Yield an empty work folder for a stage, and delete it again if the block fails."""
        folder = self._work(name, fingerprint)
        (folder / _MARKER).delete()  # First, so that a half-deleted folder never looks finished.
        folder.delete()
        try:
            yield StageOutput(folder)
        except BaseException:
            self._still_held()
            folder.delete()  # Free the space, since a full disk may be the cause.
            raise

    def finish(self, name: str, stage: FinishedStage) -> None:
        """Mark a stage's work folder as complete. The stage then waits to be published."""
        marker = self._work(name, stage.fingerprint) / _MARKER
        marker.write_bytes(stage.model_dump_json().encode())
        self._waiting[name] = stage

    def publish(self, settings: dict[str, Any], outdated: set[str]) -> None:
        """Put the waiting stages in place of the `outdated` ones."""
        if not self._waiting:
            return
        self._still_held()
        published = self.manifest.stages
        kept = {name: stage for name, stage in published.items() if name not in outdated}
        leaving = [
            file for name in published.keys() - kept.keys() for file in published[name].outputs
        ]
        self._record(settings=settings, stages=kept, leaving=leaving, arriving=self._waiting)
        self._waiting = {}
        self._finish_publishing()

    def amend(self, name: str, output: StageOutput, facts: dict[str, Any]) -> None:
        """Replace some tables and facts of a published stage by those in its work folder.

        The stage keeps its fingerprint, so the stages that build on it stay valid.
        """
        self._still_held()
        stages, old = self.manifest.stages, self.manifest.stages[name]
        changes = {"outputs": old.outputs | output.outputs, "facts": old.facts | facts}
        amended = old.model_copy(update=changes | {"attempt": uuid.uuid4().hex})
        # The later stages arrive again too, with nothing to move, so that the order is kept.
        names = list(stages)
        earlier, later = names[: names.index(name)], names[names.index(name) :]
        self._record(
            stages={stage: stages[stage] for stage in earlier},
            leaving=list(output.outputs),
            arriving={stage: stages[stage] for stage in later} | {name: amended},
        )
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
        """Write the manifest with these changes."""
        manifest = self.manifest.model_copy(update=changes)
        manifest.tokens = _tokens(manifest.stages)
        manifest.write(self.root)
        self.manifest = manifest

    def _finish_publishing(self) -> None:
        """Carry out steps 2 and 3 of publishing, as far as the manifest says that they remain."""
        if self.manifest.leaving:
            for name in self.manifest.leaving:
                _remove(self.root / name)
            self._record(leaving=[])
        if arriving := self.manifest.arriving:
            for name, stage in arriving.items():
                work = self._work(name, stage.fingerprint)
                (work / _MARKER).delete()  # A folder that is being emptied must not be resumed.
                for file, parts in stage.outputs.items():
                    _move(work / file, self.root / file, parts)
            stages = self.manifest.stages | arriving
            # `tokenize` arrives late if only its metadata has changed, but is listed first.
            first = {name: stages[name] for name in stages.keys() & {"tokenize"}}
            self._record(stages=first | stages, arriving={})


def _tokens(stages: dict[str, FinishedStage]) -> int | None:
    """Return the tokens counted, which are fewer than those read if duplicates are skipped."""
    stage = stages.get("frequencies") or stages.get("tokenize")
    return stage.facts["tokens"] if stage else None


def _remove(target: Location) -> None:
    """Delete a file or a folder of parts. Other tools cannot read a folder that is half deleted."""
    if target.is_folder():
        _mark_incomplete(target)
        for part in target.children():
            if part.name != _INCOMPLETE:
                part.delete()
    target.delete()


def _move(source: Location, target: Location, parts: list[str] | None) -> None:
    """Move a file, or these parts of a folder. Skip any that an earlier attempt has moved."""
    if parts is not None:
        _mark_incomplete(target)
        for part in parts:
            _move(source / part, target / part, None)
        (target / _INCOMPLETE).delete()
    elif source.exists() or not target.exists():  # If neither exists, moving raises the error.
        source.move_to(target)


def _mark_incomplete(folder: Location) -> None:
    with (folder / _INCOMPLETE).create() as stream:
        stream.write(b"This table is incomplete. Run aanspark on the study again.\n")
