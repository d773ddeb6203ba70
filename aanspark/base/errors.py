"""The exceptions that users are meant to see. The command line prints them with no traceback."""


class InputError(Exception):
    """Bad input, settings or set-up: exit status 2. The message gives place, cause and remedy."""


class RunError(Exception):
    """The input was good but the run could not go on, as when a disk is full: exit status 1."""
