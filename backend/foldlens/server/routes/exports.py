"""The route that gives one of an atlas's tables as a file."""

from fastapi import APIRouter, Response

from foldlens.atlas.table_export import Format, Table, export_table
from foldlens.server.dependencies import ChosenAtlas

router = APIRouter(prefix="/api")

_MEDIA_TYPES = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet"}


@router.get("/export/{table}.{kind}", response_class=Response)
def export(atlas: ChosenAtlas, table: Table, kind: Format) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{table}.{kind}"'}
    return Response(export_table(atlas, table, kind), media_type=_MEDIA_TYPES[kind], headers=headers)
