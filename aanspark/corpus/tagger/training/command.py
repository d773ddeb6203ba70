"""Train a tagger from a user's files and write its model. Bad input is refused before long work."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location
from aanspark.base.progress import progress, say
from aanspark.corpus.foreign import likelier_language, refusal
from aanspark.corpus.listing import list_files
from aanspark.corpus.probing import probe_each
from aanspark.corpus.refusals import all_readable
from aanspark.corpus.source import EMPTY, Source
from aanspark.corpus.tagger.characters import stand_ins
from aanspark.corpus.tagger.model import Card, model_bytes
from aanspark.corpus.tagger.rules import rules_of
from aanspark.corpus.tagger.training import labelling
from aanspark.corpus.tagger.training.fitting import Material, fit_model
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.training.labelling import draw
from aanspark.corpus.tagger.training.tagged import read_tagged
from aanspark.language.loading import how_to_get, load_language
from aanspark.language.schema import Language
from aanspark.settings import Settings

FEWEST_WORDS, FEWEST_SENTENCES = 1000, 50
_ADVISED_WORDS = 100_000
_NAMED = 50
"""The model card names up to this many files."""
# Thai and Lao, Tibetan, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class TrainingOptions(NamedTuple):
    """The options of `aanspark tagger train` that are no settings. Its `--help` describes them."""

    spacy: str | None
    words: int
    jobs: int | None
    seed: int


def train_tagger(settings: Settings, out: str, options: TrainingOptions, force: bool) -> list[str]:
    """Train on the corpora in `settings`, write the model to `out`, and return lines to print.

    An existing file is replaced only if `force` is true.
    """
    language, file = load_language(settings.reading.language), Location.of(out)
    sources = _sources(settings, language)
    inputs = [source.file.location for source in sources]
    with drafting(file.parent, [file.name], force=force, inputs=inputs) as draft:
        material = _material(sources, language, options)
        with progress("training"):
            model = fit_model(material, language, options.seed)
        model.card.sources = [source.file.location.name for source in sources[:_NAMED]]
        model.card.spacy = labelling.credits(options.spacy) if options.spacy else None
        (draft / file.name).write_bytes(model_bytes(model))
    usage = shlex.join(["--language", language.code, "--tagger", str(file)])
    return [*_account(model.card), f"Wrote {file}. Use it with: {usage}"]


def _sources(settings: Settings, language: Language) -> list[Source]:
    """Find the corpus's files that are not empty, and work out how to read each."""
    if not settings.corpora:
        raise InputError("Name a corpus, as in: aanspark tagger train treebank.conllu --out my.npz")
    rules_of(language, stand_ins())  # It checks the word lists.
    reading = settings.reading.model_copy(update={"participles": False})
    files = list_files(settings.corpora, reading.exclude).files
    sources = all_readable(files, probe_each(files, reading, language))
    if all(source.format == EMPTY for source in sources):
        raise InputError(f"{files[0].location}: the corpus is empty. Name files that hold text.")
    return [source for source in sources if source.format != EMPTY]


def _material(sources: list[Source], language: Language, options: TrainingOptions) -> Material:
    """Read the tagged files, and have spaCy label a sample of the raw ones."""
    raw, tagged_sources = [s for s in sources if s.is_raw], [s for s in sources if not s.is_raw]
    if raw and not options.spacy:
        name = language.raw_text.training.spacy or "NAME"
        raise InputError(
            f"{raw[0].file.location}: this is raw text, which has no tags to learn from. Add "
            f"--spacy {name} to have spaCy label it. {how_to_get(name)}"
        )
    if options.spacy and not raw:
        raise InputError("All these files are tagged, so spaCy has nothing to label. Drop --spacy.")
    tagsets = {
        source.layout.tagset.name: source.file.location
        for source in tagged_sources
        if source.layout
    }
    if len(tagsets) > 1:
        both = " and ".join(f"{name} in {file}" for name, file in [*tagsets.items()][:2])
        raise InputError(
            f"The corpus has two tagsets ({both}), and a tagger learns one. Name fewer files."
        )
    tagged = None
    if tagged_sources:
        with progress("reading"):
            tagged = read_tagged(tagged_sources)
        _check_text(tagged_sources[0], tagged.text[:100_000].decode(errors="ignore"))
        _check_size(tagged_sources[0], tagged, advise=not raw)
    if not options.spacy:
        return Material(tagged, None, labelling.PipelineKnowledge.none(), Counter())
    labelling.load_pipeline(options.spacy)
    with progress("sampling"):
        paragraphs, chunks = draw(raw, options.words, options.seed)
    start = " ".join(text for _, text in paragraphs[:100])[:10_000] or "."
    _check_text(raw[0], start)
    labelling.check_pipeline(options.spacy, language, start)
    with progress("labelling") as advance:
        by_spacy = labelling.label(options.spacy, paragraphs or [(0, ".")], options.jobs, advance)
    _check_size(raw[0], by_spacy, advise=not tagged_sources)
    return Material(tagged, by_spacy, labelling.knowledge(options.spacy), chunks)


def _check_text(source: Source, text: str) -> None:
    """Refuse text in another language, or in a script without spaces between words."""
    language = source.language
    if source.reading.check_language and (rival := likelier_language(language, text)):
        raise refusal(
            f"{source.file.location}: this text is more like {rival.name} than {language.name}",
            language,
            "Name its language with --language",
        )
    if 3 * len(_UNSPACED.findall(text)) > len(text):
        raise InputError(
            f"{source.file.location}: this script puts no spaces between words, and the tagger "
            "finds words by their spaces. Tag the corpus with another program, and give "
            "`aanspark run` its CoNLL-U or vertical files."
        )


def _check_size(source: Source, labelled: Labelled, advise: bool) -> None:
    """Refuse too little text. If `advise` is true, also warn of too little for a good tagger."""
    words, sentences = len(labelled.ids), len(labelled.documents)
    if words < FEWEST_WORDS or sentences < FEWEST_SENTENCES:
        raise InputError(
            f"{source.file.location}: {words:,} tokens in {sentences:,} distinct sentences are too "
            f"few to learn from. Give at least {FEWEST_WORDS:,} in {FEWEST_SENTENCES}, and for a "
            f"good tagger {_ADVISED_WORDS:,} or more."
        )
    if advise and words < _ADVISED_WORDS:
        say(f"The corpus has {words:,} tokens. A good tagger needs {_ADVISED_WORDS:,} or more.")


def _account(card: Card) -> Iterator[str]:
    """Yield the lines that report a new model's accuracy, limits and licence."""
    for scores in card.held_out:
        part = f"{scores['documents']:,} documents"
        if not scores["documents"]:
            part = "single sentences, for there are too few documents"
        what = "Held-out accuracy against the tagged files"
        if scores["labels"] == "spacy":
            what = "Held-out accuracy, as agreement with spaCy's labels and not with people's"
        yield f"{what} ({scores['tokens']:,} tokens in {part}):"
        yield f"  word classes                    {scores['classes']:5.1f}%"
        yield f"  tags                            {scores['tags']:5.1f}%"
        if scores["lemmas"] is not None:
            yield f"  lemmas of nouns and adjectives  {scores['lemmas']:5.1f}%"
    if not card.tells_languages:
        yield "It knows too few words to tell languages apart, and will keep all text."
    if card.spacy:
        yield "It learned from {name} {version}, whose licence is: {licence}.".format(**card.spacy)
