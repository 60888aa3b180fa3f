"""What the studies are run on, read from the files that users have."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from foldlens.errors import Refusal
from foldlens.proteins.input_files import read_corpus
from foldlens.proteins.sequences import Protein, clean_sequence
from foldlens.proteins.services.identifiers import is_identifier, read_or_fetch
from foldlens.proteins.spreadsheets import Sheet, first_cell, read_sheet
from foldlens.proteins.substitutions import Substitution, parse_measured, wild_type

Role = Literal["structures", "annotated", "unannotated", "panel", "variants", "scans", "classes"]

_SEQUENCE = ("sequence", "protein_sequence")
_MUTATED = "mutated_sequence"
_VARIANT = ("variant", "mutant")
_PATHOGENIC = ("pathogenic", "dms_bin_score")
_SCORE = ("score", "dms_score")
_VARIANT_COLUMNS = ((*_SEQUENCE, _MUTATED), _VARIANT)
_NO_VALUE = ("", "na", "n/a", "#n/a", "nan")
_VERDICTS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "pathogenic", "likely pathogenic"], True),
    **dict.fromkeys(["0", "0.0", "false", "no", "benign", "likely benign"], False),
}
# Each level of classification: its columns, its form, and how many of its leading fields make a label.
_LEVELS = {
    "EC class": (("ec", "ec_number"), r"[1-7](\.(n?\d+|-)){0,3}", 1),
    "CATH class": (("cath",), r"\d(\.\d+){0,8}", 1),
    "CATH topology": (("cath",), r"\d(\.\d+){0,8}", 3),
    "SCOP superfamily": (("scop",), r"[a-l](\.\d+){0,3}", 3),
}


class LabelledVariant(NamedTuple):
    change: Substitution
    harmful: bool


class Measurement(NamedTuple):
    sequence: str
    """The wild type's sequence."""
    changes: list[Substitution]
    value: float
    """NaN if the row has none."""
    assay: str


@dataclass
class Inputs:
    proteins: dict[Role, list[Protein]] = field(default_factory=dict)
    files: dict[Role, list[str]] = field(default_factory=dict)
    variants: dict[Role, dict[str, list[LabelledVariant]]] = field(default_factory=dict)
    """For the roles `variants` and `scans`: each wild-type sequence's variants."""
    classes: dict[str, dict[str, str]] = field(default_factory=dict)
    """By sequence, and then by level."""
    refused: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The files in folders that hold no proteins."""
    left_out: dict[Role, list[str]] = field(default_factory=dict)
    """Counts of the rows that are not measured single substitutions, in words."""

    def add_proteins(self, role: Role, given: Sequence[str | Path]) -> None:
        """Files and folders, and PDB ids or accessions."""
        identifiers = [str(one) for one in given if not os.path.exists(one) and is_identifier(str(one))]
        paths = [Path(one).expanduser() for one in given if str(one) not in identifiers]
        readings = [read_corpus(paths).required()] if paths else []
        readings += [read_or_fetch(name, structures=False).required() for name in identifiers]
        self.refused += [cause for reading in readings for cause in reading.refused]
        self.passed_over += [line for reading in readings for line in reading.passed_over]
        proteins = [protein for reading in readings for protein in reading.proteins]
        self.files[role] = [path.name for path in paths] + (["ids"] if identifiers else [])
        if role == "structures":
            usable = [one for one in proteins if one.structure and one.structure.is_ground_truth]
        else:
            usable = [one for one in proteins if one.known.sites]
        if not usable:
            wanted = "an experimental backbone" if role == "structures" else "a known site, as in a UniProt export"
            raise Refusal(f"No protein of --{role} has {wanted}.")
        self.proteins[role] = usable
        if role == "annotated":
            bare = [one for one in proteins if one.known.covered and not (one.known.sites or one.known.left_out)]
            self.proteins["unannotated"] = bare
            self.files["unannotated"] = self.files[role]

    def _add_sequences(self, role: Role, paths: Sequence[Path], sequences: Iterable[str]) -> None:
        self.proteins[role] = [Protein(role, sequence) for sequence in sequences]
        self.files[role] = [path.name for path in paths]

    def add_variants(self, role: Literal["variants", "scans"], paths: Sequence[Path]) -> None:
        found: dict[str, dict[LabelledVariant, None]] = defaultdict(dict)
        left_out: Counter[str] = Counter()
        for path in _table_files(paths):
            rows = _read_labels(path) if role == "variants" else _read_scores(path)
            left_out["wild-type or silent row(s)"] += sum(not row.changes for row in rows)
            left_out["row(s) of several substitutions"] += sum(len(row.changes) > 1 for row in rows)
            rows = [row for row in rows if len(row.changes) == 1]
            left_out["row(s) with no value"] += sum(math.isnan(row.value) for row in rows)
            rows = [row for row in rows if not math.isnan(row.value)]
            harmful = [bool(row.value) for row in rows] if role == "variants" else _below_the_median(rows)
            for row, verdict in zip(rows, harmful, strict=True):
                found[row.sequence][LabelledVariant(row.changes[0], verdict)] = None
        self.left_out[role] = [f"{count:,} {kind}" for kind, count in left_out.items() if count]
        if not found:
            raise Refusal(f"No row of --{role} has a single substitution with a value.")
        self.variants[role] = {sequence: list(variants) for sequence, variants in found.items()}
        self._add_sequences(role, paths, found)

    def add_classes(self, paths: Sequence[Path]) -> None:
        columns = list(dict.fromkeys(name for names, *_ in _LEVELS.values() for name in names))
        for path in _table_files(paths):
            for sequence, labels in read_sheet(path, [_SEQUENCE, columns]).parsed(_class_labels):
                if labels:
                    self.classes[sequence] = self.classes.get(sequence, {}) | labels
        self._add_sequences("classes", paths, self.classes)


def _table_files(paths: Sequence[Path]) -> list[Path]:
    return [table for path in paths for table in (sorted(path.glob("[!.]*.[ct]sv")) if path.is_dir() else [path])]


@lru_cache(64)
def _sequence(text: str) -> str:
    return clean_sequence(text, force_protein=True)[0]


def _wild_type_and_changes(cells: dict[str, str]) -> tuple[str, list[Substitution]]:
    variant = first_cell(cells, _VARIANT)
    if given := first_cell(cells, _SEQUENCE):
        sequence = _sequence(given)
    else:
        sequence = wild_type(variant, _sequence(cells.get(_MUTATED, "")))
    return sequence, parse_measured(variant, sequence)


def _verdict(cell: str) -> bool:
    if (verdict := _VERDICTS.get(cell.lower().replace("_", " "))) is None:
        raise Refusal(f"{cell!r} is not a label: write 1 or 0, true or false, or pathogenic or benign")
    return verdict


def _measurements(sheet: Sheet, column: Sequence[str], parse: Callable[[str], float]) -> list[Measurement]:
    def measurement(cells: dict[str, str]) -> Measurement:
        sequence, changes = _wild_type_and_changes(cells)
        cell = first_cell(cells, column)
        value = parse(cell) if changes and cell.lower() not in _NO_VALUE else math.nan
        return Measurement(sequence, changes, value, " ".join(cells.get("assay", "").casefold().split()))

    return sheet.parsed(measurement)


def _read_labels(path: Path) -> list[Measurement]:
    return _measurements(read_sheet(path, [*_VARIANT_COLUMNS, _PATHOGENIC]), _PATHOGENIC, _verdict)


def _read_scores(path: Path) -> list[Measurement]:
    sheet = read_sheet(path, [*_VARIANT_COLUMNS, _SCORE])
    return _measurements(sheet, _SCORE, sheet.numbers(_SCORE).read)


def _below_the_median(rows: Sequence[Measurement]) -> list[bool]:
    """Each assay of each protein has its own median."""
    assays = defaultdict(list)
    for row in rows:
        assays[row.sequence, row.assay].append(row.value)
    medians = {key: float(np.median(values)) for key, values in assays.items()}
    return [row.value < medians[row.sequence, row.assay] for row in rows]


def _class_labels(cells: dict[str, str]) -> tuple[str, dict[str, str]]:
    """A protein whose several codes disagree at a level has no label there."""
    labels = {}
    for level, (columns, form, depth) in _LEVELS.items():
        codes = re.findall(r"[^\s;,]+", re.sub(r"\bec\b:?", "", first_cell(cells, columns).lower()))
        for code in codes:
            if not re.fullmatch(form, code):
                raise Refusal(f"{code!r} is not a code of {columns[0].upper()}")
        leading = {tuple(code.split(".")[:depth]) for code in codes}
        if len(leading) == 1 and len(label := leading.pop()) == depth:
            labels[level] = ".".join(label)
    return _sequence(first_cell(cells, _SEQUENCE)), labels
