"""The stages that build an atlas, and their runners."""
