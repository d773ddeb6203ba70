"""Make the English stress table from the CMU Pronouncing Dictionary.

    python -m recipes.stress_table cmudict.dict --out aanspark/language/folders/en/stress.dict.gz

The table is in the dictionary's own format, but of each word's sounds it keeps only the stress
digits: `yellow Y EH1 L OW0` becomes `yellow 10`.
"""

import argparse
import gzip
from pathlib import Path

from aanspark.language.stress import stress_digits

_HEADER = ";;; Derived from the CMU Pronouncing Dictionary. See STRESS_LICENSE.txt.\n"


def stress_table(dictionary: Path) -> bytes:
    """Return the text of the table, in UTF-8 and not yet packed."""
    digits_of = stress_digits(dictionary.read_bytes(), str(dictionary))
    lines = (f"{word} {digits}\n" for word, digits in sorted(digits_of.items()))
    return (_HEADER + "".join(lines)).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the English stress table.")
    parser.add_argument("dictionary", type=Path, help="the CMU dictionary's file cmudict.dict")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.gz")
    arguments = parser.parse_args()
    # Without a time stamp, the same dictionary always gives the same file.
    arguments.out.write_bytes(gzip.compress(stress_table(arguments.dictionary), mtime=0))
    print(f"{arguments.out}: {arguments.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
