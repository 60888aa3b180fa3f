"""Input as it travels in a request and then in a job."""

import base64
from typing import Literal

from foldlens.errors import Refusal
from foldlens.proteins.inputs import Reading, read_contents
from foldlens.proteins.services.identifiers import parse_identifier, read_or_fetch
from foldlens.records import Body, Text

_MAX_TEXT = 100_000_000  # Bytes, once decompressed.


class Upload(Body):
    input: Text
    """A sequence, a UniProt accession, a PDB id, or the contents of a file. Never a path."""
    encoding: Literal["text", "base64"] = "text"
    """base64 carries a file's own bytes, gzipped or not."""
    chain: Text | None = None
    force_protein: bool = False

    def _contents(self) -> str | bytes:
        try:
            return base64.b64decode(self.input, validate=True) if self.encoding == "base64" else self.input
        except ValueError as error:
            raise Refusal(f"The input is not base64: {error}.") from error

    def preview(self, records: int) -> Reading | None:
        """None for an identifier, which the worker fetches."""
        if parse_identifier(contents := self._contents()) is not None:
            return None
        return read_contents(
            contents, chain=self.chain, force_protein=self.force_protein, max_records=records, max_bytes=_MAX_TEXT
        )

    def read(self, *, structures: bool) -> Reading:
        contents = self._contents()
        return read_or_fetch(contents, chain=self.chain, force_protein=self.force_protein, structures=structures)
