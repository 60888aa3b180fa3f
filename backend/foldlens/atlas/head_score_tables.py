"""How an atlas's heads did on held-out proteins, as Markdown tables."""

from collections.abc import Iterator

from foldlens.atlas.markdown import table
from foldlens.sites.head_records import Comparison, HeadDetector, Heads, Ranking
from foldlens.sites.records import FEWEST_CALLS, Outcome


def _title(kind: str, variety: str | None) -> str:
    return f"{kind} ({variety})" if variety else kind


def _figures(outcome: Outcome) -> list[object]:
    return [outcome.known, outcome.calls, outcome.proteins, outcome.precision, outcome.recall]


def _both(ranking: Ranking) -> str:
    return f"{ranking.best_recall:.2f} / {ranking.average_precision:.2f}"


def _compared(whole: Comparison, part: Comparison | None) -> list[object]:
    row = [_title(whole.type, whole.variety), whole.known, *map(_both, (whole.dense, whole.code, whole.transfer))]
    return row + ([part.known, _both(part.dense), _both(part.code)] if part else [None] * 3)


def _named_detectors(heads: Heads) -> Iterator[tuple[str, HeadDetector]]:
    for site in heads.sites:
        yield _title(site.type, site.ligand) + (", only where expected" if site.penalty is None else ""), site
    for region in heads.regions:
        yield _title(region.type, region.source), region


def _verdict(detector: HeadDetector) -> str:
    if not detector.called:
        return "no"
    return f"yes, raised by {detector.raised_by:g}" if detector.raised_by else "yes"


def describe_heads(heads: Heads) -> str:
    lines = [
        f"Heads on {heads.tap}: {heads.proteins:,} proteins ({heads.residues:,} residues) in {heads.clusters:,} "
        f"homology clusters, of which about half are scored on. They know {len(heads.families):,} families of region. "
        f"Of the {heads.scored_families:,} that are on both sides of the split, one feature finds "
        f"{heads.named_families:,} at an F1 over 0.5.",
        "",
    ]
    detectors = dict(_named_detectors(heads))
    lines += table(
        "head's call | called | known | calls | on proteins | precision | recall | best recall | AP",
        (
            [name, _verdict(one), *_figures(held), held.best_recall, held.average_precision]
            for name, one in detectors.items()
            if (held := one.scores.held_out).known
        ),
    )
    lines += table(
        "head's call | proteins from | known | calls | on proteins | precision | recall",
        (
            [name, origin, *_figures(outcome)]
            for name, one in detectors.items()
            for origin, outcome in one.scores.by_origin.items()
            if outcome.calls >= FEWEST_CALLS
        ),
    )
    everywhere = [one for one in heads.comparisons if not one.without_hit]
    without_hit = {(one.type, one.variety): one for one in heads.comparisons if one.without_hit}
    lines += table(
        "best recall / AP | known | dense state | code | phmmer | known with no hit | dense state | code",
        (_compared(one, without_hit.get((one.type, one.variety))) for one in everywhere),
    )
    return "\n".join(lines)
