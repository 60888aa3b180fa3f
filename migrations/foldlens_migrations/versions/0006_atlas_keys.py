"""The dictionaries behind each key, so that views and jobs outlast an atlas's growth; and requests that are repeated.

Until now a row held only a hash of all its atlas's dictionaries. What those were is known for the bundled atlas of
foldlens 0.1.0, and from each result's provenance. `catalog.atlas_lineage` finds the rest when their atlas is served.
"""

import hashlib
import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_BUNDLED_CORPUS = "5e8ca8675f74642f2bdfa40bee780f6168c3abbf84856e34a29bd4dbd0e59bf9"
_BUNDLED_DICTIONARIES = {
    "single.0": "4c45586cf91f9512a8a7ed9a161f6e631a0df6ec81bfa7734118a670be339a4f",
    "single.2": "6499ba200ef2f16464da6828c81d1415ff7264422cc466abffa04a1ecb718aa4",
    "single.4": "5cc42f1b241162869e4df5cad55389543f2fcf643127f9ccbfe0c2dc53da2867",
    "single.6": "2b7decf28c8f76f91c9bab6b90398de267c3f64b67eb7cf399ef46a57a33a99d",
    "single.7": "8ee95acff2c1f9f1fc494cb270bd501ef2c044914aab22d2f573e26fab7d9054",
    "pair.0": "f73107286e029939b78f7588030b74a7b81ca67ee0b8a431e4ab5c3d781c69cc",
    "pair.2": "cab091e04970b42b1c5efb8a62a19247ff72c6d84e42b6e04807716f627e5bf9",
    "pair.4": "532b8247c53a4eb8a8f54c1ef2521967b5442cc1f6cb6c100a64e8aa7e5116af",
    "pair.6": "2f23d9b0f0fea4cce70692a0bea2357b4fd0d592ceff66467ff5d4419e5d09a3",
    "pair.7": "0a84ceeb26d656f9c6de602b217e84e55fd60c1f7ed92e61be02a168eb936bb7",
    "lm.30": "be7d296e5423163f3f2f51bf3d2db4c346f4497efe7d709d2c87607f83fb5b19",
}


def _hash(value: object) -> str:
    """As foldlens 0.1.0 made its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _known_keys(connection: sa.Connection) -> list[dict[str, object]]:
    bundled = _hash([_BUNDLED_DICTIONARIES, _BUNDLED_CORPUS])
    found = {bundled: _BUNDLED_DICTIONARIES}
    # A mutation landscape names no dictionary, and a build's unit has no result.
    one_each = """SELECT atlas, result FROM jobs WHERE id IN (
        SELECT min(id) FROM jobs WHERE status = 'done' AND task NOT IN ('mutations', 'build') GROUP BY atlas
    )"""
    for key, text in connection.exec_driver_sql(one_each):
        result = json.loads(text)
        if provenance := result.get("variants", [result])[0].get("provenance"):
            found[key] = provenance["dictionaries"]
    found |= {_hash(dictionaries): dictionaries for dictionaries in found.values()}
    return [
        {"key": key, "dictionaries": dictionaries, "name": "atlas" if key == bundled else None}
        for key, dictionaries in found.items()
    ]


def _name_the_taps_of_views(connection: sa.Connection) -> None:
    views = sa.table("views", sa.column("id"), sa.column("arrangement", sa.JSON), sa.column("taps"))
    for view, arrangement in connection.execute(sa.select(views.c.id, views.c.arrangement)).all():
        taps = " ".join(sorted({feature.rpartition(".")[0] for feature in arrangement["nodes"]}))
        connection.execute(views.update().where(views.c.id == view).values(taps=taps))


def upgrade() -> None:
    connection = op.get_bind()
    keys = op.create_table(
        "atlas_keys",
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("dictionaries", sa.JSON, nullable=False),
        sa.Column("name", sa.Text),
    )
    op.bulk_insert(keys, _known_keys(connection))
    op.add_column("views", sa.Column("taps", sa.Text, nullable=False, server_default=""))
    _name_the_taps_of_views(connection)
    op.add_column("jobs", sa.Column("request", sa.String(64)))
    op.add_column("jobs", sa.Column("version", sa.String(64)))
    op.execute("UPDATE jobs SET digest = NULL")  # What earlier code computed is kept, and never given out as new.
    op.execute("DELETE FROM workers")  # They were stopped for the upgrade.
