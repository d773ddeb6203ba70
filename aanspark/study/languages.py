"""A study's copies of a user's language and tagger, so that it outlives their files."""

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.language.loading import is_built_in, load_language, tagger_model, with_tagger
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading
from aanspark.study.manifest import Manifest
from aanspark.study.output import StageOutput

_LANGUAGE, _TAGGER = "models/language.json", "models/tagger.npz"


def keep_language(language: Language, output: StageOutput) -> None:
    if not is_built_in(language):
        output.file(_LANGUAGE).write_bytes(language.model_dump_json(exclude_unset=True).encode())
    if language.tagger_file:
        output.file(_TAGGER).write_bytes(tagger_model(language))


def kept_language(code: str, folder: Location, manifest: Manifest) -> Language:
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
    """The study's copy stands in for a tagger whose file has gone, or where there is no other."""
    before = manifest.settings.get("reading", {})
    if _has(manifest, _TAGGER) and before["language"] == reading.language:
        language, given = load_language(reading.language), reading.tagger
        has_gone = given and given == before["tagger"] and not Location.of(given).exists()
        if (has_gone or not (given or language.tagger_stamp)) and (root / _TAGGER).exists():
            return with_tagger(language, root / _TAGGER)
    return reading.load_language()


def _has(manifest: Manifest, name: str) -> bool:
    return "tokenize" in manifest.stages and name in manifest.stages["tokenize"].outputs
