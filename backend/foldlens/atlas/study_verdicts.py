"""Whether the paper's claims hold on an atlas's model, from a study's rows and their intervals.

A row supports a claim if its whole interval is on the claimed side of a threshold, or of another row's whole interval.
It contradicts the claim if its whole interval is on the other side. Otherwise it is undecided. A claim holds if all its
rows support it, and does not hold if any contradicts it. A study's verdict follows from its claims in the same way.
"""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import get_args

from foldlens.atlas.study_claims import CLAIMS, SECTIONS, Claim, Rows
from foldlens.atlas.study_records import JudgedClaim, JudgedStudy, Row, Study, StudyVerdict
from foldlens.errors import Refusal
from foldlens.storage.manifest import Manifest
from foldlens.taps import Tap, Track

_PAPER_BLOCKS = (0, 12, 24, 36, 47)
_UNKNOWN = (-math.inf, math.inf)


def _deepest_taps(rows: Sequence[Row]) -> dict[str, str]:
    """By track, a pattern for the deepest tap that these rows are about."""
    taps = []
    for row in rows:
        with suppress(Refusal):
            taps.append(Tap.parse(row.item.split(", ")[0]))
    return {track: track for track in get_args(Track)} | {tap.track: re.escape(str(tap)) for tap in sorted(taps)}


def _select(study: Study, wanted: Rows) -> list[Row]:
    rows = [row for row in study.rows if row.figure == wanted.figure]
    item = wanted.item.format_map(_deepest_taps(rows))
    return [row for row in rows if re.fullmatch(item, row.item) and row.series == wanted.series]


def _interval(row: Row) -> tuple[float, float]:
    return _UNKNOWN if row.low is None or row.high is None else (row.low, row.high)


def _bound(study: Study, bound: float | Rows) -> tuple[float, float]:
    if isinstance(bound, Rows):
        return next(map(_interval, _select(study, bound)), _UNKNOWN)
    return bound, bound


def _exceeds(larger: tuple[float, float], smaller: tuple[float, float]) -> StudyVerdict:
    if larger[0] > smaller[1]:
        return "holds"
    return "does not hold" if larger[1] < smaller[0] else "too little data"


def _together(verdicts: Iterable[StudyVerdict]) -> StudyVerdict:
    found = set(verdicts)
    if "does not hold" in found:
        return "does not hold"
    return "holds" if found == {"holds"} else "too little data"


def _judge_row(study: Study, claim: Claim, row: Row) -> StudyVerdict:
    verdicts = []
    if claim.above is not None:
        verdicts.append(_exceeds(_interval(row), _bound(study, claim.above)))
    if claim.below is not None:
        verdicts.append(_exceeds(_bound(study, claim.below), _interval(row)))
    return _together(verdicts)


def _judge_claim(study: Study, claim: Claim) -> JudgedClaim:
    verdicts = {row.item: _judge_row(study, claim, row) for row in _select(study, claim.rows)}

    def rows_where(verdict: StudyVerdict) -> list[str]:
        return [item for item in verdicts if verdicts[item] == verdict]

    return JudgedClaim(
        statement=claim.statement,
        paper=claim.paper,
        test=claim.test,
        figure=claim.rows.figure,
        verdict=_together(verdicts.values()),
        supporting=rows_where("holds"),
        contradicting=rows_where("does not hold"),
        undecided=rows_where("too little data"),
    )


def judge(study: Study) -> JudgedStudy:
    claims = [_judge_claim(study, claim) for claim in CLAIMS[study.name]]
    verdict = _together(claim.verdict for claim in claims)
    return JudgedStudy(**dict(study), verdict=verdict, claims=claims, section=SECTIONS[study.name])


def paper_blocks(manifest: Manifest) -> dict[int, int]:
    """The paper's block at the same depth as each of the atlas's. Empty if the atlas's taps do not tell its depths."""
    if manifest.provenance.model.name == "esmfold":
        return dict(zip(_PAPER_BLOCKS, _PAPER_BLOCKS, strict=True))
    blocks = sorted({tap.block for tap in map(Tap.parse, manifest.dictionaries) if tap.track != "lm"})
    if len(blocks) != len(_PAPER_BLOCKS):
        return {}
    depth = blocks[-1] + 1
    is_even = all(abs(block - quarter * depth / 4) <= 1 for quarter, block in enumerate(blocks))
    return dict(zip(blocks, _PAPER_BLOCKS, strict=True)) if is_even else {}
