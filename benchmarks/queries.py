"""How long the commands over a finished study take, each in a new process.

    python -m benchmarks.queries STUDY

The peer is Python importing Arrow. Each time is the least of three. The rare words are the last,
in the study's own order, of those that it has once, three times and thirty times.
"""

import argparse
import subprocess
import sys
import time

import pyarrow.compute as pc

from aanspark.study.folder import StudyFolder

QUESTIONS = [
    ["similarity", "car", "road"],
    ["neighbours", "car"],
    ["neighbours", "big old red car"],
    ["phrase", "foreign direct investment"],
    ["examples", "foreign direct investment"],
    ["examples", "social change"],
    ["phrase", "big red"],
    ["search", "single largest", "--rarer"],
    ["search", '[pos="adj"]+ [lemma="wine"]', "--fillers", "1"],
    ["search", "[]", "--sample", "20"],
    ["order", "red", "big", "car"],
]
RARE_COUNTS = (1, 3, 30)


def seconds(*arguments: str) -> float:
    found = []
    for _ in range(3):
        started = time.monotonic()
        subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
        found.append(time.monotonic() - started)
    return min(found)


def rare_words(study: StudyFolder) -> list[str]:
    is_noun = pc.field("pos") == "noun"
    tables = (
        study.table("words", ["lemma"], is_noun & (pc.field("count") == n)) for n in RARE_COUNTS
    )
    return [next(filter(str.isalpha, table["lemma"][-99:].to_pylist()[::-1])) for table in tables]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    study = parser.parse_args().study
    words = rare_words(StudyFolder.open(study))
    rare = [[command, word] for command in ("examples", "search") for word in words]
    peer = seconds("-c", "import pyarrow")
    print(f"import pyarrow: {peer:.2f} s")
    for command, *words in QUESTIONS + rare:
        taken = seconds("-m", "aanspark", command, study, *words)
        print(f"RATIO {taken / peer:.1f}: {command} {', '.join(words)} ({taken:.2f} s)")


if __name__ == "__main__":
    main()
