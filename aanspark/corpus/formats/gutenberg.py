"""Remove Project Gutenberg's header and licence, which stand outside its START and END lines.

What is removed becomes spaces, so that every other byte and line stays where it was.
"""

import re

KIND = "Project Gutenberg headers and licences"
"""The name under which they are counted and reported."""

_TITLE = rb"(?:[^*\n]*+\n){0,2}?[^*\n]*+\*{3}"  # A long title runs on to the next lines.
_START = re.compile(
    rb"(?:\*{3} ?START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG(?:%s)?"
    rb"|\*END\*? ?THE SMALL PRINT!).*+"
    rb"(?:\s*+(?:Produced|E-?text prepared|Transcribed|This e-?(?:text|[Bb]ook) was \w+) "
    rb"(?:by|from)\b.*+(?:\n.*\S.*+){0,5})?" % _TITLE
)
_END = re.compile(
    rb"\*{3} ?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    rb"|End of (?:[Tt]h(?:e|is) )?Project Gutenberg(?:'s| E-?(?:[Bb]ook|[Tt]ext))"
)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def may_have_mark(data: bytes) -> bool:
    """Return False if the text certainly has no START or END line. This is a quick test."""
    return b"PROJECT GUTENBERG" in data or b"SMALL PRINT!" in data


def has_mark(data: bytes) -> bool:
    return may_have_mark(data) and bool(_START.search(data) or _END.search(data))


class Books:
    """Follows a text that holds one book or several, and is given in blocks of whole lines."""

    def __init__(self) -> None:
        self.removed = 0
        """The number of headers and licences so far."""
        self._in_book: bool | None = None

    def only(self, data: bytes) -> bytes:
        """Return the next block, with all that lies outside a book blanked.

        >>> Books().only(b"Title\\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\\nYes.").split()
        [b'Yes.']
        """
        if self._in_book is None:  # The header may have been taken off already.
            start, end = _START.search(data), _END.search(data)
            self._in_book = not start or bool(end and end.start() < start.start())
        parts, done = [], 0
        while done < len(data):
            mark = _next_end(data, done) if self._in_book else _START.search(data, done)
            stop = (mark.start() if self._in_book else mark.end()) if mark else len(data)
            parts.append(data[done:stop] if self._in_book else data[done:stop].translate(_BLANK))
            done = stop
            if mark:
                self._in_book, self.removed = not self._in_book, self.removed + 1
        return b"".join(parts)


def _next_end(data: bytes, start: int) -> re.Match[bytes] | None:
    """Find an END line. A search for its rarest word first passes quickly over the book."""
    places = [at for word in (b"GUTENBERG", b"Gutenberg") if (at := data.find(word, start)) >= 0]
    return _END.search(data, max(min(places) - 60, start)) if places else None
