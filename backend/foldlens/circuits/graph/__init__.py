"""One protein's attribution graph: from a contact or a feature, back through every tap to the sequence."""
