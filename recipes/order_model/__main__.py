"""Makes the built-in order model from corpora: `python -m recipes.order_model --help`."""

import argparse
import sys
from pathlib import Path

from aanspark.base.errors import InputError
from recipes.order_model.building import build, studies_of


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the built-in order model from corpora.")
    add = parser.add_argument
    add("corpora", nargs="+", type=Path, metavar="CORPUS", help="English text, or a study of it")
    add(
        "--held-out", type=Path, required=True, metavar="CORPUS", help="other text, to calibrate on"
    )
    add("--work", type=Path, required=True, metavar="DIR", help="where the studies are kept")
    add("--embeddings", type=Path, metavar="DIR", help="a copy of HuggingFaceTB/SmolLM2-360M")
    add("--out", type=Path, required=True, metavar="FILE")
    arguments = parser.parse_args()
    try:
        *studies, held_out = studies_of([*arguments.corpora, arguments.held_out], arguments.work)
        build(studies, held_out, arguments.embeddings, arguments.out)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    print(f"{arguments.out}: {arguments.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
