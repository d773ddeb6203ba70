"""How well the ANs of noisy text agree with those of its clean form, for each kind of noise.

The clean form is tagged by the same tagger, so this measures what the noise changes.
"""

import argparse
import re
import textwrap
from collections import Counter
from collections.abc import Callable
from functools import partial
from html.entities import codepoint2name
from pathlib import Path
from random import Random

from aanspark.corpus.tagger import Tagger
from aanspark.language.loading import load_language
from benchmarks.tagger import LEMMA, corpus_paragraphs, phrases, taggings_of

Noise = Callable[[list[str], Random], str]
"""Makes one text of some paragraphs."""

_WORD = r"(?<!\S)[a-z]{3,}(?![^\s.,])"
_STOP = r"(?<=[a-z]{4})\.(?= [A-Z]|$)"


def _at(pattern: str, share: float, *written: str | Callable[[str, Random], str]) -> Noise:
    """Rewrites a share of the matches. In a string, `{}` stands for the match."""

    def add(paragraphs: list[str], random: Random) -> str:
        def rewrite(match: re.Match[str]) -> str:
            if random.random() >= share:
                return match[0]
            way = random.choice(written)
            return way.format(match[0]) if isinstance(way, str) else way(match[0], random)

        return "\n\n".join(re.sub(pattern, rewrite, paragraph) for paragraph in paragraphs)

    return add


def _within(mark: str, word: str, random: Random) -> str:
    at = random.randrange(1, len(word))
    return word[:at] + mark + word[at:]


def _escaped(character: str, random: Random) -> str:
    point = 160 if character == " " else ord(character)
    return random.choice(
        [f"&#{point};", f"&#x{point:x};", f"&{codepoint2name.get(point, 'apos')};"]
    )


def _html(paragraphs: list[str], random: Random) -> str:
    inline = _at(_WORD, 0.1, "<b>{}</b>", "<EM>{}</EM>", '<a href="/a?b=1" class=x>{}</a>')
    blocks = ["<p>{}</p>", "{}<br /><br />", '<div class="text">{}</div>\n']
    return "".join(random.choice(blocks).format(inline([text], random)) for text in paragraphs)


def _wrapped(paragraphs: list[str], random: Random) -> str:
    fill = partial(textwrap.fill, break_on_hyphens=False, break_long_words=False)
    return "\n\n".join(fill(text, random.randint(40, 90)) for text in paragraphs)


def _divided(hyphen: str, paragraphs: list[str], random: Random) -> str:
    """Lines of 60 characters, filled by dividing words."""
    text = ""
    for paragraph in paragraphs:
        room = 60
        for word in paragraph.split():
            head, own, tail = word.partition("-")
            if len(word) > room:
                if head.isalpha() and tail[:1].isalpha() and len(head) < room:
                    text, word = text + head + own, tail
                elif re.fullmatch("[A-Za-z][a-z]{5,}[.,]?", word) and 2 < room < len(word) - 2:
                    text, word = text + word[: room - 1] + hyphen, word[room - 1 :]
                text, room = text + "\n", 60
            text, room = text + word + " ", room - len(word) - 1
        text += "\n\n"
    return text


def _items(end: str, paragraphs: list[str], random: Random) -> str:
    """Each sentence on a line or in a field of its own, without its full stop."""
    return "\n\n".join(re.sub(r"(?<=[a-z]{4})\.(?: (?=[A-Z])|$)", end, text) for text in paragraphs)


def _markers(paragraphs: list[str], random: Random) -> str:
    text = " ".join(f"{random.choice(['<p>', '<h>', '@@4000123'])} {text}" for text in paragraphs)
    return re.sub("(?<=[a-z])-(?=[a-z])", " @-@ ", text)


def _bare(paragraphs: list[str]) -> str:
    return "\n\n".join(re.sub(r'[.,;:!?]+(?!\w)|[()"“”]', "", text) for text in paragraphs)


NOISES: dict[str, Noise] = {
    "HTML tags": _html,
    "Entities": _at("[ '\"&é’“”]", 0.2, _escaped),
    "Emphasis": _at(_WORD, 0.1, "_{}_", "*{}*", "**{}**", "[{}](https://example.org/a)"),
    "Bracketed citations": _at(
        f"{_STOP}|{_WORD}", 0.1, "{}[1]", "{}[2][13]", "{}[citation needed]"
    ),
    "Glued and raised footnotes": _at(_STOP, 0.5, ".12", ".3,4", ".²", "¹."),
    "COCA and WikiText markers": _markers,
    "Hard wrapping": _wrapped,
    "Hyphens at line ends": partial(_divided, "-"),
    "Soft hyphens at line ends": partial(_divided, "\u00ad"),
    "Zero-width characters": _at(_WORD, 0.1, *(partial(_within, c) for c in "\u200b\ufeff\u2060")),
    "Accents as apostrophes": _at(r"(?<=\w)['’](?=\w)", 1, "´", "`"),
    "No space after a full stop": _at(r"(?<=[a-z]{4})\. (?=[A-Z])", 0.7, "."),
    "Emoji, hashtags and addresses": _at(
        _STOP, 0.5, " 😀.", " 👍🏽.", " #sunny.", " https://t.co/a1 .", " example.org .", " \ufffd."
    ),
    "One sentence a line, no stops": partial(_items, "\n"),
    "Tabs for stops": partial(_items, "\t"),
}
LOSSES: dict[str, Noise] = {
    "Capitals": lambda paragraphs, _: "\n\n".join(paragraphs).upper(),
    "Lower case": lambda paragraphs, _: "\n\n".join(paragraphs).lower(),
    "No punctuation": lambda paragraphs, _: _bare(paragraphs),
    "Lower case, no punctuation": lambda paragraphs, _: _bare(paragraphs).lower(),
}
"""These take away what tells a name from a noun, or one phrase from two."""


def ans(text: str) -> Counter[tuple[str, ...]]:
    found = Tagger.load().tag(text.encode()).sentences
    words = [word for own in taggings_of(found) for word in own]
    return Counter(key[:2] for key in phrases(words, load_language(), LEMMA).elements())


def agreement(clean: Counter, noisy: Counter) -> float:
    """F1, in percent."""
    return 200 * (clean & noisy).total() / (clean.total() + noisy.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines of clean prose")
    parser.add_argument("--megabytes", type=float, default=0.2, help="how much of each")
    options = parser.parse_args()

    size = int(options.megabytes * 1e6)
    paragraphs = [text for path in options.corpora for text in corpus_paragraphs(path, size)]
    clean = ans("\n\n".join(paragraphs))
    print(f"{clean.total():,} ANs")
    for name, noise in (NOISES | LOSSES).items():
        print(f"{name:32}{agreement(clean, ans(noise(paragraphs, Random(0)))):6.1f}")


if __name__ == "__main__":
    main()
