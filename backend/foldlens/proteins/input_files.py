"""Input from the file system, for the CLI and Python. The API never comes here."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from foldlens.errors import Refusal
from foldlens.proteins.corpus_joins import join_known, join_structures
from foldlens.proteins.formats.entries import NotProteinData
from foldlens.proteins.inputs import Reading, check_entries, distinct, read_contents
from foldlens.proteins.services.identifiers import read_or_fetch

_PROTEIN_SUFFIXES = "fa|faa|fas|fasta|fsa|pep|aln|a2m|a3m|sto|phy|pir|msf|gp|gff|gff3|pdb|ent|cif|mmcif|bcif"
_SUFFIXES = f"{_PROTEIN_SUFFIXES}|pro|seq|txt|dat|sw|tsv|csv|tab|json|xml|yaml|parquet|gz"
_PROTEIN_FILE = re.compile(rf".*\.({_PROTEIN_SUFFIXES})(\.gz)?", re.IGNORECASE)
# Documents and programs may quote a sequence, and are still not part of a corpus.
_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|copying|changelog|notice|makefile)([._-].*)?|.*\.(md|rst|py|r|sh|ipynb|log|docx?|pptx?)",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(rf"[^\n>]*(\.({_SUFFIXES})|\\[^\n]*|(?<!/)/(?!/)[^\n]*)", re.IGNORECASE)
# Gaps in a row of an alignment aside, a dot before a few last letters is a file's extension.
_OTHER_FILE_NAME = re.compile(r"\w+(-\w+)*\.[a-z][a-z0-9]{0,4}")


def _read_file(path: Path, **options: Any) -> Reading:
    if path.suffix == ".parquet":
        from foldlens.proteins.formats.parquet import read_bulk  # Arrow and SciPy are slow to import.

        return check_entries(read_bulk(path), options["force_protein"])
    try:
        return read_contents(path.read_bytes(), path.name.split(".")[0], **options)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except Refusal as refusal:
        raise type(refusal)(f"{path}: {refusal}") from refusal


def read_input(
    given: str | Path, *, chain: str | None = None, force_protein: bool = False, structures: bool = True
) -> Reading:
    """A file, `-` for standard input, a UniProt accession, a PDB id, or else the contents themselves."""
    if given == "-":
        return read_or_fetch(sys.stdin.buffer.read(), chain=chain, force_protein=force_protein, structures=structures)
    if isinstance(given, Path) or os.path.exists(os.path.expanduser(given)):
        return _read_file(Path(given).expanduser(), chain=chain, force_protein=force_protein)
    if len(given) < 1000 and (_FILE_NAME.fullmatch(given) or _OTHER_FILE_NAME.fullmatch(given)):
        raise Refusal(f"There is no file {given}.")
    return read_or_fetch(given, chain=chain, force_protein=force_protein, structures=structures)


def _passed_over(path: Path, reason: str) -> str:
    return f"Passed over {path}: {reason}"


def _files_in(folder: Path, seen: set[Path], corpus: Reading) -> Iterator[Path]:
    """The files at any depth that may hold proteins. Links are followed, and nothing is visited twice."""
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        corpus.refused.append(f"Cannot read {folder}: {error.strerror}.")
        return
    for path in paths:
        if path.name.startswith(".") or path.name in ("__MACOSX", "__pycache__"):
            corpus.passed_over.append(_passed_over(path, "It is hidden."))
        elif not os.path.exists(path):
            corpus.refused.append(f"Cannot read {path}: it is a link to nothing, or cannot be reached.")
        elif path.resolve() in seen:
            corpus.passed_over.append(_passed_over(path, "It has been read under another name."))
        elif path.is_dir():
            yield from _files_in(path, seen, corpus)
        elif not path.is_file() or (_DOCUMENT.fullmatch(path.name) and not _PROTEIN_FILE.fullmatch(path.name)):
            corpus.passed_over.append(_passed_over(path, "It is not protein data."))
        else:
            seen.add(path.resolve())
            yield path


def _add_file(corpus: Reading, path: Path, origin: str, force_protein: bool) -> None:
    reading = _read_file(path, every_chain=True, force_protein=force_protein)
    corpus.proteins += [replace(protein, origin=protein.origin or origin) for protein in reading.proteins]
    corpus.refused += [f"{path}: {cause}" for cause in reading.refused]
    for name, known in reading.loose.items():
        corpus.add_loose(name, known)


def _add_folder(corpus: Reading, folder: Path, force_protein: bool) -> None:
    for path in _files_in(folder, set(), corpus):
        try:
            _add_file(corpus, path, folder.name, force_protein)
        except Refusal as refusal:
            if isinstance(refusal, NotProteinData) and not _PROTEIN_FILE.fullmatch(path.name):
                corpus.passed_over.append(f"Passed over {refusal}")
            else:
                corpus.refused.append(str(refusal))


def read_corpus(paths: Iterable[Path], *, force_protein: bool = False) -> Reading:
    """Every protein in these files and folders.

    Inside a folder, a faulty file of proteins is one refused record, and any other kind of file is passed over.
    """
    corpus = Reading()
    for path in paths:
        if path.is_dir():
            _add_folder(corpus, path, force_protein)
        else:
            _add_file(corpus, path, path.name, force_protein)
    proteins, refused = join_known(corpus.proteins, corpus.loose)
    return Reading(distinct(join_structures(proteins)), corpus.refused + refused, passed_over=corpus.passed_over)
