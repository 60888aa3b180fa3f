"""The HTTP API and the pages. Nothing here imports torch."""
