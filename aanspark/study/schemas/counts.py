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
_FIRST = (TEXT, "The lemma of the modifier that is written first.")
_SECOND = (TEXT, "The lemma of the modifier that is written second.")
_NOUN = (TEXT, "The lemma of the noun.")
_SUMS = {
    "count": (COUNT, "The number of uses."),
    "sentences": (COUNT, "The number of distinct sentences that hold a use."),
    "documents": (COUNT, "The number of documents that hold a use."),
}
_SHARES = {
    "count": (COUNT, "The uses in this order."),
    "reverse_count": (COUNT, "The uses in the other order."),
    "texts": (COUNT, "The texts that hold either order."),
    "share": (REAL, "The estimated chance that a text uses this order."),
    "low": (REAL, "The lower end of the share's 95% interval."),
    "high": (REAL, "The upper end of that interval."),
    "pattern": (TEXT, "The pattern, such as `aan`."),
}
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
        "Each row is a document that is counted and has a sentence. The columns below are followed "
        "by one for each [metadata field](formats.md#documents).",
        document=(COUNT, "The document's number, from 0 in corpus order."),
        file=(TEXT, "The file that holds it."),
        line=(COUNT, "The line of that file on which it starts."),
        folder=(TEXT, "The file's folder, named from below the one that all files share."),
        tokens=(COUNT, "Its number of tokens, with punctuation."),
        sentences=(COUNT, "Its number of sentences."),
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
        "This table counts every word of the corpus.",
        lemma=(TEXT, "The word's base form, in small letters."),
        pos=(TEXT, "Its class: `noun`, `propn`, `adj`, `verb`, `adv` or `other`."),
        **_SUMS,
    ),
    "forms": table(
        "frequencies",
        "This table lists the inflected forms of each word, in small letters. Each part of the "
        "table covers a part of the corpus, so a row may recur.",
        form=TEXT, lemma=TEXT, pos=TEXT,
    ),
    "an": table(
        "frequencies",
        "This table counts every adjective-noun phrase (AN), such as *red wine*.",
        adjective=(TEXT, "The lemma of the adjective."), noun=_NOUN, **_SUMS,
    ),
    "aan": table(
        "frequencies",
        "This table counts every phrase of two adjectives and a noun (AAN), such as *good red "
        "wine*. It follows the paper's definition, so it also counts those that are not [true "
        "stacks](stacks.md).",
        first=_FIRST, second=_SECOND, noun=_NOUN, **_SUMS,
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
        "Each row is one use of two modifiers with their noun. All statistics on order are made "
        "from this table, and [Patterns](patterns.md#occurrences) says which uses it holds. A "
        "participle goes by its form, and not by its lemma.",
        pattern=(TEXT, "The pattern, such as `aan`, `naa` or `coordinated`."),
        first=_FIRST, second=_SECOND, noun=_NOUN,
        first_kind=(TEXT, "The first modifier's kind, such as `adjective` or `participle`."),
        second_kind=(TEXT, "The second modifier's kind."),
        document=(COUNT, "The document's number in `documents`."),
        strict=(FLAG, "Whether the table that is named after the pattern counts this use."),
        phrase=(TEXT, "The words as written, from the first of the three to the last. Words that "
            "dependency arcs pass over are left out."),
        head=(TEXT, "The noun with the nouns and names before it, back to the second modifier."),
        modifiers=(ID, "The length of the whole run of modifiers."),
        between=(ID, "How many modifiers stand between these two."),
        inner=(TEXT, "The modifier that the pattern takes to be nearer the noun."),
        first_form=(TEXT, "The first modifier as it is written."),
        second_form=(TEXT, "The second modifier as it is written."),
        noun_form=(TEXT, "The noun as it is written."),
        sentence=(COUNT, "The sentence's number in the corpus."),
        position=(ID, "The number of tokens before the phrase in its sentence."),
        length=(ID, "The number of tokens in the phrase."),
        line=(COUNT, "The line of the document's file on which the sentence starts."),
        repeat=(FLAG, "Whether the same sentence has occurred earlier in the corpus."),
        reversible=(FLAG, "Whether the other order would have been recorded here too."),
        reversible_as_noun=(FLAG, "Whether that holds even if a modifier is tagged as a noun."),
        stack=(FLAG, "Whether this is a [true stack](stacks.md), in which both words modify the "
            "noun separately."),
        first_graded=(TEXT, "The first modifier if it is a comparative or superlative, else null."),
        second_graded=(TEXT, "The same for the second modifier."),
        rejected=(FLAG, "Whether a [review](review.md) has made `stack` false."),
    ),
    "flexibility": table(
        "frequencies",
        "This table gives the whole corpus's [flexibility](comparing.md#flexibility). There is a "
        "row for each pattern of stacks, with the study's own first, and one for `coordinated` if "
        "`counting.coordinations` is on.",
        flexibility=(REAL, "The chance that another text has the same two adjectives in the "
            "opposite order."),
        flexibility_low=(REAL, "The lower end of its 95% interval."),
        flexibility_high=(REAL, "The upper end of that interval."),
        phrases=(COUNT, "The uses that are evidence of order."),
        pairs=(COUNT, "The distinct pairs of adjectives among those uses."),
        effective_pairs=(REAL, "The effective sample size, in pairs of equal weight."),
        texts=(COUNT, "The number of texts: documents, or passages of long files."),
        cut_files=(COUNT, "The number of files that were cut into passages."),
        prior=(REAL, "The fitted prior of `pair_shares`."),
        strength=(REAL, "The weight of a pair in `triple_shares`, as a number of texts."),
        pattern=(TEXT, "The pattern, such as `aan`."),
        influential_pairs=(TEXT, "The five pairs that move the figure most."),
        largest_influence=(REAL, "The figure minus what it would be without the first of those."),
    ),
    "pair_shares": table(
        "frequencies",
        "This table gives the [share of either order](comparing.md#the-share-of-either-order) for "
        "each pair of neighbouring adjectives. A pair is listed once for each pattern, in its "
        "likelier order.",
        first=_FIRST, second=_SECOND, **_SHARES,
    ),
    "triple_shares": table(
        "frequencies",
        "This is like `pair_shares`, with a row for each noun. The share is pooled towards what "
        "the pair does with other nouns. A triple that has only one order is given in that order, "
        "even if its `share` is under a half.",
        first=_FIRST, second=_SECOND, noun=_NOUN, **_SHARES,
    ),
    "vocabulary": table(
        "cooccurrence",
        "Each row is a word or phrase that gets a vector.",
        id=(ID, "The row's number. The core words come first."),
        item=(TEXT, "Its lemmas in written order, joined by spaces."),
        kind=(TEXT, "A word's class, or a phrase's pattern."),
        count=_SUMS["count"],
        trained=(FLAG, "Whether it is an AN from which the composition models learn."),
        order_class=(TEXT, "`flexible` or `rigid` for a kept AAN, and otherwise null."),
        role=(TEXT, "`core` for a word that shapes the space, `phrase` for a training AN or a kept "
            "AAN, and `extra` for an item that only gets a vector and is never a neighbour."),
        first=(TEXT, "The first adjective, if the phrase has two."),
        second=(TEXT, "A phrase's second or only adjective."),
        noun=(TEXT, "A phrase's noun."),
        sentences=_SUMS["sentences"], documents=_SUMS["documents"],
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
