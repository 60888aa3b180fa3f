"""An atlas's files: their layout, the manifest, and how tables are read."""
