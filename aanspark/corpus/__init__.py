"""Turn corpus files into shards of tagged sentences, with numbered documents.

Read the modules in the order in which the work is done:

1. `listing` finds the files, and `probing` decides how to read each one. The result is a `Source`.
2. `planning` shares the files among Spark tasks.
3. `reading` yields a file's sentences in batches, using the readers in `formats`. Raw text goes
   through `tagger`, and `small_files` tags many short files at once.
4. `tokenizing` is the Spark job that stores the batches, as `sharding` describes.
5. `numbering` puts the documents together, finds copies, and numbers the rest.
"""
