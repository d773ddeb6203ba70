"""Tagged sample sentences, and helpers that write them in each format and read them back."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from dataclasses import replace
from itertools import pairwise
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa

from aanspark.corpus.listing import list_files
from aanspark.corpus.probing import probe
from aanspark.corpus.reading import read
from aanspark.language.loading import load_language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.settings.corpus import Corpus, Reading

# Each Penn tag's word class, and its name in TreeTagger's, CLAWS5 and universal tags.
TAGS = {
    "DT": ("other", "DT", "AT0", "DET"),
    "JJ": ("adj", "JJ", "AJ0-NN1", "ADJ"),
    "JJR": ("adj", "JJR", "AJC", "ADJ"),
    "NN": ("noun", "NN", "NN1-AJ0", "NOUN"),
    "NNS": ("noun", "NNS", "NN2", "NOUN"),
    "NNP": ("propn", "NP", "NP0", "PROPN"),
    "VBD": ("verb", "VVD", "VVD", "VERB"),
    "VBN": ("verb", "VVN", "VVN", "VERB"),
    "VBZ": ("verb", "VHZ", "VHZ", "AUX"),
    "MD": ("verb", "MD", "VM0", "AUX"),
    "RB": ("adv", "RB", "AV0", "ADV"),
    "CD": ("other", "CD", "CRD", "NUM"),
    "IN": ("other", "IN", "PRP", "ADP"),
    "SYM": ("other", "SYM", "UNC", "SYM"),
    ",": ("other", ",", "PUN", "PUNCT"),
    ".": ("other", "SENT", "PUN", "PUNCT"),
}
TAGSETS = ("penn", "treetagger", "claws5", "universal")

_TEXT = """
The/the/DT older/old/JJR red/red/JJ barns/barn/NNS leaned/lean/VBD badly/badly/RB ././.
ÉLAN/ÉLAN/NNP has/have/VBZ 12/12/CD naïve/naïve/JJ ,/,/, quiet/quiet/JJ cafés/café/NNS !/!/.
</</SYM #/#/SYM "/"/SYM &/&/SYM <b>/<b>/SYM |/|/SYM <!--/<!--/SYM -->/-->/SYM ././.
New~York/New~York/NNP may/may/MD want/want/NN of/of/IN ad~hoc/ad~hoc/JJ axes/ax/NNS ?/?/.
a\x85b/a\x85b/NN word/word/NN lemma/lemma/NN big/big/JJ tag/tag/NN ././.
"""
SENTENCES = [
    [tuple(part.replace("~", " ") for part in token.split("/")) for token in line.split(" ")]
    for line in _TEXT.strip().split("\n")
]


def meaning(sentences):
    return [[(form, lemma.lower(), TAGS[tag][0]) for form, lemma, tag in s] for s in sentences]


EXPECTED = meaning(SENTENCES)

COMPRESSORS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


CLAWS7 = {"DT": "at", "JJ": "jj_nn1", "NN": "nn1@", "NNP": "np1", "VBD": "vvd", "VBN": "vvn_jj%"}


def archive(kind, files):
    """Return a `zip`, `tar`, `tar.gz` and so on as bytes, given its members' names and contents."""
    stored = io.BytesIO()
    files = {
        name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()
    }
    if kind == "zip":
        with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED) as file:
            for name, data in files.items():
                file.writestr(name, data)
        return stored.getvalue()
    with tarfile.open(fileobj=stored, mode="w") as file:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(data)
            file.addfile(entry, io.BytesIO(data))
    return COMPRESSORS[kind.removeprefix("tar")](stored.getvalue())


def in_tagset(tag, tagset):
    if tagset == "claws7":
        return CLAWS7.get(tag, "y")
    return tag if tagset == "penn" else TAGS[tag][TAGSETS.index(tagset)]


def vertical(
    row="{w}\t{t}\t{l}", tagset="treetagger", before="<s>\n", after="</s>\n", sentences=SENTENCES
):
    def rows(sentence):
        for i, (form, lemma, tag) in enumerate(sentence, 1):
            names = {"w": form, "l": lemma, "t": in_tagset(tag, tagset), "i": i, "p": tag}
            yield row.format(**names, lc=form.lower()) + "\n"

    return "".join(before + "".join(rows(sentence)) + after for sentence in sentences)


def wacky(row="{w}\t{t}\t{l}"):
    return f'<text id="ukwac:http://example.org/?a&b">\n{vertical(row)}</text>\n'


def conllu(sentences=SENTENCES):
    row = "{i}\t{w}\t{l}\t{t}\t{p}\t_\t0\tdep\t_\t_"
    return vertical(row, "universal", "# sent_id = x\n", "\n", sentences)


def bnc(sentences=SENTENCES):
    def word(form, lemma, tag):
        c5 = in_tagset(tag, "claws5")
        if c5 == "PUN":
            return f'<c c5="PUN">{form} </c>'
        return f'<w c5="{c5}" hw={quoteattr(lemma)} pos="ADJ">{escape(form)} </w>'

    body = "".join(f'<s n="1">{"".join(word(*token) for token in s)}</s>\n' for s in sentences)
    header = "<teiHeader><title>Not a sentence</title><p>Nor this</p></teiHeader>"
    return f'<bncDoc xml:id="A">{header}<wtext>\n<p>{body}</p></wtext></bncDoc>\n'


def source_of(path, **settings):
    (file,) = list_files([Corpus(path=str(path))]).files
    return probed(file, **settings)


def probed(file, **settings):
    reading = Reading(**settings)
    return probe(file, reading, load_language(reading.language))


def write(folder, content, name="corpus"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def gather(source, cuts=(), batch_bytes=None):
    """Return the sentences, their lines, the malformed records and the number of lines."""
    source = replace(source, batch_bytes=batch_bytes)
    sentences, lines, malformed, before = [], [], [], 0
    for start, end in pairwise([0, *sorted(cuts), None]):
        for batch in read(source, start, end):
            columns = map(batch.sentences.column, ("form", "lemma", "pos"))
            sentences += [
                list(zip(forms, lemmas, (WORD_CLASSES[p] for p in classes), strict=True))
                for forms, lemmas, classes in zip(*columns, strict=True)
            ]
            lines += (batch.sentences.lines + before).tolist()
            malformed += [(line + before, reason) for line, reason in batch.malformed]
        before += batch.lines_read
    return sentences, lines, malformed, before


def sentences_in(folder, content, name="corpus", **settings):
    return gather(source_of(write(folder, content, name), **settings))[0]


def documents_in(folder, content, name="corpus", batch_bytes=None, **settings):
    """Return the text and fields of each document that has any. Bars separate its sentences."""
    source = replace(source_of(write(folder, content, name), **settings), batch_bytes=batch_bytes)
    documents = []
    for batch in read(source):
        sentences = list(map(" ".join, batch.sentences.column("form")))
        parts = pairwise([0, *batch.documents.starts, len(sentences)])
        for (start, end), fields in zip(
            parts, [None, *batch.documents.fields.to_pylist()], strict=True
        ):
            if fields is not None:
                documents.append(([], {field["name"]: field["value"] for field in fields}))
            if documents:
                documents[-1][0].extend(sentences[start:end])
    return [("|".join(sentences), fields) for sentences, fields in documents if sentences]
