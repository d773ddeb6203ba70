"""How the order of two modifiers varies, and with what.

Each subpackage asks one question of a study's counts. They return or write tables, and leave the
drawing of pages to `aanspark.report`.

- `flexibility`: how free is the order, in a corpus and for each pair of words? Start here.
- `comparing`: does that differ between groups of documents, such as genres or decades?
- `regression`: which properties of two words predict the one that comes first?
- `bracketing`: with an adjective on each side of the noun, which is the inner one?
- `mirroring`: is the order after the noun the mirror image of the order before it?

What counts as a *use* of two modifiers is defined in `aanspark.study.query.uses`, and what counts
as a *text* in `aanspark.study.query.texts`. Nothing here has a definition of its own.
"""
