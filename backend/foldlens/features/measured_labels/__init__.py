"""Labels that are chosen from a fixed vocabulary of terms, and scored on held-out proteins."""
