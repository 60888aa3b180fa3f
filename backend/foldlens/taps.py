"""Names of taps (`pair.47`), of features (`pair.47.1203`), and of the sites where they fire."""

import re
from typing import Literal, NamedTuple, cast

from foldlens.errors import Refusal

Track = Literal["single", "pair", "lm"]
TRUNK_TRACKS: tuple[Track, ...] = ("single", "pair")


ACTIVE = 0.01
"""A feature fires at a site when its activation is strictly above this."""


Place = tuple[int] | tuple[int, int]
"""A residue's position, or a pair's two, from 1."""


class Tap(NamedTuple):
    track: Track
    block: int
    """On the `lm` track, a layer: 0 is the embedding."""

    @classmethod
    def parse(cls, name: str) -> "Tap":
        if not (match := re.fullmatch(r"(single|pair|lm)\.(0|[1-9][0-9]{0,3})", name)):
            raise Refusal(f"{name!r} is not a tap: write a track and a block, as in single.24, pair.47 or lm.36.")
        return cls(cast(Track, match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.track}.{self.block}"

    def feature(self, index: int) -> str:
        return f"{self}.{index}"


def parse_feature(name: str) -> tuple[Tap, int]:
    tap, _, index = name.rpartition(".")
    if not re.fullmatch("0|[1-9][0-9]{0,8}", index) or tap.count(".") != 1:
        raise Refusal(f"{name!r} is not a feature: write a track, a block and an index, as in pair.47.1203.")
    return Tap.parse(tap), int(index)
