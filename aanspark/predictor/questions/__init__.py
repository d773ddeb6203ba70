"""The questions that the paper left open, answered with the predictor's evidence.

Each module stands alone and returns rows of the study's tables. `scale` ranks adjectives from
outermost to innermost, `coordination` compares stacks with pairs joined by *and*, and `compounds`
finds which noun of a compound an adjective belongs to.
"""
