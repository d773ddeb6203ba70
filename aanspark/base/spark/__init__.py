"""The only package that imports pyspark: starting a session, and running tasks on it."""
