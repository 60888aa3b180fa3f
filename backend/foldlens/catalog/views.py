"""Views of the circuit that people have saved. Each follows its features' dictionaries, wherever those are used."""

import secrets
import time

from sqlalchemy import ColumnElement, Engine, delete, func, select, tuple_
from sqlalchemy.orm import Session

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.atlas_lineage import KnownKeys
from foldlens.catalog.database import exclusive
from foldlens.catalog.edits import one_line
from foldlens.catalog.tables import View
from foldlens.circuits.view_records import Arrangement, SavedView
from foldlens.errors import NotFound
from foldlens.records import Page


def _saved(view: View) -> SavedView:
    return SavedView(id=view.id, name=view.name, created=view.created, arrangement=Arrangement(**view.arrangement))


class Views:
    def __init__(self, engine: Engine, atlas: Atlas) -> None:
        self._engine = engine
        self._atlas = atlas
        self._keys = KnownKeys(engine, atlas.manifest)

    def _ours(self, session: Session) -> ColumnElement[bool]:
        stored = session.execute(select(View.dictionaries, View.taps).distinct())
        ours = [(key, taps) for key, taps in stored if self._keys.agrees(key, taps.split())]
        return tuple_(View.dictionaries, View.taps).in_(ours)

    def newest(self, offset: int, limit: int) -> Page[SavedView]:
        with Session(self._engine) as session:
            query = select(View).where(self._ours(session))
            rows = session.scalars(query.order_by(View.created.desc()).offset(offset).limit(limit))
            items = list(map(_saved, rows))
            return Page[SavedView](
                items=items, total=session.scalars(select(func.count()).select_from(query.subquery())).one()
            )

    def add(self, name: str, arrangement: Arrangement) -> SavedView:
        """A view that is already saved under this name is not saved again."""
        for feature in arrangement.nodes:
            self._atlas.features.dictionary_of(feature)  # Refuses one that the atlas lacks.
        view = View(
            id=secrets.token_hex(8),
            dictionaries=self._atlas.manifest.dictionaries_key,
            taps=" ".join(arrangement.taps),
            name=one_line(name, "A name"),
            created=time.time(),
            arrangement=arrangement.model_dump(),
        )
        with exclusive(self._engine) as session:
            for namesake in session.scalars(select(View).where(self._ours(session), View.name == view.name)).all():
                if namesake.arrangement == view.arrangement:
                    return _saved(namesake)
            session.add(view)
        return _saved(view)

    def remove(self, view: str) -> None:
        with exclusive(self._engine) as session:
            gone = delete(View).where(View.id == view, self._ours(session)).returning(View.id)
            if not (view.isalnum() and session.scalar(gone)):
                raise NotFound("There is no such saved view.")
