"""Training and scoring Sapling."""
