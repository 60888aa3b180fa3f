"""Whether a structure was measured or computed, and whether its B-factors are a confidence."""

import re
from typing import NamedTuple

import gemmi

from foldlens.proteins.coordinates import Source

_REFINEMENT = re.compile(r"^REMARK   3 .{0,40}R VALUE.{0,40}: *0?\.[0-9]|^_refine\.ls_", re.MULTILINE)
_PREDICTOR = re.compile(
    r"(?i:\b(alphafold|esmfold|colabfold|openfold|boltz\b))"
    r"|^PARENT "  # A record of CASP's format, which OpenFold and ESMFold write.
    r"|^MODEL     1 *$"  # AlphaFold 2 and ColabFold write no header, but this record, three columns short.
    r"|Predicted by .{1,300} B-factors, from 0 to 100",  # The title of our own files.
    re.MULTILINE,
)
# These put scores of their own in the B-factors, and may name a predicted structure that they began from.
_MODELLING = re.compile(r"\b(modeller|rosetta|swiss-model|i-tasser)\b|BEGIN_POSE_ENERGIES_TABLE", re.IGNORECASE)
_ATOM_LINES = re.compile(r"^(ATOM|HETATM|ANISOU).*\n", re.MULTILINE)


class Origin(NamedTuple):
    source: Source
    has_plddt: bool


def origin_of(structure: gemmi.Structure, text: str) -> Origin:
    """Only from what the file says: B-factors and pLDDT cannot be told apart by their values."""
    header = _ATOM_LINES.sub("", text)
    method = dict(structure.info.items()).get("_exptl.method", "").upper()
    computed = bool(re.search("THEORETICAL|PREDICT", method))
    if not computed and (method or _REFINEMENT.search(header)):
        return Origin("experiment", has_plddt=False)
    predictor = bool(_PREDICTOR.search(header))
    if not (computed or predictor or re.search("^_ma_", header, re.MULTILINE)):
        return Origin("unstated", has_plddt=False)
    return Origin("prediction", has_plddt="pLDDT" in header or (predictor and not _MODELLING.search(header)))
