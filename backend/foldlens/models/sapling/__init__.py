"""Sapling: a few narrow ESMFold blocks over a frozen ESM-2 150M."""
