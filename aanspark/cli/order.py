"""`aanspark order` and `aanspark check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aanspark.base.errors import InputError
from aanspark.base.progress import say
from aanspark.cli.options import AsJson, Force, open_folder
from aanspark.cli.output import print_json, print_line
from aanspark.cli.predictors import is_study, predictor_of, study_before_words

if TYPE_CHECKING:
    from aanspark.study.folder import StudyFolder

_WHICH = "Without a STUDY, the built-in English model answers."


def register(app: typer.Typer) -> None:
    app.command()(order)
    app.command()(check)


def order(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[STUDY] WORD", help=f"The modifiers in any order, and then the noun. {_WHICH}"
        ),
    ] = None,
    noun: Annotated[
        str | None, Option(metavar="WORD", help="The noun, if it is not the last word.")
    ] = None,
    file: Annotated[
        str | None,
        Option(
            metavar="IN.tsv",
            help="Score each row of this table, which has the columns first, second and noun, and "
            "optionally pattern.",
        ),
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="OUT.tsv", help="Write the scored table here, and not to standard output."),
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Put modifiers in their best order, and say why.

    With --file, give the probability of each row's order in a table.
    """
    words = arguments or []
    # With --file, the only argument that may be given is a study.
    has_both = file is not None and (len(words) > 1 or noun is not None)
    has_neither = file is None and not words
    if has_both or has_neither:
        raise InputError("Give either words, as in `aanspark order red big car`, or --file.")
    if out is not None and (file is None or as_json):
        raise InputError("--out is for the table that --file gives. Remove it, and use > instead.")
    if file is not None:
        _order_table(open_folder(words[0]) if words else None, file, out, as_json, force)
        return
    from aanspark.predictor.advice import answers

    study = study_before_words(words[0])
    if study is not None and len(words) == 1:
        raise InputError(
            f"Give either words, as in `aanspark order {study.root} red big car`, or --file."
        )
    if study is not None:
        words = words[1:]
    answer = answers.answer(predictor_of(study), words, noun)
    if as_json:
        print_json(asdict(answer))
    else:
        for line in str(answer).split("\n"):
            print_line(line)


def _order_table(
    study: "StudyFolder | None", file: str, out: str | None, as_json: bool, force: bool
) -> None:
    """Score a table of phrases, and write it to the file `out` or to standard output."""
    from aanspark.base.files.drafts import drafting
    from aanspark.base.files.sheets import format_sheet, separator_for
    from aanspark.base.files.storage import Location
    from aanspark.predictor.advice.phrase_files import read_phrases, scored

    sheet = read_phrases(file, as_json)
    if out is not None:
        target, inputs = Location.of(out), [sheet.file, *(study.own_files() if study else [])]
        with drafting(target.parent, [target.name], force=force, inputs=inputs) as draft:
            text = format_sheet(*scored(predictor_of(study), sheet), separator_for(target))
            (draft / target.name).write_bytes(text.encode())
    elif as_json:
        header, rows = scored(predictor_of(study), sheet)
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        typer.echo(format_sheet(*scored(predictor_of(study), sheet), "\t"), nl=False)


def check(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="[STUDY] FILE",
            help=f"UTF-8 text or Markdown: files, folders, or - for standard input. {_WHICH}",
        ),
    ],
    below: Annotated[
        float | None,
        Option(metavar="P", help="Flag an order whose probability is below this. [default: 0.025]"),
    ] = None,
    markdown: Annotated[
        bool | None,
        Option(
            "--markdown/--plain",
            help="Read the text as Markdown or as plain text. By default the file's name decides.",
        ),
    ] = None,
    fail: Annotated[
        bool, Option("--fail", help="Exit with status 1 if anything is flagged.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Flag the phrases of a text that are out of order."""
    from aanspark.predictor.advice import checking
    from aanspark.predictor.advice.prose import read_prose

    study = open_folder(arguments[0]) if is_study(arguments[0]) else None
    names = arguments if study is None else arguments[1:]
    if not names:
        raise InputError(f"{arguments[0]} is a study. Name the files to check after it.")
    predictor = predictor_of(study)
    checked = [checking.check(predictor, prose, below) for prose in read_prose(names, markdown)]
    findings = [finding for result in checked for finding in result.findings]
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            print_line(str(finding))
    phrases = sum(result.phrases for result in checked)
    say(f"Flagged {len(findings):,} of {phrases:,} phrases with two or more modifiers.")
    if fail and findings:
        raise typer.Exit(1)
