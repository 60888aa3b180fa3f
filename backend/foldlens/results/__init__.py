"""The records that users receive, and their exporters."""
