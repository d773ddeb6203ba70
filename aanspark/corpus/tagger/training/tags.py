"""Choose a model's tags from those of its sources."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from aanspark.base.errors import InputError
from aanspark.corpus.tagger.model import MAX_TAGS, Tags, stem_of
from aanspark.corpus.tagger.training.labelled import Label, Labelled, shared_length
from aanspark.language.schema import Language
from aanspark.language.schema.raw_text import Training
from aanspark.language.sentences import WORD_CLASSES

Namer = Callable[[Label], str]
"""A function that gives the model's tag for a source's label."""
_RAREST_FEATURE = 1 / 20_000
"""A tag with features, such as `VERB.Ger`, is kept only if it has this share of all tokens."""
_CLOSED = 0.03
"""A tag is of a closed class if its distinct lemmas are fewer than this share of its uses."""


def _name(label: Label, training: Training) -> str:
    """Return the tag that the language's settings ask for, before any rare tags are merged."""
    name = label.tag
    if training.tags == "universal" and label.universal:
        features = dict(pair.partition("=")[::2] for pair in label.features.split("|"))
        values = (features.get(key) for key in training.features.get(label.universal, ()))
        name = ".".join([label.universal, *filter(None, values)])
    return training.renamed.get(name, name)


def choose_tags(sources: list[Labelled], language: Language) -> tuple[Tags, Namer]:
    """Return the model's tags, and a function that gives the tag for each label.

    The commonest tags are kept, up to `MAX_TAGS`. Any other gives way to a kept tag, preferably one
    of the same word class whose name starts alike.
    """
    training = language.raw_text.training
    classes: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas: dict[str, set[str]] = defaultdict(set)
    uses = [Counter[str]() for _ in sources]
    for source, source_uses in zip(sources, uses, strict=True):
        counts = np.bincount(source.ids, minlength=len(source.labels)).tolist()
        for label, count in zip(source.labels, counts, strict=True):
            name = _name(label, training)
            source_uses[name] += count
            classes[name][WORD_CLASSES[label.word_class]] += count
            lemmas[name].add(label.lemma)
    _check_alike(uses)
    total = sum(uses, Counter[str]())
    listed = {tag: name for name, tags in training.classes.items() for tag in tags}
    needed = {training.symbol, *(rule.tag for rule in language.raw_text.qualifiers)}
    # A tag has the class that the language lists, or else the one that the sources mostly give it.
    class_of: dict[str, str] = {}
    for tag in {*total, *needed}:
        usual_class = classes[tag].most_common(1)[0][0] if classes[tag] else "other"
        class_of[tag] = listed.get(stem_of(tag)) or usual_class
    class_of[training.symbol] = "other"
    kept = set(needed)
    for tag in sorted(total, key=lambda tag: (-total[tag], tag)):
        is_rare = stem_of(tag) != tag and total[tag] < _RAREST_FEATURE * total.total()
        if len(kept) < MAX_TAGS and not is_rare and tag != "_":
            kept.add(tag)
    for wanted in ("noun", "adj"):
        if wanted not in map(class_of.get, kept):
            raise InputError(
                f"No word of the corpus has the class {wanted}, so a tagger cannot learn it. See "
                "how the files are read with `aanspark inspect`."
            )
    ordered = sorted(kept, key=lambda tag: (WORD_CLASSES.index(class_of[tag]), tag))
    closed = [tag for tag in ordered if len(lemmas[tag]) < _CLOSED * total[tag]]
    tags = Tags(
        classes={tag: class_of[tag] for tag in ordered},
        symbol=training.symbol,
        grammatical=[t for t in closed if class_of[t] == "other" and t not in training.foreign],
        borrowed=[tag for tag in ordered if class_of[tag] == "propn" or tag in training.foreign],
    )

    @cache
    def nearest(name: str) -> str:
        def likeness(tag: str) -> tuple[bool, int, int]:
            return class_of[tag] == class_of[name], shared_length(tag, name), total[tag]

        return name if name in kept or name == "_" else max(ordered, key=likeness)

    return tags, lambda label: nearest(_name(label, training))


def _check_alike(uses: list[Counter[str]]) -> None:
    """Refuse a source in which most tokens have tags that the first source lacks."""
    for source_uses in uses[1:]:
        first_stems = set(map(stem_of, uses[0]))
        if (
            2 * sum(count for tag, count in source_uses.items() if stem_of(tag) in first_stems)
            < source_uses.total()
        ):
            ours, theirs = (" ".join(dict(tags.most_common(4))) for tags in (uses[0], source_uses))
            raise InputError(
                f"The corpus has two tagsets ({ours} and {theirs}), and a tagger learns one. "
                "Leave out the files of the other."
            )
