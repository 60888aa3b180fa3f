"""The ablations that people have run on an atlas's own proteins, which are listed with their edges."""

from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from foldlens.catalog.atlas_lineage import KnownKeys
from foldlens.catalog.tables import Job
from foldlens.circuits.records import EdgeTest
from foldlens.storage.manifest import Manifest
from foldlens.taps import parse_feature


def listed_ablations(engine: Engine, manifest: Manifest) -> list[EdgeTest]:
    """Those that were run with this atlas's dictionaries at both ends, oldest first."""
    keys = KnownKeys(engine, manifest)
    query = select(Job.atlas, Job.result).filter_by(task="ablate", status="done").where(Job.subject.is_not(None))
    with Session(engine) as session:
        rows = session.execute(query.order_by(Job.created))
        tests = [(key, EdgeTest.model_validate_json(result)) for key, result in rows if result]
    return [
        test
        for key, test in tests
        if keys.agrees(key, [str(parse_feature(end)[0]) for end in (test.source, test.target)])
    ]
