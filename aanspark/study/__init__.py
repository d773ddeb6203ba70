"""The study folder: how it is laid out, written, read and queried.

A study is a folder of Parquet tables, with the tokenized corpus and the fitted models. The stages
of the pipeline pass data to each other through this folder alone. In this package a *run* is one
execution of `aanspark run`.

- `folder`: `StudyFolder`, through which everything reads a study. Start here.
- `schemas`: the columns and the description of every table.
- `query`: the questions that commands and reports ask of a study. `sql` runs them.
- `manifest`, `output`, `writer` and `lock`: how a run changes a study safely.
- `shards`, `text` and `lemmas`: the tokenized corpus, on disk and in memory, and its index.
- `metadata` and `languages`: the documents' fields, and the copy of a user's language.
- `derived`: the folders that `compare` and `mirror` write from finished studies.
- `migrations`: how studies of earlier versions are read.
"""
