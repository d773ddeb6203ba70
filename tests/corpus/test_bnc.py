"""The BNC scanner finds what an XML parser does, wherever its blocks end."""

from dataclasses import replace
from xml.parsers import expat

from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.corpus import lines
from tests.corpus.samples import bnc, gather, source_of, write

CLASSES = {"AJ0": "adj", "NN1-VVB": "noun", "NP0": "propn", "AV0": "adv", "PUN": "other"}
DECOY = '<s><w c5="AJ0" hw="decoy">it\'s</w></s>'
ASIDES = [
    f"<!-- {DECOY}\n-> -->",
    "<!---->",
    "<?note a?>",
    "<gap desc='a > b'/>",
    "<pause/>",
    "\n",
    " ",
]
TEXTS = ["big", "Été ", "&amp;", "&#233;", '"', "'", ">", "x" * 70, f"<![CDATA[{DECOY}] ]>]]>"]
LEMMAS = ["", ' hw="Big" pos="ADJ"', " hw='a\"b>'", ' hw="it\'s/"', '\nhw = "&lt;é"']


def joined(parts, most):
    return st.lists(parts, max_size=most).map("".join)


def element(names, content):
    return st.builds(lambda n, c: f"<{n}>{c}</{n.split()[0]}>", st.sampled_from(names), content)


ASIDE = st.sampled_from([*ASIDES, f"<![CDATA[{DECOY}]]>"])
WORD = st.builds(
    "<{0} c5={1}{2}{1}{3}>{4}</{0}>".format,
    st.sampled_from("wwc"),
    st.sampled_from('""\''),
    st.sampled_from(list(CLASSES)),
    st.sampled_from(LEMMAS),
    st.sampled_from(TEXTS) | joined(st.sampled_from([*TEXTS, "<!-- </w> -->"]), 3),
)
GROUP = element(['mw c5="AV0"', "hi rend='\"/>'"], joined(WORD | ASIDE, 3))
SENTENCE = element(["s", 's n="1"', "s\nn='>'"], joined(WORD | GROUP | ASIDE, 6))
DIVISION = element(["p", 'u who="a"', "head"], joined(SENTENCE | ASIDE | st.just("<s/>"), 4))
DOCUMENT = element(['bncDoc xml:id="A"'], joined(SENTENCE | DIVISION, 4))


def parsed(document):
    """Return each sentence that has words, and the line of its first."""
    parser = expat.ParserCreate()
    sentences, starts, tokens, text, attributes, line = [], [], [], [], {}, 0

    def start(name, found):
        nonlocal text, attributes, line
        if name in ("w", "c"):
            text, attributes, line = [], found, parser.CurrentLineNumber

    def end(name):
        if name in ("w", "c") and (form := "".join(text).strip()):
            starts.extend([] if tokens else [line])
            tokens.append((form, attributes.get("hw", form).lower(), CLASSES[attributes["c5"]]))
        if name in ("s", "gap") and tokens:
            sentences.append(tokens.copy())
            tokens.clear()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: text.append(data)
    parser.Parse(document, True)
    return sentences, starts


@settings(max_examples=100)
@given(DOCUMENT, st.sampled_from([1, 7, 64, 1 << 20]), st.sampled_from([None, 2000]))
def test_the_scanner_agrees_with_an_xml_parser(tmp_path, monkeypatch, document, block, batch):
    source = source_of(write(tmp_path, bnc()))
    document = f'<?xml version="1.0"?>\n{document}\n'
    size = write(tmp_path, document).stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", block)
        found = gather(replace(source, file=replace(source.file, size=size)), batch_bytes=batch)
    assert found == (*parsed(document), [], document.count("\n"))
