"""What every other package builds on. Nothing here knows about studies or languages.

Start with `errors`, `progress` and `threads`, which are short and are used everywhere. `arrays`
converts between Arrow and numpy, and `wording` formats numbers and lists for people. `files` reads
and writes local and remote files, `kernels` compiles the hot loops with numba, and `spark` is the
only package that imports pyspark.
"""
