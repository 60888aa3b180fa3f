"""The route that gives one of an atlas's tables as a file."""

from fastapi import APIRouter, Response

from foldlens.atlas.table_export import Format, Table, export_table
from foldlens.catalog.listed_ablations import listed_ablations
from foldlens.server.dependencies import ChosenAtlas, JobQueue

router = APIRouter(prefix="/api")

_MEDIA_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet"}


@router.get("/export/{table}.{kind}", response_class=Response)
def export(atlas: ChosenAtlas, jobs: JobQueue, table: Table, kind: Format) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{table}.{kind}"'}
    tests = listed_ablations(jobs.engine, atlas.manifest) if table == "edges" else []
    return Response(export_table(atlas, table, kind, tests), media_type=_MEDIA_TYPES[kind], headers=headers)
