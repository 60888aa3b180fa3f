"""The `foldlens` command. Each command imports the library only when it runs, so that help is instant."""

import gc
import sys

import typer

from foldlens.cli import sapling
from foldlens.cli.annotate import annotate
from foldlens.cli.biohub import biohub
from foldlens.cli.build import build
from foldlens.cli.check import check
from foldlens.cli.compare import compare, patch
from foldlens.cli.export import export, scores
from foldlens.cli.findings import findings
from foldlens.cli.grow import add_proteins, add_tap
from foldlens.cli.label import label
from foldlens.cli.mutations import mutations
from foldlens.cli.options import REFUSED, report
from foldlens.cli.refit import refit
from foldlens.cli.serve import serve
from foldlens.cli.steer import steer
from foldlens.cli.study import study
from foldlens.cli.trace import trace
from foldlens.cli.why import why
from foldlens.cli.worker import migrate, worker
from foldlens.errors import Refusal

app = typer.Typer(
    help="Explore what a protein folding trunk computes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve,
    annotate,
    mutations,
    check,
    build,
    add_proteins,
    add_tap,
    refit,
    findings,
    label,
    trace,
    study,
    scores,
    export,
    biohub,
    worker,
    migrate,
):
    app.command()(command)
for experiment in (why, patch, steer, compare):
    app.command()(experiment)
app.add_typer(sapling.app, name="sapling")


def main() -> None:
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a second of the time that torch takes to import.
    try:
        app(prog_name="foldlens")
    except Refusal as refusal:
        report([str(refusal)])
        sys.exit(REFUSED)
    except OSError as error:  # A full disk or a folder that cannot be written.
        report([str(error)])
        sys.exit(1)
