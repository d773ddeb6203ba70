"""Keep copies of a user's language and tagger in the study, so that it outlives their files."""

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.language.loading import is_built_in, load_language, tagger_model, with_tagger
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading
from aanspark.study.manifest import Manifest
from aanspark.study.output import StageOutput

_LANGUAGE, _TAGGER = "models/language.json", "models/tagger.npz"


def keep_language(language: Language, output: StageOutput) -> None:
    """Store the language unless it is built in, and its tagger if that came from a user's file."""
    if not is_built_in(language):
        output.file(_LANGUAGE).write_bytes(language.model_dump_json(exclude_unset=True).encode())
    if language.tagger_file:
        output.file(_TAGGER).write_bytes(tagger_model(language))


def kept_language(code: str, folder: Location, manifest: Manifest) -> Language:
    """Return a study's language and tagger: its own copies, or else the built-in ones."""
    if _has(manifest, _LANGUAGE):
        try:
            language = Language.model_validate_json((folder / _LANGUAGE).read_bytes())
        except ValueError:
            raise InputError(
                f"{folder / _LANGUAGE} is damaged. Delete it and run `aanspark run` on the study "
                "again."
            ) from None
    else:
        language = load_language(code)
    return with_tagger(language, folder / _TAGGER) if _has(manifest, _TAGGER) else language


def language_of_run(reading: Reading, root: Location, manifest: Manifest) -> Language:
    """Return the language with which a run on the study in `root` reads its corpus.

    This is the language that the settings name. The study's copy of its tagger is used if the
    tagger's file has gone since the last run, or if no other tagger is available.
    """
    earlier = manifest.settings.get("reading", {})
    if _has(manifest, _TAGGER) and earlier["language"] == reading.language:
        language, tagger = load_language(reading.language), reading.tagger
        file_has_gone = tagger and tagger == earlier["tagger"] and not Location.of(tagger).exists()
        has_no_other = not (tagger or language.tagger_stamp)
        if (file_has_gone or has_no_other) and (root / _TAGGER).exists():
            return with_tagger(language, root / _TAGGER)
    return reading.load_language()


def _has(manifest: Manifest, name: str) -> bool:
    """Return whether the stage `tokenize` stored this file."""
    return "tokenize" in manifest.stages and name in manifest.stages["tokenize"].outputs
