"""BinaryCIF, the compressed form of mmCIF that the PDB and AlphaFold DB also serve."""

import io
from typing import Any

from foldlens.errors import Refusal

# A few bytes of run-length code can stand for any number of values. This is about 500,000 atoms.
_MAX_VALUES = 10_000_000


def is_binary_cif(data: bytes) -> bool:
    """The file is a small MessagePack map, with the key `dataBlocks` after at most two short strings."""
    return b"\x81" <= data[:1] <= b"\x8f" and b"\xaadataBlocks" in data[:500]


def _most_values(encoded: dict[str, Any]) -> int:
    """The longest array that decoding a column's data or mask makes."""
    steps = list(encoded["encoding"])
    for step in encoded["encoding"]:
        steps += [*step.get("dataEncoding", ()), *step.get("offsetEncoding", ())]
    return max(len(encoded["data"]) // 8, *(step["srcSize"] for step in steps if step["kind"] == "RunLength"), 0)


def _check_size(block: dict[str, Any]) -> None:
    values = sum(
        max(category["rowCount"], *(_most_values(column[part]) for part in ("data", "mask") if column.get(part)))
        for category in block["categories"]
        for column in category["columns"]
    )
    if values > _MAX_VALUES:
        raise Refusal(f"The BinaryCIF file holds {values:,} values, and the limit is {_MAX_VALUES:,}: give mmCIF.")


def binary_cif_as_text(data: bytes) -> str:
    """The file's first data block, as mmCIF."""
    from biotite.structure.io import pdbx  # Biotite is slow to import.

    text = pdbx.CIFBlock()
    try:
        block = next(iter(pdbx.BinaryCIFFile.read(io.BytesIO(data)).values()))
        _check_size(block.serialize())
        for name, category in block.items():
            if category.row_count:
                text[name] = pdbx.CIFCategory({key: column.as_array(str) for key, column in category.items()})
        return str(pdbx.CIFFile({"structure": text}).serialize())
    except Refusal:
        raise
    except Exception as error:  # Biotite, MessagePack and NumPy each raise their own types.
        raise Refusal(f"The BinaryCIF file is damaged: {error}") from error
