"""What each element of TEI, HTML and other XML does to the text around it."""

INLINE, BLOCK, LEFT_OUT, UNKNOWN, LINE, BREAK, PAGE, GAP, WORD, CHOICE, NOTE_MARK, HEADER = range(
    12
)
"""The roles of elements.

- An `INLINE` element cuts neither a phrase nor a word. A `BLOCK` is kept apart from its neighbours.
- An `UNKNOWN` one is inline within text, but two that stand side by side are kept apart.
- A `LINE` ends in a line end. `BREAK` and `PAGE` are where a line or page of the print ended.
- The content of `LEFT_OUT` and `HEADER` is not text. Nor is that of a `GAP`, which cuts a phrase.
- A `WORD` has a space before it.
- Of the children of a `CHOICE`, one is read. A `NOTE_MARK` is dropped if it holds only a number.
"""


def _roles(names_by_role: dict[int, str]) -> dict[str, int]:
    return {name: role for role, names in names_by_role.items() for name in names.split()}


TEI = _roles({
    BLOCK: """tei teicorpus text group front body back div div1 div2 div3 div4 div5 div6 div7 p ab
        s u sp lg head list item label table row cell trailer byline dateline opener closer salute
        signed epigraph argument postscript stage figure titlepage titlepart doctitle docauthor
        docdate docedition docimprint imprimatur castitem castlist floatingtext post posting
        listbibl entry addrline""",
    LEFT_OUT: """note fw del surplus desc figdesc speaker facsimile standoff sourcedoc index rdg
        metamark binaryobject linkgrp spangrp interpgrp timeline fs kinesic vocal incident writing
        listperson listorg taxonomy""",
    UNKNOWN: "seg",
    LINE: "l",
    BREAK: "lb",
    PAGE: "pb cb",
    GAP: "gap formula",
    WORD: "w",
    CHOICE: "choice app",
    NOTE_MARK: "ref",
    HEADER: "teiheader",
})  # fmt: skip
"""Any other element of TEI is inline."""

AS_WRITTEN = frozenset(["sic", "orig", "abbr", "am"])
"""The children of a `<choice>` that yield to the editor's reading."""

HTML = _roles({
    BLOCK: """html body main article section aside header address div p pre blockquote center h1 h2
        h3 h4 h5 h6 hr ul ol li dl dt dd menu table caption tr td th figure figcaption form fieldset
        legend label details summary dialog""",
    LEFT_OUT: "script style template noscript svg del rt rp",
    GAP: "nav footer button select textarea iframe object math",
    LINE: "br",
    WORD: "img",
    NOTE_MARK: "sup",
    HEADER: "head",
})  # fmt: skip
"""Any other element of HTML is inline."""

OTHER = (
    _roles({
        INLINE: """a b i u em strong span font sub small big q cite code abbr emph emphasis hi
            italic bold underline sc name foreign term link""",
        BLOCK: "para paragraph sentence sec title heading headline turn utterance",
    })
    | {name: role for name, role in (HTML | TEI).items() if role in (BLOCK, LINE, BREAK, PAGE)}
    | _roles({LEFT_OUT: "script style", GAP: "gap", WORD: "w", NOTE_MARK: "sup xref"})
    | _roles({HEADER: "teiheader", UNKNOWN: "u"})
)  # fmt: skip
"""The roles in XML of no known kind. Any other element is `UNKNOWN`."""

WORDS = ("w", "token", "tok", "word", "t")
"""The elements that may be a tagged word."""
PUNCTUATION = ("pc", "c")
TAG_ATTRIBUTES = ("upos", "pos", "msd", "tag", "c5", "xpos", "ctag", "type", "ana")
LEMMA_ATTRIBUTES = ("lemma", "hw", "lem")
