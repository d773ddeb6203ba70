"""Count words, phrases and co-occurrences in the tokenized corpus, with Spark.

There are three jobs, which run in this order:

1. `duplicates.py` finds the sentences that repeat an earlier one.
2. `frequencies.py` counts words and phrases. Start reading there. `occurrences.py` and
   `order_evidence.py` say what is counted, `sums.py` adds it up within a task, and `merging.py`
   carries the sums through the shuffle. `stacks/` then decides which uses are true stacks.
3. `cooccurrence.py` counts the contexts of the items that `vocabulary/` has chosen. `lookup.py`
   finds those items in a text, and `row_sums.py` has the kernels.

Each job is a map and a reduce. A *task* reads some *shards* of the corpus and yields pairs of a
*bucket* number and a value. Spark's *shuffle* brings each bucket's values together, and the
bucket then writes one *part* (a Parquet file) of a table. A *run* is always a run of modifiers.
"""
