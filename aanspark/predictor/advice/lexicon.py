"""What is known of single words, and which words belong together."""

import math
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from aanspark.language.normalising import normalise
from aanspark.language.schema.advice import COLOUR, MATERIAL, NUMBER, ORIGIN, PURPOSE
from aanspark.predictor.model import Predictor
from aanspark.predictor.records import WordRecord, link_record, order_record, word_record

_TERM_USES = 10
"""Two words must be seen together this often to be a term."""
_TERM_SHARE = 0.015
"""A term must also make up this share of the uses of its rarer word."""
_PARTED, _OFTEN_PARTED = 0.04, 0.15
"""Of a term's uses with a further modifier, at most this share may have that modifier inside it.
The larger limit is for a noun, or a colour after an origin, which are likely to name a kind of
thing: *fire truck*, *French red wine*.
"""
_SAYING_USES, _OF_PAIR, _OF_NOUN = 10, 0.1, 0.2
"""A saying needs this many uses, and these shares of its first word's uses with the second word and
with the noun.
"""
_ELIDED = re.compile(r"(?i)(?:\w*l|d|un|quest)['’]")


class Modifier(NamedTuple):
    """One word, or several that move as one."""

    text: str
    key: str
    """The word that stands for it in the predictor."""

    @classmethod
    def of(cls, word: str) -> "Modifier":
        return cls(word, normalise(word))

    @property
    def spelt(self) -> str:
        """The key, in the user's spelling."""
        last = self.text.split()[-1]
        return last if normalise(last) == self.key else self.key

    def after(self, words: str) -> "Modifier":
        """Return this modifier with some words in front of it. The key stays the same."""
        return Modifier(f"{words} {self.text}", self.key)


def spaced(words: Iterable[str]) -> str:
    """Join words with spaces, except after an elided word such as the Italian l'."""
    return "".join(word if _ELIDED.fullmatch(word) else f"{word} " for word in words).strip()


class Lexicon:
    """Answers questions about words, from a predictor's counts and the language's word lists.

    It caches every look-up, so make a new one for each phrase or text. Words are given as keys.
    """

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.evidence = predictor, predictor.evidence
        self.language = predictor.evidence.language
        self.data = self.language.advice
        self.is_sided = predictor.patterns != ("aan",)
        """Whether adjectives may follow their noun."""
        self.record = cache(self._record)
        self.link = cache(partial(link_record, self.evidence))
        self.saying_log_odds = cache(self._saying_log_odds)
        self.class_of = cache(self.data.class_of)
        self.is_term = cache(self._is_term)

    def _record(self, word: str) -> WordRecord:
        return word_record(self.evidence, word)

    def adjective_share(self, word: str) -> float:
        """Return the share of a word's uses, outside names, as an adjective or participle."""
        uses = self.record(word)
        modifying = uses.adjective + uses.participle
        return modifying / (modifying + uses.noun + uses.other + 1)

    def is_noun(self, word: str) -> bool:
        """Whether the word is used more as a noun or name than as another kind of modifier."""
        uses = self.record(word)
        nominal = uses.noun + uses.name * (uses.name > 10 * uses.adjective)
        return nominal > uses.adjective + uses.participle + uses.number

    def describes(self, word: str) -> bool:
        """Whether the word is in a class of true adjectives, such as size or colour."""
        return self.class_of(word) not in (None, NUMBER, MATERIAL, PURPOSE)

    def is_adverb(self, word: str) -> bool:
        if word in self.data.grading:
            return True
        uses = self.record(word)
        is_other = uses.other >= uses.adjective + uses.noun + uses.name
        return bool(re.fullmatch(self.data.adverb, word)) and is_other and not self.class_of(word)

    def is_shade(self, word: str, colour: str) -> bool:
        """Whether `word`, standing directly before `colour`, names a shade of that colour."""
        if self.class_of(colour) != COLOUR or word not in self.data.tints:
            return self.class_of(colour) == COLOUR and word in self.data.shades
        is_hyphenated = not self.predictor.unknown_adjectives([f"{word}-{colour}"])
        return is_hyphenated or self.link(word, colour).adjacent > 0

    def textbook_sign(self, outer: str, inner: str) -> int:
        """Return 1 if the textbook has this order, -1 if the reverse, and 0 if it has no rule."""
        return self.data.textbook_sign(self.class_of(outer), self.class_of(inner))

    def _is_term(self, word: str, noun: str, parted: float = _PARTED) -> bool:
        """Whether the two are common together, and further modifiers hardly ever part them."""
        if self.class_of(word) == NUMBER or (
            self.describes(word) and self.class_of(noun) == MATERIAL
        ):
            return False
        link = self.link(word, noun)
        if link.adjacent < _TERM_USES:
            return False
        rarer = min(sum(self.record(w)[:4]) for w in (word, noun))
        accompanied = link.adjacent - link.alone + link.apart
        is_whole = link.apart + 0.3 <= parted * accompanied
        return link.adjacent >= _TERM_SHARE * rarer and is_whole

    def is_listed_term(self, word: str, noun: str) -> bool:
        """Whether the language lists the two as a fixed term, such as *round table*."""
        return self.language.stacks.is_term(*((noun, word) if self.is_sided else (word, noun)))

    def is_unit(self, left: str, right: str) -> bool:
        """Whether the language knows two modifiers, in this order, for one: *nice looking*."""
        stacks = self.language.stacks
        return (
            right in stacks.fragments
            or stacks.is_unit(left, right)
            or stacks.is_compound(left, right)
        )

    def binds(self, outer: str, inner: str, noun: str) -> bool:
        """Whether `inner` and the noun are a term that `outer` stays outside of.

        A material shows that the thing itself is meant: a round table of wood is no meeting.
        """
        if self.class_of(outer) == MATERIAL and self.describes(inner):
            return False
        if self.is_listed_term(inner, noun):
            return True
        is_kind = self.class_of(outer) == ORIGIN and self.class_of(inner) == COLOUR
        is_compound = self.is_noun(inner) and self.class_of(inner) in (None, PURPOSE)
        if not self.is_term(inner, noun, _OFTEN_PARTED if is_kind or is_compound else _PARTED):
            return False
        if not self.is_term(outer, noun):
            return True
        inner_uses, outer_uses = (self.link(word, noun).adjacent for word in (inner, outer))
        return inner_uses > outer_uses

    def _saying_log_odds(self, first: str, second: str, noun: str) -> float:
        """Return the log odds of this order if the three words are a saying, and otherwise 0.

        A saying is hardly ever reversed, and makes up a good part of the uses of its first word
        with either of the others.
        """
        link = self.link(first, noun)
        if link.adjacent + link.apart < _SAYING_USES:  # This spares most look-ups of all three.
            return 0
        uses = order_record(self.evidence, first, second, noun)
        if uses.this < max(_SAYING_USES, _OF_PAIR * uses.others_this, 10 * uses.reverse):
            return 0
        if uses.this < _OF_NOUN * (link.adjacent + link.apart):
            return 0
        beside = self.link(second, noun).adjacent
        # *Old high school* is no saying, only one use among many of the term *high school*.
        if self.is_term(second, noun) and 3 * uses.this < beside:
            return 0
        return math.log((uses.this + 0.5) / (uses.reverse + 0.5))

    def hyphenated(self, left: str, right: str) -> str | None:
        """Return the two words hyphenated, if the corpus often writes them so (*high-speed*)."""
        word = f"{left}-{right}"
        is_plain = self.class_of(right) == COLOUR or (
            self.describes(right) and self.describes(left)
        )
        uses = self.record(word)
        return word if uses.adjective + uses.noun >= _TERM_USES and not is_plain else None

    def is_attested(self, first: str, second: str, noun: str, pattern: str) -> bool:
        """Whether the corpus has this order more than the reverse, with the noun or others."""
        uses = order_record(self.evidence, first, second, noun, pattern)
        return uses.this > uses.reverse or uses.others_this > uses.others_reverse

    def has_capital(self, word: str) -> bool:
        """Whether the word is capitalised wherever it stands, as names and most origins are."""
        uses = self.record(word)
        is_name = uses.name > 5 * (uses.adjective + uses.noun + uses.other)
        is_origin = self.class_of(word) == ORIGIN and word not in self.data.lower_case
        return is_origin or (is_name and not self.class_of(word))

    def is_article(self, word: str) -> bool:
        """Whether it is the indefinite article, which shows that a singular noun follows."""
        return self.data.article is not None and word in self.data.article.forms

    def after_determiner(self, determiner: str, phrase: str) -> str:
        """Put a determiner before a phrase, in the form that the phrase's first word needs."""
        articles = self.data.articles_with(normalise(determiner))
        if not articles:
            return spaced([determiner, phrase])
        words = phrase.split()
        article = max(articles, key=lambda article: article.agreement(map(normalise, words)))
        word = words[0]
        is_shouted = phrase.isupper() or (word.isupper() and self.describes(normalise(word)))
        form = article.before(word.lower() if is_shouted else word)
        if form == normalise(determiner):
            form = determiner
        elif determiner.isupper() and phrase.isupper():
            form = form.upper()
        elif determiner[0].isupper():
            form = form.capitalize()
        return spaced([form, phrase])
