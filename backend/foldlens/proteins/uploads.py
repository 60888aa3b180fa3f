"""Input as it travels in a request and then in a job."""

import base64
from typing import Annotated, Literal

from pydantic import Field

from foldlens.errors import Refusal, answering_request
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
    file_name: Annotated[Text, Field(max_length=255)] | None = None
    """Of the file that `input` came from. A structure's chains are named after it: `1A8O.cif` gives `1A8O_A`."""

    def _text(self) -> str:
        if self.encoding == "text":
            return self.input
        try:
            contents = base64.b64decode(self.input, validate=True)
        except ValueError as error:
            raise Refusal(f"The input is not base64: {error}.") from error
        return as_text(contents, _MAX_TEXT)

    def preview(self, records: int | None) -> Reading | None:
        """None for an identifier, which the worker fetches."""
        text = self._text()
        if parse_identifier(text) is not None:
            return None
        stem = (self.file_name or "").partition(".")[0] or "structure"
        with answering_request():
            return read_contents(text, stem, chain=self.chain, force_protein=self.force_protein, max_records=records)

    def read(self, *, structures: bool) -> Reading:
        if reading := self.preview(None):
            return reading
        with answering_request():
            return read_or_fetch(self._text(), chain=self.chain, structures=structures)
