"""Run programs against a copy of the package, which a test is free to edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import aanspark

PACKAGE = Path(aanspark.__file__).parent


def copy_package(folder):
    """Copy the package to `folder/site`, beside an empty home and an empty temporary folder."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(0o700)
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(PACKAGE, folder / "site" / "aanspark", ignore=ignored)


def python(program, path, prefix=()):
    """Return the words that a program prints, run with the site or wheel at `path`."""
    base = path.parent
    places = {"PYTHONPATH": path, "HOME": base / "home", "TMPDIR": base / "tmp"}
    environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"} | places
    command = [*prefix, sys.executable, "-c", program]
    result = subprocess.run(command, env=environment, cwd=base, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()
