"""What a request is answered from."""

from typing import Annotated

from fastapi import Depends, Query, Request

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.edits import Edits
from foldlens.catalog.jobs import Jobs
from foldlens.errors import NotFound
from foldlens.server.served import Served


async def _served(request: Request) -> Served:
    served: Served = request.app.state.served
    return served


ServedAtlases = Annotated[Served, Depends(_served)]


async def _atlases(served: ServedAtlases) -> dict[str, Atlas]:
    return served.atlases


Atlases = Annotated[dict[str, Atlas], Depends(_atlases)]


async def _atlas(
    served: ServedAtlases,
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
Queue = Annotated[Jobs, Depends(_jobs)]


async def _edits(jobs: Queue) -> Edits:
    return Edits(jobs.engine)


LabelEdits = Annotated[Edits, Depends(_edits)]
