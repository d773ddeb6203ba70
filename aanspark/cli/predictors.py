"""Which predictor a command asks: that of the study named first, or else the built-in one."""

import difflib
import os
import re
from typing import TYPE_CHECKING

from aanspark.base.errors import InputError
from aanspark.base.progress import say
from aanspark.cli.options import open_folder

if TYPE_CHECKING:
    from aanspark.predictor.model import Predictor
    from aanspark.study.folder import StudyFolder

_PATH = re.compile(r"[/\\]|^~|^\.\.?$")
_FOLDER_NAME = re.compile(r"[_.]\w|[a-z]-?\d+$|stud(y|ies)", re.IGNORECASE)


def predictor_of(study: "StudyFolder | None") -> "Predictor":
    """Return a study's predictor, printing any warning about it, or else the built-in one."""
    from aanspark.predictor.builtin import builtin_predictor
    from aanspark.predictor.model import Predictor

    if study is None:
        return builtin_predictor()
    with study.unchanged():
        predictor = Predictor.load(study)
    if reason := study.facts("ordering")["reason"]:
        say(reason)
    return predictor


def is_study(argument: str) -> bool:
    """Whether the argument names a study's folder.

    Other programs write manifests too, so ours is told by its format or by a corpus beside it.
    """
    from aanspark.base.files.storage import Location
    from aanspark.study.manifest import MANIFEST

    folder = Location.of(argument)
    if not (folder.is_folder() and (folder / MANIFEST).exists()):
        return False
    return b'"format_version"' in (folder / MANIFEST).read_bytes() or (folder / "corpus").exists()


def study_before_words(first: str) -> "StudyFolder | None":
    """Open the study that the first argument of `order` names, or return None if it is a word.

    An argument that looks like a mistyped study raises `InputError`.
    """
    if _PATH.search(first) or (os.path.isdir(first) and is_study(first)):
        return open_folder(first)
    if (doubt := _doubt(first)) is not None:
        raise InputError(
            f"{first!r} is not a study{doubt}. Check its path. If it is a word of the phrase, put "
            "another word first."
        )
    return None


def _doubt(first: str) -> str | None:
    """Return None if the argument is a plausible word, and otherwise a hint for the error message.

    The hint names a study of a similar name in the current folder, and is empty if there is none
    other than the argument itself.
    """
    from aanspark.language.normalising import normalise
    from aanspark.predictor.advice.lexicon import Lexicon
    from aanspark.study.manifest import MANIFEST

    lexicon, word = Lexicon(predictor_of(None)), normalise(first)
    uses = lexicon.record(word)
    # Accept the words that the language lists, such as those of a textbook class like colours.
    if lexicon.class_of(word) or word in lexicon.data.determiners or lexicon.is_adverb(word):
        return None
    # Accept a word that is often an adjective, unless it has too few uses to tell.
    if uses.adjective + uses.participle > max(uses.noun + uses.other, 10) / 2:
        return None
    here = os.listdir() if os.access(".", os.R_OK) else []
    studies = [name for name in here if os.path.isfile(os.path.join(name, MANIFEST))]
    if near := difflib.get_close_matches(first, studies, 1, 0.7):
        return f", though {near[0]!r} may be" if near[0] != first else ""
    is_unknown = bool(lexicon.predictor.unknown_adjectives([word])) and " " not in first
    is_like_one = is_unknown and (
        _FOLDER_NAME.search(first) or difflib.get_close_matches(word, ["study"], 1, 0.75)
    )
    return "" if is_like_one or os.path.isdir(first) else None
