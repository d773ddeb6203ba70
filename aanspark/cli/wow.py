"""The `aanspark wow` commands, which run the parser experiment and expose its parts.

Each command imports what it needs itself, so that other commands start quickly.
"""

from typing import TYPE_CHECKING, Annotated

import typer

from aanspark.base.progress import say
from aanspark.cli.options import AsJson, Force, Master
from aanspark.cli.output import print_json
from aanspark.wow.conditions import TARGET, Condition

if TYPE_CHECKING:
    from aanspark.wow.scoring import Score

_COLUMNS = ("length", "status", "matched", "gold", "test", "crossing", "words", "correct_tags")
_TREEBANK = "A file or folder of trees in Penn brackets, with traces."
_CONDITIONS = ", ".join(Condition)
Seed = Annotated[
    int,
    typer.Option(min=0, metavar="N", help="The seed for the marker's place in `random`."),
]


def register(app: typer.Typer) -> None:
    wow = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (run, transform, score):
        wow.command()(command)
    app.add_typer(wow, name="wow", help="Can a statistical parser learn a rule that counts words?")


def run(
    train: Annotated[str, typer.Option(metavar="PATH", help=_TREEBANK)],
    test: Annotated[str, typer.Option(metavar="PATH", help=_TREEBANK)],
    out: Annotated[
        str, typer.Option(metavar="FOLDER", help="A new folder for the report and tables.")
    ],
    master: Master = None,
    seed: Seed = 0,
    guide_weight: Annotated[
        float | None,
        typer.Option(
            metavar="W",
            help="How much the tagger and span classifier count in the choice of a parse. "
            "With 0 they only prune, and Collins's model alone chooses. Default: 0.4.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Train and test a parser in every condition, and write a report."""
    from aanspark.base.files.storage import Location
    from aanspark.base.spark.session import connect
    from aanspark.report import wow_page as report
    from aanspark.wow import experiment, folder
    from aanspark.wow.parser.parser import SearchSettings
    from aanspark.wow.results import summarise

    search = SearchSettings() if guide_weight is None else SearchSettings(guide_weight)
    treebanks = Location.of(train), Location.of(test)
    with folder.drafted(Location.of(out), treebanks, force) as draft:
        materials = experiment.prepare(*treebanks, seed)
        with connect(master) as cluster:
            outcome = experiment.run(materials, search, cluster)
        results = summarise(materials, outcome, search)
        folder.write(draft, results, report.as_html(results))
    print(report.as_text(results))
    say(f"Wrote {Location.of(out) / folder.REPORT}")


def transform(
    treebank: Annotated[list[str], typer.Argument(metavar="PATH", help=_TREEBANK)],
    condition: Annotated[
        Condition,
        typer.Option(
            case_sensitive=False, metavar="NAME", help=f"How passives are written: {_CONDITIONS}."
        ),
    ] = Condition.FOURTH,
    position: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="The marker's place in its clause, in `fourth`."),
    ] = TARGET,
    seed: Seed = 0,
    passives: Annotated[
        bool, typer.Option("--passives", help="Print only the passive sentences.")
    ] = False,
    words: Annotated[bool, typer.Option("--words", help="Print words instead of trees.")] = False,
) -> None:
    """Print a treebank with a condition's passives, one tree a line."""
    from aanspark.base.files.storage import Location
    from aanspark.wow import conditions
    from aanspark.wow.passives import is_passive
    from aanspark.wow.treebank import read_and_tell

    # Read them all first, so that a bad path fails before anything is printed.
    treebanks = [read_and_tell(Location.of(path)) for path in treebank]
    for trees in treebanks:
        for sentence in trees.sentences:
            if not passives or is_passive(sentence.brackets):
                tree = conditions.transform(sentence.brackets, condition, position, seed)
                line = " ".join(tree.words()) if words else str(tree)
                typer.echo(line.encode())  # Treebanks are UTF-8, whatever the locale.


def score(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A file of correct trees.")],
    test: Annotated[
        str, typer.Argument(metavar="TEST", help="A file of their parses, in the same order.")
    ],
    as_json: AsJson = False,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Also print each sentence's counts.")
    ] = False,
) -> None:
    """Score parses as EVALB does with COLLINS.prm."""
    from aanspark.base.files.storage import Location
    from aanspark.wow import scoring

    scores = scoring.score_files(Location.of(gold), Location.of(test))
    if as_json:
        print_json(scoring.as_object(scores, sentences))
    else:
        print(_scores_as_text(scores, sentences))


def _scores_as_text(scores: "list[Score]", by_sentence: bool) -> str:
    """Lay out the summary of the scores as a table, after a line for each sentence if asked."""
    from aanspark.wow.scoring import LENGTH_LIMIT, summary, within_length_limit

    lines = []
    if by_sentence:
        lines.append("\t".join(["sentence", *_COLUMNS]))
        for number, sentence in enumerate(scores, 1):
            counts = [str(getattr(sentence, column)) for column in _COLUMNS]
            lines.append("\t".join([str(number), *counts]))
        lines.append("")
    lines.append(f"{'':<22}{'all':>9}{f'<= {LENGTH_LIMIT} words':>13}")
    short = summary(within_length_limit(scores))
    for name, value in summary(scores).items():
        digits = 0 if isinstance(value, int) else 2
        lines.append(f"{name.replace('_', ' '):<22}{value:>9.{digits}f}{short[name]:>13.{digits}f}")
    return "\n".join(lines)
