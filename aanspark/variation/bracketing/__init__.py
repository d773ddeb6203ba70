"""Which adjective of an ANA is the inner one: A[NA] or [AN]A."""
