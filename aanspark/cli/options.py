"""The arguments and options that several commands take."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from aanspark.base.errors import InputError

if TYPE_CHECKING:
    from aanspark.settings import Settings
    from aanspark.study.folder import StudyFolder

Folder = Annotated[str, Argument(metavar="STUDY", help="The folder that `aanspark run` wrote.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Force = Annotated[bool, Option("--force", help="Replace output files that already exist.")]
ReportFolder = Annotated[
    str | None,
    Option("--out", metavar="FOLDER", help="Write a report and tables into this folder."),
]
Words = Annotated[
    list[str],
    Argument(
        metavar="WORD", help="A word such as light or light/adj, or a phrase in its written order."
    ),
]

Corpora = Annotated[
    list[str] | None,
    Argument(
        metavar="CORPUS",
        help="The texts to read: files, folders, archives, globs or URIs. If you give none, the "
        "settings file must name them.",
    ),
]
Config = Annotated[
    list[str] | None,
    Option(
        metavar="FILE",
        help="A settings file in TOML, or the name of a built-in one. Use demo for a few million "
        "words, paper for the paper's own choices, or best for word similarity. If the option is "
        "repeated, later files override earlier ones.",
    ),
]
Changes = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one setting, as in space.dimensions=100. May be repeated.",
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="The format of the files, such as text or jsonl. By default it is recognised.",
    ),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The encoding of the files, such as cp1252. The default is UTF-8."),
]
Exclude = Annotated[
    list[str] | None,
    Option(
        "--exclude",
        metavar="GLOB",
        help="Leave out the files or folders that match this glob. May be repeated.",
    ),
]
LanguageCode = Annotated[
    str | None,
    Option(
        "--language",
        metavar="CODE",
        help="The language of the corpus: en (the default), de, it, es, fr, or the path of a "
        "language of your own.",
    ),
]
TaggerFile = Annotated[
    str | None,
    Option(
        "--tagger",
        metavar="FILE",
        help="The tagger for raw text, as written by `aanspark tagger train`.",
    ),
]
Master = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="The URL of the Spark master. By default all cores of this machine are used.",
    ),
]


def settings_from(
    corpora: list[str] | None,
    config: list[str] | None,
    changes: list[str] | None,
    shortcuts: dict[str, Any],
    exclude: list[str] | None = None,
) -> "Settings":
    """Return the settings that a command's arguments and options give.

    `config` has the files of `--config`, and `changes` the `KEY=VALUE` texts of `--set`.
    `shortcuts` has the options that stand for one setting each, such as `--language`, under that
    setting's key. Its value is None for an option that was not given.
    """
    from aanspark.settings.loading import load_settings, parse_changes

    given = {key: value for key, value in shortcuts.items() if value is not None}
    if corpora:
        given["corpora"] = [{"path": path} for path in corpora]
    changed = parse_changes(changes or [])
    for key, value in given.items():
        if key in changed and str(changed[key]) != str(value):
            raise InputError(
                f"The command gives {key} two values, one with --set and one without. Remove one."
            )
    return load_settings(config, changed | given, exclude or ())


def text_of(words: list[str]) -> str | list[str]:
    """Return a command's WORD arguments as the study's methods take them.

    A single argument may be a whole phrase in quotes. Of several arguments each is one lemma, even
    if it holds a space.
    """
    return words[0] if len(words) == 1 else words


def open_folder(folder: str) -> "StudyFolder":
    """Open a study's folder. The code that reads it is imported only when it is needed."""
    from aanspark.study.folder import StudyFolder

    return StudyFolder.open(folder)
