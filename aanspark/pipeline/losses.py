"""Refuse a run that would leave a study folder with less than it has."""

import posixpath
from collections import Counter

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.files.storage import Location
from aanspark.base.wording import counted
from aanspark.corpus.searching import identity
from aanspark.pipeline.stages.tokenize import Inputs
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder


def refuse_losses(
    study: StudyFolder, settings: Settings, corpus: Inputs, wanted: list[str], done: list[str]
) -> None:
    """Raise an `InputError` that says what would be lost, if anything would.

    `study` is the folder as it stands. The run has these `settings`, has listed this `corpus`, is
    to finish the stages `wanted`, and finds the stages `done` up to date.
    """
    if set(wanted) <= set(done):  # It will publish nothing, and so remove nothing.
        return
    stages, remedy = study.manifest.stages, "Give another --out"
    losses = []
    if study.has("tokenize") and "tokenize" not in done:
        change = (
            _other_language(study, settings)
            or _other_corpus(study, settings, corpus)
            or _smaller_sample(study, settings)
        )
        if change:
            before, after = change
            losses.append(f"replace the study of {before} ({', '.join(stages)}) by {after}")
    if removed := [name for name in stages if name not in (*done, *wanted)]:
        listed = ", ".join(f"{name} ({_first_few(list(stages[name].outputs))})" for name in removed)
        losses.append(f"remove these finished results without replacing them: {listed}")
        if len(losses) == 1:
            remedy = "Leave out --until to redo them too, give another --out"
    if losses:
        raise InputError(
            f"{study.root}: this run would {', and '.join(losses)}. Nothing has been changed. "
            f"{remedy}, or add --force to go ahead."
        )


def _other_language(study: StudyFolder, settings: Settings) -> tuple[str, str] | None:
    """If the language has changed, describe the study before and after. Otherwise return None."""
    if study.settings.reading.language == settings.reading.language:
        return None
    # A user's own description of a language may have been moved, or copied from one of ours.
    before, after = study.language.name, settings.reading.load_language().name
    return None if before == after else (f"{before} text", f"one of {after} text")


def _smaller_sample(study: StudyFolder, settings: Settings) -> tuple[str, str] | None:
    """If the sample has shrunk, describe the study before and after. Otherwise return None."""
    before, after = study.settings.reading.sample, settings.reading.sample
    if after >= before:
        return None
    studied = "the whole corpus" if before == 1 else f"a sample of {before:g}"
    return studied, f"that of a sample of {after:g}"


def _other_corpus(study: StudyFolder, settings: Settings, corpus: Inputs) -> tuple[str, str] | None:
    """If this is a different corpus, describe the study before and after. Otherwise return None.

    The same corpus may have files added, edited, excluded or deleted. It counts as a different one
    in two cases: more than half of the text has gone without being excluded, or a path has been
    dropped from the settings while a file under it still exists.
    """
    tokens: Counter[str] = Counter()
    for row in study.table("sources", ["source", "tokens"]).to_pylist():
        tokens[row["source"]] += row["tokens"]
    listed = {str(file.location) for file in corpus.files}
    excluded = {path for path, _ in corpus.left_out}
    missing = [path for path in tokens if path not in listed and not _is_under(path, excluded)]
    if missing:  # The same files may now be named through a link.
        real = {identity(file.location) for file in corpus.files}
        missing = [path for path in missing if "://" in path or _real_path(path) not in real]
    named = {shown(entry.path) for entry in settings.corpora}
    has_the_same_paths = all(entry.path in named for entry in study.settings.corpora)
    if has_the_same_paths:  # The corpus may have been moved along with the working folder.
        names = {file.location.name for file in corpus.files}
        missing = [p for p in missing if not (posixpath.basename(p) in names and _is_deleted(p))]
    is_mostly_gone = 2 * sum(tokens[path] for path in missing) > tokens.total()
    if not is_mostly_gone and (has_the_same_paths or all(map(_is_deleted, missing))):
        return None
    return (
        f"{counted(len(tokens), 'file')} and {tokens.total():,} tokens",
        f"one of a corpus without {_first_few(missing)}",
    )


def _is_under(path: str, places: set[str]) -> bool:
    """Return whether the path is one of `places`, or lies in a folder that is."""
    while path not in places:
        path, before = posixpath.dirname(path), path
        if path == before:
            return False
    return True


def _real_path(path: str) -> str:
    return identity(Location.of(path))


def _is_deleted(path: str) -> bool:
    """Return whether a file has certainly been deleted.

    A member of an archive is assumed to exist as long as its archive does. A remote file is always
    assumed to exist, since we may not have the credentials to look.
    """
    if "://" in path:
        return False
    place = Location.of(path)
    while not place.exists():
        place = place.parent
    return place.is_folder()


def _first_few(files: list[str]) -> str:
    return ", ".join(files[:3]) + (f" and {len(files) - 3:,} more" if len(files) > 3 else "")
