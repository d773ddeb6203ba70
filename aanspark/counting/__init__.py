"""The Spark jobs and their kernels: sentences, then frequencies, then co-occurrences."""
