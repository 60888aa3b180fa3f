"""An edge's route: the track that it leaves and the track that it enters."""

from typing import cast, get_args

from foldlens.circuits.records import Route

ROUTES: tuple[Route, ...] = get_args(Route)


def route_of(source: str, target: str) -> Route:
    """Each end is a feature's id, a tap or a track."""
    return cast(Route, f"{source.partition('.')[0]} to {target.partition('.')[0]}")
