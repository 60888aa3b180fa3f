"""What a request is answered from."""

from typing import Annotated

from fastapi import Depends, Query, Request

from foldlens.atlas.reader import Atlas
from foldlens.catalog.edits import Edits
from foldlens.catalog.jobs import Jobs
from foldlens.errors import NotFound


async def _atlases(request: Request) -> dict[str, Atlas]:
    atlases: dict[str, Atlas] = request.app.state.atlases
    return atlases


Atlases = Annotated[dict[str, Atlas], Depends(_atlases)]


async def _atlas(
    atlases: Atlases,
    atlas: Annotated[str | None, Query(description="An atlas's name or key; by default, the first.")] = None,
) -> Atlas:
    for name, candidate in atlases.items():
        if atlas in (None, name, candidate.manifest.key):
            return candidate
    raise NotFound(f"There is no atlas {atlas!r} here. The atlases are {', '.join(atlases)}.")


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


ChosenAtlas = Annotated[Atlas, Depends(_atlas)]
Queue = Annotated[Jobs, Depends(_jobs)]


async def _edits(atlas: ChosenAtlas, jobs: Queue) -> Edits:
    return Edits(jobs.engine, atlas)


ChosenEdits = Annotated[Edits, Depends(_edits)]
