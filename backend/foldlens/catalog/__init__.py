"""The SQL database of what users make."""
