"""Join a user's table of metadata to the documents, as `--metadata` asks.

Start with `joining.join`. It has `reading` split the table into columns, `matching` find each
document's row, and `column_types` convert the values. Then it rewrites the tables `documents` and
`copies`. It needs only those two, so a changed table is joined again without the corpus.
"""
