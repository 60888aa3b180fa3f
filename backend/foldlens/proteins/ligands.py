"""The common ligands, under one name each however a source spells them."""

import re
from typing import NamedTuple

# The first that matches names the ligand. Ligands whose sites look alike share a name.
_METALS = {
    "haem iron": r"\bha?eme?\b.*\bfe\b|^iron.*\bha?eme?\b",
    "iron-sulfur cluster": r"\dfe-\ds|iron-sulfur",
    "zinc": r"^(zn|zinc)\b",
    "calcium": r"^(ca|calcium)\b",
    "magnesium or manganese": r"^(mg|mn|magnesium|manganese)\b",
    "iron": r"^(fe|iron)\b",
    "copper": r"^(cu|copper)\b",
}
_OTHERS = {
    "haem": r"^ha?eme?\b",
    "ATP or GTP": r"^[ag]tp\b",
    "NAD or NADP": r"^nadp?h?\b",
    "FAD or FMN": r"^(fad|fmn)\b",
    "S-adenosylmethionine": r"^s-adenosyl-l-methionine\b",
}
METALS = tuple(_METALS)
OTHER_LIGANDS = tuple(_OTHERS)


class KnownLigand(NamedTuple):
    """Residues that bind one of the common ligands."""

    name: str
    start: int
    end: int


def ligand_name(written: str) -> str | None:
    """None for a ligand that is not one of the common ones."""
    text = written.strip().lower()
    return next((name for name, pattern in (_METALS | _OTHERS).items() if re.search(pattern, text)), None)
