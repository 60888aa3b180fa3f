"""Edges between features."""
