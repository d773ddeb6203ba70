"""The only package that imports pyspark.

Start with `tasks.Cluster`, which runs plain Python functions as Spark tasks. `session` starts and
stops Spark, and `lazy` puts that off until a stage needs it. `exchange` packs Arrow tables for a
shuffle. The last two can be imported without importing pyspark.
"""
