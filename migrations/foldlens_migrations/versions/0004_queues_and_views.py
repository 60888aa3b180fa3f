"""Queues, owners and live workers; results as text; and saved views."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.add_column(sa.Column("queue", sa.String(16), nullable=False, server_default="submissions"))
        jobs.add_column(sa.Column("owner", sa.String(64), nullable=False, server_default=""))
        jobs.add_column(sa.Column("parent", sa.String(32)))
        jobs.add_column(sa.Column("way", sa.String(64)))
        jobs.alter_column("result", type_=sa.Text, existing_type=sa.JSON)
    op.create_index("ix_jobs_parent", "jobs", ["parent"])
    op.create_index("ix_jobs_task", "jobs", ["task", "created"])
    op.create_table(
        "workers",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("atlas", sa.String(64), primary_key=True),
        sa.Column("way", sa.String(64), nullable=False),
        sa.Column("heartbeat", sa.Double, nullable=False),
    )
    op.create_table(
        "views",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("dictionaries", sa.String(64), nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("arrangement", sa.JSON, nullable=False),
    )
