"""The Python interface to studies. Users import its names from `aanspark` itself.

- `study` has `open_study` and the class `Study`. Start here.
- `running`, `comparing` and `mirroring` have `run`, `compare` and `mirror`.
- `phrases`, `phrase_details`, `examples`, `searching`, `search_scope` and `vectors` do the work
  behind the methods of `Study`.

The examples in these modules need a small corpus in the folder `my-corpus`, and its finished study
in `my-study`. They were run on the corpus that the tests generate, whose sentences are nonsense.
"""
