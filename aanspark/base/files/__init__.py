"""Read and write files, on a local disk or in a remote store.

Start with `storage.Location`, which stands for any file or folder. `compression` and `archives`
read packed files. `text` and `sheets` read users' small files, and `delimited` splits tables of any
size. `drafts` writes users' files safely, and `failures` explains the system's errors.
"""
