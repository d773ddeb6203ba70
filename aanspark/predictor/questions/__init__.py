"""The questions that the paper left open, answered with the predictor's evidence."""
