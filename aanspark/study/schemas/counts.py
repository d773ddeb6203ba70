"""The tables that the Spark stages write."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, ID, REAL, SUMS, TEXT, table

OCCURRENCE_KINDS = (
    "noun",
    "name",
    "adjective",
    "verb",
    "adverb",
    "other",
    "quantifier",
    "participle",
)
"""The kinds of modifier in `occurrences`. The first six are in the order of the word classes."""
_SHARES = dict.fromkeys(["count", "reverse_count", "texts"], COUNT)
_SHARES |= dict.fromkeys(["share", "low", "high"], REAL) | {"pattern": TEXT}
FIELDS = pa.list_(pa.struct(dict.fromkeys(["name", "kind", "value"], TEXT)))

TABLES = {
    "sources": table(
        "tokenize",
        "In corpus order, each run of `sentences` sentences of a shard, from its row `start`, and "
        "the file it came from. A sentence's `line` plus `lines_before` is its line in that file.",
        shard=TEXT, start=COUNT, sentences=COUNT, tokens=COUNT, source=TEXT, format=TEXT,
        lines_before=COUNT,
    ),
    "documents": table(
        "tokenize",
        "Every document that is counted and has a sentence, numbered from 0 in corpus order. It "
        "starts on `line` of its `file`. `folder` is that file's, from below the one that all "
        "files share. After these come its metadata, a column for each field: see "
        "[formats.md](formats.md#documents).",
        document=COUNT, file=TEXT, line=COUNT, folder=TEXT, tokens=COUNT, sentences=COUNT,
    ),
    "copies": table(
        "tokenize",
        "The documents that were left out as copies, each with the first that has its text. "
        "`place` is its order among all that were read. `fields` lists its metadata, each "
        "with a `name`, a `kind` and a `value` as text.",
        file=TEXT, line=COUNT, tokens=COUNT, original_file=TEXT, original_line=COUNT, place=COUNT,
        fields=FIELDS,
    ),
    "document_starts": table(
        "tokenize",
        "The `document` of a shard's sentences, from row `start` on; null for a copy. `whole` says "
        "whether that is all of the document.",
        shard=TEXT, start=COUNT, document=COUNT, whole=FLAG,
    ),
    "malformed": table(
        "tokenize",
        "The records that were skipped as malformed.",
        source=TEXT, line=COUNT, reason=TEXT,
    ),
    "foreign": table(
        "tokenize",
        "The raw text that was left out because it is not in the study's language: a `whole` "
        "document, or a passage of one.",
        source=TEXT, line=COUNT, whole=FLAG,
    ),
    "duplicates": table(
        "frequencies",
        "The sentences whose exact words have occurred earlier in the corpus, as rows of a shard.",
        shard=TEXT, row=COUNT,
    ),
    "words": table(
        "frequencies",
        "Every word of the corpus. Here and in the tables of phrases, `count` is the number of "
        "uses, `sentences` that of the distinct sentences that hold one, and `documents` that of "
        "the documents.",
        lemma=TEXT, pos=TEXT, **SUMS,
    ),
    "forms": table(
        "frequencies",
        "The inflected forms of each word, in small letters. Each part of the table lists those "
        "of one shard of the corpus, so a row may recur.",
        form=TEXT, lemma=TEXT, pos=TEXT,
    ),
    "an": table("frequencies", "Every AN.", adjective=TEXT, noun=TEXT, **SUMS),
    "aan": table("frequencies", "Every AAN.", first=TEXT, second=TEXT, noun=TEXT, **SUMS),
    "na": table(
        "frequencies",
        "Every NA, such as *vino rosso*. This and the next two are in languages that have them.",
        noun=TEXT, adjective=TEXT, **SUMS,
    ),
    "ana": table(
        "frequencies",
        "Every ANA, such as *buon vino rosso*. `first` and `second` are in written order.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "naa": table(
        "frequencies",
        "Every NAA, such as *vino rosso italiano*.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "coordinated": table(
        "frequencies",
        "Every coordinated triple, such as *new and creative idea*.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "occurrences": table(
        "frequencies",
        "Each use of two modifiers, by `pattern`. `strict` is true where the table of that name "
        "counts it. `first`, `second` and `noun` are lemmas, in written order, and `phrase` is all "
        "from the first to the last of them, less what arcs pass over; a participle goes by its "
        "form. `head` is the noun "
        "with the nouns and names before it, back to the second modifier. The run has so many "
        "`modifiers`, of which `between` stand between these two; `inner` is the pattern's. The "
        "forms are as written. The phrase has `length` tokens from `position` in the `sentence` of "
        "that number in the corpus, which starts on `line` of its document's file. `repeat` says "
        "whether that sentence has occurred earlier. For two neighbours, `reversible` says whether "
        "the other order would have been recorded here too, and `reversible_as_noun` whether that "
        "holds even if one of them is tagged as a noun. "
        "See [patterns.md](patterns.md#occurrences).",
        pattern=TEXT, first=TEXT, second=TEXT, noun=TEXT, first_kind=TEXT, second_kind=TEXT,
        document=COUNT, strict=FLAG, phrase=TEXT, head=TEXT, modifiers=ID, between=ID, inner=TEXT,
        first_form=TEXT, second_form=TEXT, noun_form=TEXT, sentence=COUNT, position=ID, length=ID,
        line=COUNT, repeat=FLAG, reversible=FLAG, reversible_as_noun=FLAG,
    ),
    "flexibility": table(
        "frequencies",
        "A row for each `pattern` of stacks, the study's first, and for `coordinated` if "
        "`counting.coordinations` is on: "
        "the chance that two uses of one pair of adjectives, from different texts, differ "
        "in order, with its 95% interval. A text is a document, or a run of sentences of one of "
        "the `cut_files`. `prior` and `strength` are the fitted parameters of the next two tables. "
        "See [comparing.md](comparing.md).",
        flexibility=REAL, flexibility_low=REAL, flexibility_high=REAL, phrases=COUNT, pairs=COUNT,
        effective_pairs=REAL, texts=COUNT, cut_files=COUNT, prior=REAL, strength=REAL,
        pattern=TEXT,
    ),
    "pair_shares": table(
        "frequencies",
        "Each pair of neighbouring adjectives once for each `pattern`, in its likelier order. "
        "`share` is the chance that a text uses this order, pooled towards the corpus, with its "
        "95% interval. `texts` "
        "hold either order. See [comparing.md](comparing.md#the-share-of-either-order).",
        first=TEXT, second=TEXT, **_SHARES,
    ),
    "triple_shares": table(
        "frequencies",
        "The same with each noun, pooled towards what the pair does with other nouns. A triple "
        "that has only one order is given in that one, even if its `share` is under a half.",
        first=TEXT, second=TEXT, noun=TEXT, **_SHARES,
    ),
    "vocabulary": table(
        "cooccurrence",
        "The items that get a vector. `id` is the row number; the core's words come first. `role` "
        "is `core` (the words that shape the space), `phrase` (the training ANs and the kept AANs) "
        "or `extra` (projected only, and nobody's neighbour). `first`, `second` and `noun` are a "
        "phrase's lemmas, since a lemma may hold a space; an AN or NA has no `first`. `item` is in "
        "written order, and a phrase's `kind` is its pattern. `sentences` and `documents` are as "
        "in `words`.",
        id=ID, item=TEXT, kind=TEXT, count=COUNT, trained=FLAG, order_class=TEXT, role=TEXT,
        first=TEXT, second=TEXT, noun=TEXT, sentences=COUNT, documents=COUNT,
    ),
    "contexts": table(
        "cooccurrence",
        "The words that are the columns of the space. `id` is the row number.",
        id=ID, lemma=TEXT, pos=TEXT, count=COUNT,
    ),
    "cooccurrence": table(
        "cooccurrence",
        "One row for each non-zero cell, in order of item, then context. An item's cells all lie "
        "in one row group.",
        item_id=ID, context_id=ID, count=COUNT,
    ),
    "filters": table(
        "cooccurrence",
        "The filters in the order applied, and how many distinct phrases of a `kind` each removed.",
        kind=TEXT, filter=TEXT, description=TEXT, removed=COUNT, remaining=COUNT,
    ),
    "dropped": table(
        "cooccurrence",
        "The AANs of phrase words that were not kept, each with the first filter that it failed. "
        "An AAN that is neither here nor in `vocabulary` failed the filter `phrase_words`.",
        first=TEXT, second=TEXT, noun=TEXT, count=COUNT, filter=TEXT, sentences=COUNT,
        documents=COUNT,
    ),
    "growth": table(
        "cooccurrence",
        "An estimate of how many AANs a smaller corpus would keep. Each phrase's occurrences are "
        "thinned at random, the phrase words stay, and the thresholds scale as usual.",
        tokens=COUNT, flexible=COUNT, rigid=COUNT,
    ),
    "examples": table(
        "cooccurrence",
        "The first three distinct sentences of each kept AAN, as tokens joined by spaces. The "
        "phrase is `text[start:end]`.",
        item=TEXT, text=TEXT, start=ID, end=ID, source=TEXT, line=COUNT, document=COUNT,
    ),
}  # fmt: skip
