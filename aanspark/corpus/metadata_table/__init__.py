"""Join a user's table of metadata to the documents, as `--metadata` asks.

Start with `joining.join`. It has `reading` split the table into typed columns, has `matching` find
each document's row, and then rewrites the tables `documents` and `copies`. It needs only those two
tables, so a changed table is joined again without the corpus.
"""
