"""Stream an XML or HTML file through a parser, safely and in bounded memory.

XML goes through expat. No DTD and no external entity is ever opened, and an entity may not be made
of other entities. HTML goes through lxml, which mends its faults as a browser would.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from html.entities import html5
from itertools import chain
from typing import Any, Protocol
from xml.parsers import expat

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.source import Source

MAX_MARKUP_BYTES = 16 << 20
"""The limit for one tag, comment or header."""
MAX_DEPTH = 1000
TOP = "_"
"""An element that is put around the whole file, which may have many at its top level."""
_CHUNK_BYTES = 1 << 18
_MAX_ENTITY_CHARACTERS = 200
PROLOG = (
    r"(?:\s++|<\?(?s:.*?)\?>|<!--(?s:.*?)-->"
    r"|<!(?i:DOCTYPE)[^\[>]*+(?:\[(?s:.*?)\]\s*+)?>)*+"
)
_WITHOUT_CONTROLS = b" " * 9 + bytes(range(9, 256))  # As in XML, which cannot hold them.
_PROLOG = re.compile(PROLOG)
_CUSTOM_ENTITY = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)([^\s&;]+);")


class Handler(Protocol):
    """Receives a file's elements and text in order."""

    @property
    def data(self) -> Callable[[str], Any]: ...

    def start(self, name: str, attributes: dict[str, str], /) -> Any: ...

    def end(self, name: str, /) -> Any: ...


def local(name: str) -> str:
    """Return the name of an element or attribute without its prefix."""
    return name.rpartition(":")[2]


class XmlParser:
    """Parses one file. `line` is the line that has been reached."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._expat = parser = expat.ParserCreate("utf-8")
        parser.buffer_text, parser.buffer_size = True, 1 << 16
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_NEVER)
        parser.UseForeignDTD(True)  # An undeclared entity then reaches `_named_character`.
        parser.EntityDeclHandler = self._check_entity
        parser.ExternalEntityRefHandler = self._refuse_external
        parser.SkippedEntityHandler = self._named_character
        self._lines_before = 0

    @property
    def line(self) -> int:
        return self._expat.CurrentLineNumber + self._lines_before

    def parse(self, handler: Handler, texts: Iterator[str] | None = None) -> Iterator[int]:
        """Parse the file, or the given `texts`. After each chunk, yield the characters so far."""
        parser, characters, size = self._expat, 0, 0
        parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
        parser.CharacterDataHandler = self._data = handler.data
        texts = texts or _chunks(self._source)
        first = ""
        for text in texts:
            first += text
            rest = first[_PROLOG.match(first.replace("\ufeff", " ", 1)).end() :]  # type: ignore[union-attr]
            if re.match(r"[^<]|<[^!?]", rest) or len(first) > 1 << 20:
                break
        else:
            rest = ""
        prolog = first[: len(first) - len(rest)]
        kept = prolog.lstrip("\ufeff \t\r\n")
        self._lines_before = prolog.count("\n") - kept.count("\n")
        is_last = False
        try:
            for text in chain([f"{kept}<{TOP}>{rest}"], texts):
                parser.Parse(data := text.encode(), False)
                characters, size = characters + len(text), size + len(data)
                if size - parser.CurrentByteIndex > MAX_MARKUP_BYTES:
                    raise self.error("a tag or a comment is longer than 16 MB")
                yield characters
            is_last = True
            parser.Parse(f"</{TOP}>".encode(), True)
        except expat.ExpatError as error:
            if is_last:
                raise truncated(self._source, self.line) from None
            raise self.error(
                f"the XML is not well-formed ({expat.ErrorString(error.code)}, at column "
                f"{error.offset + 1})",
                "Mend it or, to read all of its text as a browser would, "
                + self._source.remedy("format", "html"),
            ) from None

    def error(self, cause: str, remedy: str = "Mend the file, or leave it out") -> InputError:
        return InputError(f"{self._source.file.location}, line {self.line}: {cause}. {remedy}.")

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        if value is None or is_parameter:
            return
        is_nested = any(f"{inner};" not in html5 for inner in _CUSTOM_ENTITY.findall(value))
        if (
            is_nested
            or len(value) > _MAX_ENTITY_CHARACTERS
            or (f"{name};" in html5 and "&" in value)
        ):
            raise self.error(
                f"the entity &{name}; is made of other entities, or is over "
                f"{_MAX_ENTITY_CHARACTERS} characters long, and could grow without limit",
                "If you trust the file, expand its entities with `xmllint --noent`",
            )

    def _refuse_external(self, _context: Any, _base: Any, path: str | None, *_: Any) -> int:
        raise self.error(
            f"an entity stands for another file ({(path or '')[:100]!r}), which is never opened",
            "If you trust the file, expand its entities with `xmllint --noent`",
        )

    def _named_character(self, name: str, is_parameter: bool) -> None:
        """Read an entity such as `&eacute;` as HTML does, since its DTD is not opened."""
        if is_parameter:
            return
        if f"{name};" not in html5:
            raise self.error(
                f"the entity &{name[:60]}; is not declared in the file, and no DTD is opened",
                "If you trust the file, expand its entities with `xmllint --noent --loaddtd`",
            )
        self._data(html5[f"{name};"])


def truncated(source: Source, line: int) -> InputError:
    return InputError(
        f"{source.file.location}, line {line}: the XML breaks off here, with an element left open. "
        "The file is truncated or damaged; copy or download it again."
    )


def _chunks(source: Source) -> Iterator[str]:
    return lines.decoded(replace(source, batch_bytes=source.batch_bytes or _CHUNK_BYTES))


def parse_html(source: Source, handler: Any) -> Iterator[None]:
    """Parse an HTML page, and yield after each chunk."""
    from lxml import etree

    parser = etree.HTMLParser(target=handler, encoding="utf-8", no_network=True, huge_tree=True)
    for text in _chunks(source):
        parser.feed(text.removeprefix("\ufeff").encode().translate(_WITHOUT_CONTROLS) or b" ")
        yield
    parser.close()
