"""Reading the proteins that a command learns from."""

from pathlib import Path
from typing import TYPE_CHECKING

from foldlens.cli.options import report

if TYPE_CHECKING:
    from foldlens.proteins.inputs import Reading


def read_within(paths: list[Path], longest: int) -> "Reading":
    """Longer proteins are skipped and counted. That is no error, since nothing is asked about them."""
    from foldlens.proteins.input_files import read_corpus
    from foldlens.proteins.inputs import Reading

    if not paths:
        return Reading()
    reading = read_corpus(paths).required()
    report(reading.passed_over + reading.refused)
    short = reading.within("this command", longest).required().proteins
    if skipped := len(reading.proteins) - len(short):
        report([f"Skipping {skipped:,} protein(s) over {longest:,} residues."])
    return Reading(short, reading.refused)
