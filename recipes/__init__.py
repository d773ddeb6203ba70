"""How the models that ship in the package are made."""
