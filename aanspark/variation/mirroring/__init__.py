"""Whether adjective order mirrors across the noun, and across languages."""
