"""The worker process, which keeps a model loaded and does the jobs that `foldlens.jobs` declares."""
