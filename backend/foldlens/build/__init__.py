"""The stages of an atlas, as plain functions over shards."""
