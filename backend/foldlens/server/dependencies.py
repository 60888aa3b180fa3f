"""What FastAPI passes to routes: the atlases, the one that was asked for, the queue and the label edits."""

from typing import Annotated

from fastapi import Depends, Query, Request

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.edits import Edits
from foldlens.errors import NotFound
from foldlens.jobs.queue import Jobs
from foldlens.server.served_atlases import ServedAtlases


async def _served(request: Request) -> ServedAtlases:
    served: ServedAtlases = request.app.state.served
    return served


Served = Annotated[ServedAtlases, Depends(_served)]


async def _atlases(served: Served) -> dict[str, Atlas]:
    return served.atlases


Atlases = Annotated[dict[str, Atlas], Depends(_atlases)]


async def _atlas(
    served: Served,
    atlas: Annotated[str | None, Query(description="An atlas's name or key; by default, the first.")] = None,
) -> Atlas:
    for name, candidate in served.atlases.items():
        if atlas is None or atlas == name or served.current_key(atlas) == candidate.manifest.key:
            return candidate
    raise NotFound(f"There is no atlas {atlas!r} here. The atlases are {', '.join(served.atlases)}.")


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


ChosenAtlas = Annotated[Atlas, Depends(_atlas)]
JobQueue = Annotated[Jobs, Depends(_jobs)]


async def _edits(jobs: JobQueue) -> Edits:
    return Edits(jobs.engine)


LabelEdits = Annotated[Edits, Depends(_edits)]
