"""Sequences, structures and geometry."""
