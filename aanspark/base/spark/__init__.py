"""The only package that imports pyspark.

Start with `tasks.Cluster`, which runs plain Python functions as Spark tasks. `session` starts and
stops Spark, and `lazy` puts that off until a stage needs it. `exchange` splits Arrow tables for a
shuffle. These two can be imported without importing pyspark. `daemon` and `handover` speed up local
mode.
"""
