"""The readers of corpus formats, and the parts that they share. `corpus.reading` lists them.

Readers of raw text (`text`, `jsonl`, `csv_tables`, `parquet`, `arrow_files`, `wet` and `xml_texts`)
yield a `raw.RawText`, which `raw` then tags. Start with `wet`, the shortest.

Readers of tagged text (`verticals`, `bnc`, `xml_words` and `token_tables`) yield the events that
`scanning` defines, and `assembling` makes sentences of them. Start with `token_tables`, which is
plain Python.
"""
