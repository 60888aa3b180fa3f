"""The trunk, ESMFold, Sapling and their language models."""
