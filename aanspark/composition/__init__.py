"""Models that make a phrase's vector from its words."""
