"""The gold standard: a sample of AANs for people to rate, and what their ratings come to."""
