"""UniProt, AlphaFold DB and RCSB."""
