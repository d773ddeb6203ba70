"""Advice to writers on the order of modifiers: the commands `order` and `check`.

Start with `library`, which has the two public functions.

- `order` splits typed words into a noun and modifiers (`units`, `typed`), finds their best order
  (`answers`), and explains it (`reasons`). `phrase_files` scores a whole table.
- `check` (`checking`) extracts the prose of a file (`prose`, `markdown_*`) and tags it (`tokens`).
  A judge then finds the phrases that are out of order: `run_judge` for a language with a textbook
  order, and `pattern_judge` for any other.
- Both look words up in the `lexicon`.

A word's *key* is its normalised spelling, and its *class* is its place in the textbook order, such
as size or colour. A *term* is a fixed expression of two words (*hot dog*), and a *saying* one of
three (*big bad wolf*). A *run* is a sequence of modifiers before a noun.
"""
