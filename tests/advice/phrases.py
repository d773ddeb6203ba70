"""Random phrases as a user might type them, and a count of their words."""

import random
import re
from collections import Counter

ADJECTIVES = ["red", "big", "old", "wooden", "Italian", "dark", "blue", "leather", "grade", "rock"]
_ODDITIES = ["A", "a", "B", "10", "&", "%", "zorby", "well-known", "U.S.", "red,"]


def phrases(language, adjectives, nouns, count):
    """Yield phrases that mix adjectives with the language's function words, in any letter case."""
    rng, data = random.Random(0), language.advice
    kinds = [d for name in ("link", "of", "preposition") for d in language.kinds.get(name, ())]
    joining = [word for kind in kinds for word in (*kind.forms, *kind.lemmas)]
    lists = [adjectives, adjectives, adjectives, data.determiners, data.grading, joining, _ODDITIES]
    lists = [words for words in lists if words]
    for _ in range(count):
        words = [rng.choice(rng.choice(lists)) for _ in range(rng.randrange(6))]
        words.insert(rng.randint(0, len(words)), rng.choice(adjectives))
        opening = rng.choices(data.determiners or [""], k=rng.randrange(2))
        phrase = " ".join([*opening, *words, rng.choice(nouns)])
        yield rng.choice([str, str, str, str.upper, str.title])(phrase)


def words_of(phrase, language):
    """Count the words. All forms of an article, such as a and an, count as one word."""
    words = re.findall(r"[^\s,']+'?", phrase.lower())
    return Counter("article" if language.advice.articles_with(word) else word for word in words)
