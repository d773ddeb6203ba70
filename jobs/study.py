"""`aanspark run` for spark-submit: spark-submit jobs/study.py CORPUS... --out DIR [options]"""

import sys

from aanspark.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
