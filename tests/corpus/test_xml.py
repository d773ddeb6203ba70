"""TEI, HTML and XML with a record for each document."""

import re
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats.xml_texts import xml_texts
from tests.corpus.samples import TAGS, documents_in, gather, sentences_in, source_of, write

HEADER = """<teiHeader><fileDesc><titleStmt><title>The <hi>Mill</hi></title><author><persName
><forename>Ann</forename><surname>Lee</surname></persName></author></titleStmt><sourceDesc><bibl>
<date when="1851">long ago</date></bibl></sourceDesc></fileDesc><profileDesc><textDesc>
<e:authorGender xmlns:e="e" key="F"/></textDesc></profileDesc></teiHeader>"""
FIELDS = {"id": "a", "title": "The Mill", "author": "Ann Lee", "date": "1851", "authorGender": "F"}


def tei(body, prolog='<?xml version="1.0"?>\n'):
    start = '<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="a">'
    return f"{prolog}{start}{HEADER}\n<text><body>{body}</body></text></TEI>\n"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>An <hi>o</hi>ld\n\n\t\t<name>barn</name></p><p>fell</p>", "An old barn|fell"),
        ("<p>An old<lb/>barn in<pb/>dulged <lb/>us</p>", "An old barn indulged us"),
        ('<p>A beauti\n  <lb break="no"/>ful old<pb/>barn</p>', "A beautiful old barn"),
        ("<p>A beauti-<lb/>\n<fw>12 Title</fw><pb/>\nful barn</p>", "A beautiful barn"),
        ("<p>An old<note>See <p>this</p></note><ref>[3]</ref> barn</p>", "An old barn"),
        (
            "<p>A <choice>\n<sic>rd</sic>\n<corr>red</corr></choice> <del>x</del>car</p>",
            "A red car",
        ),
        ("<p>A <app><lem>red</lem><rdg>big</rdg></app> car</p>", "A red car"),
        ("<p>A red <gap><desc>torn</desc></gap> car</p>", "A red|car"),
        ("<u><seg>So old</seg> <seg>barns</seg></u><u>a <seg>b</seg></u>", "So old|barns|a b"),
        ("<sp><speaker>Ann</speaker><p>A caf&eacute;<!-- no --></p></sp>", "A café"),
        ("<p><w>An</w><w>old</w><w><![CDATA[barn]]></w></p>", "An old barn"),
    ],
)
def test_the_text_of_tei(tmp_path, body, text):
    assert documents_in(tmp_path, tei(body)) == [(text, FIELDS)]


def test_each_text_of_a_tei_corpus_or_each_chosen_element_is_a_document(tmp_path):
    one = tei('<u who="x">Old barns</u><note>No</note><u who="y">Red cars</u>', "")
    corpus = f"<teiCorpus><teiHeader/>{one}{one.replace('1851', '1900')}</teiCorpus>"
    assert [fields["date"] for _, fields in documents_in(tmp_path, corpus)] == ["1851", "1900"]
    assert documents_in(tmp_path, one, document_element="u") == [
        ("Old barns", FIELDS | {"who": "x"}),
        ("Red cars", FIELDS | {"who": "y"}),
    ]


@pytest.mark.parametrize(
    ("record", "field"),
    [
        ('<doc n="{n}"><year>19</year><text>{text}</text></doc>', "text"),
        ("<doc><text><p>{text}</p></text><n>{n}</n><year>19</year></doc>", "text"),
        ('<text n="{n}" year="19"><p>{text}</p></text>', "text"),
        ('<row n="{n}" year="19" Body="{text}"/>', "Body"),
        ('<review n="{n}" year="19">{text}</review>', "text"),
        ('<date>1 May</date><post n="{n}" year="19">{text}</post>', "text"),
        ('<story n="{n}"><year>19</year><p>{text}</p></story>', "text"),
        ('<item n="{n}" year="19"><a><body>{text}</body></a></item>', "a.body"),
    ],
)
@pytest.mark.parametrize("frame", ["<all>{}</all>", "<?xml version='1.0'?><a><b>{}</b></a>", "{}"])
def test_records(tmp_path, record, field, frame):
    texts = ["An old barn", "A red car"]
    content = frame.format("\n".join(record.format(n=n, text=t) for n, t in enumerate(texts)))
    expected = [(text, {"n": str(n), "year": "19"}) for n, text in enumerate(texts)]
    assert documents_in(tmp_path, content, "a.xml", text_field=field) == expected


def test_a_page(tmp_path):
    page = """<!DOCTYPE html><html lang=en><head><title>Barns</title><meta charset=windows-1252>
    <meta name=author content=Ann><style>p {}</style></head><body><nav>Home</nav><h1>Old barns</h1>
    <p>A <a href=x>r</a>ed<i hidden>x</i><sup>[1]</sup> café
    <script>if (a<b) c</script><li>One<li>Two"""
    fields = {"lang": "en", "title": "Barns", "author": "Ann"}
    assert documents_in(tmp_path, page.encode("cp1252")) == [
        ("Old barns|A red café|One|Two", fields)
    ]


LAUGHS = '<!DOCTYPE TEI [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tei("<p>&b;</p>", LAUGHS), "made of other entities"),
        (tei("<p>&s;</p>", '<!DOCTYPE TEI [<!ENTITY s SYSTEM "secret.txt">]>'), "never opened"),
        (tei("<p>&s;</p>", '<!DOCTYPE TEI SYSTEM "secret.dtd">'), "no DTD is opened"),
        (tei("<p>Tom & Ann</p>"), "line 6: the XML is not well-formed.*--format html"),
        (tei("<p>A barn</p>")[:-20], "breaks off"),
        (tei('<w lemma="a" pos="DET">A</w>')[:-10], "breaks off"),
        (tei("<hi>" * 2000), "nested over"),
        (tei('<w lemma="a" pos="qq">A</w>' * 9), "unknown tagset"),
        ("<all><d><body>A b c</body></d><d><body>D</body></d></all>", "text_field=body"),
        ("<?xml version='1.0'?><mediawiki><page>A</page></mediawiki>", "WikiExtractor"),
    ],
    ids=lambda value: value[-20:],
)
def test_refusals(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "hidden", "secret.txt")
    write(tmp_path, '<!ENTITY s "hidden">', "secret.dtd")
    with pytest.raises(InputError, match=message):
        sentences_in(tmp_path, content)


@pytest.mark.parametrize("size", [300, 2000])
def test_a_long_text_comes_in_pieces_and_is_one_document(tmp_path, size):
    body = "<div><p>The <hi>old</hi> barn<note>It was red.</note> fell.</p>\n</div>" * 150
    content = f"<teiCorpus>{tei(body, '')}{tei('<p>A red car</p>', '')}</teiCorpus>"
    assert documents_in(tmp_path, content, batch_bytes=size) == [
        ("|".join(["The old barn fell ."] * 150), FIELDS),
        ("A red car", FIELDS),
    ]


def test_memory_does_not_grow_with_the_file(tmp_path):
    prose = "The old barn fell in a storm. " * 40_000
    source = source_of(write(tmp_path, tei(f"<p>{prose}</p><note>{prose}</note>")))
    tracemalloc.start()
    words = sum(
        t.data.count(b"barn") for t in xml_texts(replace(source, batch_bytes=9000), 0, None)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert words == 40_000
    assert peak < len(prose)


def test_tagged_words(tmp_path):
    body = """<u who="x"><s><w lemma="old" msd="UPosTag=ADJ|Degree=Cmp">Ol<lb break="no"/>
    der</w>, <note><w lemma="no" msd="UPosTag=X">no</w></note><w>del<w norm="di" lemma="di"
    msd="UPosTag=ADP"/><w norm="il" lemma="il" msd="UPosTag=DET"/></w><name><w lemma="barn"
    msd="UPosTag=NOUN">barns</w></name><pc>.</pc></s></u>"""
    assert documents_in(tmp_path, tei(body)) == [("Older , di il barns .", FIELDS)]
    words = sentences_in(tmp_path, tei(body))[0]
    assert (words[0], words[4]) == (("Older", "old", "adj"), ("barns", "barn", "noun"))
    by_speaker = documents_in(tmp_path, tei(body), document_element="u")
    assert by_speaker[0][1]["who"] == "x"
    assert by_speaker[0][1]["title"] == "The Mill"
    assert source_of(tmp_path / "corpus", format="text").is_raw


WORD = st.tuples(
    st.sampled_from(["old", "café", "a&b", "<", "'", '"', ">", "ad hoc"]),
    st.sampled_from(["JJ", "NN", "NNS", "DT"]),
    st.sampled_from(
        ["{}", "<hi r='>'>{}</hi>\n", "{}<pb/> ", "<!-- <w> -->{}", "{}<note>x</note>"]
    ),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(WORD, min_size=1, max_size=5), max_size=5), st.integers(7, 200))
def test_the_kernel_finds_the_words_that_a_parser_does(tmp_path, monkeypatch, sentences, block):
    def word(form, tag, frame):
        return frame.format(f"<w n='1' lemma={quoteattr(form)}\npos='{tag}'>{escape(form)}</w>")

    sentences = [[("old", "JJ", "{}"), ("barn", "NN", "{}")], *sentences]
    content = tei("".join(f"<s>{''.join(word(*w) for w in s)}</s>" for s in sentences))
    root = ElementTree.fromstring(re.sub(' xmlns="[^"]*"', "", content))
    expected = [
        [(w.text, w.get("lemma"), TAGS[w.get("pos")][0]) for w in s.iter("w")]
        for s in root.iter("s")
    ]
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    assert gather(source_of(write(tmp_path, content)))[0] == expected


def test_tabs_inside_paragraphs_do_not_make_a_vertical(tmp_path):
    turns = "<p>ANN:\t</p>\n<p>BOB:\t\t</p>\n" * 30
    content = f'<?xml version="1.0"?>\n<all>\n<r>\n<text>\n{turns}</text>\n</r>\n</all>\n'
    assert source_of(write(tmp_path, content, "talk.xml")).format == "xml"
