"""Keys by which a finished job is found again, and a running one's estimate."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("seconds_left", sa.Double))
    for name, size in (("digest", 64), ("subject", 80)):
        op.add_column("jobs", sa.Column(name, sa.String(size)))
        op.create_index(f"ix_jobs_{name}", "jobs", [name])
