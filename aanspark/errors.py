"""The one exception that users are meant to see."""


class InputError(Exception):
    """Bad input, settings or surroundings. The message gives the place, the cause and a remedy.

    The command line prints it without a traceback and exits with status 2.
    """
