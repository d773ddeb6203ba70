"""Draw a sample of raw text, and have a spaCy pipeline label it. No other module needs spaCy."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache, partial
from hashlib import blake2b
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from aanspark.base.errors import InputError, RunError
from aanspark.base.progress import Advance
from aanspark.corpus.reading import FORMATS
from aanspark.corpus.source import Source
from aanspark.corpus.tagger.cleaning import clean
from aanspark.corpus.tagger.noise import CleaningWords
from aanspark.corpus.tagger.training.labelled import Label, Labelled, LabelledSentence
from aanspark.corpus.tagsets import built_in
from aanspark.language.loading import how_to_get, is_built_in
from aanspark.language.schema import Language

MOST_BYTES = 500_000_000
"""The most raw text that is read. Of a larger corpus, only the start of each file is."""
_COUNTED_BYTES = 150_000_000
_PARAGRAPH, _LINE = re.compile(rb"\n[ \t\r]*\n"), re.compile(rb"\n")
_LONGEST_PARAGRAPH = 4000
_CUTS = (b".\n", b".\r\n", b". ", b"\n", b" ")

_PARAGRAPHS_IN_A_TASK = 500
_DASH = re.compile(r"\s*([—―]+)\s*")


class ParagraphSample(NamedTuple):
    """The raw text that spaCy is to label."""

    paragraphs: list[tuple[int, str]]
    """The number of each paragraph's document, and its cleaned text."""
    chunks: Counter[bytes]
    """How often each string between spaces occurs in all the text that was read, up to a limit."""


def draw(sources: list[Source], words: int, seed: int) -> ParagraphSample:
    """Draw distinct paragraphs at random until they hold about `words` words.

    This is a hash sample: it keeps the paragraphs with the lowest seeded hashes, in one pass.
    Paragraphs from many documents bring more distinct words than a few whole documents would.
    """
    # A heap of (-hash, document, number of words, text), so its first item has the highest hash.
    kept: list[tuple[int, int, int, bytes]] = []
    hashes: set[int] = set()
    chunks = Counter[bytes]()
    kept_words = counted_bytes = 0
    for document, text in _paragraphs(sources):
        parts = text.split()
        if (counted_bytes := counted_bytes + len(text)) < _COUNTED_BYTES:
            chunks.update(parts)
        key = int.from_bytes(blake2b(b"%d %s" % (seed, text), digest_size=8).digest(), "big")
        if parts and key not in hashes and (kept_words < words or key < -kept[0][0]):
            heapq.heappush(kept, (-key, document, len(parts), text))
            hashes.add(key)
            kept_words += len(parts)
            while kept_words - kept[0][2] >= words:
                kept_words -= heapq.heappop(kept)[2]
    cleaning_words = CleaningWords(None, sources[0].language.raw_text)
    paragraphs = []
    for _, document, _, text in sorted(kept, reverse=True):
        cleaned = clean(text, cleaning_words).text.decode()
        paragraphs.append((document, " ".join(cleaned.split())))
    return ParagraphSample(paragraphs, chunks)


def _paragraphs(sources: list[Source]) -> Iterator[tuple[int, bytes]]:
    """Yield each paragraph with the number of its document, up to `MOST_BYTES` in all.

    Each file gets an equal share of the bytes that are left. The smallest are read first, so that
    what they do not use goes to the larger ones.
    """
    bytes_left, document = MOST_BYTES, 0
    for number, source in enumerate(sorted(sources, key=lambda source: source.file.size)):
        reserved_bytes = bytes_left - bytes_left // (len(sources) - number)
        document, separator = (
            document + 1,
            _LINE if source.reading.sentence_per_line else _PARAGRAPH,
        )
        texts = FORMATS[source.format].texts
        assert texts
        for text in texts(source, 0, None):
            if text.malformed and not source.reading.skip_malformed:
                raise source.malformed(*text.malformed[0])
            starts = text.starts.tolist() if text.holds_documents else [0]
            for start, end in pairwise([*starts, len(text.data)]):
                document += text.holds_documents
                for paragraph in separator.split(text.data[start:end]):
                    yield from ((document, piece) for piece in _pieces(paragraph))
            if (bytes_left := bytes_left - len(text.data)) <= reserved_bytes:
                break


def _pieces(text: bytes) -> Iterator[bytes]:
    """Cut a paragraph that is too long, at sentence ends if it has any."""
    start = 0
    while len(text) - start > _LONGEST_PARAGRAPH:
        cuts = (text.rfind(mark, start, start + _LONGEST_PARAGRAPH) + 1 for mark in _CUTS)
        end = next((cut for cut in cuts if cut > start), 0)
        if not end:
            end = start + _LONGEST_PARAGRAPH
            while text[end] & 0xC0 == 0x80:
                end -= 1
        yield text[start:end]
        start = end
    yield text[start:]


class PipelineKnowledge(NamedTuple):
    """What a pipeline knows of words, whether or not they occur in the corpus."""

    bases: dict[str, list[str]]
    """The base forms of each part of speech."""
    irregular: dict[str, dict[str, list[str]]]
    """For each part of speech, the base forms of each irregular form."""
    rows: dict[str, int]
    """Each word's row of `vectors`."""
    vectors: NDArray[np.float32]

    @classmethod
    def none(cls) -> "PipelineKnowledge":
        return cls({}, {}, {}, np.zeros((0, 0), np.float32))


@cache
def load_pipeline(name: str) -> Any:
    """Load a spaCy pipeline by its name or folder, with a sentence splitter and no parser."""
    path = Path(name).expanduser()
    try:
        import spacy
    except ImportError:
        raise InputError(
            f"--spacy needs spaCy, which is missing. {how_to_get(path.name)}"
        ) from None
    # The folder of an installed package has the pipeline in a subfolder.
    inner = sorted(path.glob("*/config.cfg")) if not (path / "config.cfg").exists() else []
    try:
        is_path = path.is_dir() and not spacy.util.is_package(name)
        place = (inner[-1].parent if inner else path) if is_path else name
        pipeline = spacy.load(place, exclude=["parser", "ner"])
    except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
        if not path.exists() and not spacy.util.is_package(name):
            raise InputError(
                f"--spacy {name}: there is no such pipeline or folder. {how_to_get(path.name)}"
            ) from None
        raise InputError(f"--spacy {name}: spaCy cannot load this pipeline. {error}") from None
    if "senter" in pipeline.disabled:
        pipeline.enable_pipe("senter")
    elif not {"senter", "sentencizer"} & set(pipeline.pipe_names):
        pipeline.add_pipe("sentencizer")
    return pipeline


def check_pipeline(name: str, language: Language, text: str) -> None:
    """Refuse a pipeline for another language, or one that gives `text` no tags or no lemmas."""
    pipeline, suggested = load_pipeline(name), language.raw_text.training.spacy
    if is_built_in(language) and pipeline.lang != language.code:
        raise InputError(
            f"--spacy {name}: this pipeline is for the language {pipeline.lang}, and the corpus's "
            f"is set to {language.name}. Change --language, or give --spacy {suggested}."
        )
    document = pipeline(text)
    for what, attribute in (("universal tags", "POS"), ("lemmas", "LEMMA")):
        if not document.has_annotation(attribute):
            raise InputError(
                f"--spacy {name}: this pipeline gives no {what}. Name one that does, such as "
                f"{suggested or f'{pipeline.lang}_core_news_md'}."
            )


def credits(name: str) -> dict[str, Any]:
    """Return the pipeline's name, version, licence and sources, for the model card."""
    meta = load_pipeline(name).meta
    sources = [source for source in meta.get("sources") or () if isinstance(source, dict)]
    return {
        "name": f"{meta['lang']}_{meta['name']}",
        "version": meta["version"],
        "licence": meta.get("license") or "not stated",
        "sources": {source.get("name"): source.get("license") for source in sources},
    }


def knowledge(name: str) -> PipelineKnowledge:
    """Return the pipeline's word lists and word vectors."""
    pipeline, lists = load_pipeline(name), []
    lookups = getattr(dict(pipeline.pipeline).get("lemmatizer"), "lookups", None)
    for table in ("lemma_index", "lemma_exc"):
        by_part = lookups.get_table(table, {}) if lookups else {}
        lists.append(
            {part: by_part[part] for part in ("adj", "noun", "verb", "adv") if part in by_part}
        )
    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    rows = {strings[key]: row for key, row in vectors.key2row.items() if key in strings}
    return PipelineKnowledge(lists[0], lists[1], rows, np.asarray(vectors.data))


def label(
    name: str, paragraphs: list[tuple[int, str]], jobs: int | None, advance: Advance
) -> Labelled:
    """Label the paragraphs in `jobs` processes. The result is the same for any number of them."""
    starts = range(0, len(paragraphs), _PARAGRAPHS_IN_A_TASK)
    tasks = [paragraphs[start : start + _PARAGRAPHS_IN_A_TASK] for start in starts]
    jobs, parts = min(jobs or min(os.cpu_count() or 1, 4), len(tasks)), []
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        try:
            for part in (pool.map if jobs > 1 else map)(partial(_label, name), tasks):
                parts.append(part)
                advance(len(parts) / len(tasks))
        except BrokenExecutor:
            raise RunError(
                "A labelling process died, perhaps for lack of memory. Try --jobs 1."
            ) from None
    return Labelled.joined(parts)


def _label(name: str, paragraphs: list[tuple[int, str]]) -> Labelled:
    # spaCy's pipelines hardly know curly apostrophes, and leave a dialogue's dashes on its words.
    plain = (_DASH.sub(r" \1 ", text).replace("’", "'").strip() for _, text in paragraphs)
    with threadpool_limits(1):
        pairs = zip(paragraphs, load_pipeline(name).pipe(plain, batch_size=32), strict=True)
        return Labelled.of(
            sentence
            for (document, paragraph), parsed in pairs
            for sentence in _sentences(document, paragraph, parsed)
        )


def _sentences(document: int, paragraph: str, parsed: Any) -> Iterator[LabelledSentence]:
    """Yield spaCy's sentences in the spelling and spacing of the original `paragraph`.

    spaCy saw a version with other apostrophes and more spaces, but its tokens have the same
    lengths.
    """
    position = 0
    for sentence in parsed.sents:
        text, words = bytearray(), []
        for token in sentence:
            if token.is_space:
                continue
            if paragraph[position : position + 1] == " ":
                if text:
                    text += b" "
                position += 1
            start = len(text)
            text += paragraph[position : position + len(token)].encode()
            position += len(token)
            token_label = _as_label(token.lemma_, token.pos_, token.tag_, str(token.morph))
            words.append((start, len(text), token_label))
        if words:
            yield LabelledSentence(bytes(text), words, document)


@cache
def _as_label(lemma: str, universal: str, tag: str, features: str) -> Label:
    word_class = built_in()["universal"].word_class(universal)
    return Label(lemma, word_class, universal, tag or universal, features)
