"""How order varies."""
