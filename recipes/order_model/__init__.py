"""The recipe for the built-in order model. docs/model-card.md has its sources and method.

Start at `building.build`. It pools the studies' `counts`, adds outside `vectors` and made-up
textbook `lessons`, trains a predictor, and makes it small (`shrinking`).
"""
