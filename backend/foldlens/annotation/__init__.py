"""One protein in, one annotated result out."""
