"""The measures of AANs, the statistics and the result tables."""
