"""Have a spaCy pipeline label raw text. No other module needs spaCy."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from aanspark.base.errors import InputError, RunError
from aanspark.base.progress import Advance
from aanspark.corpus.tagger.training.labelled import Label, Labelled, Sentence
from aanspark.corpus.tagsets import built_in
from aanspark.language.loading import how_to_get, is_built_in
from aanspark.language.schema import Language

_PARAGRAPHS_IN_A_TASK = 500
_DASH = re.compile(r"\s*([—―]+)\s*")


class Knowledge(NamedTuple):
    """What a pipeline knows of words, whether or not they occur in the corpus."""

    bases: dict[str, list[str]]
    """The base forms of each part of speech."""
    irregular: dict[str, dict[str, list[str]]]
    rows: dict[str, int]
    """Each word's row of `vectors`."""
    vectors: NDArray[np.float32]

    @classmethod
    def none(cls) -> "Knowledge":
        return cls({}, {}, {}, np.zeros((0, 0), np.float32))


@cache
def load_pipeline(name: str) -> Any:
    path = Path(name).expanduser()
    try:
        import spacy
    except ImportError:
        raise InputError(
            f"--spacy needs spaCy, which is missing. {how_to_get(path.name)}"
        ) from None
    # A package's folder holds the pipeline's.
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
    pipeline, own = load_pipeline(name), language.raw_text.training.spacy
    if is_built_in(language) and pipeline.lang != language.code:
        raise InputError(
            f"--spacy {name}: this pipeline is for the language {pipeline.lang}, and the corpus's "
            f"is set to {language.name}. Change --language, or give --spacy {own}."
        )
    document = pipeline(text)
    for what, attribute in (("universal tags", "POS"), ("lemmas", "LEMMA")):
        if not document.has_annotation(attribute):
            raise InputError(
                f"--spacy {name}: this pipeline gives no {what}. Name one that does, such as "
                f"{own or f'{pipeline.lang}_core_news_md'}."
            )


def credits(name: str) -> dict[str, Any]:
    meta = load_pipeline(name).meta
    sources = [source for source in meta.get("sources") or () if isinstance(source, dict)]
    return {
        "name": f"{meta['lang']}_{meta['name']}",
        "version": meta["version"],
        "licence": meta.get("license") or "not stated",
        "sources": {source.get("name"): source.get("license") for source in sources},
    }


def knowledge(name: str) -> Knowledge:
    pipeline, lists = load_pipeline(name), []
    lookups = getattr(dict(pipeline.pipeline).get("lemmatizer"), "lookups", None)
    for table in ("lemma_index", "lemma_exc"):
        own = lookups.get_table(table, {}) if lookups else {}
        lists.append({part: own[part] for part in ("adj", "noun", "verb", "adv") if part in own})
    vectors, strings = pipeline.vocab.vectors, pipeline.vocab.strings
    rows = {strings[key]: row for key, row in vectors.key2row.items() if key in strings}
    return Knowledge(lists[0], lists[1], rows, np.asarray(vectors.data))


def label(
    name: str, paragraphs: list[tuple[int, str]], jobs: int | None, advance: Advance
) -> Labelled:
    """The result is the same for any number of `jobs`."""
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
        return Labelled.of(found for own, parsed in pairs for found in _sentences(*own, parsed))


def _sentences(document: int, paragraph: str, parsed: Any) -> Iterator[Sentence]:
    at = 0
    for sentence in parsed.sents:
        text, words = bytearray(), []
        for token in sentence:
            if token.is_space:
                continue
            if paragraph[at : at + 1] == " ":
                text += b" " * bool(text)
                at += 1
            start = len(text)
            text += paragraph[at : at + len(token)].encode()
            at += len(token)
            own = _as_label(token.lemma_, token.pos_, token.tag_, str(token.morph))
            words.append((start, len(text), own))
        if words:
            yield Sentence(bytes(text), words, document)


@cache
def _as_label(lemma: str, universal: str, tag: str, features: str) -> Label:
    word_class = built_in()["universal"].word_class(universal)
    return Label(lemma, word_class, universal, tag or universal, features)
