"""The Wow! experiment: spark-submit jobs/wow.py --train PATH --test PATH --out FOLDER"""

import sys

from aanspark.cli import main

if __name__ == "__main__":
    main(["wow", "run", *sys.argv[1:]])
