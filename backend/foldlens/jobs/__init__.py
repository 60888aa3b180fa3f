"""Work that needs a model: each kind of job, declared once in `kinds`, and the queue that takes it to a worker."""
