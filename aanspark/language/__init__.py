"""Everything that is particular to a language, and the few things that all languages share.

A language is data: a folder of TOML files in `folders`, or a user's own. Start with
`loading.load_language`, which reads one into a `schema.Language`. `grammar` parses the patterns in
it, and `stress` reads its pronouncing dictionary.

All languages share `normalising`, which gives a word its standard spelling, and `sentences`, the
record in which tagged text passes between packages.
"""
