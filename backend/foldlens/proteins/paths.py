"""Input from the file system, for the CLI and Python. The API never comes here."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from foldlens.errors import Refusal
from foldlens.proteins.identifiers import read_or_fetch
from foldlens.proteins.joining import join_known, join_structures
from foldlens.proteins.reading import Reading, check_entries, distinct, read_contents

_SUFFIXES = (
    "fa|faa|fas|fasta|fsa|pep|pro|seq|aln|a2m|a3m|txt|dat|sw|tsv|csv|tab|json|xml|gff|gff3|parquet|pdb|ent|cif|mmcif|gz"
)
_FILE_NAME = re.compile(rf"[^\n>]*(\.({_SUFFIXES})|\\[^\n]*|(?<!/)/(?!/)[^\n]*)", re.IGNORECASE)
# Gaps in a row of an alignment aside, a dot before a few last letters is a file's extension.
_OTHER_FILE_NAME = re.compile(r"\w+(-\w+)*\.[a-z][a-z0-9]{0,4}")


def _read_file(path: Path, **options: Any) -> Reading:
    if path.suffix == ".parquet":
        from foldlens.proteins.tables import read_bulk  # Arrow and SciPy are slow to import.

        return check_entries(read_bulk(path), options["force_protein"])
    try:
        return read_contents(path.read_bytes(), path.name.split(".")[0], **options)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal


def read_input(
    given: str | Path, *, chain: str | None = None, force_protein: bool = False, structures: bool = True
) -> Reading:
    """A file, `-` for standard input, a UniProt accession, a PDB id, or else the contents themselves."""
    if given == "-":
        return read_contents(sys.stdin.buffer.read(), chain=chain, force_protein=force_protein)
    if isinstance(given, Path) or os.path.exists(os.path.expanduser(given)):
        return _read_file(Path(given).expanduser(), chain=chain, force_protein=force_protein)
    if len(given) < 1000 and (_FILE_NAME.fullmatch(given) or _OTHER_FILE_NAME.fullmatch(given)):
        raise Refusal(f"There is no file {given}.")
    return read_or_fetch(given, chain=chain, force_protein=force_protein, structures=structures)


def read_corpus(paths: Iterable[Path], *, force_protein: bool = False) -> Reading:
    """Every protein in these files and folders. A file inside a folder that cannot be read is one refused record."""
    corpus = Reading()
    for given in paths:
        inside = sorted(path for path in given.rglob("[!.]*") if path.is_file())
        for path in inside if given.is_dir() else [given]:
            try:
                reading = _read_file(path, every_chain=True, force_protein=force_protein)
            except Refusal as refusal:
                if path == given:
                    raise
                corpus.refused.append(str(refusal))
            else:
                corpus.proteins += [replace(one, origin=one.origin or given.name) for one in reading.proteins]
                corpus.loose |= reading.loose
                corpus.refused += [f"{path}: {cause}" for cause in reading.refused]
    proteins, refused = join_known(corpus.proteins, corpus.loose)
    return Reading(distinct(join_structures(proteins)), corpus.refused + refused)
