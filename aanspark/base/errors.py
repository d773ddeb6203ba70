"""The exceptions that users are meant to see. The command line prints them with no traceback."""


class InputError(Exception):
    """The input, the settings or the set-up is bad. The command exits with status 2.

    The message says where the problem is, what caused it and how to put it right.
    """


class RunError(Exception):
    """The input was good, but the run could not go on. The command exits with status 1.

    A full disk is one cause.
    """
