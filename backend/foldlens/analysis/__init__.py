"""The Analyzer: the loaded model, one folded protein, and the questions about it."""
