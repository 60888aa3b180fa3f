"""The table of label edits."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "label_edits",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("dictionary", sa.String(64), nullable=False),
        sa.Column("feature", sa.String(32), nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
    )
    op.create_index("ix_label_edits_feature", "label_edits", ["dictionary", "feature"])
