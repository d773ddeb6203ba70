from tests.api.studies import copy, corpus, folder  # noqa: F401
from tests.report.browser import browser, page  # noqa: F401
