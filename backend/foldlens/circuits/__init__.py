"""Edges between features, and the experiments that test them: explanation, ablation and steering."""
