"""Mutations: landscapes of every substitution, and variants refolded beside the wild type."""
