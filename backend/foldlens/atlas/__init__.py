"""An atlas's manifest and tables."""
