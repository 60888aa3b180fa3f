"""A site in words."""

from foldlens.taps import Place


def site_name(sequence: str, site: Place) -> str:
    """As in `F52`, or `L5-F52` for a pair."""
    return "-".join(f"{sequence[position - 1]}{position}" for position in site)
