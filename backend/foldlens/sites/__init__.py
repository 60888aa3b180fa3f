"""Functional sites: the detectors that call them, and the checks of a call."""
