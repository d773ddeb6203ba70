"""The predictor of adjective order."""
