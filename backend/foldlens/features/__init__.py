"""Features: their evidence, labels and concepts, and how they are searched and ranked."""
