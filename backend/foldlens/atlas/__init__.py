"""An open atlas: one read-only store for each subject, and its exports."""
