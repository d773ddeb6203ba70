"""Work out from the start of an XML file where its documents and their text are."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, TreeBuilder

from aanspark.base.errors import InputError
from aanspark.corpus.formats import xml_elements
from aanspark.corpus.formats.records import no_text_field
from aanspark.corpus.formats.tags import checked_tags
from aanspark.corpus.formats.xml_elements import LEMMA_ATTRIBUTES, TAG_ATTRIBUTES, WORDS
from aanspark.corpus.formats.xml_parsing import MAX_DEPTH, TOP, XmlParser, local
from aanspark.corpus.source import EMPTY, Layout, Source, XmlLayout

_CHUNK_BYTES, _MOST_CHARACTERS = 1 << 13, 16 << 20
_ENOUGH_TEXT, _ENOUGH_WORDS, _ENOUGH_OF_RECORDS = 2000, 100, 1 << 16
_TEI_ROOTS = ("tei", "teicorpus", "tei.2")
_TEI_LISTS = ("listperson", "listorg", "taxonomy")
_WRAPPERS = ("text", "body", "div", "article", "section", "post", "posting", "entry", "item", "row")
_DIVISIONS = ("div", "section")
_TAG = re.compile(r"#?(?:UPosTag=)?([^|\s]*)")


class _Sample:
    """Builds a tree of the file's start, with names in lower case and without prefixes."""

    def __init__(self, source: Source) -> None:
        self._builder, self._parser = TreeBuilder(), XmlParser(source)
        self._open: list[Element] = []
        self._headers = self._characters = self._words = 0
        self.top = Element(TOP)

    def read(self) -> "_Sample":
        for size in self._parser.parse(self):
            is_tei = len(self.top) and self.top[0].tag in _TEI_ROOTS
            has_text = self._characters > _ENOUGH_TEXT and (is_tei or size > _ENOUGH_OF_RECORDS)
            if has_text or size > _MOST_CHARACTERS or (is_tei and self._words > _ENOUGH_WORDS):
                break
            if size > 16 * _ENOUGH_OF_RECORDS and not self._headers:
                break
        while self._open:
            self.end("")
        return self

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = local(name).lower()
        self._open.append(self._builder.start(name, attributes))
        self.top = self._open[0]
        self._headers += name in ("teiheader", "front", "facsimile")
        self._words += name == "w"
        if len(self._open) > MAX_DEPTH:
            raise self._parser.error(f"elements are nested over {MAX_DEPTH:,} deep")

    def end(self, _name: str) -> None:
        name = self._open.pop().tag
        self._headers -= name in ("teiheader", "front", "facsimile")
        self._builder.end(name)

    def data(self, text: str) -> None:
        self._builder.data(text)
        self._characters += 0 if self._headers else len(text.strip())


def as_raw(source: Source) -> Source:
    """Return the source as TEI whose words are tagged afresh, whatever tags they carry."""
    return replace(source, format="xml", xml=XmlLayout(_named_record(source) or "tei", is_tei=True))


def _named_record(source: Source) -> str:
    return local(source.reading.document_element or "").lower()


def recognised(source: Source) -> Source:
    """Return the source as raw or tagged XML with its layout, or refuse it if it has no text."""
    top = _Sample(replace(source, batch_bytes=_CHUNK_BYTES)).read().top
    root = top[0].tag if len(top) else ""
    if root == "mediawiki":
        raise InputError(
            f"{source.file.location}: this is a MediaWiki dump, with its talk pages, redirects and "
            "templates. Extract the articles with WikiExtractor, whose output can be read."
        )
    if root in _TEI_LISTS or not root:  # ParlaMint keeps such lists beside its texts.
        return replace(source, format=EMPTY)
    is_tei = root in _TEI_ROOTS or "tei-c.org" in top[0].get("xmlns", "")
    record = _named_record(source) or (("tei" if root == "teicorpus" else root) if is_tei else "")
    if tagged := _as_tagged(source, top, record, is_tei):
        return tagged
    if source.format == "tagged-xml":
        raise InputError(
            f"{source.file.location}: no word has both a lemma and a tag. To tag the text, "
            f"{source.remedy('format', 'xml')}."
        )
    layout = XmlLayout(record, is_tei=True) if is_tei else _records(source, top, record)
    return replace(source, xml=layout, has_text_field=bool(layout.text_path))


def _as_tagged(source: Source, top: Element, record: str, is_tei: bool) -> Source | None:
    """Return the source as tagged XML, if words with lemmas and tags hold most of its text."""
    words = [element for element in top.iter() if element.tag in WORDS]
    names = Counter(name for word in words for name in word.attrib)
    lemma = next((name for name in LEMMA_ATTRIBUTES if names[name]), None)
    tags = [name for name in TAG_ATTRIBUTES if 2 * names[name] > names[lemma or ""]]
    if not (lemma and tags):
        return None
    words = [word for word in words if lemma in word.attrib]
    if len(words) < _ENOUGH_WORDS and 2 * len(words) < _untagged_words(top):
        return None
    rows = [[_TAG.match(word.get(name, ""))[1] for name in tags] for word in words[:250]]  # type: ignore[index]
    column, tagset = checked_tags(source, rows, list(range(len(tags))), source.reading)
    record = record or _own_text_record(top).tag
    children = [child for element in top.iter(record) for child in element if len(child) == 0]
    fields = set() if is_tei else {child.tag for child in children if not _is_prose(child)}
    fields -= {*xml_elements.PUNCTUATION, *_WRAPPERS}
    layout = XmlLayout(record, is_tei, (), None, tuple(sorted(fields)), lemma, tags[column])
    columns = Layout(tagset, width=3, word=0, lemma=1, tag=2, escaped=True)
    return replace(source, format="tagged-xml", xml=layout, layout=columns)


def _untagged_words(top: Element) -> int:
    count, pending = 0, [top]
    while pending:
        element = pending.pop()
        count += len((element.tail or "").split())
        if element.tag not in (*WORDS, "teiheader", "note", "desc"):
            count += len((element.text or "").split())
            pending += element
    return count


def _levels(top: Element) -> Iterator[list[Element]]:
    """Yield the path of each element from the top, the shallowest first."""
    paths = [[top]]
    while paths := [[*path, child] for path in paths for child in path[-1]]:
        yield from paths


def _is_repeated(path: list[Element]) -> bool:
    return sum(sibling.tag == path[-1].tag for sibling in path[-2]) > 1


def _is_prose(element: Element) -> bool:
    """Return whether an element is a part of a text, such as a paragraph, and not a field."""
    is_known = element.tag in xml_elements.OTHER or element.tag in WORDS
    return is_known and element.tag not in (*_WRAPPERS, "title", "name", "link", "label")


def _records(source: Source, top: Element, record: str) -> XmlLayout:
    """Find the element that is a document, and the path from it to its text."""
    field = source.reading.text_field.strip()
    names = field.lower().split(".")
    for path in _levels(top):
        tags = [element.tag for element in path]
        attributes = {local(name).lower(): name for name in path[-1].attrib}
        is_attribute = names[-1] in attributes and tags[len(tags) + 1 - len(names) :] == names[:-1]
        if not (is_attribute or tags[-len(names) :] == names) or (record and record not in tags):
            continue
        repeated = [depth for depth in range(1, len(path)) if _is_repeated(path[: depth + 1])]
        lone = max(len(path) - len(names) - (not is_attribute), 1)
        depth = tags.index(record) if record else repeated[-1] if repeated else lone
        attribute = attributes[names[-1]] if is_attribute else None
        return XmlLayout(tags[depth], text_path=tuple(tags[depth + 1 :]), text_attribute=attribute)

    # No field has that name. The records may hold their text directly, or in paragraphs.
    record = record or _own_text_record(top).tag
    sizes, own_words = Counter[str](), 0
    for element in top.iter(record):
        sizes.update({local(name): len(text.split()) for name, text in element.attrib.items()})
        is_mixed = any((text or "").strip() for text in (element.text, *(c.tail for c in element)))
        own_words += _words(element)
        for child in () if is_mixed else element:
            if not (_is_prose(child) or child.tag in _DIVISIONS):
                sizes[child.tag] += _words(child)
                own_words -= _words(child)
    if field != "text" or own_words <= max(sizes.values(), default=0):
        raise InputError(f"{source.file.location}: {no_text_field('element', field, sizes)}.")
    return XmlLayout(record, fields=tuple(sorted(sizes)))


def _own_text_record(top: Element) -> Element:
    """Follow the children that hold the most text, down to one that repeats or has its own text."""
    parent = top
    while len(parent) and not (parent is not top and _has_text(parent)):
        sizes = Counter[str]()
        for child in parent:
            values = (value for element in child.iter() for value in element.attrib.values())
            sizes[child.tag] += _words(child) + sum(value.count(" ") for value in values)
        name = sizes.most_common(1)[0][0]
        children = [child for child in parent if child.tag == name]
        first = children[0]
        is_wrapper = len(parent) == 1 and len(first) and not _has_text(first)
        if parent is not top and not is_wrapper and (_is_prose(first) or first.tag in _DIVISIONS):
            return parent
        if len(children) > 1:
            return first
        if parent is not top and len(parent) > 1 and not _has_records(first):
            return parent
        parent = first
    return parent


def _has_records(element: Element) -> bool:
    """Return whether some element within this one repeats, and is no part of a text."""
    for inner in element.iter():
        names = Counter(c.tag for c in inner if not (_is_prose(c) or c.tag in _DIVISIONS))
        if max(names.values(), default=0) > 1:
            return True
    return False


def _has_text(element: Element) -> bool:
    return bool((element.text or "").strip())


def _words(element: Element) -> int:
    return sum(len(text.split()) for text in element.itertext())
