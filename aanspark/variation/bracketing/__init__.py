"""Infer which adjective of an ANA is the inner one, in languages such as Italian.

An ANA has an adjective on each side of the noun. In A[NA] the noun combines first with the
adjective after it, and in [AN]A with the one before it. Word order does not show which is meant.
It does in a stack, which has both adjectives on one side (AAN or NAA), because there the inner one
is next to the noun. So the cues to the inner adjective are weighed and checked on stacks, and then
applied to ANAs.

Start at `inference`. `cues` computes the evidence, and `triples` loads the phrases as word ids.
"""
