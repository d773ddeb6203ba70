"""Run a study: find out which of its stages are out of date, and run those.

Start with `planning.run_study`. It gives each stage a fingerprint (a hash of the stage's version,
its inputs and the fingerprints of earlier stages) and compares that with the study's manifest.
`losses` refuses a run that would throw results away, and `runner` runs the stages, some of them in
the `background`. Each module in `stages` is one stage, and `job` says what it must provide.
`versions` has the numbers to raise when a stage's output changes.
"""
