"""Lists in sentences."""

from collections.abc import Sequence


def listed(items: Sequence[str]) -> str:
    """As in "K8, T24 and A26"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
