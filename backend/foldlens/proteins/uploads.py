"""Input as it travels in a request and then in a job."""

import base64
from typing import Literal

from foldlens.errors import Refusal
from foldlens.proteins.inputs import Reading, as_text, read_contents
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

    def _text(self) -> str:
        if self.encoding == "text":
            return self.input
        try:
            contents = base64.b64decode(self.input, validate=True)
        except ValueError as error:
            raise Refusal(f"The input is not base64: {error}.") from error
        return as_text(contents, _MAX_TEXT)

    def preview(self, records: int) -> Reading | None:
        """None for an identifier, which the worker fetches."""
        text = self._text()
        if parse_identifier(text) is not None:
            return None
        return read_contents(text, chain=self.chain, force_protein=self.force_protein, max_records=records)

    def read(self, *, structures: bool) -> Reading:
        return read_or_fetch(self._text(), chain=self.chain, force_protein=self.force_protein, structures=structures)
