"""A corpus in which each adjective has a known distance from the noun, and its own nouns."""

import random

RANKS = {f"{a}{b}o": 4 * i + j for i, a in enumerate("bdgpt") for j, b in enumerate("lrnm")}
"""Higher is further out."""
NOUNS = [f"n{number}" for number in range(40)]


def stack(rng):
    """An outer and an inner adjective, and a noun. The inner one is one of the noun's."""
    noun = rng.randrange(len(NOUNS))
    while True:
        outer, inner = sorted(rng.sample(list(RANKS), 2), key=RANKS.get, reverse=True)
        if RANKS[inner] % 4 == noun % 4:
            break
    return (inner, outer, NOUNS[noun]) if rng.random() < 0.05 else (outer, inner, NOUNS[noun])


def sentences(mirrored=True, size=3000):
    """ANAs have their inner adjective on either side. Unless `mirrored`, NAAs have AANs' order."""
    rng = random.Random(0)
    for _ in range(size):
        outer, inner, noun = stack(rng)
        x, y, n = (outer, "adj"), (inner, "adj"), (noun, "noun")
        after = [n, y, x] if mirrored else [n, x, y]
        phrase = rng.choice([[x, y, n], after, after, [x, n, y], [y, n, x], [n, y], [n, y], [y, n]])
        topic = [(f"v{RANKS[inner]}x{rng.randrange(3)}", "verb") for _ in range(2)]
        yield [topic[0], *phrase, topic[1], (f"z{rng.randrange(60)}", "adv")]
