"""People's edits of an atlas's labels. They follow a dictionary's checksum, and never touch the atlas."""

import time
from collections.abc import Collection

from sqlalchemy import Engine, exc, func, select
from sqlalchemy.orm import Session

from foldlens.catalog.database import UNAVAILABLE, exclusive
from foldlens.catalog.tables import LabelEdit
from foldlens.errors import Refusal
from foldlens.features.label_records import Edit
from foldlens.logs import log

LONGEST = 200


def one_line(text: str, what: str) -> str:
    line = " ".join(text.split())
    if len(line) > LONGEST or not line.isprintable():
        raise Refusal(f"{what} must be printable text of at most {LONGEST} characters.")
    return line


class Edits:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: dict[frozenset[str], tuple[int, dict[str, str]]] = {}
        """For each set of dictionaries: how many edits there were when its labels were last read, and the labels."""
        self._readable = True

    def current(self, dictionaries: Collection[str]) -> dict[str, str]:
        """Read again only when an edit has been added. While the catalog is down, browsing goes on with the last."""
        key = frozenset(dictionaries)
        seen, labels = self._seen.get(key, (0, {}))
        try:
            with self._engine.connect() as connection:
                count = connection.exec_driver_sql("SELECT count(*) FROM label_edits").scalar_one()
            if count != seen:
                labels = self._read(key)
                self._seen[key] = count, labels
        except (*UNAVAILABLE, exc.DatabaseError) as error:
            if self._readable:
                log.warning(
                    "The catalog cannot be read, so label edits may be missing: %s", getattr(error, "orig", error)
                )
            self._readable = False
        else:
            self._readable = True
        return labels

    def _read(self, dictionaries: Collection[str]) -> dict[str, str]:
        ours = LabelEdit.dictionary.in_(dictionaries)
        newest = select(func.max(LabelEdit.id)).where(ours).group_by(LabelEdit.dictionary, LabelEdit.feature)
        with Session(self._engine) as session:
            rows = session.execute(select(LabelEdit.feature, LabelEdit.label).where(LabelEdit.id.in_(newest)))
            return {feature: label for feature, label in rows if label is not None}

    def _history(self, session: Session, dictionary: str, feature: str) -> list[Edit]:
        query = select(LabelEdit).filter_by(dictionary=dictionary, feature=feature)
        rows = session.scalars(query.order_by(LabelEdit.id.desc()))
        return [Edit.model_validate(row, from_attributes=True) for row in rows]

    def history(self, dictionary: str, feature: str) -> list[Edit]:
        """Newest first."""
        with Session(self._engine) as session:
            return self._history(session, dictionary, feature)

    def add(self, dictionary: str, feature: str, label: str | None, author: str = "") -> None:
        """With no label, the feature goes back to the atlas's own. A repeat of its newest edit is not stored."""
        if label is not None and not label.strip():
            raise Refusal("A label cannot be blank. To go back to the atlas's own, revert the edit with a null label.")
        edit = LabelEdit(
            dictionary=dictionary,
            feature=feature,
            label=label and one_line(label, "A label"),
            author=one_line(author, "An author's name"),
            created=time.time(),
        )
        with exclusive(self._engine) as session:
            history = self._history(session, dictionary, feature)
            if not history or (history[0].label, history[0].author) != (edit.label, edit.author):
                session.add(edit)
