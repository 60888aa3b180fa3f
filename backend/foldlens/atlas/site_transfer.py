"""What a protein has in common with a neighbour in the atlas: an alignment, and the known sites that carry over."""

import itertools
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from foldlens.atlas.records import Alignment, TransferredSite
from foldlens.proteins.records import Recorded

if TYPE_CHECKING:
    from Bio.Align import PairwiseAligner

_LEAST_SCORE = 70  # In BLOSUM62 units. Unrelated proteins of a few hundred residues rarely reach it.
_KEPT_SHARE = 0.8  # Of a span's residues, which must be aligned for it to carry over.


@cache
def _aligner() -> "PairwiseAligner":
    from Bio.Align import PairwiseAligner  # The first page should not wait for Biopython.

    return PairwiseAligner("blastp", mode="local")


def align(sequence: str, relative: str) -> Alignment | None:
    """None if the best local alignment is no better than chance."""
    if _aligner().score(sequence, relative) < _LEAST_SCORE:
        return None
    found = _aligner().align(sequence, relative)[0]
    start, relative_start = (found.coordinates[:, 0] + 1).tolist()
    return Alignment(
        start=start,
        relative_start=relative_start,
        own=found[0],
        relative=found[1],
        identity=round(found.counts().identities / found.length, 3),
    )


def transfer(alignment: Alignment, known: Iterable[Recorded]) -> list[TransferredSite]:
    """The relative's sites at the aligned positions. A single residue carries over only if it is the same one."""
    aligned = {}
    conserved = set()
    own_positions = itertools.count(alignment.start)
    relative_positions = itertools.count(alignment.relative_start)
    for own, theirs in zip(alignment.own, alignment.relative, strict=True):
        ours = None if own == "-" else next(own_positions)
        position = None if theirs == "-" else next(relative_positions)
        if ours and position:
            aligned[position] = ours
            conserved |= {position} if own == theirs else set()

    sites = []
    for site in known:
        kept = [aligned[position] for position in range(site.start, site.end + 1) if position in aligned]
        if site.start == site.end:
            carries_over = {site.start, site.partner or site.start} <= conserved
        else:
            carries_over = len(kept) >= _KEPT_SHARE * (site.end - site.start + 1)
        if carries_over:
            partner = aligned[site.partner] if site.partner else None
            sites.append(TransferredSite(type=site.type, start=kept[0], end=kept[-1], partner=partner))
    return sites
