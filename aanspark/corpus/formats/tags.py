"""Work out which column of a tagged file holds its tags, and in which tagset."""

from collections import Counter

from aanspark.base.errors import InputError
from aanspark.corpus import tagsets
from aanspark.corpus.source import Source
from aanspark.corpus.tagsets import Tagset
from aanspark.language.sentences import ADJ, OTHER
from aanspark.settings.corpus import Reading

Rows = list[list[str]]


def commonest(tags: Counter[str]) -> str:
    """Return the ten commonest tags, escaped and shortened for a message."""
    return " ".join(repr(tag)[1:-1][:20] for tag, _ in tags.most_common(10))


def column_of(rows: Rows, number: int) -> list[str]:
    """Return one column of the rows, with an empty string for each row that is too short."""
    return [row[number] if number < len(row) else "" for row in rows]


def _share(tagset: Tagset, tags: Counter[str]) -> float:
    """Return the share of the tokens whose tags the tagset knows."""
    return sum(count for tag, count in tags.items() if tagset.knows(tag)) / max(tags.total(), 1)


def _fits(tagset: Tagset, share: float, tokens: int) -> bool:
    """Return whether a tagset that knows this share of so many tokens can be the file's."""
    if not tagset.inventory:  # A user's map need list only the content words.
        return share >= 0.1
    return share > 0.5 and round((1 - share) * tokens) <= max(1, tokens // 10)


def find_tags(rows: Rows, columns: list[int], choices: list[Tagset]) -> tuple[int, Tagset] | None:
    """Return the column of tags and its tagset, or None if no tagset fits any of the `columns`.

    The first column wins if a tagset covers it within 5 percentage points of the best.
    """
    fitting = []
    for column in columns:
        tags = Counter(filter(None, column_of(rows, column)))
        if 2 * tags.total() < len(rows) or len(tags) > 200:
            continue
        shares: list[float] = []
        for tagset in choices:
            # Once a tagset knows every tag, the later ones need not be tried.
            shares.append(0 if 1 in shares else _share(tagset, tags))
        tagset = choices[shares.index(max(shares))]
        # A column of dashes or of `X` holds nothing but known tags, and is not the one.
        has_words = any(tagset.word_class(tag) != OTHER for tag in tags)
        if (has_words or tags.total() < 4 or 1 < len(tags) <= tags.total() < 20) and _fits(
            tagset, max(shares), tags.total()
        ):
            fitting.append((max(shares), column, tagset))
            if max(shares) == 1:
                break
    best = max((share for share, _, _ in fitting), default=0)
    return next(((column, tags) for share, column, tags in fitting if share >= best - 0.05), None)


def checked_tags(
    source: Source, rows: Rows, columns: list[int], reading: Reading
) -> tuple[int, Tagset]:
    """Return the column of tags and its tagset, or raise `InputError` if they cannot be used."""
    choices = tagsets.candidates(reading)
    if not rows:
        return columns[0], choices[0]
    best = find_tags(rows, columns, choices)
    if best is None:
        raise _unknown_tagset(source, rows, columns, choices)
    column, tagset = best
    if not tagset.inventory and (
        usual := find_tags(rows, [column], [*tagsets.built_in().values()])
    ):
        adjectives = {tag for tag in column_of(rows, column) if usual[1].word_class(tag) == ADJ}
        if adjectives and not any(map(tagset.knows, adjectives)):
            raise InputError(
                f"{source.file.location}: this file has {usual[1].name} tags, and the tag map "
                f"leaves out their adjectives ({' '.join(sorted(adjectives))}). Give the map only "
                "in the [[corpora]] entry that needs it."
            )
    return best


def _unknown_tagset(
    source: Source, rows: Rows, columns: list[int], choices: list[Tagset]
) -> InputError:
    """Return the error that lists the unknown tags of the column that looks most like tags."""

    def capitals(column: int) -> int:
        values = column_of(rows, column)
        known_share = max(_share(tagset, Counter(values)) for tagset in tagsets.built_in().values())
        return sum(value[:2].isupper() for value in values) + round(known_share * len(values))

    tags = Counter(filter(None, column_of(rows, max(columns, key=capitals))))
    nearest = max(choices, key=lambda tagset: _share(tagset, tags))
    unknown = Counter({tag: count for tag, count in tags.items() if not nearest.knows(tag)})
    return InputError(
        f"{source.file.location}: unknown tagset; it is not "
        f"{' or '.join(tagset.name for tagset in choices)}. "
        f"The commonest unknown tags are: {commonest(unknown) or 'none, for the column is empty'}. "
        "Map the tags in the settings file, under [reading.tags], with lines such as "
        'noun = ["NN"], adj = ["ADJ*"] and the same for propn, verb and adv. '
        f"If the file is raw text, {source.remedy('format', 'text')}."
    )
