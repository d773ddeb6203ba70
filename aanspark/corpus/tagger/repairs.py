"""What a reader sees in place of noise that needs a closer look, or None where it is no noise."""

import html
import re
from functools import lru_cache, partial

from aanspark.corpus.tagger.model import Model
from aanspark.corpus.tagger.traits import familiarity
from aanspark.language.schema.raw_text import RawTextData

Match = re.Match[bytes]
END = "\u2029".encode()
"""Ends a sentence."""
UNREADABLE = "\ufffd".encode()
_INLINE = frozenset(
    b"""a abbr acronym b bdi bdo big cite code data del dfn em emph font hi i ins kbd mark nobr
    nowiki q s samp small span strike strong sub sup time tt u var wbr""".split()
)
INVISIBLE = "\u00ad\u200b\u200c\u200e\u200f\u2060\ufeff"
_BACKWARDS = re.compile(rb"(?:[A-Za-z0-9-]|[\x80-\xbf][\xc3-\xc9])*")
_CHUNK = re.compile(rb'[^\s<>"]*')
_ADDRESS = re.compile(
    rb"(?i)[@\\=]|//|www\.|\.(?:com|org|net|edu|gov|mil|int|info|biz|io|co|uk|ac|ca|au|de|fr|ly|tv"
    rb"|html?|php|aspx?|pdf|docx?|xlsx?|ppt|txt|csv|xml|jpe?g|png|gif|zip|exe|js|py)\b"
)


class Words:
    """What the language knows that bears on cleaning."""

    def __init__(self, model: Model | None, listed: RawTextData) -> None:
        """Before there is a model, no word is familiar."""
        known = partial(familiarity, model=model) if model else lambda _word: 0
        self.familiarity = lru_cache(1 << 16)(known)
        self.listed = listed
        shortened = *listed.titles, *listed.abbreviations, *listed.numbered
        self.shortened = {word.lower() for word in shortened}


def _start(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    return match[0] if (match := pattern.match(text)) else b""


def _word_before(match: Match) -> str:
    """With its hyphens and digits."""
    backwards = match.string[max(match.start() - 60, 0) : match.start()][::-1]
    return _start(_BACKWARDS, backwards)[::-1].decode()


def _in_address(match: Match) -> bool:
    text, at = match.string, match.start()
    before = _start(_CHUNK, text[max(at - 200, 0) : at][::-1])[::-1]
    return bool(_ADDRESS.search(before + _start(_CHUNK, text[at : at + 200])))


def element(match: Match, _words: Words) -> bytes:
    name = match[1].lower()
    if name in (b"unk", b"img"):
        return UNREADABLE if name == b"unk" else b" "
    return b"" if name in _INLINE else END


def entity(match: Match, _words: Words) -> bytes | None:
    written = f"&{match[1].decode()}"
    seen = html.unescape(written if written.endswith(";") else f"{written};")
    if seen == written or len(seen) > 2:
        return None if b"amp;" not in match[0] else written.encode()
    return b"" if seen in INVISIBLE else b" " if seen.isspace() else seen.encode()


def hyphen(match: Match, words: Words) -> bytes | None:
    """The commoner spelling wins. Of two unknown ones, the hyphen stays between two words."""
    whole, right = _word_before(match), match[1].decode()
    left = whole.rpartition("-")[2]
    if not left or right.lower() in words.listed.after_open_hyphen:
        return b"-" if left != whole and b"\n" in match[0] else None
    known = words.familiarity
    joined, parted = known(left + right), max(known(f"{part}-{right}") for part in (left, whole))
    are_words = len(left) > 1 and len(right) > 2 and known(left) and known(right)
    if b"\n" not in match[0]:  # The lines have been joined already, or it is a dash.
        return b"" if joined and right.islower() and not (known(left) and known(right)) else None
    if not (left + right).isalpha() or (left[-1].islower() and right[0].isupper()):
        return b"-"
    if joined or parted:
        return b"" if joined >= parted else b"-"
    return b"-" if are_words else b""


def note(match: Match, words: Words) -> bytes | None:
    return b"" if match[1].decode().lower() in words.listed.notes else None


def letters(match: Match, words: Words) -> bytes | None:
    """An editor's part of a word, as in "[t]he" and "stand[s]", or the letter of a note."""
    left, rest = _word_before(match), match[1] + match[2]
    if (left or match[2]) and words.familiarity(left + rest.decode()):
        return rest
    is_glued = match.string[match.start() - 1 : match.start()].strip()
    return b"" if len(rest) == 1 and is_glued else None


def number_after_mark(match: Match, words: Words) -> bytes | None:
    word = _word_before(match)
    if word and (len(word) < 3 or word.lower() in words.shortened or not word[-1].isalpha()):
        return None
    return None if _in_address(match) else match[1]


def number_after_word(match: Match, words: Words) -> bytes | None:
    word = _word_before(match)
    is_word = len(word) > 3 and word.isalpha() and word.islower() and words.familiarity(word)
    is_name = words.familiarity(word + match[0].decode())
    return b"" if is_word and not is_name and not _in_address(match) else None


def raised(match: Match, _words: Words) -> bytes | None:
    """Not the power of a unit or a number."""
    word = _word_before(match)
    return None if word and (len(word) < 3 or word[-1].isdigit()) else b""


def full_stop(match: Match, words: Words) -> bytes | None:
    left, right = _word_before(match), match[1].decode()
    if len(right) == 1:
        is_start = right.lower() in words.listed.openers
    else:
        is_start = right.istitle() or bool(words.familiarity(right) and words.familiarity(left))
    return b". " if is_start and len(left) != 1 and not _in_address(match) else None
