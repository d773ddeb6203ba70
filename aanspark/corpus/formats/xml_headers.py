"""Take a document's metadata from its attributes, its TEI header or the head of its HTML page."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from aanspark.corpus.formats.xml_parsing import local

Fields = dict[str, Any]

_PLACES = {
    "title": ["filedesc/titlestmt/title"],
    "author": ["filedesc/titlestmt/author", "filedesc/sourcedesc//author"],
    "date": [
        "profiledesc/creation/date",
        "profiledesc/settingdesc//date",
        "filedesc/sourcedesc//bibl[@type='firstEdition']/date",
        "filedesc/sourcedesc//date",
    ],
    "publisher": ["filedesc/sourcedesc//publisher"],
    "place": ["filedesc/sourcedesc//pubplace"],
    "genre": ["profiledesc/textclass/classcode"],
}
"""For each field, where a TEI header may give it. The first place that has it counts."""


def attribute_fields(attributes: Mapping[str, str]) -> Fields:
    """Return the attributes by their names without prefixes, apart from namespaces and schemas."""
    return {
        local(name): value
        for name, value in attributes.items()
        if value and not name.startswith(("xmlns", "xsi:"))
    }


def header_fields(header: Element) -> Fields:
    """Return the fields of a `<teiHeader>` or an HTML `<head>`. Names lose their case here."""
    spellings = {element: local(element.tag) for element in header.iter()}
    for element, name in spellings.items():
        element.tag = name.lower()
    fields = _of_a_page(header) if header.tag == "head" else _of_tei(header, spellings)
    return {name: value for name, value in reversed(list(fields)) if value}


def _of_tei(header: Element, spellings: dict[Element, str]) -> Iterator[tuple[str, str | None]]:
    for name, places in _PLACES.items():
        for place in places:
            for element in header.findall(place):
                yield name, element.get("when") or _text(element)
    for element in header.findall("profiledesc/langusage/language"):
        yield "language", element.get("ident")
    yield "keywords", "; ".join(map(_text, header.findall("profiledesc/textclass/keywords//term")))
    # Projects describe their texts here in elements of their own, as ELTeC's `<authorGender>`.
    for element in header.findall("profiledesc/textdesc/*"):
        yield spellings[element], element.get("key") or element.get("type") or _text(element)


def _of_a_page(head: Element) -> Iterator[tuple[str, str | None]]:
    for element in head.iter("title"):
        yield "title", _text(element)
    for element in head.iter("meta"):
        name = (element.get("name") or element.get("property") or "").lower()
        if name not in ("", "viewport", "robots", "generator"):
            yield name, element.get("content")


def _text(element: Element) -> str:
    """Return an element's text. Children that make up all of it, as in a name, are spaced."""
    separator = "" if (element.text or "").strip() else " "
    return " ".join(separator.join(element.itertext()).split())
