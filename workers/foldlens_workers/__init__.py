"""Workers: thin tasks over the library, and the process that keeps a model loaded for them."""
