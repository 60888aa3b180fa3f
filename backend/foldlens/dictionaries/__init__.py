"""TopK sparse autoencoders."""
