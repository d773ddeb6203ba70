"""What compiled kernels share: how they are compiled, and the steps that many use."""
