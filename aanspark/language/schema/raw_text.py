"""The part `[raw_text]` of a language."""

from typing import Literal

from aanspark.language.schema.values import Expression, Part, Words, Written


class Qualifier(Part):
    tag: Literal["RB", "NNP"]
    words: Words
    before: Expression


class RawTextData(Part):
    sure_openers: Written = ()
    titles: Written = ()
    abbreviations: Written = ()
    not_initials: Written = ()
    clitics: Written = ()
    fused: Written = ()
    notes: Words = ()
    after_open_hyphen: Words = ()
    openers: Words = ()
    numbered: Words = ()
    prefixes: Words = ()
    qualifiers: tuple[Qualifier, ...] = ()
    lemmas: dict[str, dict[str, str]] = {}
