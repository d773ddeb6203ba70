"""The readers of corpus formats, and the parts that they share. `corpus.reading` lists them.

Readers of raw text (`text`, `jsonl`, `csv_tables` and `parquet`) yield a `raw.RawText`, which `raw`
then tags. Start with `jsonl`.

Readers of tagged text (`verticals`, `bnc` and `token_tables`) yield the events that `scanning`
defines, and `assembling` makes sentences of them. Start with `token_tables`, which is plain Python.
"""
