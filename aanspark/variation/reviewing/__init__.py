"""`aanspark review`: people judge a random sample of uses, and their verdicts correct the study.

- `sheets.py` draws the sample, writes it as a sheet, and reads the verdicts back. Start there.
- `ledger.py` keeps the exported uses and their verdicts, and finds them again after a rerun.
- `corrections.py` takes the rejected uses out of `occurrences`, and fits the shares again.
- `classes.py` finds the phrases that the paper's tests must then leave out.
- `precision.py` says what share of the judged uses were true stacks.
"""
