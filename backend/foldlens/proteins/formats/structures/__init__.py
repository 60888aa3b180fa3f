"""What the PDB and mmCIF formats share: finding the protein chains in a structure."""
