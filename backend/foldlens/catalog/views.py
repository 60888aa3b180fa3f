"""Views of graphs that people have saved. Each follows its features' dictionaries, wherever those are used.

A submission is reached only by its id, so a view of one's graph is listed only for those who give that id.
"""

import secrets
import time

from sqlalchemy import ColumnElement, Engine, delete, select, tuple_
from sqlalchemy.orm import Session

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.atlas_lineage import KnownKeys
from foldlens.catalog.database import exclusive
from foldlens.catalog.edits import one_line
from foldlens.catalog.tables import Job, View
from foldlens.circuits.view_records import Arrangement, SavedView, WhyArrangement
from foldlens.errors import NotFound, Refusal
from foldlens.records import Page


def _saved(view: View) -> SavedView:
    return SavedView.model_validate(view, from_attributes=True)


def _submission(view: View) -> str | None:
    """It is read here and not in SQL, since Postgres cannot look into JSON that holds a null character."""
    submission: str | None = view.arrangement.get("why", {}).get("submission")
    return submission


def _is_orphan(session: Session, view: View) -> bool:
    """Whether it is of a submission that has been deleted."""
    submission = _submission(view)
    if submission is None:
        return False
    return not (submission.isalnum() and session.scalar(select(Job.id).filter_by(id=submission)))


class Views:
    def __init__(self, engine: Engine, atlas: Atlas) -> None:
        self._engine = engine
        self._atlas = atlas
        self._keys = KnownKeys(engine, atlas.manifest)

    def _ours(self, session: Session) -> ColumnElement[bool]:
        stored = session.execute(select(View.dictionaries, View.taps).distinct())
        ours = [(key, taps) for key, taps in stored if self._keys.agrees(key, taps.split())]
        return tuple_(View.dictionaries, View.taps).in_(ours)

    def _all(self, session: Session) -> list[View]:
        return list(session.scalars(select(View).where(self._ours(session)).order_by(View.created.desc())))

    def newest(self, offset: int, limit: int, submission: str | None = None) -> Page[SavedView]:
        """Those of one submission's graphs or, by default, all the others."""
        with Session(self._engine) as session:
            views = [
                view for view in self._all(session) if _submission(view) == submission and not _is_orphan(session, view)
            ]
            return Page[SavedView](items=list(map(_saved, views[offset : offset + limit])), total=len(views))

    def _taps(self, arrangement: Arrangement) -> list[str]:
        if not isinstance(arrangement, WhyArrangement):
            for feature in arrangement.nodes:
                self._atlas.features.dictionary_of(feature)  # Refuses one that the atlas lacks.
        return sorted(
            {node.rpartition(".")[0] for node in arrangement.nodes} & self._atlas.manifest.dictionaries.keys()
        )

    def add(self, name: str, arrangement: Arrangement) -> SavedView:
        """A view that is already saved under this name is not saved again."""
        view = View(
            id=secrets.token_hex(8),
            dictionaries=self._atlas.manifest.dictionaries_key,
            taps=" ".join(self._taps(arrangement)),
            name=one_line(name, "A name"),
            created=time.time(),
            arrangement=arrangement.model_dump(),
        )
        if not view.name:
            raise Refusal("A view needs a name.")
        with exclusive(self._engine) as session:
            if _is_orphan(session, view):
                raise NotFound("The submission that this view belongs to has been deleted.")
            for other in self._all(session):
                if (other.name, other.arrangement) == (view.name, view.arrangement):
                    return _saved(other)
                if _is_orphan(session, other):
                    session.delete(other)
            session.add(view)
        return _saved(view)

    def remove(self, view: str) -> None:
        with exclusive(self._engine) as session:
            gone = delete(View).where(View.id == view, self._ours(session)).returning(View.id)
            if not (view.isalnum() and session.scalar(gone)):
                raise NotFound("There is no such saved view.")
