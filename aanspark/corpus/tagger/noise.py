"""The kinds of noise in raw text, and what a reader sees in their place.

`NOISES`, at the end, lists them, and `cleaning` applies them. Most have a fixed replacement. The
rest have one of the repair functions here, which takes a closer look at the match and returns its
replacement, or None if it turns out to be no noise.
"""

import html
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from aanspark.corpus.tagger.characters import key_of
from aanspark.corpus.tagger.escapes import ESCAPES, escaped_character
from aanspark.corpus.tagger.model import TaggerModel
from aanspark.corpus.tagger.traits import familiarity
from aanspark.language.schema.raw_text import RawTextData

Match = re.Match[bytes]
END = "\u2029".encode()
"""Unicode's paragraph separator, which ends a sentence."""
UNREADABLE = "\ufffd".encode()
# The tags that may stand inside a sentence.
_INLINE = frozenset(
    b"""a abbr acronym b bdi bdo big cite code data del dfn em emph font hi i ins kbd mark nobr
    nowiki q s samp small span strike strong sub sup time tt u var wbr""".split()
)
INVISIBLE = "\u00ad\u200b\u200c\u200e\u200f\u2060\ufeff"
# A word in reversed UTF-8, in which the two bytes of an accented letter have changed places.
_BACKWARDS = re.compile(rb"(?:[A-Za-z0-9-]|[\x80-\xbf][\xc3-\xc9\xcc\xcd])*")
# The attributes that make `<u>` a speaker's utterance, and not HTML's underlining.
_SPEAKER = re.compile(rb"(?i)\s(?:who|speaker|n|xml:id)=")
_SURE_GENDER_MARKS = (b"*", b"_", b"/-", "·".encode())
_TELLING_ENDING = 5
"""An inclusive ending of this many letters is rarely a word itself, and may start a compound."""
_CHUNK = re.compile(rb'[^\s<>"]*')
_ADDRESS = re.compile(
    rb"(?i)[@\\=]|//|www\.|\.(?:com|org|net|edu|gov|mil|int|info|biz|io|co|uk|ac|ca|au|de|fr|ly|tv"
    rb"|html?|php|aspx?|pdf|docx?|xlsx?|ppt|txt|csv|xml|jpe?g|png|gif|zip|exe|js|py)\b"
)


class CleaningWords:
    """What cleaning needs to know of a language's words."""

    def __init__(self, model: TaggerModel | None, listed: RawTextData) -> None:
        """`model` is None while a tagger is being trained, and then no word is familiar."""
        look_up = partial(familiarity, model=model) if model else lambda _word: 0
        self.familiarity = lru_cache(1 << 16)(look_up)
        self.listed = listed
        shortened = *listed.titles, *listed.abbreviations, *listed.numbered
        self.shortened = {word.lower() for word in shortened}


def _start(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """Return the start of `text` that matches, which may be empty."""
    return match[0] if (match := pattern.match(text)) else b""


def _word_before(match: Match) -> str:
    """Return the word that ends where the match starts, with its hyphens and digits."""
    backwards = match.string[max(match.start() - 60, 0) : match.start()][::-1]
    return _start(_BACKWARDS, backwards)[::-1].decode()


def _in_address(match: Match) -> bool:
    """Return whether the match lies in a web or mail address, or in a file name."""
    text, offset = match.string, match.start()
    before = _start(_CHUNK, text[max(offset - 200, 0) : offset][::-1])[::-1]
    return bool(_ADDRESS.search(before + _start(_CHUNK, text[offset : offset + 200])))


def element(match: Match, _words: CleaningWords) -> bytes:
    """Repair a markup tag. An inline tag vanishes, and a block tag ends the sentence."""
    name = match[1].lower()
    if name in (b"unk", b"img"):
        return UNREADABLE if name == b"unk" else b" "
    is_utterance = name == b"u" and _SPEAKER.search(match[0])
    return b"" if name in _INLINE and not is_utterance else END


def special_token(match: Match, _words: CleaningWords) -> bytes:
    """Repair a language model's token, such as `<|endoftext|>`. Most of them end the sentence."""
    return UNREADABLE if re.search(rb"(?i)\b(?:unk|mask)\b", match[0]) else END


def gender_mark(match: Match, words: CleaningWords) -> bytes | None:
    """Join a gender-inclusive ending to its word, as in "Kund:innen" and "Lehrer(in)".

    A colon, a slash or a bracket has other uses too, so it goes only if the whole word is likely.
    """
    endings = words.listed.inclusive_endings
    if not endings:
        return None
    mark, ending = match[1] or b"(", (match[2] or match[3]).decode().lower()
    is_telling = any(len(end) >= _TELLING_ENDING and ending.startswith(end) for end in endings)
    word = _word_before(match).rpartition("-")[2]
    if len(word) < 3 or not (is_telling or ending in endings) or _in_address(match):
        return None
    is_likely = (is_telling and word[0].isupper()) or words.familiarity(word + ending)
    if not (mark in _SURE_GENDER_MARKS or is_likely):
        return None
    return (ending.upper() if word.isupper() else ending).encode()


def entity(match: Match, _words: CleaningWords) -> bytes | None:
    """Repair a character entity such as `&eacute;`, even one that was escaped twice."""
    written = f"&{match[1].decode()}"
    decoded = html.unescape(written if written.endswith(";") else f"{written};")
    if decoded == written or len(decoded) > 2:
        return None if b"amp;" not in match[0] else written.encode()
    return b"" if decoded in INVISIBLE else b" " if decoded.isspace() else decoded.encode()


def hyphen(match: Match, words: CleaningWords) -> bytes | None:
    """Repair a hyphen before a line end or a space, as in "beauti- ful" and "long- term".

    The spelling that the lexicon knows better wins. If it knows neither, the hyphen stays only
    between two known words.
    """
    if match[0] == "⸗".encode():  # The hyphen of Fraktur, inside a line.
        return b"-"
    compound, right = _word_before(match), match[1].decode()
    left = compound.rpartition("-")[2]
    if not left or right.lower() in words.listed.after_open_hyphen:
        return b"-" if left != compound and b"\n" in match[0] else None
    familiarity_of = words.familiarity
    joined, hyphenated = (
        familiarity_of(left + right),
        max(familiarity_of(f"{part}-{right}") for part in (left, compound)),
    )
    are_words = len(left) > 1 and len(right) > 2 and familiarity_of(left) and familiarity_of(right)
    if b"\n" not in match[0]:  # The lines have been joined already, or it is a dash.
        return (
            b""
            if joined and right.islower() and not (familiarity_of(left) and familiarity_of(right))
            else None
        )
    if not key_of(left + right).isalpha() or (left[-1].islower() and right[0].isupper()):
        return b"-"
    if joined or hyphenated:
        return b"" if joined >= hyphenated else b"-"
    return b"-" if are_words else b""


def note(match: Match, words: CleaningWords) -> bytes | None:
    """Drop an editor's note in square brackets, such as "[citation needed]"."""
    return b"" if match[1].decode().lower() in words.listed.notes else None


def bracketed_letters(match: Match, words: CleaningWords) -> bytes | None:
    """Keep an editor's part of a word, as in "[t]he" and "stand[s]", or drop a note's letter."""
    left, rest = _word_before(match), match[1] + match[2]
    if (left or match[2]) and words.familiarity(left + rest.decode()):
        return rest
    is_glued = match.string[match.start() - 1 : match.start()].strip()
    return b"" if len(rest) == 1 and is_glued else None


def number_after_mark(match: Match, words: CleaningWords) -> bytes | None:
    """Drop a footnote number after punctuation, as in "problem.12" but not in "Fig.3"."""
    word = _word_before(match)
    if word and (len(word) < 3 or word.lower() in words.shortened or not word[-1].isalpha()):
        return None
    return None if _in_address(match) else match[1]


def number_after_word(match: Match, words: CleaningWords) -> bytes | None:
    """Drop a footnote number that touches a known word, as in "problem12"."""
    word = _word_before(match)
    is_word = len(word) > 3 and word.isalpha() and word.islower() and words.familiarity(word)
    is_name = words.familiarity(word + match[0].decode())
    return b"" if is_word and not is_name and not _in_address(match) else None


def raised(match: Match, _words: CleaningWords) -> bytes | None:
    """Drop a superscript or a dagger, unless it is the power of a unit or number, as in "km²"."""
    word = _word_before(match)
    return None if word and (len(word) < 3 or word[-1].isdigit()) else b""


def full_stop(match: Match, words: CleaningWords) -> bytes | None:
    """Restore a missing space after a full stop, as in "film.It"."""
    left, right = _word_before(match), match[1].decode()
    if len(right) == 1:
        is_start = right.lower() in words.listed.openers
    else:
        is_start = right.istitle() or bool(words.familiarity(right) and words.familiarity(left))
    return b". " if is_start and len(left) != 1 and not _in_address(match) else None


class Noise(NamedTuple):
    """One pattern of noise."""

    kind: str
    """The name under which it is counted and reported."""
    near: list[bytes]
    """The values that four bytes may have: the one before the noise, and its first three."""
    pattern: re.Pattern[bytes]
    seen: bytes | Callable[[Match, CleaningWords], bytes | None]
    """What a reader sees in its place, or a repair function that decides."""


def _noise(kind: str, near: str, pattern: str, seen: bytes | Callable) -> Noise:
    """Compile a `Noise`. `near` is four character classes, separated by spaces.

    At the start of the text, the byte before counts as a line feed.
    """
    allowed = [
        b"".join(re.findall(f"(?s){byte_class}".encode(), bytes(range(256))))
        for byte_class in near.split()
    ]
    return Noise(kind, allowed, re.compile(pattern.encode()), seen)


_VALUE = r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s"'<>]{1,2000}+)"""
_ATTRIBUTES = rf"(?:(?:\s++[\w:-]++(?!=)){{0,3}}\s++[\w:-]++={_VALUE}){{0,50}}+"
_TAG = rf"/?([A-Za-z][\w:-]{{0,40}}+){_ATTRIBUTES}(?:(?<=[\"'])(?: [a-z]++){{1,3}})? *+/?"
_LETTER = r"(?:[A-Za-z]|[\xc3-\xc9\xcc\xcd][\x80-\xbf])"
_AFTER_LETTER = r"[A-Za-z\x80-\xbf]"
_NEXT_LINE = r"[ ]*+\r?\n[ \t]*+"
_NUMBERS = r"\d{1,3}(?:(?:, ?|-|–)\d{1,3}){0,20}"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹†‡"


def _any(characters: str) -> str:
    return f"(?:{'|'.join(characters)})"


_MARKUP, _ENTITIES, _EMPHASIS = "markup tags", "character entities", "emphasis and link marks"
_NOTES, _MARKERS = "citation and footnote marks", "corpus markers"
_HYPHENS, _APOSTROPHES = "words divided at a line end", "accents used as apostrophes"
_HIDDEN = "invisible characters"
_SOFT = "(?:\u00ad|¬|&shy;)"
# A chat's markers are followed by the speaker's role, which is no part of the text either.
_SPECIAL_TOKEN = (
    r"<\|start_header_id\|>\w{1,20}<\|end_header_id\|>"
    r"|(?:<\|im_start\|>|<start_of_turn>)(?:system|user|assistant|model|tool)\b"
    r"|<(?:\||｜)(?:[\w/ -]|▁){1,40}(?:\||｜)>|&lt;\|\w{1,40}\|&gt;|<</?SYS>>"
    r"|\[(?:/?INST|CLS|SEP|PAD|BOS|EOS|EOD|EOT|UNK|MASK)\]"
)

# Where several match at one offset, the first wins. docs/tagger.md has examples of each kind.
# There can be 32 at most, since `cleaning` gives each one bit of a 32-bit number.
NOISES = (
    _noise(_MARKERS, r". [<&\[] [|<sl\xef/BCEIMPSU] .", _SPECIAL_TOKEN, special_token),
    _noise(
        ESCAPES,
        r""". \\ [ux"'/\\] .""",
        r"""(?:\\{1,4}u[\da-fA-F]{4})++|(?:\\{1,4}x[89a-fA-F][\da-fA-F])++|\\{1,4}["'/]""",
        escaped_character,
    ),
    _noise(
        "gender marks",
        rf"{_AFTER_LETTER} [*:_/(\xc2] [-A-Za-z\xb7] .",
        rf"(\*|:|_|/-?|·)({_LETTER}++)|\(-?({_LETTER}++)\)",
        gender_mark,
    ),
    _noise(
        _NOTES,
        ". < [sr] [ue]",
        r"<sup\b[^<>\n]*>(?:</?(?:a|span)\b[^<>\n]*>|[\d\[\],*-]|&#9[13];){1,40}</sup>"
        r"|<ref\b[^<>\n]*(?:/>|>[^<\n]*</ref>)",
        b"",
    ),
    _noise(
        _MARKUP,
        r". < [!?s] .",
        r"(?s)<!--.{0,2000}?-->|<(script|style)\b.{0,20000}?</\1>|<[!?]\w[^<>\n]*>",
        b"",
    ),
    _noise(_MARKUP, r". < [A-Za-z/] .", f"<{_TAG}>", element),
    _noise(
        _MARKUP,
        ". & l t",
        r"&lt;/?([A-Za-z]\w{0,9})(?: \w+=[^<>\n]{1,500}?)? ?/?&gt;",
        element,
    ),
    _noise(
        _HYPHENS,
        rf"{_AFTER_LETTER} [\xc2&] [\xad\xacs] .",
        f"{_SOFT}{_NEXT_LINE}(?={_LETTER})",
        b"",
    ),
    _noise(_ENTITIES, r". & [A-Za-z#] \w", r"&(?:amp;)*(#?\w{1,31};|nbsp\b|quot\b)", entity),
    _noise(
        _HYPHENS,
        r"[A-Za-z0-9\x80-\xbf] [-\xe2] [\s\x80\xb8] [\sA-Za-z\x90\x91\x97\xc3-\xc9]",
        f"(?:(?:-|\u2010|\u2011|⸗)(?:{_NEXT_LINE}| )|⸗)(?=({_LETTER}++))",
        hyphen,
    ),
    _noise(_HIDDEN, r". \xc2 \xad .", f"{_any(INVISIBLE)}++", b""),
    _noise(
        _HIDDEN,
        r". [\xe2\xef] [\x80\x81\xbb] [\x8b\x8c\x8e\x8f\xa0\xbf]",
        f"{_any(INVISIBLE)}++",
        b"",
    ),
    _noise(_HIDDEN, r"[A-Za-z] \xe2 \x80 \x8d", "\u200d", b""),
    _noise(
        _APOSTROPHES,
        r"[A-Za-z] [`\xc2\xe2\xef] [A-Za-z\xb4\x92\x80\xbf] [^\x93\x94\x99\x9c\x9d]",
        _any("`´′\x92") + "(?=[A-Za-z])|(?<=s)´|\ufffd(?=[st]\\b)",
        b"'",
    ),
    _noise("unreadable characters", r". \xef \xbf \xbd", "\ufffd", UNREADABLE),
    _noise(_MARKERS, r"\s @ [\s@!] .", r"@(?: @){2,}+|@@\d++|@![\w-]++", END),
    _noise(_MARKERS, r"\n # # \d", r"##\d{4,}+", END),
    _noise(_MARKERS, r". \x20 @ [-,.]", r" @([-,.])@ ", lambda match, _: match[1]),
    _noise(
        _MARKERS,
        r"\s = [\s=] .",
        r"(?:(?<![^\n])|(?<=\n )|(?<=^ ))=(?: ?=)*+(?= )|=(?: ?=){0,9}+(?= *\r?\n|\Z)",
        END,
    ),
    _noise(_EMPHASIS, r"\n > [\s>] .", r">(?: ?>)*+(?=\s)", b""),
    _noise(_EMPHASIS, r". [!\[] [^\s] .", r"!?\[(?=[^\[\]\n]{1,300}\]\([^\s()]*[/.#])", b""),
    _noise(
        _EMPHASIS,
        r". \] \( .",
        r'\]\((?=[^\s()]*[/.#])(?:[^\s()]|\([^\s()]*\))++(?: "[^"\n]*")?\)',
        b"",
    ),
    _noise(_NOTES, r". [\[{] [\d^] .", rf"\[(?:{_NUMBERS}|\^\w+)\](?::\d+)?|\{{\d{{1,3}}\}}", b""),
    _noise(
        _NOTES, r". \[ [A-Za-z*] [\]a-z]", r"\[([A-Za-z*][a-z]{0,2})\]([a-z]*+)", bracketed_letters
    ),
    _noise(_NOTES, r". \[ [A-Za-z] .", r"\[([A-Za-z ]{1,30}?)(?: \d{1,3}|\?)?\]", note),
    _noise(
        _NOTES,
        r'[a-z)"\x99\x9d] [.,;!?] \d .',
        rf"([.,;!?]){_NUMBERS}(?![^\s<])",
        number_after_mark,
    ),
    _noise(
        _NOTES,
        r"[a-z] \d . .",
        r"\d{1,2}(?:,\d{1,2})*(?=[.,;:]?(?![^\s<]))",
        number_after_word,
    ),
    _noise(
        _NOTES,
        r"[^\s] [\xc2\xe2] [\xb2\xb3\xb9\x80\x81] [^\x93\x94\x99\x9c\x9d]",
        rf"{_any(_RAISED)}(?:{_any(',˒⁻')}?{_any(_RAISED)}){{0,20}}+(?![A-Za-z])",
        raised,
    ),
    _noise(
        _EMPHASIS,
        r"[^\w] [_*] [A-Za-z] .",
        r"(_|\*)([A-Za-z]++)\1(?=[a-z])",
        lambda match, _: match[2],
    ),
    _noise(
        _EMPHASIS,
        r"[^\w*~`] [_*~`] [^\s] .",
        r"""(?:[_*]{1,3}|~~|`(?=[^`'\n]{1,80}`))(?=[\w"'(\[\x80-\xff])(?!_)""",
        b"",
    ),
    _noise(_EMPHASIS, r"[^\s_*~`] [_*~`] . .", r"(?:[_*]{1,3}|~~|`)(?![\w*~`])", b""),
    _noise(
        "spaces missing after a full stop",
        r"[A-Za-z0-9] \. [A-Za-z] [^.]",
        rf"\.(?=({_LETTER}++)(?![\d_]))",
        full_stop,
    ),
)
