"""Errors of the operating system, put as messages that give the path, the cause and a remedy."""

import errno
import os
import re

from aanspark.base.errors import InputError, RunError

_MAKE_ROOM = "Free some space and repeat the command, or use another disk."
_REMEDIES = {
    errno.EACCES: "Get permission for it and the folders that hold it, or use another place.",
    errno.EPERM: "Get permission for it and the folders that hold it, or use another place.",
    errno.EROFS: "Write to a place on another disk.",
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EFBIG: "Raise the limit on the size of files (ulimit -f), or use another disk.",
    errno.ENOTDIR: "A part of this path is a file. Correct the path, or move that file.",
    errno.EEXIST: "Something else has this name. Use another name, or move it.",
    errno.EISDIR: "A file is needed here. Name one.",
    errno.ENAMETOOLONG: "Use a shorter name.",
    errno.ELOOP: "Correct the links in this path.",
    errno.EMFILE: "Raise the limit on open files (ulimit -n).",
    errno.EIO: "Check the disk, or the connection to it.",
    errno.ENOENT: "Check the path, and that the current folder still exists.",
}
_NOT_THE_INPUT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
# Arrow gives the path only inside its message, as in "Cannot create directory '/a/b'. Detail: ...".
_QUOTED_BY_ARROW = re.compile(r".*?'(?:.*' to ')?(.*)'[^']*Detail: \[", re.DOTALL)
_DRAFT_IN_PATH = re.compile(r"/\.draft-.*")


def explain_os_error(error: OSError, path: object = None) -> InputError | RunError:
    """Return the error to show to the user in place of `error`.

    `path` is named if the error names no file itself. A failure of a connection, of a remote store
    or of a full disk gives a `RunError`, since the same command may succeed if it is repeated.
    """
    if not error.errno or isinstance(error, ConnectionError | TimeoutError):
        return RunError(f"{path}: {error}" if path else str(error))
    cause = f"{os.strerror(error.errno)}. "
    remedy = _REMEDIES.get(error.errno, "Put that right, and repeat the command.")
    kind = RunError if error.errno in _NOT_THE_INPUT else InputError
    if place := path_in(error) or path:
        # A draft is a hidden, passing file. The user knows only the folder that it is in.
        return kind(f"{_DRAFT_IN_PATH.sub('', str(place))}: {cause}{remedy}")
    return kind(f"The system refused a request: {cause}{remedy}")


def raise_if_refused(error: BaseException, path: object) -> None:
    """Raise the explanation of `error` if the system refused access to a file that may be sound.

    Readers call this before they blame a file as missing or damaged.
    """
    if isinstance(error, OSError) and error.errno in _REMEDIES.keys() - {errno.ENOENT}:
        raise explain_os_error(error, path) from None


def path_in(error: OSError) -> str | None:
    """Return the path that an error from Python or Arrow names. For a move, that is the target."""
    if isinstance(name := error.filename2 or error.filename, str | bytes | os.PathLike):
        return os.fsdecode(name)
    quoted = _QUOTED_BY_ARROW.match(str(error.strerror))
    return quoted[1] if quoted else None
