"""Alembic migrations of the catalog. `foldlens.catalog.database` runs them when it opens one."""
