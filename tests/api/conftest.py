from tests.api.studies import copy, corpus, folder  # noqa: F401
