"""A feature's sites as stretches of sequence, aligned at their peaks."""

from collections.abc import Mapping, Sequence

from foldlens.features.label_records import Evidence
from foldlens.features.records import Example, Stretch, Window

_REACH = {1: 20, 2: 9}  # By how many ends a site has.


def _window(sequence: str, position: int, reach: int, values: Mapping[int, float]) -> Window:
    span = range(position - reach, position + reach + 1)
    letters = "".join(sequence[at - 1] if 1 <= at <= len(sequence) else " " for at in span)
    return Window(position=position, letters=letters, values=[values.get(at) for at in span])


def stretches(examples: Sequence[Example], evidence: Evidence, sequences: Mapping[str, str]) -> list[Stretch]:
    """Each example at its peak, and then the weaker sites that the evidence quotes."""
    found = []
    for example in examples:
        sites = example.activations
        ends = [end for end in (sites.i, sites.j) if end]
        windows = []
        for end in ends:
            strongest = dict(zip(reversed(end), reversed(sites.values), strict=True))
            windows.append(_window(sequences[example.protein], end[0], _REACH[len(ends)], strongest))
        found.append(Stretch(protein=example.protein, weak=False, value=example.max, windows=windows))
    for site in evidence.sites:
        # Evidence that came from another atlas may quote proteins that this one lacks.
        quoted = (end.context.replace("[", "").replace("]", "") for end in site.ends)
        if site.role == "weak" and all(letters in sequences.get(site.protein, "") for letters in quoted):
            value = evidence.portrait.peak * site.strength / 100
            reach = _REACH[len(site.ends)]
            windows = [
                _window(sequences[site.protein], end.position, reach, {end.position: value}) for end in site.ends
            ]
            found.append(Stretch(protein=site.protein, weak=True, value=value, windows=windows))
    return found
