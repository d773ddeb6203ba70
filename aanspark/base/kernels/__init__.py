"""Kernels are the hot loops that numba compiles. This package has what they all share.

Start with `compiling`, which has the decorator `@kernel`. Behind it, `dispatching` talks to numba,
`cache` keeps compiled code on disk, and `ahead` compiles it early. `intrinsics` has the single
steps that numba compiles badly, and `instructions` their fast versions. The rest are building
blocks: `strings` (interning and hashing), `digests` (for finding repeated text), `tallies` (sparse
counts) and `splitmix` (repeatable random numbers).
"""
