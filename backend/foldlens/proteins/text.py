"""From a file's bytes to its text."""

import gzip
import io
import re
import zlib

from bs4 import UnicodeDammit

from foldlens.errors import Refusal
from foldlens.proteins.formats.entries import NotProteinData

# Files that may well hold proteins, by their first bytes.
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive, or an Excel or Word file: unpack it, or save it as CSV or plain text",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file: save it as CSV or plain text",
    b"BZh91AY": "compressed with bzip2: unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz: unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard: unpack it, or use gzip",
    b"PAR1\x15": "a Parquet table, which is read only from a path that ends in .parquet",
}


def unpack(data: bytes, limit: int) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal(f"The gzip file is damaged: {error}") from error
    if len(data) > limit:
        raise Refusal(f"The file holds more than {limit / 1e9:g} GB: split it.")
    return data


def decode(data: bytes) -> str:
    for signature, kind in _CONTAINERS.items():
        if data.startswith(signature):
            raise Refusal(f"The input is not text. It is {kind}.")
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise Refusal("The input is not text. It is a tar archive: unpack it.")
    # BinaryCIF is a small MessagePack map, with the key `dataBlocks` after at most two short strings.
    if b"\x81" <= data[:1] <= b"\x8f" and b"\xaadataBlocks" in data[:500]:
        raise Refusal("The input is not text. It is BinaryCIF: download the entry as mmCIF, or give its PDB id.")
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def normalise(text: str) -> str:
    """The text with plain spaces and line ends, and without the invisible marks that editors and web pages add."""
    text = re.sub("[\ufeff\u200b\xad]", "", text).replace("\xa0", " ")
    # MMseqs2, and so ColabFold, ends each alignment with a NUL.
    text = re.sub(r"\r\n?", "\n", text).replace("\n\0", "\n")
    if "\0" in text:
        raise NotProteinData("The input is not text: it holds NUL bytes.")
    return text
