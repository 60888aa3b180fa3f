"""Labels that a language model writes from the evidence."""
