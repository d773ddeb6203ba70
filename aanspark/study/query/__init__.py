"""The query layer: every command, report and export asks a study through these modules.

Each concept is defined once here, so that no two answers can disagree about it.

- `uses`: what counts as a use of two modifiers, and which uses are evidence of order. Start here.
- `texts`: the texts that statistics treat as independent.
- `phrases` and `commonest`: the uses of particular phrases, and of the commonest ones.
- `pairs`: the uses of two modifiers with any noun.
- `hits`, `lines` and `fillers`: a search of the stored corpus, its concordance and its collocates.
- `typed`, `words` and `readings`: from the words that a user types to the corpus's lemmas.
- `documents`, `fields`, `times` and `conditions`: metadata, and the conditions of `--where`.
- `sentences`: the sentence around a hit.
- `paths`: names for the corpus's files that are safe to publish.

The queries are SQL, which `StudyFolder.query` runs with DuckDB. It presents the tables of an old
study with today's columns, so a query need not know which version wrote them.
"""
