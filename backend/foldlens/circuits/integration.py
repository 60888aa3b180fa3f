"""Integrate paths by Simpson's rule, with more points only where they are needed.

Each point gives the target's value as well as its gradient, so the error over each piece of a path is known exactly.
The piece with the largest error is halved, until all the paths together add up to the change that they explain.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor

Point = Callable[[float], tuple[float, Tensor]]
"""At a place on a path: the target's value, and each entry's share of its slope."""

TOLERANCE = 0.02
_MAX_HALVINGS = 40


class Integral(NamedTuple):
    change: float
    shares: Tensor
    steps: int


class _SimpsonIntegrator:
    """One path, cut into pieces that are each integrated by Simpson's rule."""

    def __init__(self, point: Point) -> None:
        self._point = cache(point)
        self._ends = [0.0, 1.0]
        self.change = self._point(1.0)[0] - self._point(0.0)[0]
        self._error = cache(self._error_over)

    def _shares(self, start: float, end: float) -> Tensor:
        first, middle, last = (self._point(place)[1] for place in (start, (start + end) / 2, end))
        return (first + 4 * middle + last) * ((end - start) / 6)

    def _error_over(self, start: float, end: float) -> float:
        return float(self._shares(start, end).sum()) - (self._point(end)[0] - self._point(start)[0])

    def errors(self) -> list[float]:
        return [self._error(*piece) for piece in pairwise(self._ends)]

    def halve(self, piece: int) -> None:
        self._ends.insert(piece + 1, (self._ends[piece] + self._ends[piece + 1]) / 2)

    def integral(self) -> Integral:
        first, *rest = (self._shares(*piece) for piece in pairwise(self._ends))
        return Integral(self.change, sum(rest, first), 2 * len(self._ends) - 1)


def integrate(points: Sequence[Point]) -> list[Integral]:
    """One integral for each path. The paths share one budget of error."""
    paths = list(map(_SimpsonIntegrator, points))
    allowed = TOLERANCE * sum(abs(path.change) for path in paths)
    for _ in range(_MAX_HALVINGS):
        errors = [path.errors() for path in paths]
        if sum(abs(sum(by_piece)) for by_piece in errors) <= allowed:
            break
        _, worst_path, worst_piece = max(
            (abs(error), path, piece) for path, by_piece in enumerate(errors) for piece, error in enumerate(by_piece)
        )
        paths[worst_path].halve(worst_piece)
    return [path.integral() for path in paths]
