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
        "Each row is a segment of a shard: `sentences` consecutive sentences from the file "
        "`source`, which begin at the shard's row `start`. The rows are in corpus order. A "
        "sentence's `line` plus `lines_before` is its line in that file.",
        shard=TEXT, start=COUNT, sentences=COUNT, tokens=COUNT, source=TEXT, format=TEXT,
        lines_before=COUNT,
    ),
    "documents": table(
        "tokenize",
        "Each row is a document that is counted and has a sentence. Documents are numbered from 0 "
        "in corpus order. A document starts on `line` of its `file`. `folder` is that file's "
        "folder, named from below the one that all files share. These columns are followed by one "
        "for each metadata field: see [formats.md](formats.md#documents).",
        document=COUNT, file=TEXT, line=COUNT, folder=TEXT, tokens=COUNT, sentences=COUNT,
    ),
    "copies": table(
        "tokenize",
        "Each row is a document that was left out as a copy. `original_file` and `original_line` "
        "locate the first document that has its text. `place` is the copy's position among all the "
        "documents that were read. `fields` lists its metadata, each field with a `name`, a `kind` "
        "and a `value` as text.",
        file=TEXT, line=COUNT, tokens=COUNT, original_file=TEXT, original_line=COUNT, place=COUNT,
        fields=FIELDS,
    ),
    "document_starts": table(
        "tokenize",
        "Each row says that a shard's sentences from its row `start` on belong to `document`, "
        "which is null for a copy. `whole` says whether those sentences are all of the document.",
        shard=TEXT, start=COUNT, document=COUNT, whole=FLAG,
    ),
    "malformed": table(
        "tokenize",
        "Each row is a record of the corpus that was skipped as malformed.",
        source=TEXT, line=COUNT, reason=TEXT,
    ),
    "foreign": table(
        "tokenize",
        "Each row is a piece of raw text that was left out because it is not in the study's "
        "language. `whole` is true for a whole document, and false for a passage of one.",
        source=TEXT, line=COUNT, whole=FLAG,
    ),
    "duplicates": table(
        "frequencies",
        "Each row is a sentence whose exact words have occurred earlier in the corpus. It is given "
        "as a `row` of a `shard`.",
        shard=TEXT, row=COUNT,
    ),
    "words": table(
        "frequencies",
        "This table counts every word of the corpus. Here and in the tables of phrases, `count` is "
        "the number of uses, `sentences` is the number of distinct sentences that hold a use, and "
        "`documents` is the number of documents that do.",
        lemma=TEXT, pos=TEXT, **SUMS,
    ),
    "forms": table(
        "frequencies",
        "This table lists the inflected forms of each word, in small letters. Each part of the "
        "table covers a part of the corpus, so a row may recur.",
        form=TEXT, lemma=TEXT, pos=TEXT,
    ),
    "an": table(
        "frequencies",
        "This table counts every AN, such as *red wine*.",
        adjective=TEXT, noun=TEXT, **SUMS,
    ),
    "aan": table(
        "frequencies",
        "This table counts every AAN, such as *good red wine*.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "na": table(
        "frequencies",
        "This table counts every NA, such as *vino rosso*. It and the next two exist only in "
        "languages that have these patterns.",
        noun=TEXT, adjective=TEXT, **SUMS,
    ),
    "ana": table(
        "frequencies",
        "This table counts every ANA, such as *buon vino rosso*. `first` and `second` are in "
        "written order.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "naa": table(
        "frequencies",
        "This table counts every NAA, such as *vino rosso italiano*.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "coordinated": table(
        "frequencies",
        "This table counts every coordinated triple, such as *new and creative idea*.",
        first=TEXT, second=TEXT, noun=TEXT, **SUMS,
    ),
    "occurrences": table(
        "frequencies",
        "Each row is one use of two modifiers in a `pattern`. `strict` is true if the table named "
        "after that pattern counts the use. `first`, `second` and `noun` are lemmas, except that a "
        "participle goes by its form, and the modifiers are in written order. The three `_form` "
        "columns have the words as written. `phrase` has all the words from the first of the three "
        "to the last, without those that dependency arcs pass over. `head` is the noun with the "
        "nouns and names before it, back to the second modifier. `modifiers` is the length of the "
        "run of modifiers, and `between` is how many of them stand between these two. `inner` is "
        "the modifier that the pattern takes to be the inner one. `sentence` is the sentence's "
        "number in the corpus, and `line` is where it starts in its document's file. The phrase "
        "has `length` tokens, from `position` in that sentence. `repeat` says whether the sentence "
        "has occurred earlier. For two neighbours, `reversible` says whether the other order would "
        "have been recorded here too, and `reversible_as_noun` says whether that holds even if one "
        "of them is tagged as a noun. `stack` is true where both words are taken to modify the "
        "noun separately: see [stacks.md](stacks.md). `first_graded` and `second_graded` spell a "
        "comparative or superlative, and are null for any other word. `rejected` is true where a "
        "[review](review.md) has made `stack` false. See "
        "[patterns.md](patterns.md#occurrences).",
        pattern=TEXT, first=TEXT, second=TEXT, noun=TEXT, first_kind=TEXT, second_kind=TEXT,
        document=COUNT, strict=FLAG, phrase=TEXT, head=TEXT, modifiers=ID, between=ID, inner=TEXT,
        first_form=TEXT, second_form=TEXT, noun_form=TEXT, sentence=COUNT, position=ID, length=ID,
        line=COUNT, repeat=FLAG, reversible=FLAG, reversible_as_noun=FLAG, stack=FLAG,
        first_graded=TEXT, second_graded=TEXT, rejected=FLAG,
    ),
    "flexibility": table(
        "frequencies",
        "There is a row for each `pattern` of stacks, with the study's own first, and one for "
        "`coordinated` if `counting.coordinations` is on. `flexibility` is the chance that a "
        "use of two adjectives has the opposite order to a use of them in another text, with a 95% "
        "interval. A text is a document, or a passage of one of the `cut_files`. `prior` and "
        "`strength` are the fitted parameters of the next two tables. `influential_pairs` names "
        "the five pairs that move the figure most, and `largest_influence` is the figure minus "
        "what it would be without the first. See "
        "[comparing.md](comparing.md).",
        flexibility=REAL, flexibility_low=REAL, flexibility_high=REAL, phrases=COUNT, pairs=COUNT,
        effective_pairs=REAL, texts=COUNT, cut_files=COUNT, prior=REAL, strength=REAL,
        pattern=TEXT, influential_pairs=TEXT, largest_influence=REAL,
    ),
    "pair_shares": table(
        "frequencies",
        "There is a row for each pair of neighbouring adjectives in each `pattern`, in the pair's "
        "likelier order. `share` is the chance that a text uses this order, pooled towards the "
        "corpus, and `low` and `high` are its 95% interval. `texts` counts the texts that hold "
        "either order. See [comparing.md](comparing.md#the-share-of-either-order).",
        first=TEXT, second=TEXT, **_SHARES,
    ),
    "triple_shares": table(
        "frequencies",
        "This is like `pair_shares`, with a row for each noun. The share is pooled towards what "
        "the pair does with other nouns. A triple that has only one order is given in that order, "
        "even if its `share` is under a half.",
        first=TEXT, second=TEXT, noun=TEXT, **_SHARES,
    ),
    "vocabulary": table(
        "cooccurrence",
        "Each row is an item that gets a vector. `id` is the row number, and the core's words come "
        "first. `role` is `core` for the words that shape the space, `phrase` for the training ANs "
        "and the kept AANs, or `extra` for an item that is only projected into the space and is "
        "never a neighbour. A phrase's `item` is in written order, and its `kind` is its pattern. "
        "Since a lemma may hold a space, its lemmas are also given as `first`, `second` and "
        "`noun`; an AN or NA has no `first`. `sentences` and `documents` are as in `words`.",
        id=ID, item=TEXT, kind=TEXT, count=COUNT, trained=FLAG, order_class=TEXT, role=TEXT,
        first=TEXT, second=TEXT, noun=TEXT, sentences=COUNT, documents=COUNT,
    ),
    "contexts": table(
        "cooccurrence",
        "Each row is a word that is a column of the co-occurrence matrix. `id` is the row number.",
        id=ID, lemma=TEXT, pos=TEXT, count=COUNT,
    ),
    "cooccurrence": table(
        "cooccurrence",
        "Each row is a non-zero cell of the co-occurrence matrix. The rows are sorted by item, "
        "then by context. An item's cells all lie in one row group.",
        item_id=ID, context_id=ID, count=COUNT,
    ),
    "filters": table(
        "cooccurrence",
        "This table lists the filters in the order in which they were applied. `removed` is how "
        "many distinct phrases of a `kind` the filter removed.",
        kind=TEXT, filter=TEXT, description=TEXT, removed=COUNT, remaining=COUNT,
    ),
    "dropped": table(
        "cooccurrence",
        "Each row is an AAN of phrase words that was not kept, with the first `filter` that it "
        "failed. An AAN that is neither here nor in `vocabulary` failed the filter `phrase_words`.",
        first=TEXT, second=TEXT, noun=TEXT, count=COUNT, filter=TEXT, sentences=COUNT,
        documents=COUNT,
    ),
    "growth": table(
        "cooccurrence",
        "This table estimates how many AANs a smaller corpus of so many `tokens` would keep. Each "
        "phrase's occurrences are thinned at random, the phrase words stay the same, and the "
        "thresholds scale as usual.",
        tokens=COUNT, flexible=COUNT, rigid=COUNT,
    ),
    "graded_triples": table(
        "cooccurrence",
        "Each row is a triple that the [graded tests](method.md#the-graded-tests) can use, in its "
        "commoner order. `texts` and `reverse_texts` count the documents that have each order as a "
        "true stack. In a corpus of few documents they count distinct sentences. `count` and "
        "`reverse_count` are as in `aan`.",
        first=TEXT, second=TEXT, noun=TEXT, texts=COUNT, reverse_texts=COUNT, count=COUNT,
        reverse_count=COUNT,
    ),
    "examples": table(
        "cooccurrence",
        "This table has the first three distinct sentences of each kept AAN. `text` is the "
        "sentence's tokens joined by spaces, and the phrase is `text[start:end]`.",
        item=TEXT, text=TEXT, start=ID, end=ID, source=TEXT, line=COUNT, document=COUNT,
    ),
}  # fmt: skip
