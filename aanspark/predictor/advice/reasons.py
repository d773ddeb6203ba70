"""Why two modifiers stand as they do: in a teacher's words, and by the corpus's counts."""

from collections.abc import Iterator

from aanspark.predictor.advice.lexicon import Lexicon
from aanspark.predictor.records import order_record

RIGID_FROM = 0.9
EITHER_BELOW = 0.75
_EITHER = "Either order is fine."
_CUES = {
    "vectors": "what the model has learned of each word",
    "usage": "how each is used alone",
    "modifiers": "their order outside stacks",
    "spelling": "their endings and length",
}


def shown(probability: float) -> str:
    """Format a probability with three decimals, or four if it is very near 0 or 1."""
    return f"{probability:.{3 if 0.001 <= probability <= 0.999 else 4}f}"


def title(lexicon: Lexicon, word: str) -> str | None:
    """Return the word's class as a teacher would call it, or None if it has no class."""
    name = lexicon.class_of(word)
    return name and lexicon.data.titles.get(name, name)


def rule(lexicon: Lexicon, first: str, second: str) -> str:
    """State the textbook's rule for two words that are in the textbook's order."""
    return f"{title(lexicon, first)} goes before {title(lexicon, second)}.".capitalize()


def reason(lexicon: Lexicon, first: str, second: str, probability: float, attested: bool) -> str:
    """Say in one sentence why `first` goes before `second`.

    `attested` is whether the corpus itself prefers this order, and not only the model.
    """
    outer, inner = title(lexicon, first), title(lexicon, second)
    sign, is_free = lexicon.textbook_sign(first, second), probability < EITHER_BELOW
    if sign > 0 and is_free:
        return f"Textbooks put {outer} before {inner}, but in use either order is fine."
    if sign > 0:
        return rule(lexicon, first, second)
    if sign < 0:
        usage = "writers prefer this order here" if attested else "similar words suggest this order"
        usage = "in use either order is fine" if is_free else usage
        return f"Textbooks put {inner} before {outer}, but {usage}."
    if is_free:
        return f"Both give {outer}, and either order is fine." if outer and inner else _EITHER
    is_compound = lexicon.language.predictor.compounds and lexicon.is_noun(second) and not inner
    if is_compound and not lexicon.is_noun(first):
        return "A noun or name that modifies another goes after the adjectives."
    usage = "This is the usual order" if attested else "Similar words suggest this order"
    return usage + (", but the reverse is possible." if probability < RIGID_FROM else ".")


def _times(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count:,} times")


def counts(
    lexicon: Lexicon, first: str, second: str, noun: str, pattern: str, spelt: dict[str, str]
) -> Iterator[str]:
    """Yield sentences that give the corpus's counts. `spelt` maps keys to the user's spellings."""
    uses = order_record(lexicon.evidence, first, second, noun, pattern)
    others = "With other nouns" if any(uses[:2]) else "Over all nouns"
    for where, both_orders in ((f"With “{spelt[noun]}”", uses[:2]), (others, uses[2:])):
        if any(both_orders):
            this, reverse = map(_times, both_orders)
            yield f"{where}, the corpus has this order {this} and the reverse {reverse}."
    if not any(uses):
        yield "Neither order is on record: the corpus seldom or never has the two together."
    for word in (first, second) if pattern != "ana" else ():
        record = lexicon.record(word)
        if stacks := record.ahead + record.behind:
            place = "further from the noun" if lexicon.is_sided else "first"
            share = f"{record.ahead:,} of {stacks:,} phrases ({record.ahead / stacks:.0%})"
            yield f"“{spelt[word]}” is {place} in {share}."
    for word in (first, second):
        if beside := lexicon.link(word, noun).adjacent:
            yield f"“{spelt[word]}” stands next to “{spelt[noun]}” {_times(beside)}."


def cues(lexicon: Lexicon, first: str, second: str, noun: str, pattern: str) -> Iterator[str]:
    """Yield sentences that name the other evidence for and against this order.

    They cover the feature families that no count shows, where withholding one changes the answer.
    """
    # The built-in model has folded these families into one vector, so none can be withheld.
    if not lexicon.evidence.arrays["usage"].shape[1]:
        return
    asked = [first], [second], [noun], pattern
    with_all = lexicon.predictor.log_odds(*asked)[0]
    effects = {
        cue: with_all - lexicon.predictor.log_odds(*asked, without=[family])[0]
        for family, cue in _CUES.items()
    }
    for label, sign in (("Also for this order", 1), ("Against it", -1)):
        if names := [cue for cue, effect in effects.items() if sign * effect > 0.3]:
            yield f"{label}: {'; '.join(names)}."
