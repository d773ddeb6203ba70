"""`python -m aanspark`."""

from aanspark.cli import main

main()
